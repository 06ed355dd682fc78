"""The real notebooks. `.ci/run` runs them on both suites; here they meet users' files."""

import ast
import inspect
import json
import re
import shutil
import subprocess
import sys

import matplotlib
import nbformat
import pandas as pd
import pytest
from conftest import TOWN

from klearn_utils import Corpus, KLearnError, Topic, count, cross_validate, evaluate
from klearn_utils._support.storage import NOTEBOOKS, PROJECT
from klearn_utils.reproduction.claims.statements import CLAIMS
from klearn_utils.reproduction.running import runner
from klearn_utils.reproduction.running.execution import defaults
from klearn_utils.reproduction.running.pages import notebook_html
from klearn_utils.reproduction.study import Estimate, Evidence, geometry, notebook, suites
from klearn_utils.reproduction.study.notebook import Study
from scripts.check_platform import is_supported

PATHS = sorted(NOTEBOOKS.glob("*.ipynb"))
EACH_NOTEBOOK = pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)


@EACH_NOTEBOOK
def test_papermill_lists_every_parameter_and_no_later_cell_overwrites_one(path):
    parameters, *later = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert list(defaults(path)) == [line.targets[0].id for line in ast.parse(parameters.source).body]
    names = [
        node for cell in later for node in ast.walk(ast.parse(cell.source)) if isinstance(node, ast.Name)
    ]
    assert not {name.id for name in names if isinstance(name.ctx, ast.Store)} & set(defaults(path))


@EACH_NOTEBOOK
def test_each_parameter_reaches_the_study_under_its_own_name(path):
    code = "\n".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code")
    [call] = [
        node
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "Study"
    ]
    signature = inspect.signature(Study)
    keywords = {each.arg: ast.unparse(each.value) for each in call.keywords}
    passed = signature.bind(*map(ast.unparse, call.args), **keywords).arguments
    assert {"criterion", "tie", "plugin", "out"} <= set(defaults(path))
    if "own_data" in nbformat.read(path, 4).metadata.get("klearn", {}):
        assert passed.items() >= {"own_data": "True", "out": "out", "plugin": "plugin"}.items()
    else:
        assert passed == {name: name for name in signature.parameters if name in defaults(path)}


@EACH_NOTEBOOK
def test_the_report_can_set_every_formula(path):
    cells = [cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "markdown"]
    assert not re.findall(r"<m[io][^>]*>\\[^<]+", notebook_html({"cells": cells}, []))


@EACH_NOTEBOOK
def test_a_committed_notebook_has_clean_outputs(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    outputs = [output for cell in cells for output in cell.outputs]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert {output.get("name", output.output_type) for output in outputs} <= {
        "display_data",
        "execute_result",
        "stdout",
    }
    shown = [output.get("data") or {"text": output.text} for output in outputs]
    text = " ".join(value for data in shown for kind, value in data.items() if kind.startswith("text"))
    assert re.search("Suite: (open|examples)", text)
    assert not re.search(r"/(home|tmp|root|work|Users)/|\[nan|= nan", text)
    assert not re.search(r"\bnan \[|, nan\]", text)  # an estimate; one notebook's toy shows nan on purpose
    assert path.stat().st_size < 1_500_000


def statuses(run):
    entries = json.loads((run / "manifest.json").read_text())["notebooks"]
    return {name[:2]: entry["status"] for name, entry in entries.items()}


@pytest.mark.slow
def test_every_notebook_runs_on_a_users_file_with_an_awkward_name(klearn, offline, browser, tmp_path):
    name = "50%_legal&news $x+<b>$"
    shutil.copy(TOWN, tmp_path / f"{name}.csv")
    quick = ["-p", "n_runs", 2, "-p", "n_seeds", 1, "-p", "n_resamples", 4, "-p", "seed", 7]
    printed = klearn("reproduce", "--corpus", f"{name}.csv", "--out", "run", *quick).stdout
    expected = {path.name[:2]: "ok" for path in PATHS} | {"12": "skipped"}
    assert statuses(tmp_path / "run") == expected
    assert set(pd.read_csv(tmp_path / "run/figures/claims.csv")["verdict"]) == {"not judged"}
    assert "MS|D" in printed
    table = pd.read_csv(tmp_path / "run/figures/table1.csv")
    assert set(table["corpus"]) == {name}
    assert "seed:7" in table["signature"][0]
    dom = browser(tmp_path / "run/report.html")
    assert "50%_legal&amp;news $x+&lt;b&gt;$" in dom
    assert "+<b>$" not in dom
    assert re.findall("<h[23].*?>(.*?)<", dom)[:2] == ["Your results", "Table 1"]
    assert dom.count("<details") == len(PATHS) - 1
    assert "rebuilt sources" not in re.sub(r'<div class="highlight".*?</div>', "", dom, flags=re.DOTALL)
    assert not re.search(r'src="(?!data:)', dom)


@pytest.mark.slow
def test_notebooks_without_their_data_are_listed_with_the_reason(klearn, offline, town, tmp_path):
    pairs = Corpus("pairs", [Topic(topic.id, topic.documents, topic.references) for topic in town])
    pairs.save(tmp_path / "pairs.jsonl")
    only = ",".join(
        path.name[:2] for path in PATHS if path.name[:2] not in ("00", "10")
    )  # they read no corpus
    printed = klearn("reproduce", "--corpus", "pairs.jsonl", "--out", "run", "--only", only).stderr
    assert {"02", "03", "06"} <= {
        name for name, status in statuses(tmp_path / "run").items() if status == "ok"
    }
    assert "01_table1_methods skipped: it needs 4 topics whose summaries have differing human" in printed
    assert "04_figs3_to_5_averaging skipped: it needs ratings by two or more annotators" in printed


@pytest.mark.slow
def test_the_notebooks_with_their_own_data_download_nothing(klearn, tmp_path):
    cache = tmp_path / "cache"
    klearn("reproduce", "--only", "00,10", "--suite", "open", "--out", "run", KLEARN_CACHE=str(cache))
    assert statuses(tmp_path / "run") == {"00": "ok", "10": "ok"}
    assert not (cache / "downloads").exists()


def test_a_study_of_its_own_data_fetches_and_reads_no_corpus(offline, tmp_path):
    assert Study("open", "no such file.csv", own_data=True).frequencies == "corpus"
    assert not list((tmp_path / "KLEARN_CACHE").iterdir())


def test_a_study_without_a_folder_writes_to_scratch_and_reads_the_finished_run(tmp_path, monkeypatch):
    monkeypatch.setattr(suites, "PROJECT", tmp_path)
    finished, by_hand = Study("offline", out=str(tmp_path / "runs/offline")), Study("offline")
    first, second = list(CLAIMS)[:2]
    for study, name, claim, value in [
        (finished, "a", first, 1),
        (finished, "b", second, 2),
        (by_hand, "a", first, 3),
    ]:
        Evidence(study.artifacts, name).record(claim, "toy", Estimate(value, 0, 4))
    assert by_hand.saved("evidence_a") == tmp_path / "runs/scratch/offline/figures/evidence_a.csv"
    assert by_hand.saved("evidence_b") == finished.saved("evidence_b") != by_hand.saved("absent") is None
    assert list(by_hand.gathered_evidence()["estimate"]) == [3, 2]
    assert list(finished.gathered_evidence()["estimate"]) == [1, 2]


def test_a_study_keeps_each_method_for_any_notebook_that_asks(offline, monkeypatch, town):
    def taus(methods):
        return Study("offline", str(TOWN)).cross_validate("town_news", methods).taus

    together = taus(["js", "ms_d"])
    pd.testing.assert_frame_equal(together, cross_validate(town, ["js", "ms_d"]).taus)
    monkeypatch.setattr(notebook, "held_out_method", None)  # computing again would fail
    assert taus(["ms_d"])["ms_d"].equals(together["ms_d"])


def test_a_study_leaves_the_users_plots_alone():
    with matplotlib.rc_context(matplotlib.rcParamsDefault):
        Study(own_data=True)
        assert matplotlib.rcParams["font.family"] == matplotlib.rcParamsDefault["font.family"]


@pytest.mark.parametrize(
    ("python", "macos", "machine", "works"),
    [
        ("3.11", "", "x86_64", True),
        ("3.14", "26.1", "arm64", True),
        ("3.10", "", "x86_64", False),
        ("3.15", "", "x86_64", False),
        ("3.12", "13.6", "arm64", False),
        ("3.12", "15.0", "x86_64", False),
    ],
)
def test_make_knows_where_the_pins_have_wheels(python, macos, machine, works):
    assert is_supported(python, macos, machine) == works


@pytest.mark.parametrize(("target", "extras"), [("reproduce", []), ("lab", ["lab"]), ("test", ["dev"])])
def test_make_installs_development_tools_only_to_develop(tmp_path, target, extras):
    plan = subprocess.check_output(["make", "-n", target, f"VENV={tmp_path}"], cwd=PROJECT, text=True)
    assert re.findall(r'-e "\.\[(\w+)', plan) == extras


def test_a_large_file_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(suites, "MAX_TOPICS", 5)
    suite = suites.choose_suite("offline", str(TOWN))
    assert len(suite.own) == 5
    assert "8 topics. The notebooks use a seeded sample of 5" in suite.note


@pytest.mark.slow
def test_the_notebooks_ship_in_the_wheel(tmp_path, offline, monkeypatch, klearn):
    subprocess.run(
        [sys.executable, "-m", "build", "-wn", "-o", tmp_path, PROJECT], check=True, capture_output=True
    )
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    klearn("reproduce", "--only", "10", PYTHONPATH=str(tmp_path / "site"))
    assert statuses(tmp_path / "runs/offline") == {"10": "ok"}  # a checkout would write to its own runs/


def test_glove_vectors_can_replace_the_model(town, tmp_path):
    counts = count(town)
    words = geometry.commonest_words(counts, 50)
    (tmp_path / "glove.txt").write_text("said 1 0 0\ncouncil 0 1 0\nresidents 0 1 1\nzebra 1 1 1\n")
    plane, name = geometry.word_plane(words, counts, str(tmp_path / "glove.txt"))
    assert (set(plane["word"]), name) == ({"said", "council", "residents"}, "glove.txt")
    with pytest.raises(KLearnError, match="no vectors"):
        geometry.word_plane(words.tail(3), counts, str(tmp_path / "glove.txt"))


def test_a_file_with_several_criteria_lists_them_until_one_is_chosen():
    path = str(TOWN.with_name("town_criteria.csv"))
    assert "--criterion: relevance, clarity" in suites.choose_suite("offline", path).missing("scores")
    assert not suites.choose_suite("offline", path, criterion="clarity").missing("scores")


def test_the_chosen_criterion_gives_the_human_scores(run, offline, tmp_path):
    ratings = pd.read_csv(TOWN)
    ratings.assign(opposite=-ratings["score"]).to_csv(tmp_path / "two.csv", index=False)
    quick = ["--only", "01", "-p", "methods", "js"]
    run("reproduce", "--corpus", "two.csv", "--out", "run", *quick, "--criterion", "opposite")
    table = tmp_path / "run/figures/table1.csv"
    assert pd.read_csv(table)["tau"][0] == pytest.approx(-evaluate(TOWN, "js")["tau"][0])


def test_a_flag_and_its_parameter_are_one_setting(run, monkeypatch):
    asked = []
    monkeypatch.setattr(runner, "run_notebooks", lambda parameters, *_: asked.append(parameters) or True)
    run("reproduce", "--criterion", "opposite")
    run("reproduce", "-p", "criterion", "opposite")
    assert asked[0] == asked[1]
    assert asked[0]["criterion"] == "opposite"
