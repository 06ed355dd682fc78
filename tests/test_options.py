"""No option is accepted and ignored: each takes effect, or the user is told that it does not.

A row is a command, and what is added to it. A new option without a row fails the first test.
"""

import io
import json
import re
import shutil
import warnings
from contextlib import chdir, redirect_stdout
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import pytest
from typer.main import get_command

from klearn_utils import KLearnError, Prior, fit, load_corpus
from klearn_utils._support.storage import EXAMPLES, NOTEBOOKS
from klearn_utils.cli import app
from klearn_utils.reproduction.running.execution import defaults

COMMANDS = get_command(app).commands
EVALUATE = "evaluate town_news.csv --format csv"
JS, MS_D = f"{EVALUATE} --methods js", f"{EVALUATE} --methods ms_d"
RELEASED = f"{EVALUATE} --released-conventions"
FIT, FIT_HPL = "fit town_news.csv --out out/k.json", "fit town_news.csv --out out/k.json --method hpl"
FIT_BY = "fit town_news.csv --out out --by annotator --penalty 0.1"
SCORE, EXPLAIN = "score town_news.csv --format csv", "explain town_news.csv --topic bridge"
SUMMARIZE = "summarize bridge_friday.txt --words 30"
FIGURES = "figures run --out out"
READERS = [
    "evaluate {} --methods js --format csv",
    "export {} --out out/texts.csv",
    "fit {} --out out/k.json",
    "score {} --format csv",
    "explain {} --topic bridge",
]

TAKES_EFFECT = [
    *((each.format("renamed.csv"), "--columns document=story") for each in READERS),
    *((each.format("wide.csv"), "--encoding utf-32-le") for each in READERS),
    *((each.format("long.csv"), "--criterion style") for each in READERS),
    *(
        (each.format("winners.csv"), "--tie draw")
        for each in READERS
        if each.split()[0] not in ("fit", "explain")
    ),
    ("explain winners.csv --topic bridge/1", "--tie draw"),
    ("fit winners.csv --out out/k.json --method hpl --penalty 1", "--tie draw"),
    ("score winners.csv --by system", "--tie draw"),
    *((each, "--language german") for each in (JS, FIT, SCORE, EXPLAIN)),
    *((each, "--keep-stop-words") for each in (JS, FIT, SCORE, EXPLAIN)),
    ("summarize bridge_friday.txt --words 50", "--keep-stop-words"),
    *((each, added) for each in (MS_D, FIT, SCORE) for added in ("--alpha 9", "--beta 9", "--delta 9")),
    *(
        (each, added)
        for each in (MS_D, FIT)
        for added in ("--gamma 9", "--epsilon 1e-6", "--no-clip", "--ratio")
    ),
    *((each, "--prior k.json") for each in (SCORE, EXPLAIN)),
    (SUMMARIZE, "--prior knows_the_bridge.json"),
    (JS, "--methods kl"),
    (JS, "--metrics-file town_metrics.csv"),
    (f"{JS} --metrics-file town_metrics.csv", "--metrics copied"),
    (JS, "--priors k.json"),
    (f"{JS} --priors k.json", "--priors uniform"),
    (f"{EVALUATE} --metrics-file town_metrics.csv", "--plugin mine.py"),
    (JS, "--level system"),
    (JS, "--coefficient pearson"),
    (JS, "--figure out/intervals.svg"),
    (JS, "--released-conventions"),
    (f"{RELEASED} --methods js,kl,no_k", "--language finnish"),
    (f"{RELEASED} --methods ms_u", "--folds 2"),
    ("evaluate town_news.csv --methods js", "--format latex"),
    ("evaluate town_criteria.csv --methods js --criterion relevance", "--criterion clarity"),
    (f"{MS_D} --ratio", "--folds 2"),
    (f"{MS_D} --ratio", "--seed 1"),
    (f"{EVALUATE} --methods optimal", "--penalty 100"),
    (f"{EVALUATE} --methods optimal", "--batch-size 8"),
    ("export town_news.csv", "--out out/texts.jsonl"),
    ("fit town_news.csv", "--out out/k.json"),
    (FIT, "--method ms_u"),
    (f"{FIT} --method mine", "--plugin mine.py"),
    (FIT_HPL, "--penalty 5"),
    (f"{FIT_HPL} --penalty 0.1", "--batch-size 8"),
    (f"{FIT} --method pm --penalty 0.1", "--seed 1"),
    ("fit town_news.csv --out out --method hpl --penalty 0.1 --shuffles 1", "--by annotator"),
    (f"{FIT_BY} --shuffles 1", "--seed 3"),
    ("fit town_news.csv --out out --by annotator --penalty 1e9", "--shuffles 0"),
    ("compare k.json", "--words 2"),
    ("score town_news.csv", "--format latex"),
    (f"{SCORE} --prior robust", "--terms"),
    (SCORE, "--by system"),
    (SCORE, "--words 5"),
    (f"{SCORE} --by system", "--words 5"),
    (f"{SCORE} --by system", "--alpha 9"),
    (SCORE, "--reader history"),
    (f"{SCORE} --reader history", "--words 5"),
    (f"{SCORE} --reader history", "--keep-stop-words"),
    ("summarize bridge_friday.txt", "--words 20"),
    (SUMMARIZE, "--background bridge_monday.txt"),
    (SUMMARIZE, "--reader history"),
    (SUMMARIZE, "--language german"),
    ("summarize accented.txt", "--encoding cp1251"),
    ("summarize equals.txt --words 3", "--seed 1"),
    ("explain town_news.csv", "--topic bridge"),
    (EXPLAIN, "--system lead"),
    (EXPLAIN, "--html out/page.html"),
    ("figures run --only fig1", "--out out"),
    (FIGURES, "--only fig1"),
    *(
        (f"{FIGURES} --only fig1", added)
        for added in ("--width 5", "--font monospace", "--format svg", "--style red.mplstyle")
    ),
    *(
        ("reproduce", added)
        for added in (
            *("--suite offline", "--corpus town_news.csv", "--only 01", "--out elsewhere", "-p seed 1"),
            *("--language german", "--keep-stop-words", "--metrics a", "--metrics-file town_metrics.csv"),
            *("--columns document=story", "--encoding cp1252", "--criterion style", "--tie draw"),
            "--plugin mine.py",
        )
    ),
    ("reproduce --only 01", "--only 04"),
]

IS_TOLD = [
    *((each.format("aclsum"), "--columns document=story", "do not apply") for each in READERS),
    *((each.format("town_news.csv"), "--tie draw", "tie") for each in READERS),
    *((each.format("town.parquet"), "--encoding cp1252", "encoding") for each in READERS),
    *(
        (each.format("long.csv"), "--criterion style --criterion content", "more than once")
        for each in READERS[1:]
    ),
    *((each.format("town_criteria.csv"), "--criterion clarity", "reads no ratings") for each in READERS[2:]),
    *((each, "--model nowhere", "model does not apply") for each in (JS, FIT)),
    *((each, "--frequencies corpus", "frequencies does not apply") for each in (JS, FIT)),
    *((each, "--plugin mine.py", "registers only mine") for each in (JS, FIT)),
    *(
        (each, "--prior k.json --language german", "fitted on english")
        for each in (SCORE, EXPLAIN, SUMMARIZE)
    ),
    ("evaluate town_preferences.csv --methods js", "--criterion a_better", "no column of scores"),
    ("evaluate town_preferences.csv --methods js", "--coefficient pearson", "the same on a pair"),
    ("evaluate town_preferences.csv --methods js", "--level system", "system"),
    (JS, "--plugin empty.py", "registers no method or corpus"),
    (JS, "--gamma 3", "gamma does not apply to js"),
    (JS, "--folds 3", "--folds has no effect"),
    (JS, "--seed 1", "--seed has no effect"),
    (f"{JS} --priors k.json", "--language german", "fitted on english"),
    (f"{EVALUATE} --methods optimal --penalty 1", "--folds 3", "--folds has no effect"),
    (f"{EVALUATE} --methods length", "--keep-stop-words", "--keep-stop-words has no effect"),
    (f"{EVALUATE} --metrics-file town_metrics.csv", "--language german", "--language has no effect"),
    (f"{EVALUATE} --metrics-file town_metrics.csv", "--alpha 2", "alpha does not apply"),
    (f"{MS_D} --ratio", "--gamma 3", "not apply to the ratio"),
    (f"{MS_D} --no-clip", "--epsilon 1", "only to the clipped"),
    (f"{MS_D} --seed 1", "--seed 2", "--seed is given 2 times"),
    (JS, "--format table", "--format is given 2 times"),
    *(
        (RELEASED, added, "fix their own settings")
        for added in ("--alpha 2", "--level system", "--priors k.json")
    ),
    *(
        (f"{RELEASED} --methods js", each, f"{each.split()[0]} has no effect")
        for each in ("--folds 3", "--seed 1", "--keep-stop-words")
    ),
    (FIT, "--seed 1", "--seed has no effect"),
    (FIT, "--penalty 1", "penalty does not apply"),
    (FIT, "--shuffles 3", "only with --by"),
    (FIT_HPL, "--jobs 2", "runs in memory"),
    (f"{FIT} --method mine --plugin mine.py", "--jobs 2", "runs in memory"),
    (FIT_BY, "--jobs 2", "runs in memory"),
    (SCORE, "--terms", "adds none"),
    (SCORE, "--seed 1", "--seed"),
    (f"{SCORE} --by system", "--seed 1", "--seed has no effect"),
    (f"{SCORE} --by system", "--terms", "--terms does not apply"),
    (f"{SCORE} --prior robust", "--alpha 2", "alpha cannot be set"),
    *(
        (f"{SCORE} --reader history", added, added.split()[0])
        for added in ("--prior k.json", "--alpha 2", "--terms", "--jobs 2", "--by system")
    ),
    *((f"{SUMMARIZE} --reader history", added, added.split()[0]) for added in ("--prior k.json", "--seed 1")),
    (SUMMARIZE, "--prior robust", "only"),
    ("reproduce --corpus town_news.csv", "--suite tac", "--suite has no effect"),
    ("reproduce -p seed 1", "-p seed 2", "seed is set more than once"),
    ("reproduce --language german", "-p language dutch", "language is set more than once"),
    ("reproduce --criterion a", "--criterion b", "more than once"),
]

# These say where the work is done. test_streaming.py and test_reproduce.py show that they move it.
CHANGES_NO_RESULT = [(FIT, "--jobs 2"), (SCORE, "--jobs 2"), ("reproduce", "--jobs 2")]
NEEDS_A_CLUSTER = {("fit", "--scheduler"), ("score", "--scheduler")}
# Their effect needs a download, so test_apply.py and test_encoders.py show it.
NEEDS_A_DOWNLOAD = {(name, flag) for name in ("evaluate", "fit") for flag in ("--frequencies", "--model")}
# A release accepted it, though a ranking of systems draws nothing at random. IS_TOLD has its rows.
NEVER_HAS_AN_EFFECT = {("score", "--seed")}

PLUGIN = """
from klearn_utils import METHODS, Method, Prior
METHODS["mine"] = Method("Mine", lambda counts: Prior.from_words({"said": 9, "town": 1}, 0.1), "sources")
"""


def write_tables(folder):
    rows = pd.read_csv(EXAMPLES / "town_news.csv")
    rows.to_parquet(folder / "town.parquet")
    rows.rename(columns={"document": "story"}).to_csv(folder / "renamed.csv", index=False)
    (folder / "wide.csv").write_text(rows.to_csv(index=False), "utf-32-le")
    pd.concat([rows.assign(criterion="content"), rows.assign(criterion="style")]).to_csv(
        folder / "long.csv", index=False
    )
    pairs = pd.read_csv(EXAMPLES / "town_preferences.csv").rename(
        columns={"chosen": "summary_a", "rejected": "summary_b"}
    )
    pairs = pairs.assign(
        document=pairs["document"].ffill(),
        winner=["a"] * (len(pairs) - 1) + ["draw"],
        system_a="x",
        system_b="y",
    )
    pairs.to_csv(folder / "winners.csv", index=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = shutil.copytree(EXAMPLES, tmp_path_factory.mktemp("options"), dirs_exist_ok=True)
    write_tables(folder)
    texts = {
        "mine.py": PLUGIN,
        "empty.py": "",
        "red.mplstyle": "text.color: red",
        "accented.txt": "The café closed.",
        "equals.txt": " ".join(f"Rain{number} broke dam{number}." for number in range(40)),
        "history/monday.txt": (EXAMPLES / "bridge_monday.txt").read_text(),
    }
    for name, text in texts.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    (folder / "run").mkdir()
    for name in ("fig1.csv", "importance_toy.csv"):
        shutil.copy(NOTEBOOKS.parent / "figures" / name, folder / "run")
    fit(load_corpus("aclsum_outcome").select(range(20)), ratio=True).save(folder / "k.json")
    Prior.from_words({"ferry": 1, "walkers": 1, "cracks": 1}, 1e-9).save(folder / "knows_the_bridge.json")
    return folder


def in_place_of_the_notebooks(parameters, only, jobs):
    """Running them is test_reproduce.py's job. Here it is enough that a notebook has each parameter."""
    assert set(parameters) <= parameters_of_table_1()
    print(parameters, only)
    return True


@cache
def parameters_of_table_1():
    return set(defaults(next(NOTEBOOKS.glob("01_*.ipynb"))))


def without_echoes(text):
    """A signature or a prior's record of its settings repeats an option, whether or not it took effect."""
    if text.startswith('{"format"'):
        return {key: json.loads(text)[key] for key in ("weights", "scoring", "model")}
    return re.sub(r"klearn \d[^,\n]*", "", text)


@cache
def outcome(folder, line):
    """What a command printed and wrote, or None if it refused; and all that it told the user."""
    shutil.rmtree(folder / "out", ignore_errors=True)
    with (
        chdir(folder),
        patch("klearn_utils.reproduction.running.runner.run_notebooks", in_place_of_the_notebooks),
        patch.dict("klearn_utils.toolkit.methods.registry.METHODS"),
        patch.dict("klearn_utils.toolkit.plugins._HASHES"),
        redirect_stdout(io.StringIO()) as printed,
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always")
        try:
            app(line.split(), standalone_mode=False)
        except Exception as error:
            if not isinstance(error, KLearnError) and type(error).__name__ != "MissingParameter":
                raise
            return None, {str(error)}
        files = [path for path in [Path("out"), *Path("out").glob("*")] if path.is_file()]
        written = {path.name: without_echoes(path.read_text("latin-1")) for path in files}
    return (without_echoes(printed.getvalue()), written), {str(each.message) for each in caught}


def flags_in(rows):
    return {(line.split()[0], word) for line, added, *_ in rows for word in added.split() if word[:2] == "--"}


def test_every_option_of_every_command_has_a_row():
    options = {
        (name, option.opts[0])
        for name, command in COMMANDS.items()
        for option in command.params
        if option.opts[0].startswith("--")
    }
    shown = flags_in(TAKES_EFFECT) | flags_in(CHANGES_NO_RESULT) | NEEDS_A_CLUSTER | NEEDS_A_DOWNLOAD
    assert options - NEVER_HAS_AN_EFFECT == shown - {
        ("summarize", "--background")
    }  # which is read from among the arguments


@pytest.mark.parametrize(("line", "added"), TAKES_EFFECT)
def test_it_takes_effect(folder, line, added):
    (without, _), (result, told) = outcome(folder, line), outcome(folder, f"{line} {added}")
    assert result is not None, told
    assert result != without
    assert not [message for message in told if "no effect" in message]


@pytest.mark.parametrize(("line", "added", "message"), IS_TOLD)
def test_the_user_is_told(folder, line, added, message):
    _, told = outcome(folder, f"{line} {added}")
    assert [each for each in told if message in each]


@pytest.mark.parametrize(("line", "added"), CHANGES_NO_RESULT)
def test_it_rightly_changes_no_result(folder, line, added):
    assert outcome(folder, f"{line} {added}") == outcome(folder, line)
    assert outcome(folder, line)[0]
