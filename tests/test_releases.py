"""Programs written against earlier releases. The files in stored/ were made with those: never regenerate them."""

import inspect
import json
import pickle
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import reduce
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import papermill
import pytest
import typer

import klearn_utils
from klearn_utils import Prior, Scorer, count, fit, load_prior, score
from klearn_utils._support.storage import PROJECT

STORED = Path(__file__).parent / "stored"


def stored(name):
    """The first word of each line, with the rest."""
    return {first: rest for first, *rest in map(str.split, (STORED / name).read_text().splitlines())}


NAMES = stored("names-1.0.txt")


def old(name):
    module, _, path = f"klearn_utils.{name}".partition(":")
    return reduce(getattr, path.split("."), import_module(module.removesuffix(".")))


@pytest.mark.parametrize(("release", "number"), [("1.0", 355), ("1.1", 143)])
def test_every_name_imports_and_keeps_its_parameters_in_order(release, number):
    names, broken = stored(f"names-{release}.txt"), {}
    for name, expected in names.items():
        found = old(name.removeprefix("klearn_utils").removeprefix("."))
        if expected:
            parameters = inspect.signature(found).parameters
            added = [each for key, each in parameters.items() if key not in expected]
            named = [each for each in added if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
            needed = [each for each in named if each.default is each.empty]
            positional = [key for key, each in parameters.items() if each.kind is each.POSITIONAL_OR_KEYWORD]
            shared = [key for key in expected if key in positional]
            if needed or not set(expected) <= set(parameters) or positional[: len(shared)] != shared:
                broken[name] = list(parameters)
    assert (len(names), broken) == (number, {})


@pytest.mark.parametrize("release", ["1.0", "1.1"])
def test_the_recipes_of_its_manual_run_unchanged(offline, tmp_path, release):
    shutil.copytree(PROJECT / "data", tmp_path / "data")
    command = [sys.executable, STORED / f"recipes-{release}.txt"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_an_old_path_leads_to_the_same_object_and_not_to_a_copy():
    assert old("methods:METHODS") is old("methods.registry:METHODS") is klearn_utils.METHODS
    assert old("data.catalog:CORPORA") is klearn_utils.CORPORA
    assert old("prior:Prior") is old("model.prior:Prior") is Prior
    assert old("reproduction.study:Study") is old("reproduction.notebook:Study")


def test_every_command_keeps_its_options():
    commands = typer.main.get_command(old("cli:app")).commands
    for name, options in stored("options-1.1.txt").items():
        assert set(options) <= {
            flag for each in commands[name].params for flag in each.opts + each.secondary_opts
        }


def test_every_notebook_keeps_its_parameters():
    for name, parameters in stored("notebook-parameters-1.1.txt").items():
        assert set(parameters) <= set(papermill.inspect_notebook(PROJECT / "notebooks" / f"{name}.ipynb"))


def test_an_exported_table_opens_whole(town):
    def content(corpus):
        rated = [[(each.system, each.text, each.score) for each in topic.summaries] for topic in corpus]
        return corpus.ids, rated, [(list(topic.documents), list(topic.references)) for topic in corpus]

    assert content(klearn_utils.load_corpus(STORED / "export-1.1.csv")) == content(town.select([0, 1]))


@pytest.mark.parametrize("name", ["news", "general"])
def test_the_shipped_priors_give_the_same_scores(town, name):
    expected = json.loads((STORED / "shipped-scores.json").read_text())[name]
    assert list(score(town.select([7]), name)["theta"]) == pytest.approx(expected)


def test_a_prior_with_a_model_is_a_scorer(town):
    news = load_prior("news")
    fields = {name: getattr(news, name) for name in NAMES["klearn_utils.prior:Prior"]}
    for built in (
        Prior(**fields),
        Prior(*fields.values()),
        replace(news.prior, model=news.model),
        pickle.loads(pickle.dumps(news)),
    ):
        assert isinstance(load_prior(built), Scorer)
        assert score(town, built).equals(score(town, news))
    assert score(town, replace(news, model={})).equals(score(town, news.prior))
    assert (news.prior.model, set(news.model)) == ({}, {"terms", "idf", "unlisted_idf"})


def test_counts_are_built_from_their_old_fields(town):
    counts = count(town)
    again = old("counts:Counts")(*(getattr(counts, name) for name in NAMES["klearn_utils.counts:Counts"]))
    assert fit(again).weights.equals(fit(counts).weights)


def test_cached_runs_a_step_once_for_each_input(offline):
    cached = old("storage:cached")
    assert [
        cached("step", 1, lambda: "a"),
        cached("step", 1, lambda: "b"),
        cached("step", 2, lambda: "c"),
    ] == list("aac")


def test_a_study_saves_records_and_is_judged(tmp_path, offline, monkeypatch):
    monkeypatch.setattr("warnings.showwarning", print)
    study = old("reproduction.study:Study")(
        corpus=str(PROJECT / "data/examples/town_news.csv"), out=str(tmp_path)
    )
    study.require("04")
    study.table(pd.DataFrame({"x": [1]}), "mine", "A caption")
    taus = pd.DataFrame(np.ones((2, 3)), ["uniform", "hpl"], ["tau", "low", "high"])
    study.figure(old("reproduction.drawings:table1")({"toy": taus}), "drawn", "A caption", taus)
    study.record("hpl − hreg", "toy", old("statistics:Estimate")(0.2, 0.1, 0.3))
    study.conclude("01", {"a": "b"})
    assert {"mine.tex", "drawn.pdf", "drawn.csv"} <= {path.name for path in study.folder.iterdir()}
    judged = old("reproduction.claims:judge")(pd.read_csv(study.folder / "evidence_01.csv")).set_index(
        "claim"
    )
    assert judged.loc["HPL beats HREG", "verdict"] == "holds"
