"""Every `python` and `sh` example in the manual is run. Blocks marked `console` set a machine up, and are not."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from klearn_utils._support.storage import EXAMPLES, PROJECT
from klearn_utils.cli import app
from klearn_utils.data.catalog import CORPORA
from klearn_utils.methods.registry import METHODS

PAGES = [PROJECT / "README.md", PROJECT / "data/README.md", *sorted(PROJECT.glob("docs/*.md"))]
EXAMPLES_OF = {
    (page, language): "".join(blocks)
    for page in PAGES
    for language in ("python", "sh")
    if (blocks := re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL))
}


@pytest.mark.parametrize(("page", "language"), EXAMPLES_OF, ids=lambda part: getattr(part, "name", part))
def test_the_examples_run(page, language, tmp_path, offline):
    shutil.copytree(EXAMPLES, tmp_path / "data/examples")
    program = [sys.executable, "-c"] if language == "python" else ["bash", "-euc"]
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    result = subprocess.run(
        [*program, EXAMPLES_OF[page, language]], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    "page", [*PAGES, *sorted(PROJECT.glob("notebooks/*.ipynb"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([\w./]+\.\w+)(?:#[\w-]+)?\)", page.read_text())
    assert not [link for link in links if not (page.parent / link).exists()]


def test_the_manual_names_every_flag_method_and_corpus():
    manual = "".join(page.read_text() for page in PAGES)
    flags = {
        flag
        for command in get_command(app).commands.values()
        for option in command.params
        for flag in option.opts
    }
    names = [*(flag for flag in flags if flag.startswith("--")), *METHODS, *CORPORA]
    assert not [name for name in names if f"`{name}" not in manual]
