import json
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from conftest import TOWN, one_topic

from klearn_utils import Corpus, Summary, Topic, explain, score
from klearn_utils._support.storage import EXAMPLES
from klearn_utils._support.tables import to_csv, to_latex

HOSTILE = "<script>document.title='owned'</script> <b>[red]\x1b[2J dam"


def test_importing_the_package_or_the_command_loads_nothing_heavy():
    code = (
        "import sys, klearn_utils.cli; print(*sys.modules); from klearn_utils import *; print(*sys.modules)"
    )
    lines = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    for_help, for_api = (set(line.split()) for line in lines.splitlines())
    assert not {"numpy", "pandas"} & for_help
    assert not {"torch", "matplotlib", "transformers"} & for_api


@pytest.mark.parametrize("prior", ["uniform", "news", "general"])
def test_score_prints_full_precision_csv_with_no_home_or_network(klearn, offline, town, prior):
    printed = klearn("score", TOWN, "--prior", prior, "--format", "csv").stdout
    assert printed.startswith("topic,system,theta,entropy,relevance,informativeness\n")
    thetas = [float(line.split(",")[2]) for line in printed.splitlines()[1:]]
    assert thetas == list(score(town, prior)["theta"])


def test_a_saved_prior_brings_its_units(klearn, tmp_path):
    klearn("fit", TOWN, "--out", "k.json", "--language", "german", "--keep-stop-words", "--gamma", "3")
    saved = json.loads((tmp_path / "k.json").read_text())
    assert (saved["format"], saved["method"], saved["settings"]["gamma"]) == (1, "ms_d", 3)
    assert "bridge" in klearn("score", TOWN, "--prior", "k.json").stdout
    assert re.search(
        "german.*english", klearn("score", TOWN, "--prior", "k.json", "--language", "english", code=2).stderr
    )


def test_hash_seeds_and_thread_counts_do_not_change_a_table(klearn, offline):
    first, second = (
        klearn("evaluate", TOWN, "--format", "csv", PYTHONHASHSEED=n, OMP_NUM_THREADS=n).stdout for n in "12"
    )
    assert first == second
    assert first.startswith("method,tau,tau_low,tau_high,mr,topics,")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["evaluate", "nowhere.csv"], "neither a file nor a built-in corpus"),
        (["evaluate", TOWN, "--methods", "magic"], "No method magic"),
        (["evaluate", TOWN, "--methods", "js", "--gamma", "2"], "gamma does not apply to js"),
        (["score", TOWN, "--delta", "0"], "delta must be above 0"),
        (["score", TOWN, "--prior", "nowhere"], "nor a built-in prior"),
        (["fit", TOWN, "--out", TOWN], "is the corpus itself"),
        (["fit", TOWN, "--out", "."], "is a folder"),
        (["explain", TOWN, "--topic", "x"], "no topic 'x'"),
        (["summarize", "nowhere.txt"], "Cannot read nowhere.txt"),
        (["summarize", TOWN, "--word", "3"], "No such option: --word"),
        (["reproduce", "--only", "01", "-p", "n_fold", "10"], "parameter n_fold. Valid: .*n_folds"),
        (["reproduce", "--only", "01", "-p", "seed", "x"], "seed takes a value of type int"),
        (["reproduce", "--only", "42"], "The notebooks are 00, 01"),
        (["reproduce", "--suite", "closed"], "No suite 'closed'"),
    ],
)
def test_a_mistake_gets_one_message_and_code_2(klearn, arguments, message):
    result = klearn(*arguments, code=2)
    assert re.fullmatch(f"error: .*{message}.*\n", result.stderr)
    assert not result.stdout


def test_summarize_with_and_without_a_background(klearn):
    monday, friday = EXAMPLES / "bridge_monday.txt", EXAMPLES / "bridge_friday.txt"
    generic = klearn("summarize", friday, "--words", "30").stdout
    update = klearn("summarize", friday, "--background", monday, monday, "--words", "30").stdout
    assert set((generic + update).splitlines()) <= set(friday.read_text().splitlines())
    assert "bomb" in update
    assert generic != update


def test_a_words_effect_is_the_score_lost_without_it():
    source = "Rain broke the dam. The dam flooded the road."
    [summary] = explain(one_topic(source, "The dam broke, zebras!"), "t").summaries
    whole, without = score(one_topic(source, "The dam broke, zebras!", "The broke, zebras!"))["theta"]
    effects = dict(summary.pieces)
    assert "".join(piece for piece, _ in summary.pieces) == "The dam broke, zebras!"
    assert effects["dam"] == pytest.approx(whole - without)
    assert effects["zebras"] < effects["The"] == 0 < effects["dam"]
    assert set(summary.missed) == {"rain", "flooded", "road"}


def test_users_text_stays_text_in_a_page_and_a_terminal(klearn, browser, tmp_path):
    Corpus("x", [Topic("<i>", [HOSTILE], summaries=[Summary(HOSTILE, HOSTILE), Summary("")])]).save(
        tmp_path / "c.jsonl"
    )
    printed = klearn("explain", "c.jsonl", "--topic", "<i>", "--html", "e.html").stdout
    assert "[red]" in printed
    assert "\x1b" not in printed + klearn("score", "c.jsonl").stdout
    dom = browser(tmp_path / "e.html")
    assert "<title>Topic &lt;i&gt;</title>" in dom
    assert "&lt;script&gt;" in dom
    assert "<script" not in dom


def test_users_text_stays_text_in_a_spreadsheet():
    table = pd.DataFrame({"topic": ["=1+1", "@me", "-7", "007"], "theta": -1.5})
    assert to_csv(table).split() == ["topic,theta", "'=1+1,-1.5", "'@me,-1.5", "-7,-1.5", "007,-1.5"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_tables_compile_whatever_their_text(tmp_path):
    from klearn_utils._support.storage import PROJECT

    hostile = pd.DataFrame({"τ #1": ["50%_legal&news $x", "[x] \\bye ~^{", "* <a|b>"]})
    tables = [
        to_latex(hostile, "a\n\\bye"),
        *(path.read_text() for path in (PROJECT / "figures").glob("*.tex")),
    ]
    assert r"50\%\_legal\&news \$x" in tables[0]
    (tmp_path / "t.tex").write_text(
        "\n\n".join(
            [r"\documentclass{article}\usepackage{booktabs}\begin{document}", *tables, r"\end{document}"]
        )
    )
    result = subprocess.run(
        ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "t.tex"], cwd=tmp_path, capture_output=True
    )
    assert result.returncode == 0, result.stdout.decode(errors="replace")[-800:]
