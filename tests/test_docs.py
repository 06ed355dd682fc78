"""Every `python` and `sh` example in the manual is run. Blocks marked `console` set a machine up, and are not."""

import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from typer.main import get_command

import klearn_utils
from klearn_utils._support.storage import EXAMPLES, PROJECT
from klearn_utils.cli import app
from klearn_utils.toolkit.corpora.catalog import CORPORA
from klearn_utils.toolkit.methods.registry import METHODS

PAGES = [PROJECT / "README.md", PROJECT / "data/README.md", *sorted(PROJECT.glob("docs/*.md"))]
EXAMPLES_OF = {
    (page, language): "".join(blocks)
    for page in PAGES
    for language in ("python", "sh")
    if (blocks := re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL))
}


@pytest.mark.slow
@pytest.mark.parametrize(("page", "language"), EXAMPLES_OF, ids=lambda part: getattr(part, "name", part))
def test_the_examples_run(page, language, tmp_path, offline):
    shutil.copytree(EXAMPLES, tmp_path / "data/examples")
    for folder in ("notebooks", "figures"):
        (tmp_path / folder).symlink_to(PROJECT / folder)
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
    broken = []
    for link, anchor in re.findall(r"\]\(([\w./]+\.\w+)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / link
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor and target.exists() else []
        anchors = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
        if not target.exists() or anchor not in {"", *anchors}:
            broken.append(f"{link}#{anchor}")
    assert not broken


def unnamed(names, manual):
    """Those that are not a whole word of some span of code."""
    written = {word for span in re.findall(r"`([^`\n]+)`", manual) for word in re.findall(r"[\w-]+", span)}
    return [name for name in names if name not in written]


def test_a_mere_prefix_does_not_name_anything():
    assert unnamed(["kl", "--by", "js"], "`kl_back`, js and `score --by system`") == ["kl", "js"]


def test_the_manual_names_every_command_flag_method_corpus_and_public_name():
    commands = get_command(app).commands
    flags = {flag for command in commands.values() for option in command.params for flag in option.opts}
    names = [
        *commands,
        *(flag for flag in flags if flag.startswith("--")),
        *METHODS,
        *CORPORA,
        *klearn_utils.__all__,
    ]
    assert not unnamed(names, "".join(page.read_text() for page in PAGES))


def test_each_equation_maps_to_a_function_that_exists():
    places = re.findall(r"`([\w/]+)\.py` `(\w+)`", (PROJECT / "docs/architecture.md").read_text())
    assert len(places) >= 12
    assert not [
        (path, name)
        for path, name in places
        if not hasattr(import_module(f"klearn_utils.{path.replace('/', '.')}"), name)
    ]
