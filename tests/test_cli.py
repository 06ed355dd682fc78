import io
import json
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from conftest import TOWN, one_topic

from klearn_utils import (
    Corpus,
    KLearnError,
    Summary,
    Topic,
    cli,
    cross_validate,
    evaluate,
    explain,
    load_prior,
    score,
)
from klearn_utils._support.storage import EXAMPLES
from klearn_utils._support.tables import to_csv, to_latex

CRITERIA, METRICS = EXAMPLES / "town_criteria.csv", EXAMPLES / "town_metrics.csv"
HOSTILE = "<script>document.title='owned'</script> <b>[red]\x1b[2J dam"


def read(printed):
    return pd.read_csv(io.StringIO(printed))


def test_importing_the_package_or_the_command_loads_nothing_heavy():
    code = (
        "import sys, klearn_utils.cli; print(*sys.modules); from klearn_utils import *; print(*sys.modules)"
    )
    lines = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    for_help, for_api = (set(line.split()) for line in lines.splitlines())
    assert not {"numpy", "pandas"} & for_help
    assert not {"torch", "matplotlib", "transformers"} & for_api


@pytest.mark.parametrize("prior", ["uniform", "news", "general"])
def test_score_prints_full_precision_csv_with_no_home_or_network(run, offline, town, prior):
    printed = run("score", TOWN, "--prior", prior, "--format", "csv")
    assert printed.startswith("topic,system,theta,entropy,relevance,informativeness\n")
    thetas = [float(line.split(",")[2]) for line in printed.splitlines()[1:]]
    assert thetas == list(score(town, prior)["theta"])


@pytest.mark.filterwarnings("ignore:The text looks like english")
def test_a_saved_prior_brings_its_units(run, tmp_path):
    run("fit", TOWN, "--out", "k.json", "--language", "german", "--keep-stop-words", "--gamma", "3")
    saved = json.loads((tmp_path / "k.json").read_text())
    assert (saved["format"], saved["method"], saved["settings"]["gamma"]) == (1, "ms_d", 3)
    assert "bridge" in run("score", TOWN, "--prior", "k.json")
    with pytest.raises(KLearnError, match=r"german.*english"):
        run("score", TOWN, "--prior", "k.json", "--language", "english")


def test_hash_seeds_and_thread_counts_do_not_change_a_table(klearn, offline):
    command = ["evaluate", TOWN, "--folds", 2, "--format", "csv"]
    first, second = (klearn(*command, PYTHONHASHSEED=n, OMP_NUM_THREADS=n).stdout for n in "12")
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
        (["summarize", TOWN, "--background", EXAMPLES], "it is a folder"),
        (["evaluate", CRITERIA], "--criterion.*relevance, clarity"),
        (["fit", CRITERIA, "--method", "hpl", "--out", "k"], "--criterion.*relevance, clarity"),
        (["evaluate", TOWN, "--metrics", "bleu"], "no column 'bleu'"),
        (["evaluate", TOWN, "--figure", "plot.doc"], "should end in one of .pdf"),
        (["evaluate", TOWN, "--released-conventions", "--level", "system"], "drop level"),
        (["evaluate", TOWN, "--alpha", "inf"], "alpha must be a finite number"),
        (["score", TOWN, "--alpha", "1e308"], "alpha must be a finite number of at most"),
        (["fit", TOWN, "--out", "k", "--alpha", "nan"], "alpha must be a finite number"),
        (["fit", TOWN, "--out", "k", "--gamma", "inf"], "gamma must be a finite number"),
        (["fit", TOWN, "--out", "k", "--method", "hpl", "--jobs", "2"], "hpl runs in memory"),
        (["fit", TOWN, "--out", METRICS, "--by", "annotator"], "names a folder"),
        (["score", TOWN, "--by", "system", "--terms"], "--terms does not apply with --by"),
        (["score", TOWN, "--seed", "1"], "--seed does not apply without --by"),
        (["export", TOWN, "--out", TOWN], "is the corpus itself"),
        (["compare", "news", "nowhere"], "nor a built-in prior"),
        (["reproduce", "--only", "01", "-p", "n_fold", "10"], "parameter n_fold. Valid: .*n_folds"),
        (["reproduce", "--only", "01", "-p", "seed", "x"], "seed takes a value of type int"),
        (["reproduce", "--only", "42"], "The notebooks are 00, 01"),
        (["reproduce", "--suite", "closed"], "No suite 'closed'"),
    ],
)
def test_a_mistake_gets_a_message_that_names_it(run, arguments, message):
    with pytest.raises(KLearnError, match=message):
        run(*arguments)


def test_a_mistake_gets_one_line_and_code_2(klearn):
    result = klearn("evaluate", TOWN, "--methods", "magic", code=2)
    assert re.fullmatch("error: No method magic.*\n", result.stderr)
    assert not result.stdout


def test_several_criteria_give_one_table(run, tmp_path):
    command = ["evaluate", CRITERIA, "--methods", "js,ms_d"]
    printed = run(*command, "--criterion", "relevance,clarity", "--format", "csv", "--figure", "plot.svg")
    assert printed == run(*command, "--criterion", "relevance", "--criterion", "clarity", "--format", "csv")
    assert printed == to_csv(evaluate(CRITERIA, "js,ms_d", criterion=["relevance", "clarity"]))
    for name, rows in read(printed).groupby("criterion"):
        assert list(rows["tau"]) == pytest.approx(list(evaluate(CRITERIA, "js,ms_d", criterion=name)["tau"]))
    assert "clarity" in (tmp_path / "plot.svg").read_text()
    assert re.search(
        "Method & relevance & clarity", run(*command, "--criterion", "relevance,clarity", "--format", "latex")
    )


def test_a_criterion_whose_name_has_a_comma_stays_whole():
    rows = pd.read_csv(CRITERIA).rename(columns={"clarity": "clear, concise"})
    assert "criterion" not in evaluate(rows, "js", criterion="clear, concise")
    with pytest.raises(KLearnError, match="no criterion 'style'"):
        evaluate(rows, "js", criterion="relevance,style")


@pytest.mark.filterwarnings("ignore:town_news has only 4 systems")
def test_export_then_score_elsewhere_then_evaluate(run, tmp_path):
    run("export", TOWN, "--out", "texts.csv")
    texts = pd.read_csv("texts.csv")
    texts[["topic", "system"]].assign(oracle=texts["score"]).to_csv("mine.csv", index=False)
    options = "--metrics-file mine.csv --methods length --methods js --level system --coefficient pearson"
    table = read(run("evaluate", TOWN, *options.split(), "--format", "csv", "--figure", "plot.pdf"))
    assert list(table["method"]) == ["length", "js", "oracle"]
    assert list(table.loc[2, ["tau", "level", "coefficient"]]) == [pytest.approx(1), "system", "pearson"]
    assert (tmp_path / "plot.pdf").read_bytes().startswith(b"%PDF")
    assert "oracle & 1.000" in run("evaluate", TOWN, *options.split(), "--format", "latex")


def test_repeated_columns_all_apply(run):
    pd.read_csv(TOWN).rename(columns={"document": "x", "summary": "y"}).to_csv("mine.csv", index=False)
    assert run("score", "mine.csv", "--columns", "document=x", "--columns", "summary=y") == run("score", TOWN)


@pytest.mark.parametrize(
    "command",
    [
        "evaluate --methods js",
        "evaluate --released-conventions",
        "score",
        "score --by system",
        "explain --topic bridge",
        "fit --out k",
        "fit --out k --method hpl --jobs 1",
        "export --out k.csv",
    ],
)
def test_every_command_that_reads_scores_takes_a_criterion(run, command):
    rows = pd.read_csv(TOWN)
    pd.concat([rows.assign(criterion="content"), rows.assign(criterion="style", score=0)]).to_csv(
        "long.csv", index=False
    )
    name, *options = command.split()
    with pytest.raises(KLearnError, match="content, style"):
        run(name, "long.csv", *options)
    expected, printed = run(name, TOWN, *options), run(name, "long.csv", *options, "--criterion", "content")
    assert printed.replace("|criterion:content", "").replace("long:", "town_news:") == expected


def test_score_cuts_and_ranks(run, town):
    table = read(run("score", TOWN, "--by", "system", "--words", "5", "--format", "csv")).set_index("system")
    assert table["theta"].to_dict() == pytest.approx(
        score(town, words=5).groupby("system")["theta"].mean().to_dict()
    )


def test_fit_by_annotator_then_compare(run, tmp_path):
    rows = pd.read_csv(TOWN).replace({"model-labelled-1": "../one", "model-labelled-2": "two"})
    rows.to_csv("mine.csv", index=False)
    printed = run("fit", "mine.csv", "--by", "annotator", "--out", "readers", "--penalty", "1")
    assert re.search(r"Kendall tau 0\.827.*shuffled names \(p = ", printed, re.DOTALL)
    files = sorted(tmp_path.rglob("*.json"))
    assert [file.parent.name for file in files] == ["readers"] * 2
    assert [load_prior(file).training["annotator"] for file in files] == ["../one", "two"]
    assert re.search("Divergence between them: .* nats.*A knows better", run("compare", *files), re.DOTALL)
    assert "residents" in run("compare", files[1])


def test_summarize_with_and_without_a_background(run):
    monday, friday = EXAMPLES / "bridge_monday.txt", EXAMPLES / "bridge_friday.txt"
    generic = run("summarize", friday, "--words", "30")
    update = run("summarize", friday, "--background", monday, monday, "--words", "30")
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
    Corpus(
        "x", [Topic("<i>", [HOSTILE], summaries=[Summary(HOSTILE, HOSTILE), Summary("", f"{HOSTILE} 2")])]
    ).save(tmp_path / "c.jsonl")
    printed = klearn("explain", "c.jsonl", "--topic", "<i>", "--html", "e.html").stdout
    assert "[red]" in printed
    scored = klearn("score", "c.jsonl")
    assert "<script>" in scored.stderr
    assert "\x1b" not in printed + scored.stdout + scored.stderr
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
        to_latex(hostile, "a\n\\bye", ["100% of $x_1\n\n\\bye"]),
        to_latex(pd.DataFrame({"ΔBLEU ↑": [*map(chr, range(ord("α"), ord("ω") + 1)), "±×≥≤ΓΘΛΞΠΣΦΨΩ↓"]}), ""),
        cross_validate(TOWN, "length,ms_d,rouge1", metrics_file=METRICS, coefficient="spearman").latex(),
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


def test_a_command_with_grouped_options_is_still_a_python_function(run, capsys):
    printed = run("explain", TOWN, "--topic", "bridge")
    pd.read_csv(TOWN).rename(columns={"summary": "blurb"}).to_csv("renamed.csv", index=False)
    cli.explain(str(TOWN), "bridge")
    assert capsys.readouterr().out == printed
    cli.explain("renamed.csv", "bridge", "uniform", None, None, None, False, "summary=blurb", "utf-8")
    assert capsys.readouterr().out == printed
