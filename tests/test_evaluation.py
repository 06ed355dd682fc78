import inspect
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from conftest import needs_model

from klearn_utils import (
    Corpus,
    KLearnError,
    Summary,
    Topic,
    count,
    cross_validate,
    evaluate,
)
from klearn_utils._support.errors import KLearnWarning
from klearn_utils.core.evaluation.agreement import reference_ranks, topic_taus
from klearn_utils.core.folds import topic_folds
from klearn_utils.toolkit.evaluation.cross_validation import equal_length_taus
from klearn_utils.toolkit.methods.registry import METHODS


def by_length(*topics):
    """A corpus in which `length` gives these scores: each topic is (scores, human scores)."""
    return Corpus(
        "toy",
        [
            Topic(
                str(i),
                [f"rain {i}"],
                summaries=[Summary("rain " * n, score=h) for n, h in zip(*topic, strict=True)],
            )
            for i, topic in enumerate(topics)
        ],
    )


@pytest.mark.filterwarnings("ignore:.* has more words than its source")
def test_tau_is_taken_within_topics():
    row = evaluate(by_length(((1, 2, 3), (3, 2, 1)), ((11, 12, 13), (13, 12, 11))), "length").iloc[0]
    assert (row["tau"], row["statistic"]) == (-1, "mean per-topic Kendall tau-b")


@pytest.mark.filterwarnings("ignore:.* has more words than its source")
def test_tau_is_tau_b():
    assert evaluate(by_length(((1, 2, 3, 4), (1, 1, 2, 2))), "length")["tau"][0] == pytest.approx(
        0.816, abs=5e-4
    )


def test_a_topic_rated_all_alike_is_left_out_and_a_constant_method_gets_zero():
    corpus = by_length(((1, 2), (4, 4)), ((2, 2), (1, 2)), *[((1, 2), (1, 2))] * 8)
    row = evaluate(corpus, "length").iloc[0]
    assert row["tau_low"] < row["tau"] == pytest.approx(8 / 9)
    assert "9 of 10 topics" in repr(cross_validate(corpus, "length"))


def test_mean_rank_counts_from_one_averages_ties_and_counts_a_reference_once():
    summaries = [Summary("rain"), Summary("dam"), Summary("road")]
    counts = count(Corpus("toy", [Topic("t", ["rain"], ["dam", "flood"], summaries)]))
    assert reference_ranks(counts, np.array([5, 5, 1, 0]))["t"] == (1.5 + 4) / 2


@pytest.mark.parametrize("method", [name for name, method in METHODS.items() if method.learns_from])
def test_nothing_learned_sees_a_test_topic(town, method):
    if method == "hpl_embed":
        needs_model(inspect.signature(METHODS[method].function).parameters["model"].default)
    test = topic_folds(town)[0][1]
    rated = [Summary("zebra", score=9), Summary("okapi", score=-9)]
    swapped = [
        Topic(t.id, [f"zebra okapi {i}"], ["okapi"], rated) if i in test else t for i, t in enumerate(town)
    ]
    settings = METHODS[method].accepted({"frequencies": "corpus"})
    first, second = (
        cross_validate(c, [method], **settings).priors[method][0] for c in (town, Corpus("x", swapped))
    )

    def numbers(prior):
        terms = prior.record()["model"]
        learned = {("term", name): weight for name, weight in terms.get("terms", {}).items()}
        return {**prior.weights, **learned, **dict(enumerate(terms.get("direction", [])))}

    assert (numbers(first) == pytest.approx(numbers(second), rel=1e-4, abs=1e-7)) == (method != "optimal")


@pytest.mark.parametrize("twin", ["document", "group"])
def test_topics_with_one_document_or_group_share_a_fold(town, twin):
    topics = list(town) if twin == "document" else [replace(topic, group=topic.id) for topic in town]
    again = [replace(topic, id=f"{topic.id} again") for topic in topics]
    if twin == "group":
        again = [replace(topic, documents=f"Zebra number {i}.") for i, topic in enumerate(again)]
    for training, test in topic_folds(Corpus("x", topics + again)):
        assert len(test) == 4
        assert not set(test % 8) & set(training % 8)


def test_evaluating_changes_nothing(town):
    counts, before = count(town), town.sha256()
    first = evaluate(counts, frequencies="corpus")
    pd.testing.assert_frame_equal(first, evaluate(counts, frequencies="corpus"))
    assert town.sha256() == before
    assert np.isfinite(first["tau"]).all()


@pytest.mark.parametrize("setting", [{"gamma": 3.0}, {"alpha": 2.0}, {"beta": 0.5}, {"delta": 1.0}])
@pytest.mark.parametrize(
    "method", [name for name in METHODS if name not in ("hpl_embed", "idf", "coverage", "hpl_plus")]
)
def test_a_setting_moves_the_scores_or_is_refused(town, method, setting):
    background = Corpus("x", [replace(topic, background=["council said"]) for topic in town.select(range(4))])
    fixed = METHODS[method].accepted({"penalty": 0.1})
    if METHODS[method].accepted(setting):
        first, second = (
            cross_validate(background, [method], **fixed, **more).scores for more in ({}, setting)
        )
        assert not np.allclose(first, second, rtol=0, atol=1e-9)
    else:
        with pytest.raises(KLearnError, match="does not apply"):
            cross_validate(background, [method], **setting)


def test_a_background_is_no_part_of_a_gain_over_uniform(town):
    dullest = {topic.id: min(topic.summaries, key=lambda each: each.score).text for topic in town}
    corpus = Corpus("x", [replace(topic, background=[dullest[topic.id]]) for topic in town])
    flat = {"gamma": 1e9}  # so that ms_u learns nothing
    table = evaluate(corpus, "uniform,ms_u", **flat)
    assert table["gain"][1] == pytest.approx(0)
    assert table["tau"][0] != pytest.approx(evaluate(town, "uniform")["tau"][0])
    with pytest.warns(KLearnWarning, match="backgrounds enter the score of ms_u.*Add the method uniform"):
        evaluate(corpus, "js,ms_u")


def test_fewer_topics_than_folds(town):
    with pytest.raises(KLearnError, match=r"4 folds need 4 topics.*has 2 \('bridge', 'library'\)"):
        evaluate(town.select([0, 1]), "hpl")


def test_one_topic_is_enough_for_a_baseline_and_too_few_for_a_learner(town):
    row = evaluate(town.select([0]), "length").iloc[0]
    assert np.isfinite(row["tau"])
    assert np.isnan(row["tau_low"])
    with pytest.raises(KLearnError, match=r"topics.*bridge"):
        evaluate(town.select([0]), "hpl")


def test_equal_length_taus_use_only_pairs_of_about_one_length():
    counts = count(by_length(((20, 21, 40, 41), (1, 2, 4, 3)), ((1, 9), (1, 2)), ((1,), (None,))))
    scores = np.array([5, 6, 2, 1, 1, 2, 0])
    assert list(topic_taus(counts, scores)[:2]) == pytest.approx([-1 / 3, 1])
    assert list(equal_length_taus(counts, scores)) == pytest.approx([1, np.nan, np.nan], nan_ok=True)
    assert list(equal_length_taus(counts, scores, tolerance=1)[:2]) == pytest.approx([-1 / 3, 1])


@pytest.mark.parametrize("method", ["hpl", "hreg"])
def test_shuffled_human_scores_teach_nothing(realsumm, method):
    random = np.random.default_rng(0)
    counts = realsumm.keep(realsumm.rows["is_summary"])
    shuffled = counts.with_human(counts.rows.groupby("topic")["human"].transform(random.permutation))
    assert abs(evaluate(shuffled, method)["tau"][0]) < 0.04


@pytest.mark.filterwarnings("ignore:.* in (newsroom|summeval_op) has almost nothing in common")
def test_learned_priors_beat_uniform_on_average(downloads):
    names = ["realsumm", "summeval", "newsroom", "summeval_op"]
    uniform, ms_d, hpl = np.mean([evaluate(name, "uniform,ms_d,hpl")["tau"] for name in names], axis=0)
    assert min(ms_d, hpl) > uniform


def test_an_annotators_tau_uses_only_their_ratings(town):
    counts = count(town)
    own = counts.rated_by("model-labelled-1")
    assert (topic_taus(own, own.human).round(9) == 1).all()
    assert topic_taus(counts.rated_by("model-labelled-2"), own.human).mean() < 1
