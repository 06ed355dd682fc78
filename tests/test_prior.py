import io
import json
import pickle
import warnings
from dataclasses import replace
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
from conftest import one_topic
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from klearn_utils import KLearnError, Prior, Words, average, count, fit, load_prior, score
from klearn_utils._support.errors import KLearnWarning
from klearn_utils.core.model.importance import importance
from klearn_utils.core.model.theta import theta

GOOD = {"format": 1, "units": {"language": "english"}, "weights": {"said": 0.004}, "unseen": 1e-5}


@pytest.mark.parametrize("name", ["k.json", "k.json.gz"])
def test_a_prior_survives_its_file(town, tmp_path, name):
    prior = fit(town, "hpl", alpha=2)
    prior.save(tmp_path / name)
    loaded = load_prior(tmp_path / name)
    assert {**vars(loaded), "weights": loaded.weights.to_dict()} == {
        **vars(prior),
        "weights": prior.weights.to_dict(),
    }
    assert score(town, loaded).equals(score(town, prior, alpha=2))


@pytest.mark.parametrize("method", ["ms_d", "hpl_plus"])
def test_stored_format_1_priors_still_give_their_scores(town, method):
    """These files were written by release 1.0.0. Never regenerate them: users hold ones like them."""
    stored = Path(__file__).parent / "stored"
    expected = json.loads((stored / "scores.json").read_text())[method]
    assert list(score(town.select([7]), stored / f"{method}.json")["theta"]) == pytest.approx(expected)


def test_a_minimal_prior_loads(tmp_path):
    (tmp_path / "k.json").write_text(json.dumps(GOOD), encoding="utf-8-sig")
    assert list(load_prior(tmp_path / "k.json").probabilities(["said", "dam"])) == [0.004, 1e-5]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[1]",
        "[" * 100_000,
        json.dumps(GOOD)[:-9],
        json.dumps({"format": 1}),
        *(
            json.dumps(GOOD | {"weights": bad})
            for bad in ([1], {"a": "x"}, {"a": -1}, {"a": float("nan")}, {"a": None})
        ),
        *(
            json.dumps(GOOD | bad)
            for bad in ({"unseen": 0}, {"units": 3}, {"scoring": {"x": 1}}, {"model": {"terms": {}}})
        ),
    ],
    ids=lambda text: text[-30:],
)
def test_a_damaged_prior_gets_a_message(tmp_path, text):
    (tmp_path / "k.json").write_text(text)
    with pytest.raises(KLearnError, match="damaged"):
        score(one_topic("rain", "rain"), tmp_path / "k.json")


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    (tmp_path / "k.json").write_text('{"format": 2}')
    with pytest.raises(KLearnError, match=r"format 2.*Upgrade"):
        load_prior(tmp_path / "k.json")


def test_averaging_fills_gaps_and_renormalises():
    mean = average([Prior({"a": 0.75, "b": 0.25}, 0.25), Prior({"b": 0.5, "c": 0.5}, 1.0)])
    assert mean.weights.to_dict() == pytest.approx(
        {"a": (0.6 + 0.5) / 2, "b": (0.2 + 0.25) / 2, "c": (0.2 + 0.25) / 2}
    )
    assert mean.unseen == pytest.approx((0.2 + 0.5) / 2)


@pytest.mark.filterwarnings("ignore:The text looks like english")
def test_priors_of_other_units_do_not_average(town):
    with pytest.raises(KLearnError, match="spanish"):
        average([fit(town), fit(town, units=Words("spanish"))])


def test_top_words_are_readable_and_respect_the_minimum_count(town):
    prior = fit(town)
    assert {"said", "residents"} <= set(prior.top_words(5)["known"])
    assert prior.table(min_count=8)["count"].min() >= 8


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_numpy_settings_are_saved(town, tmp_path):
    fit(town, "pm", seed=np.int64(3), penalty=np.float32(0.5)).save(tmp_path / "k.json")
    assert {"seed": 3, "penalty": 0.5}.items() <= load_prior(tmp_path / "k.json").settings.items()


def test_weights_that_sum_to_more_than_one_draw_a_warning(tmp_path):
    (tmp_path / "k.json").write_text(json.dumps(GOOD | {"weights": {"said": 600, "dam": 400}}))
    with pytest.warns(KLearnWarning, match="sum to 1,000"):
        load_prior(tmp_path / "k.json")


@pytest.mark.parametrize("word", ["running", "Runs"])
def test_a_prior_of_words_matches_or_says_why_not(word):
    corpus = one_topic("she runs past dams", "runs", "dams")
    with pytest.warns(KLearnWarning, match=f"not stems.*{word}.*from_words"):
        score(corpus, Prior({word: 0.9, "dam": 0.1}, 0.1))
    built = Prior.from_words({word: 0.5, "run": 0.4, "dams": 0.1, "the": 5}, 0.1)
    assert built.weights.to_dict() == pytest.approx({"run": 0.9, "dam": 0.1})


def test_what_takes_only_k_says_so_of_a_scorer(town):
    news, counts = load_prior("news"), count(town)
    for use in (
        lambda k: theta(counts, k),
        lambda k: average([k, k]).weights,
        lambda k: importance(counts, k),
    ):
        with pytest.warns(KLearnWarning, match="only the K"):
            lossy = use(news)
        with warnings.catch_warnings(action="error"):
            assert np.array_equal(lossy, use(news.prior))


def test_the_uniform_prior_is_true():
    assert Prior.uniform() and not len(Prior.uniform())


def test_a_unit_listed_twice_is_refused():
    with pytest.raises(KLearnError, match="twice: dam"):
        Prior(pd.Series([0.5, 0.5], ["dam", "dam"]), 0.1)


def test_of_words_that_tie_the_commonest_stands_at_either_end():
    weights = {"a": 4, "b": 4, "c": 2, "x": 1, "y": 1, "z": 1}
    prior = Prior.normalised(weights, 1, counts={"a": 1, "b": 9, "c": 1, "x": 5, "y": 9, "z": 1})
    assert prior.top_words(3).to_dict("list") == {"known": ["b", "a", "c"], "unknown": ["y", "x", "z"]}


def test_under_idf_a_year_is_commoner_than_a_rare_word(downloads, town):
    prior = fit(town, "idf", frequencies="wikipedia")
    said, five, year, rare, long_number = prior.probabilities(["said", "5", "2005", "zymurgi", "8675309"])
    assert min(said, five) > year > rare >= long_number == prior.unseen
    assert prior.probabilities(["1990"]) == year  # and not as rare as "1990's", which the list holds


def test_the_plot_shows_the_top_words_as_text_in_the_callers_style():
    prior = Prior.normalised({"$x^$": 8, "dam": 4, "road": 2, "a_b": 1, "rain": 0.5}, 1)
    with matplotlib.rc_context({"axes.prop_cycle": "cycler(color=['red', 'lime'])"}):
        ax = Figure().subplots()
        assert prior.plot(ax=ax, n=2) is ax
        ax.figure.savefig(io.BytesIO())
    assert [label.get_text() for label in ax.get_yticklabels()] == ["$x^$", "dam", "a_b", "rain"]
    assert [bar.get_width() for bar in ax.patches] == pytest.approx(np.log(np.array([8, 4, 1, 0.5]) / 3.1))
    assert [to_hex(bar.get_facecolor()) for bar in ax.patches] == ["#ff0000"] * 2 + ["#00ff00"] * 2
    assert len(prior.plot(Figure().subplots()).patches) == 5


def test_a_plot_with_nothing_to_show_says_why(town):
    with pytest.raises(KLearnError, match="every word equally"):
        Prior.uniform().plot()
    with pytest.raises(KLearnError, match="Lower min_count"):
        fit(town).plot(min_count=1000)


def test_a_scorers_terms_and_model_follow_each_other():
    news = load_prior("news")
    by_terms = news.reweighted(entropy=2.0)
    by_model = replace(news, model={**news.model, "terms": {"entropy": 2.0}})
    for scorer in (
        by_terms,
        by_model,
        pickle.loads(pickle.dumps(by_model)),
        replace(by_terms, method="mine"),
    ):
        assert scorer.terms.weights == scorer.record()["model"]["terms"] == {"entropy": 2.0}
        assert scorer.reweighted(coverage=1.0).model["terms"] == {"coverage": 1.0}
