import ast
import json
import re
import shutil
import subprocess
import sys

import nbformat
import numpy as np
import pandas as pd
import pytest
from conftest import TOWN

from klearn_utils import Corpus, KLearnError, Topic, count
from klearn_utils._support.storage import NOTEBOOKS, PROJECT
from klearn_utils.reproduction import claims, drawings, geometry, suites
from klearn_utils.reproduction.running.execution import Kernels, defaults
from klearn_utils.reproduction.running.runner import run_notebooks
from scripts.published import differences

EACH_NOTEBOOK = pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)


@EACH_NOTEBOOK
def test_papermill_lists_every_parameter_and_no_later_cell_overwrites_one(path):
    parameters, *later = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert list(defaults(path)) == [line.targets[0].id for line in ast.parse(parameters.source).body]
    names = [
        node for cell in later for node in ast.walk(ast.parse(cell.source)) if isinstance(node, ast.Name)
    ]
    assert not {name.id for name in names if isinstance(name.ctx, ast.Store)} & set(defaults(path))


@EACH_NOTEBOOK
def test_a_committed_notebook_has_clean_outputs(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    outputs = [output for cell in cells for output in cell.outputs]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert {output.output_type for output in outputs} <= {"display_data", "execute_result"}
    text = " ".join(
        value for output in outputs for kind, value in output.data.items() if kind.startswith("text")
    )
    assert "Suite: open" in text
    assert not re.search(r"/(home|tmp|root|work|Users)/|\[nan|= nan", text)
    assert not re.search(r"\bnan\b.*\[", text.replace("nan</td>", ""))
    assert path.stat().st_size < 1_500_000


def test_a_failure_names_its_cell_and_the_rest_run_in_our_interpreter(tmp_path, offline, monkeypatch, capsys):
    stranger = tmp_path / "jupyter" / "kernels" / "python3"
    stranger.mkdir(parents=True)
    (stranger / "kernel.json").write_text(
        json.dumps({"argv": ["false"], "display_name": "x", "language": "python"})
    )
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    (tmp_path / "in").mkdir()
    for name, code in {
        "01_bad": "1 / 0",
        "02_dies": "import os; os._exit(1)",
        "03_good": "import sys; print(sys.executable, seed)",
        "04_dies_later": "import os, time; time.sleep(1); os._exit(1)",
    }.items():
        cells = [
            nbformat.v4.new_code_cell(
                'suite = "auto"\nout = None\nseed = 0', metadata={"tags": ["parameters"]}
            )
        ]
        metadata = {"kernelspec": {"name": "my-own", "display_name": "Mine", "language": "python"}}
        nbformat.write(
            nbformat.v4.new_notebook(cells=[*cells, nbformat.v4.new_code_cell(code)], metadata=metadata),
            tmp_path / "in" / f"{name}.ipynb",
        )
    assert not run_notebooks(
        {"suite": "offline", "out": str(tmp_path / "run"), "seed": 7}, notebooks=tmp_path / "in"
    )
    printed = capsys.readouterr().err
    assert "01_bad failed: cell In [3] (1 / 0): ZeroDivisionError" in printed
    # The first may die before it has sent the cell's number; the second has sent it.
    assert "02_dies failed: cell In [3] (import os; os._exit(1)): Kernel died" in printed
    assert "04_dies_later failed: cell In [3] (import os, time;" in printed
    assert (
        nbformat.read(tmp_path / "run/notebooks/03_good.ipynb", 4).cells[-1].outputs[0].text
        == f"{sys.executable} 7\n"
    )
    manifest = json.loads((tmp_path / "run/manifest.json").read_text())
    assert manifest["notebooks"]["03_good"]["parameters"]["seed"] == 7
    assert {"python", "numpy"} <= set(manifest["versions"])
    assert len(manifest["data"]["corpora"]["aclsum"]) == 64


def test_a_kernels_own_stderr_shows_only_if_it_dies(tmp_path, monkeypatch, capfd):
    cells = [nbformat.v4.new_code_cell("seed = 0", metadata={"tags": ["parameters"]})]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), tmp_path / "in.ipynb")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    def outcome(at_start):
        (tmp_path / "sitecustomize.py").write_text(f"import os; os.write(2, b'a complaint'); {at_start}")
        with Kernels(threads=1) as kernels:
            return kernels.execute(tmp_path / "in.ipynb", tmp_path / "out.ipynb", {})

    assert outcome("pass")["status"] == "ok"
    assert "a complaint" not in capfd.readouterr().err
    assert re.fullmatch("before its first cell: Kernel died.*: a complaint", outcome("os._exit(1)")["reason"])


def test_every_notebook_runs_on_a_users_file_with_an_awkward_name(klearn, offline, browser, tmp_path):
    name = "50%_legal&news $x+<b>$"
    shutil.copy(TOWN, tmp_path / f"{name}.csv")
    quick = ["-p", "n_runs", 2, "-p", "n_seeds", 1, "-p", "n_resamples", 4, "-p", "seed", 7]
    assert klearn("reproduce", "--corpus", f"{name}.csv", "--out", "run", *quick).stderr.count(": ok") == 12
    table = pd.read_csv(tmp_path / "run/figures/table1.csv")
    assert set(table["corpus"]) == {name}
    assert "seed:7" in table["signature"][0]
    dom = browser(tmp_path / "run/report.html")
    assert "50%_legal&amp;news $x+&lt;b&gt;$" in dom
    assert "+<b>$" not in dom
    assert (dom.count("<details"), dom.count('class="verdict')) == (12, sum(map(len, claims.CLAIMS.values())))
    assert not re.search(r'src="(?!data:)', dom)


def test_notebooks_without_their_data_are_listed_with_the_reason(klearn, offline, town, tmp_path):
    Corpus("pairs", [Topic(topic.id, topic.documents, topic.references) for topic in town]).save(
        tmp_path / "pairs.jsonl"
    )
    printed = klearn(
        "reproduce", "--corpus", "pairs.jsonl", "--out", "run", "--only", "1,2,3,4,5,6,7,8,9,11"
    ).stderr
    assert printed.count(": ok") == 6
    assert (
        "01_table1_methods skipped: it needs 4 topics whose summaries have differing human scores" in printed
    )
    assert "04_figs3_to_5_averaging skipped: it needs ratings by two or more annotators" in printed
    assert "would mix" in klearn("reproduce", "--suite", "offline", "--out", "run", code=2).stderr


def test_a_large_file_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(suites, "MAX_TOPICS", 5)
    suite = suites.choose_suite("offline", str(TOWN))
    assert len(suite.own) == 5
    assert "8 topics. The notebooks use a seeded sample of 5" in suite.note


def test_the_notebooks_ship_in_the_wheel(tmp_path, offline, monkeypatch, klearn):
    subprocess.run(
        [sys.executable, "-m", "build", "-wn", "-o", tmp_path, PROJECT], check=True, capture_output=True
    )
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    klearn("reproduce", "--only", "10", PYTHONPATH=str(tmp_path / "site"))
    assert (
        tmp_path / "runs/offline/figures/example_evaluation.csv"
    ).exists()  # a checkout would write to its own runs/


@pytest.mark.parametrize(
    ("intervals", "expected"),
    [
        ([(0.01, 0.05)], "holds"),
        ([(-0.01, 0.05)], "inconclusive"),
        ([(-0.05, -0.01)], "does not hold"),
        ([(0.1, 0.2), (-0.2, -0.1)], "holds in part"),
        ([(0.001, 0.05), *[(-0.02, 0.02)] * 5], "inconclusive"),
        ([], "inconclusive"),
    ],
)
def test_the_verdict_rule(intervals, expected):
    rows = pd.DataFrame(
        [((low + high) / 2, low, high) for low, high in intervals], columns=["estimate", "low", "high"]
    )
    assert claims.verdict(rows, (0, float("inf"))) == expected


def test_a_claim_that_holds_in_part_shows_what_contradicts_it():
    rows = [("a", 0.15, 0.1, 0.2), ("b", -0.15, -0.2, -0.1), ("c", 0.0, -0.1, 0.1)]
    evidence = pd.DataFrame(rows, columns=["corpus", "estimate", "low", "high"]).assign(test="hpl − hreg")
    judged = claims.judge(evidence).set_index("claim").loc["HPL beats HREG"]
    assert list(judged[["verdict", "measurements", "predicted"]]) == [
        "holds in part",
        "1 for, 1 against, of 3",
        "above 0",
    ]


def test_an_average_meets_the_optimum_of_the_corpus_that_it_is_scored_on():
    evidence = pd.read_csv(PROJECT / "figures/evidence_04.csv").set_index("test")["corpus"]
    assert evidence["ρ with optimal, mean of annotators"] == suites.OPEN.annotated
    assert evidence["ρ with optimal, mean of news"] == suites.OPEN.main


def test_the_papers_claims_meet_the_papers_baselines():
    evidence = pd.read_csv(PROJECT / "figures/evidence_01.csv").set_index(["test", "corpus"])["estimate"]
    taus = pd.read_csv(PROJECT / "figures/table1.csv").pivot(index="corpus", columns="method", values="tau")
    gains = taus["ms_d"] - taus[["lexrank", "icsi", "kl", "js", "uniform", "idf"]].max(axis=1)
    assert evidence.sort_index()["ms_d − best baseline"].to_dict() == pytest.approx(gains.to_dict())


def test_labels_in_a_crowd_cover_neither_each_other_nor_a_disc():
    points = pd.DataFrame(np.random.default_rng(0).normal(size=(15, 2)) ** 3, columns=["x", "y"])
    figure = drawings.fig3({"crowd": points.rename("domain {}".format).assign(stress=0.1)}, [])
    figure.draw_without_rendering()
    [ax] = figure.axes
    boxes = [text.get_window_extent() for text in ax.texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 15
    assert not any(box.count_contains(ax.transData.transform(points)) for box in boxes)


def test_verdicts_follow_the_result_files():
    evidence = pd.concat(map(pd.read_csv, sorted((PROJECT / "figures").glob("evidence_*.csv"))))
    judged, committed = claims.judge(evidence), pd.read_csv(PROJECT / "figures/claims.csv")
    assert list(judged["verdict"]) == list(committed["verdict"])
    assert list(judged["measurements"]) == list(committed["measurements"].fillna(""))
    assert list(judged["corpus"] == "") == list(
        judged["verdict"] == "needs TAC"
    )  # every other claim was measured
    assert claims.judge(evidence.assign(estimate=0.5, low=0.4, high=0.6))["verdict"][0] == "holds"


def test_the_check_of_committed_tables_can_fail():
    table = pd.DataFrame({"method": ["js"], "tau": [0.25], "ours": ["0.100 [0.050, 0.150]"]})
    assert not differences(table, table.assign(tau=0.252), "t")
    for changed in (
        {"tau": 0.26},
        {"tau": float("nan")},
        {"method": "kl"},
        {"ours": "0.120 [0.050, 0.150]"},
        {"more": 1},
    ):
        assert differences(table, table.assign(**changed), "t")


def test_glove_vectors_can_replace_the_model(town, tmp_path):
    counts = count(town)
    words = geometry.commonest_words(counts, 50)
    (tmp_path / "glove.txt").write_text("said 1 0 0\ncouncil 0 1 0\nresidents 0 1 1\nzebra 1 1 1\n")
    plane, name = geometry.word_plane(words, counts, str(tmp_path / "glove.txt"))
    assert (set(plane["word"]), name) == ({"said", "council", "residents"}, "glove.txt")
    with pytest.raises(KLearnError, match="no vectors"):
        geometry.word_plane(words.tail(3), counts, str(tmp_path / "glove.txt"))
