"""The batch run, on tiny made-up notebooks."""

import asyncio
import hashlib
import json
import os
import re
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import nbformat
import pandas as pd
import pytest
from conftest import TOWN
from filelock import FileLock
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from klearn_utils import KLearnError
from klearn_utils.reproduction.running import execution, progress, record
from klearn_utils.reproduction.running.execution import Kernels
from klearn_utils.reproduction.running.runner import run_notebooks
from klearn_utils.reproduction.study import Study

PARAMETERS = 'suite = "auto"\ncorpus = None\nout = None\nseed = 0\nmodel = None\nplugin = None'
HELPERS = """
import os, sys, time
from pathlib import Path
figures = Path(out or ".", "figures")
def publish(name, text):
    (figures / f"{name}.csv").write_text(str(text))
    mark = {"artifact": name, "caption": f"About *{name}* <i>", "corpus": Path(corpus).stem if corpus else "toy"}
    display(dict.fromkeys(["text/html", "text/plain"], f"{name} is {text}"), metadata={"klearn": mark}, raw=True)
"""
SUMS_UP = "publish('claims', [path.read_text() for path in sorted(figures.glob('*.csv'))])"


class Batch:
    """Notebooks to write and run, and what their run has left."""

    def __init__(self, folder):
        self.notebooks, self.out = folder / "in {b}", folder / "runs/{a}"  # papermill would fill in braces
        self.notebooks.mkdir()

    def add(self, name, *code, prose="## The work", **declared):
        cells = [new_code_cell(PARAMETERS, metadata={"tags": ["parameters"]}), new_code_cell(HELPERS)]
        cells += [new_markdown_cell(prose), *map(new_code_cell, code)]
        kernel = {"name": "my-own", "display_name": "Mine", "language": "python"}
        path = self.notebooks / f"{name}.ipynb"
        nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel, "klearn": declared}), path)
        return path

    def run(self, only=None, jobs=None, **parameters):
        return run_notebooks(
            {"suite": "offline", "out": str(self.out), **parameters}, only, jobs, self.notebooks
        )

    def text(self, name):
        return (self.out / name).read_text(encoding="utf-8")

    @property
    def entries(self):
        return json.loads(self.text("manifest.json"))["notebooks"]

    @property
    def tables(self):
        return {path.stem: path.read_text() for path in self.out.glob("figures/*.csv")}


@pytest.fixture
def batch(tmp_path, offline):
    return Batch(tmp_path)


def test_a_failure_names_its_cell_and_the_rest_run_in_our_interpreter(batch, tmp_path, monkeypatch, capsys):
    stranger = tmp_path / "jupyter" / "kernels" / "python3"
    stranger.mkdir(parents=True)
    (stranger / "kernel.json").write_text('{"argv": ["false"], "display_name": "x", "language": "python"}')
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    batch.add("01_bad", "publish('half', 'done')", "1 / 0")
    batch.add("02_dies", "os._exit(1)")
    batch.add("03_good", "publish('whole', f'{sys.executable} {seed}')")
    batch.add("04_dies_later", "time.sleep(1); os._exit(1)")
    batch.add(
        "05_lacks", "class LacksData(Exception): ...\npublish('some', 1)\nraise LacksData('it needs more')"
    )
    batch.add("06_claims", SUMS_UP, reads_others=True)
    assert not batch.run(seed=7, model=str(stranger))
    printed = capsys.readouterr().err
    assert "01_bad failed: cell In [5] (1 / 0): ZeroDivisionError" in printed
    # The first may die before it has sent the cell's number; the second has sent it.
    assert "02_dies failed: cell In [4] (os._exit(1)): Kernel died" in printed
    assert "04_dies_later failed: cell In [4] (time.sleep(1);" in printed
    assert "05_lacks skipped: it needs more" in printed
    whole = f"{sys.executable} 7"
    assert batch.tables == {"half": "done", "whole": whole, "claims": str([whole])}
    manifest = json.loads(batch.text("manifest.json"))
    assert manifest["notebooks"]["03_good"]["parameters"]["seed"] == 7
    assert len(manifest["notebooks"]["03_good"]["models"][str(stranger)]) == 40
    assert {"python", "numpy", "stemmer"} <= set(manifest["versions"])
    assert len(manifest["data"]["corpora"]["aclsum"]) == 64


def test_a_kernels_own_stderr_shows_only_if_it_dies(batch, tmp_path, monkeypatch, capfd):
    notebook = batch.add("01_any")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    def outcome(at_start):
        (tmp_path / "sitecustomize.py").write_text(f"import os; os.write(2, b'a complaint'); {at_start}")
        with Kernels(threads=1) as kernels:
            return kernels.execute(notebook, tmp_path / "out.ipynb", {})

    assert outcome("pass")["status"] == "ok"
    assert "a complaint" not in capfd.readouterr().err
    assert re.fullmatch("before its first cell: Kernel died.*: a complaint", outcome("os._exit(1)")["reason"])


def test_ctrl_c_leaves_each_notebooks_files_with_its_own_record(batch):
    batch.add("01_a", "publish('a', seed)")
    interrupt = f"if seed: os.kill({os.getpid()}, {int(signal.SIGINT)}); time.sleep(600)"
    batch.add("02_b", "publish('b', seed)", interrupt)
    batch.add("03_claims", SUMS_UP, reads_others=True)
    batch.run()
    with pytest.raises(KeyboardInterrupt):
        batch.run(jobs=1, seed=7)
    assert batch.tables == {"a": "7", "b": "0"}
    assert [(entry["status"], entry["parameters"]["seed"]) for entry in batch.entries.values()] == [
        ("ok", 7),
        ("ok", 0),
        ("stale", 0),
    ]
    page = batch.text("report.html")
    assert "a is 7" in page and "b is 0" in page and "claims is" not in page
    assert "<b>03_claims</b> stale: 01_a has run since" in page
    assert not list(batch.out.glob(".0*"))


def test_a_kernel_that_is_starting_at_ctrl_c_runs_nothing(batch, tmp_path, monkeypatch):
    notebook = batch.add("01_next", f"Path({str(tmp_path / 'ran')!r}).touch()")
    kernels, start = Kernels(threads=1), AsyncKernelManager.start_kernel

    async def interrupted(self, **options):
        with ThreadPoolExecutor() as elsewhere:
            elsewhere.submit(kernels.__exit__).result()
        await start(self, **options)

    monkeypatch.setattr(AsyncKernelManager, "start_kernel", interrupted)
    with pytest.raises(RuntimeError, match="died"):
        kernels.execute(notebook, tmp_path / "out.ipynb", {})
    assert not (tmp_path / "ran").exists()


def test_a_rerun_replaces_what_it_made_and_redoes_what_read_that(batch):
    batch.add("01_claims", SUMS_UP, reads_others=True)
    batch.add("02_a", "publish(f'a{seed}', seed)")
    batch.add("03_b", "publish('b', seed)")
    batch.run()
    (batch.out / "figures/mine.txt").write_text("notes")
    batch.run("02", seed=5)
    assert batch.tables == {"a5": "5", "b": "0", "claims": "['5', '0']"}
    assert batch.text("figures/mine.txt") == "notes"
    caveats = record.caveats(batch.out / "figures")
    assert (caveats["a5.csv"], caveats["b.csv"]) == ("made with seed=5", "")
    assert "made with seed=5" in batch.text("report.html")


def test_results_from_an_edited_corpus_or_edited_since_say_so(batch, tmp_path):
    corpus = shutil.copy(TOWN, tmp_path / "mine.csv")
    batch.add("01_a", "publish('a', 1)")
    batch.add("02_b", "publish('table1', 2)")
    batch.run(corpus=str(corpus))
    assert re.findall("<h[23].*?>(.*?)<", batch.text("report.html"))[:2] == ["Your results", "Table 1"]
    corpus.write_text(corpus.read_text(encoding="utf-8").replace("council", "board"), encoding="utf-8")
    (batch.out / "figures/a.csv").write_text("3")
    batch.run("02", corpus=str(corpus))
    caveat = "made before the data changed; its files were changed afterwards"
    assert [entry["caveat"] for entry in batch.entries.values()] == [caveat, ""]
    assert caveat in batch.text("report.html")
    with pytest.raises(KLearnError, match="would mix"):
        batch.run()


def test_a_folder_in_use_is_refused_and_a_run_of_release_1_is_set_aside(batch):
    batch.add("01_a", "publish('a', 1)")
    (batch.out / "figures").mkdir(parents=True)
    (batch.out / "figures/old.csv").write_text("old")
    manifest = {"data": {"corpora": {"aclsum": ""}}, "notebooks": {"01_a": {"status": "ok"}}}
    (batch.out / "manifest.json").write_text(json.dumps(manifest))
    with FileLock(batch.out / ".lock"), pytest.raises(KLearnError, match="Another run"):
        batch.run()
    batch.run()
    assert batch.tables == {"a": "1"}
    assert [path.read_text() for path in batch.out.glob("release-1.0*/figures/*")] == ["old"]


@pytest.mark.parametrize(("patience", "status"), [(execution.OUTPUT_PATIENCE, "ok"), (1, "failed")])
def test_late_output_is_waited_for_and_never_loses_the_report(batch, monkeypatch, patience, status):
    poll = NotebookClient._async_poll_output_msg

    async def late(self, parent, cell, index):
        await asyncio.sleep(5 * cell.source.startswith("publish"))
        await poll(self, parent, cell, index)

    monkeypatch.setattr(NotebookClient, "_async_poll_output_msg", late)
    monkeypatch.setattr(execution, "OUTPUT_PATIENCE", patience)
    batch.add("01_a", "publish('a', 1)")
    batch.run()
    assert batch.entries["01_a"]["status"] == status
    assert ("a is 1" in batch.text("report.html")) == (status == "ok")


def test_the_headline_comes_first_and_the_index_follows_the_paper(batch, monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET", 0)
    monkeypatch.setattr(sys, "stdout", sys.stderr)
    batch.add("01_a", "publish('extra', 1)", "publish('table2', 2)")
    batch.add("02_b", "publish('table1', 3)", "pass", start=1, headline="table1")
    batch.run(jobs=1)
    printed = capsys.readouterr().err
    events = ["table1 is 3", str(batch.out / "figures/table1.csv"), "02_b: ok", "01_a: cell 3 of 4  The work"]
    assert sorted(events, key=printed.index) == events
    assert "table2 is" not in printed
    index = batch.text("figures/README.md")
    assert re.findall("^## (.*)", index, re.MULTILINE) == ["Table 1", "Table 2", "Our extras"]
    assert 'Corpus: toy. Notebook: <a href="../notebooks/02_b.ipynb">' in index
    assert "<td>About *extra* &lt;i&gt;</td>" in index


def test_the_report_opens_with_the_findings_and_leads_to_everything(batch, tmp_path):
    prose = (
        r"# First $\arg\max_x$ [manual](../docs/batch.md#the-cache) [absent](07_x.ipynb) [code](../a/b.py)"
    )
    batch.add("01_a", "publish('extra', 1)", "publish('fig1', 2)", "publish('table1', 3)", prose=prose)
    found = "display({'text/html': 'It holds.'}, metadata={'klearn_opening': True}, raw=True)"
    batch.add("02_claims", "publish('claims', 4)", found, reads_others=True)
    batch.add("03_c", follows="01_a")
    batch.run(model=str(tmp_path))
    page = batch.text("report.html")
    parts = ["It holds.", 'href="#table1"', 'href="#fig1"', 'href="#claims"', "table1 is 3", 'id="about"']
    assert sorted(parts, key=page.index) == parts
    assert re.findall('<div id="(.*?)"', page) == ["01_a", "03_c", "02_claims"]
    assert all(f'id="{anchor}"' in page for anchor in re.findall('href="#(.*?)"', page))
    assert 'href="manual/batch.html#the-cache"' in page
    assert 'id="the-cache"' in batch.text("manual/batch.html")
    assert "code (<code>a/b.py</code>)" in page
    assert "gives no verdict" not in page
    assert str(tmp_path) not in page
    assert "<mi>arg</mi>" in page


def test_a_notebook_that_writes_over_a_finished_run_marks_its_report(batch):
    batch.add("01_a", "publish('a', 1)")
    batch.run()
    assert "gives no verdict" in batch.text("report.html")
    artifacts = Study(out=str(batch.out), own_data=True).artifacts
    artifacts.save("another", pd.DataFrame({"x": [2]}))
    assert record.EDITED not in batch.text("report.html")
    artifacts.save("a", pd.DataFrame({"x": [2]}))
    assert batch.tables["a"].split() == ["x", "2"]
    assert record.EDITED in batch.text("report.html")
    assert batch.entries["01_a"]["caveat"] == record.EDITED


def test_a_plugin_gives_the_corpus_and_the_manifest_has_its_hash(batch, tmp_path, registries):
    plugin = tmp_path / "mine.py"
    plugin.write_text(f"import klearn_utils as k\nk.CORPORA['mine'] = lambda: k.load_corpus({str(TOWN)!r})\n")
    sha256 = hashlib.sha256(plugin.read_bytes()).hexdigest()
    batch.add("01_a", "publish('a', plugin)")
    batch.add("02_b")
    batch.run("01", corpus="mine", plugin=str(plugin))
    assert batch.tables == {"a": str(plugin)}
    assert json.loads(batch.text("manifest.json"))["plugins"] == {"mine.py": sha256}
    plugin.write_text(plugin.read_text() + "# edited")
    batch.run("02", corpus="mine", plugin=str(plugin))
    assert batch.entries["01_a"]["caveat"] == "made with plugin=mine.py; made before the plugin changed"


def test_notebooks_with_their_own_data_need_no_suite_and_can_join_any_run(batch, tmp_path):
    batch.add("01_a", "publish('a', 1)", own_data=True)
    batch.add("02_b", "publish('b', 2)")
    assert batch.run("01", suite="open")
    assert not (tmp_path / "KLEARN_CACHE/downloads").exists()
    assert batch.run("02") and batch.run("01")
    assert [entry["caveat"] for entry in batch.entries.values()] == ["", ""]
