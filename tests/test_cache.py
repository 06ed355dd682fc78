"""A cached result lasts exactly as long as the code and the data that made it."""

import os
import subprocess
import sys
import time
from dataclasses import replace
from importlib import invalidate_caches
from textwrap import dedent

import numpy as np
import pandas as pd
import pytest
from conftest import TOWN

from klearn_utils import CORPORA, METHODS, Method, count, evaluate, load_corpus
from klearn_utils._support import cache
from klearn_utils._support.errors import KLearnWarning, warn
from klearn_utils._support.fingerprint import fingerprint
from klearn_utils.reproduction.study import Study, recalled
from klearn_utils.toolkit.evaluation.annotators import shuffle_names

pytestmark = pytest.mark.usefixtures("offline")


def moment(*_):
    return time.perf_counter_ns()


def in_a_notebook(code, **names):
    """The value of `f()`, and when it was computed."""
    scope = {"__name__": "__main__", "time": time, "np": np, "pd": pd, **names}
    exec(dedent(code) + "\ndef timed(): return f(), time.perf_counter_ns()", scope)
    return recalled(scope["timed"])()


@pytest.mark.parametrize(
    "code",
    [
        "def f(): return VALUE",
        "def helper(): return VALUE\ndef f(): return [helper() for _ in 'a'][0]",
        "x = VALUE\nf = lambda: x",
        "def outer(x): return lambda: x\nf = outer(VALUE)",
        "def f(x=VALUE): return x",
        "def f(*, x=VALUE): return x",
        "def f(): return f.x\nf.x = VALUE",
        "def down(n): return down(n - 1) if n else VALUE\nf = lambda: down(3)",
        "from functools import partial\nf = partial(max, 0, VALUE)",
        "from functools import cache\nf = cache(lambda: VALUE)",
        "from klearn_utils.reproduction.study import recalled\nf = recalled(lambda: VALUE)",
        "class A:\n @property\n def x(self): return VALUE\nclass B(A): ...\nb = B()\nf = lambda: b.x",
        "class A:\n @staticmethod\n def g(): return VALUE\n def h(self): return self.g()\nf = A().h",
        "from dataclasses import dataclass\n@dataclass\nclass A:\n x: int = VALUE\nf = lambda: A().x",
        "x = np.zeros(5000)\nx[2500] = VALUE\nf = lambda: x.sum()",
        "x = pd.DataFrame({'a': ['w', 'v']}, [0, VALUE])\nf = lambda: x.index[1]",
        "x = {'a': {VALUE}}\nf = lambda: max(x['a'])",
    ],
)
def test_a_notebooks_function_runs_again_only_when_something_that_it_uses_changes(code):
    first, again, edited = (in_a_notebook(code.replace("VALUE", value)) for value in "112")
    assert first == again
    assert (first[0], edited[0]) == (1, 2)


@pytest.mark.parametrize(
    "code",
    [
        "x = 1\nf = lambda: globals()['x']",
        "f = lambda: eval('1')",
        "import os\nf = lambda: os.environ.get('A')",
        "random = np.random.default_rng(0)\nf = lambda: random.random()",
        "import threading\nlock = threading.Lock()\nf = lambda: lock.locked()",
        "f = lambda: lambda: 'a result that cannot be pickled'",
    ],
)
def test_what_cannot_be_known_or_kept_is_computed_afresh(code):
    assert in_a_notebook(code)[1] != in_a_notebook(code)[1]


@pytest.mark.parametrize(
    "code", ["import mine\nf = lambda: mine.g()", "def f():\n from mine import g\n return g()"]
)
def test_an_edit_to_a_users_module_is_seen(tmp_path, monkeypatch, code):
    monkeypatch.syspath_prepend(tmp_path)
    results = []
    for value in (1, 1, 22):
        (tmp_path / "mine.py").write_text(f"def h(): return {value}\ndef g(): return h()")
        invalidate_caches()
        results.append(in_a_notebook(code))
        del sys.modules["mine"]
    assert results[0] == results[1]
    assert results[2][0] == 22


def test_an_edit_to_a_file_that_was_read_is_seen_through_a_nested_call(tmp_path):
    code = "inner = recalled(lambda: open(folder + '/x.txt').read())\nf = lambda: inner()"
    (tmp_path / "x.txt").write_text("1")
    in_a_notebook(
        code + "  # so that the inner result is there already", recalled=recalled, folder=str(tmp_path)
    )
    code += " + '!'"
    first, again = (in_a_notebook(code, recalled=recalled, folder=str(tmp_path)) for _ in range(2))
    (tmp_path / "x.txt").write_text("2")
    assert first == again
    assert in_a_notebook(code, recalled=recalled, folder=str(tmp_path))[0] == "2!"


def test_an_edited_method_gives_its_new_tau_or_its_error(monkeypatch):
    study = Study("offline", str(TOWN))

    def tau(function):
        monkeypatch.setitem(METHODS, "mine", Method("Mine", function))
        [by_name] = recalled(evaluate)(study.counts("town_news"), "mine")["tau"]
        assert by_name == pytest.approx(study.cross_validate("town_news", ["mine"]).taus["mine"].mean())
        return by_name

    assert tau(lambda counts: counts.lengths) == -tau(lambda counts: -counts.lengths) != 0
    with pytest.raises(ZeroDivisionError):
        tau(lambda counts: 1 / 0)


def test_an_edited_corpus_is_read_again(monkeypatch, town):
    for size in (2, 3):
        monkeypatch.setitem(CORPORA, "mine", lambda size=size: town.topics[:size])
        assert len(recalled(load_corpus)("mine")) == size


def test_counts_are_known_by_their_content(town):
    counts = count(town)
    others = [counts.select([0]), counts.with_human(-counts.human), replace(counts, skips_absent_words=True)]
    others.append(shuffle_names(counts, np.random.default_rng(0)))
    assert len({recalled(moment)(each) for each in [counts, count(town), *others]}) == 5


def test_a_fingerprint_is_the_same_in_every_process():
    code = "from klearn_utils._support.fingerprint import *; print(fingerprint([{'a', 'b', 'c'}, np.mean]))"
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.strip() == fingerprint([{"a", "b", "c"}, np.mean])


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda stored: stored[:40], lambda stored: stored.replace(b"0.25", b"0.75")]
)
def test_a_damaged_entry_is_computed_again(tmp_path, damage):
    step = recalled(lambda: ("tau is 0.25", moment()))
    first = step()
    [entry] = (tmp_path / "KLEARN_CACHE").glob("results/*/*")
    entry.write_bytes(damage(entry.read_bytes()))
    assert first != step() == step()
    assert step()[0] == "tau is 0.25"


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path):
    (tmp_path / "KLEARN_CACHE" / "results").write_text("a file, which stops even the superuser")
    assert recalled(moment)() < recalled(moment)()


def test_nothing_is_recalled_once_the_library_is_edited_under_a_running_kernel(monkeypatch):
    first = recalled(moment)()
    monkeypatch.setattr(cache, "_AS_IMPORTED", dict.fromkeys(cache._AS_IMPORTED, 0))
    assert recalled(moment)() != first


def test_a_recalled_result_warns_as_it_did_at_first():
    for _ in range(2):
        with pytest.warns(KLearnWarning, match="odd"):
            recalled(warn)("odd")


def test_versions_are_of_the_packages_that_import_finds(tmp_path, monkeypatch):
    (tmp_path / "x-1.0.dist-info").mkdir()
    (tmp_path / "numpy-0.1.dist-info").mkdir()
    (tmp_path / "numpy-0.1.dist-info" / "METADATA").write_text("Name: numpy\nVersion: 0.1\n")
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    versions = cache.installed_versions.__wrapped__()
    assert versions["numpy"] == np.__version__
    assert "x" not in versions
