from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from klearn_utils import (
    Corpus,
    KLearnError,
    Summary,
    Topic,
    Words,
    count,
    cross_validate,
    evaluate,
    load_corpus,
)
from klearn_utils.data.folds import topic_folds
from klearn_utils.evaluation.cross_validation import topic_taus
from klearn_utils.evaluation.results import reference_ranks
from klearn_utils.evaluation.statistics import holm
from klearn_utils.methods.registry import METHODS
from klearn_utils.reproduction.conventions import Conventions, evaluate_released, smallest_gamma_k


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


def test_tau_is_taken_within_topics():
    row = evaluate(by_length(((1, 2, 3), (3, 2, 1)), ((11, 12, 13), (13, 12, 11))), "length").iloc[0]
    assert (row["tau"], row["statistic"]) == (-1, "mean per-topic Kendall tau-b")


def test_tau_is_tau_b():
    assert evaluate(by_length(((1, 2, 3, 4), (1, 1, 2, 2))), "length")["tau"][0] == pytest.approx(
        0.816, abs=5e-4
    )


def test_a_topic_rated_all_alike_is_left_out_and_a_constant_method_gets_zero(klearn, tmp_path):
    corpus = by_length(((1, 2), (4, 4)), ((2, 2), (1, 2)), *[((1, 2), (1, 2))] * 8)
    row = evaluate(corpus, "length").iloc[0]
    assert row["tau_low"] < row["tau"] == pytest.approx(8 / 9)
    corpus.save(tmp_path / "c.jsonl")
    assert "9 of 10 topics" in klearn("evaluate", "c.jsonl", "--methods", "length").stdout


def test_mean_rank_counts_from_one_averages_ties_and_counts_a_reference_once():
    summaries = [Summary("rain"), Summary("dam"), Summary("road")]
    counts = count(Corpus("toy", [Topic("t", ["rain"], ["dam", "flood"], summaries)]))
    assert reference_ranks(counts, np.array([5, 5, 1, 0]))["t"] == (1.5 + 4) / 2


def test_holm():
    assert list(holm(pd.Series([0.04, 0.01, np.nan, 0.03])).fillna(-1)) == pytest.approx(
        [0.06, 0.03, -1, 0.06]
    )


@pytest.mark.parametrize(
    "method", [name for name, m in METHODS.items() if m.learns_from and name != "hpl_embed"]
)
def test_nothing_learned_sees_a_test_topic(town, method):
    test = topic_folds(town)[0][1]
    other = Topic("", ["zebra okapi"], ["okapi"], [Summary("zebra", score=9), Summary("okapi", score=-9)])
    swapped = [replace(other, id=t.id, group=t.id) if i in test else t for i, t in enumerate(town)]
    settings = METHODS[method].accepted({"frequencies": "corpus"})
    first, second = (
        cross_validate(c, [method], **settings).priors[method][0] for c in (town, Corpus("x", swapped))
    )
    same = first.weights.to_dict() == pytest.approx(second.weights.to_dict())
    assert same == (method != "optimal")


def test_topics_with_one_document_or_group_share_a_fold(town):
    doubled = Corpus("x", [*town, *(replace(topic, id=f"{topic.id} again") for topic in town)])
    assert all(set(test % 8) == set(test[test < 8]) for _, test in topic_folds(doubled))
    assert all(len(set(test % 8) & set(training % 8)) == 0 for training, test in topic_folds(doubled))


def test_evaluating_changes_nothing(town):
    counts, before = count(town), town.sha256()
    first = evaluate(counts, frequencies="corpus")
    pd.testing.assert_frame_equal(first, evaluate(counts, frequencies="corpus"))
    assert town.sha256() == before
    assert np.isfinite(first["tau"]).all()


@pytest.mark.parametrize("setting", [{"gamma": 3.0}, {"alpha": 2.0}, {"beta": 0.5}, {"delta": 1.0}])
@pytest.mark.parametrize("method", [name for name in METHODS if name not in ("hpl_embed", "idf", "hpl_plus")])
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


def test_fewer_topics_than_folds(town):
    with pytest.raises(KLearnError, match=r"4 folds need 4 topics.*has 2 \('bridge', 'library'\)"):
        evaluate(town.select([0, 1]), "hpl")


@pytest.mark.parametrize("method", ["hpl", "hreg"])
def test_shuffled_human_scores_teach_nothing(realsumm, method):
    random = np.random.default_rng(0)
    counts = realsumm.keep(realsumm.rows["is_summary"])
    shuffled = counts.with_human(counts.rows.groupby("topic")["human"].transform(random.permutation))
    assert abs(evaluate(shuffled, method)["tau"][0]) < 0.04


def test_learned_priors_beat_uniform_on_average(downloads):
    names = ["realsumm", "summeval", "newsroom", "summeval_op"]
    uniform, ms_d, hpl = np.mean([evaluate(name, "uniform,ms_d,hpl")["tau"] for name in names], axis=0)
    assert min(ms_d, hpl) > uniform


# What the authors' own code gives at commit e05ef05: js, kl, no_k, uniform, ms_u, ms_d.
RELEASED_CODE = {
    "realsumm": [0.2489, -0.0654, 0.2572, 0.187, 0.2342, 0.2572],
    "summeval": [0.2169, -0.0010, 0.1809, 0.146, 0.1575, 0.1809],
    "newsroom": [0.6277, 0.3036, 0.5059, 0.044, 0.1336, 0.5059],
}


@pytest.mark.parametrize("name", RELEASED_CODE)
def test_the_released_conventions_give_the_released_codes_results(downloads, name):
    corpus, expected = load_corpus(name), RELEASED_CODE[name]
    assert list(evaluate_released(corpus, Conventions(vocabulary_leak=True)).taus.mean()) == pytest.approx(
        expected, abs=0.003
    )
    assert evaluate_released(corpus).taus["ms_u"].mean() == pytest.approx(expected[3], abs=0.004)
    assert evaluate(corpus, "js", units=Words(keep_stop_words=True))["tau"][0] == pytest.approx(
        expected[0], abs=0.003
    )


def test_with_every_convention_off_the_scores_are_ours(town):
    ours = evaluate_released(town, list(Conventions().steps().values())[-1])
    pd.testing.assert_frame_equal(ours.scores, cross_validate(town, list(ours.scores)).scores)


def test_one_word_in_neither_source_nor_reference_makes_the_released_k_nan():
    assert np.isnan(smallest_gamma_k(np.array([0.5, 0.5, 0]), np.array([0.2, 0.8, 0]))).all()


def test_an_annotators_tau_uses_only_their_ratings(town):
    counts = count(town)
    own = counts.rated_by("model-labelled-1")
    assert (topic_taus(own, own.human).round(9) == 1).all()
    assert topic_taus(counts.rated_by("model-labelled-2"), own.human).mean() < 1
