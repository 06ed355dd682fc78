import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings

from klearn_utils import CORPORA, METHODS, Corpus, Summary, Topic, count, load_corpus
from klearn_utils._support.errors import UnavailableError
from klearn_utils._support.storage import EXAMPLES
from klearn_utils.cli import app
from klearn_utils.toolkit import plugins
from klearn_utils.toolkit.corpora.downloads import SOURCES, fetch
from klearn_utils.toolkit.encoders.pretrained import load_model

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")

TOWN = EXAMPLES / "town_news.csv"


def one_topic(source, *summaries, **fields):
    return Corpus("toy", [Topic("t", [source], summaries=[Summary(text) for text in summaries], **fields)])


@pytest.fixture(scope="session")
def town():
    return load_corpus(TOWN)


@pytest.fixture(scope="session")
def downloads():
    try:
        for source in SOURCES:
            fetch(source)
    except UnavailableError as error:
        pytest.skip(f"needs the pinned downloads: {error}")


@pytest.fixture(scope="session")
def realsumm(downloads):
    return count("realsumm")


def needs_model(name):
    try:
        load_model(name)
    except UnavailableError as error:
        pytest.skip(f"needs a pretrained model: {error}")


@pytest.fixture
def offline(monkeypatch, tmp_path):
    """An empty home folder and cache, and nothing to download from."""
    for name in ("HOME", "KLEARN_CACHE", "KLEARN_MIRROR"):
        (tmp_path / name).mkdir()
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture
def klearn(tmp_path):
    """Runs the command in a scratch folder, and checks its exit code."""

    def run(*arguments, code=0, **environment):
        command = [sys.executable, "-m", "klearn_utils", *map(str, arguments)]
        result = subprocess.run(
            command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True
        )
        assert result.returncode == code, result.stderr
        assert "Traceback" not in result.stderr
        return result

    return run


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, which is far quicker than starting one, and gives what it printed."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        app(list(map(str, arguments)), standalone_mode=False)
        return capsys.readouterr().out

    return command


@pytest.fixture
def registries():
    """Undoes whatever the test registers, by hand or with a plugin."""
    with patch.dict(METHODS), patch.dict(CORPORA), patch.dict(plugins._HASHES):
        yield


@pytest.fixture
def browser(tmp_path):
    """The DOM of a page, as headless Chromium has it after any script has run."""
    program = shutil.which("chromium") or shutil.which("google-chrome") or pytest.skip("needs Chromium")
    flags = (
        "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update"
    )
    flags += " --disable-sync --disable-quic --dump-dom" + " --no-sandbox" * (os.geteuid() == 0)

    def dom(page):
        command = [program, *flags.split(), f"--user-data-dir={tmp_path / 'browser'}", page.as_uri()]
        return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout

    return dom


def pytest_configure(config):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with Ctrl-C ignored
    if (mirror := os.environ.get("KLEARN_MIRROR")) and Path(mirror).is_dir():
        os.environ["KLEARN_MIRROR"] = str(Path(mirror).resolve())  # commands run from scratch folders
    config.addinivalue_line("filterwarnings", "error::klearn_utils._support.errors.KLearnWarning")
