"""The shape of the library: which way imports point, and what may know of what."""

import ast
import re

import pytest

import klearn_utils
from klearn_utils._compat.moved import MOVED
from klearn_utils._support.storage import PACKAGE

LAYERS = ["_support", "core", "toolkit", "reproduction", "cli", "_compat"]
MODULES = [path for path in sorted(PACKAGE.rglob("*.py")) if path.parent != PACKAGE]
PLACES = {
    path.relative_to(PACKAGE).with_suffix("").as_posix().replace("/", ".") for path in PACKAGE.rglob("*")
}
GONE = set(MOVED) - PLACES


def imported(source):
    """What the source imports from the library, as dotted names within it."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, "a relative import would hide its layer"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.removeprefix("klearn_utils.") for name in names if name.startswith("klearn_utils."))


def wrong_imports(layer, source):
    allowed = {*LAYERS[: LAYERS.index(layer) + 1], "__version__"}
    if layer == "cli":
        allowed |= set(klearn_utils.__all__)
    return [
        name
        for name in imported(source)
        if name.partition(".")[0] not in allowed or any(f"{name}.".startswith(f"{old}.") for old in GONE)
    ]


@pytest.mark.parametrize("path", MODULES, ids=lambda path: str(path.relative_to(PACKAGE)))
def test_imports_point_upwards(path):
    assert not wrong_imports(path.relative_to(PACKAGE).parts[0], path.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("layer", "source"),
    [
        ("core", "from klearn_utils.toolkit.corpora.catalog import count"),
        ("core", "def late():\n    import klearn_utils.reproduction.study.paper"),
        ("toolkit", "from klearn_utils import fit"),
        ("cli", "from klearn_utils._compat import adapters"),
        ("reproduction", "from klearn_utils.reproduction import drawings"),
    ],
)
def test_a_wrong_import_is_caught(layer, source):
    assert wrong_imports(layer, source)


def test_the_core_stays_small():
    lines = sum(
        len(path.read_text(encoding="utf-8").splitlines()) for path in (PACKAGE / "core").rglob("*.py")
    )
    assert lines <= 3_500


def test_only_the_entry_points_lie_outside_the_folders():
    assert {path.name for path in PACKAGE.glob("*.py")} == {"__init__.py", "__main__.py", "plots.py"}


def test_the_library_knows_no_notebook_by_number():
    number = re.compile(r"""["'#](0\d["']|\d\d_[a-z])|[Nn]otebook \d""")
    ours = [path for path in [*MODULES, *PACKAGE.rglob("*.html")] if "_compat" not in path.parts]
    assert not [path.name for path in ours if number.search(path.read_text(encoding="utf-8"))]
