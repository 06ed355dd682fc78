import json
import warnings
from pathlib import Path

import numpy as np
import pytest
from conftest import one_topic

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
