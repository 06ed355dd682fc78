"""The methods that are written on a notebook's page, run in this process on small files."""

import warnings
from dataclasses import replace

import matplotlib.pyplot as plt
import nbformat
import pandas as pd
import pytest
from conftest import TOWN

from klearn_utils import Corpus, count
from klearn_utils._support.storage import NOTEBOOKS
from klearn_utils.core.learners import closed_form
from klearn_utils.reproduction.experiments import start_here as simulation
from klearn_utils.reproduction.study import nulls


@pytest.fixture
def run(offline, tmp_path):
    """Runs a notebook's cells, and returns its variables."""

    def run_cells(number, **parameters):
        [path] = NOTEBOOKS.glob(f"{number}_*.ipynb")
        defaults, *cells = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
        variables = {"__name__": "__main__"}
        exec(defaults, variables)
        variables |= {"suite": "offline", "out": str(tmp_path / "run"), **parameters}
        with warnings.catch_warnings(), plt.rc_context():  # a Study sets both for its kernel
            for cell in cells:
                exec(cell, variables)
        return variables

    return run_cells


def saved(corpus, folder):
    corpus.save(folder / "mine.jsonl")
    return str(folder / "mine.jsonl")


@pytest.fixture
def one_rating_a_topic(town, tmp_path):
    return saved(Corpus("mine", [replace(topic, summaries=topic.summaries[:1]) for topic in town]), tmp_path)


def test_fig_2_uses_ms_d_where_ratings_rank_nothing(run, one_rating_a_topic, tmp_path):
    run("02", corpus=one_rating_a_topic)
    panels = pd.read_csv(tmp_path / "run/figures/fig2.csv")["panel"]
    assert list(panels.unique()) == ["MS|D's K", "MS|D's K, shuffled"]


def test_fig_8_uses_ms_d_where_ratings_rank_nothing(run, one_rating_a_topic, tmp_path):
    run("06", corpus=one_rating_a_topic)
    assert pd.read_csv(tmp_path / "run/figures/fig8.csv")["corpus"][0].startswith("MS|D's K on mine")


def test_table_4_uses_ms_d_alone_where_ratings_rank_nothing_and_names_its_rouge(
    run, one_rating_a_topic, tmp_path
):
    gains = run("05", corpus=one_rating_a_topic, max_topics=4)["gains"]
    assert list(gains["summarizer"]) == ["Genetic, MS|D"]
    assert "R-2 (no stop words)" in (tmp_path / "run/figures/table4.tex").read_text()


@pytest.mark.parametrize("has_signal", [True, False])
def test_table_2_is_found_again_for_a_planted_k_and_not_for_noise(run, tmp_path, has_signal):
    world = count(simulation.simulate(simulation.plant_prior(), 64))
    corpus = (world if has_signal else nulls.shuffled_ratings(world, 100)).corpus
    found = run("03", corpus=saved(corpus, tmp_path), n_resamples=8, n_lda_topics=6)
    assert found["beyond_luck"] == has_signal
    apart = found["own_known"].estimate - found["own_unknown"].estimate  # at most 0.8, for 12 of 60 words
    assert (apart > 0.4) == has_signal


def test_the_method_from_scratch_gives_the_librarys_tau_and_mean_rank(run):
    found = run("14", corpus=str(TOWN))
    [library] = found["theirs"]
    assert found["gap"] < 0.001
    assert list(found["table"]["MR"]) == pytest.approx(list(library.table()["mr"]))


def test_the_method_from_scratch_fails_if_the_library_strays(run, monkeypatch):
    ms_d = closed_form.ms_d
    monkeypatch.setattr(closed_form, "ms_d", lambda counts: ms_d(counts, epsilon=1e-5))
    with pytest.raises(AssertionError, match="This page and the library differ"):
        run("14", max_topics=8)
