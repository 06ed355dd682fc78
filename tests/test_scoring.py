import pickle
from dataclasses import replace
from math import log

import numpy as np
import pytest
from conftest import one_topic
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import jensenshannon
from scipy.stats import entropy

from klearn_utils import (
    Corpus,
    KLearnError,
    Prior,
    Summary,
    Topic,
    Words,
    count,
    evaluate,
    fit,
    load_corpus,
    score,
)
from klearn_utils._support.errors import KLearnWarning
from klearn_utils.core import baselines
from klearn_utils.core.model import importance
from klearn_utils.core.model.theta import oddities, theta

K = Prior.normalised({"rain": 5, "dam": 1, "flood": 2}, 0.5)
texts = st.lists(st.sampled_from(["rain", "dam", "flood", "mayor", "road"]), min_size=1, max_size=12).map(
    " ".join
)


def test_by_hand():
    row = score(one_topic("rain rain rain dam", "dam boat"), K).iloc[0]
    relevance = -(0.5 * log(0.5 / (1.1 / 4.2)) + 0.5 * log(0.5 / (0.1 / 4.2)))
    informativeness = 0.5 * log(0.5 / (1 / 8)) + 0.5 * log(0.5 / (0.5 / 8))
    assert list(row[2:]) == pytest.approx(
        [log(2) + relevance + informativeness, log(2), relevance, informativeness]
    )


def test_against_scipy():
    corpus = one_topic("rain rain rain dam dam flood", "dam dam flood")
    s, d = [0, 2, 1], np.array([3, 2, 1])
    expected = entropy(s) - 2 * entropy(s, d + 0.3) + 0.5 * entropy(s, [5, 1, 2])
    assert score(corpus, K, alpha=2, beta=0.5, delta=0.3)["theta"][0] == pytest.approx(expected)
    assert baselines.js(count(corpus))[0] == pytest.approx(-(jensenshannon(s, d) ** 2))


@pytest.mark.filterwarnings("ignore:.* has (almost nothing in common|more words than)")
@given(texts, texts, st.lists(texts, max_size=50))
def test_a_score_does_not_depend_on_the_batch(source, summary, others):
    alone = score(one_topic(source, summary), K)["theta"][0]
    assert score(one_topic(source, summary, *others), K)["theta"][0] == alone
    assert score(one_topic(source, *reversed(others), summary), K)["theta"].iloc[-1] == alone


@pytest.mark.filterwarnings("ignore:.* has (almost nothing in common|more words than)")
@given(texts, texts)
def test_order_case_and_saying_it_all_twice_change_nothing(source, summary):
    versions = [summary, " ".join(reversed(summary.split())), summary.upper(), f"{summary} {summary}"]
    assert np.ptp(score(one_topic(source, *versions), K)["theta"]) < 1e-12


@given(texts, st.lists(texts, min_size=2, max_size=5))
def test_the_scores_that_algebra_equates_differ_by_a_constant(source, summaries):
    counts = count(one_topic(source, *summaries))
    assert np.ptp(baselines.uniform(counts) - baselines.kl(counts)) < 1e-9
    assert np.ptp(theta(counts, K) - importance.importance(counts, K)) < 1e-9


@given(texts, texts)
def test_knowing_a_word_better_lowers_the_summaries_that_use_it(source, summary):
    counts = count(one_topic(source, f"{summary} rain"))
    assert theta(counts, replace(K, weights=K.weights * [2, 1, 1]))[0] < theta(counts, K)[0]


@pytest.mark.filterwarnings("ignore:.* has almost nothing in common")
def test_a_paraphrase_is_finite_but_loses():
    first, second = score(one_topic("the ferry sank near the harbour", "boat capsized", "ferry sank"))[
        "theta"
    ]
    assert -np.inf < first < second


@pytest.mark.parametrize("prior", ["uniform", "news"])
def test_empty_summaries_are_named_and_come_last(prior):
    corpus = one_topic("the ferry sank near the harbour", *["ferry sank"] * 297, "", "?!", "of the")
    with pytest.warns(KLearnWarning, match=r"no units.*t/298, t/299, t/300"):
        values = score(corpus, prior)["theta"]
    assert np.isfinite(values[:297]).all()
    assert (values[297:] == -np.inf).all()


def test_a_summary_longer_than_its_source_draws_a_warning():
    with pytest.warns(KLearnWarning, match="more words than its source"):
        score(one_topic("ferry sank", "ferry sank ferry"))


@pytest.mark.filterwarnings("ignore:.* has (almost nothing in common|more words than)")
@pytest.mark.parametrize("prior", ["uniform", "news", "general"])
@pytest.mark.parametrize("name", ["realsumm", "summeval", "newsroom"])
def test_unrelated_text_almost_never_wins_and_draws_a_warning(downloads, name, prior):
    topics = load_corpus(name).topics
    for text_of in (lambda topic: topic.documents[0], lambda topic: topic.references[0]):
        mixed = [
            replace(t, summaries=[*t.summaries, Summary(text_of(topics[i - 7]), "?")])
            for i, t in enumerate(topics)
        ]
        counts = count(Corpus("mixed", mixed))
        table = score(counts, prior)
        assert (table["system"][table.groupby("topic")["theta"].idxmax()] == "?").mean() <= 0.02
        assert (
            oddities(counts)[counts.rows["system"] == "?"] != ""
        ).mean() >= 0.9  # a few stories are related


def test_a_prior_refuses_other_units(town):
    with pytest.raises(KLearnError, match=r"english stems without.*german stems without"):
        score(town, fit(town), units=Words("german"))


def test_a_background_is_k():
    corpus = one_topic("rain dam", "rain", "dam", background=["rain rain rain"])
    assert list(score(corpus)["informativeness"]) == pytest.approx([-log(3.1 / 3.1), -log(0.1 / 3.1)])
    assert np.ptp(baselines.uniform(count(corpus))) == 0


def test_the_importance_model_by_hand():
    counts = count(one_topic("rain rain rain dam", "rain dam", background=["rain rain rain rain dam"]))
    d, k, s = np.array([1.1, 3.1]) / 4.2, np.array([1.1, 4.1]) / 5.2, np.array([0.5, 0.5])
    assert importance.importance_distribution(counts, alpha=2).data == pytest.approx(d**2 / k / sum(d**2 / k))
    assert importance.importance(counts, beta=2)[0] == pytest.approx(-entropy(s, d / k**2))
    assert importance.summarizability(counts)[0] == pytest.approx(entropy(d / k))
    assert importance.potential_information(counts)[0] == pytest.approx(-np.log(k) @ [0.25, 0.75])
    assert importance.relevance(counts)[0] == pytest.approx(s @ np.log(d))
    assert importance.informativeness(counts)[0] == pytest.approx(-s @ np.log(k))
    assert baselines.kl_back(counts)[0] == pytest.approx(entropy(s, k))
    assert baselines.js_back(counts)[0] == pytest.approx(jensenshannon(s, [1, 4]) ** 2)


def test_icsi_weighs_a_bigram_by_its_sentences_or_documents():
    corpus = one_topic("Old dam broke. Old dam of the town.", "Old dam. Old dam.", "of the", "the town")
    assert list(baselines.icsi(count(corpus))) == [2, 0, 1]
    several = replace(
        corpus.topics[0], documents=["Old dam broke. Old dam fell.", "Old dam.", "The old dam."]
    )
    assert baselines.icsi(count(Corpus("toy", [several])))[0] == 3


def test_lexrank_and_edmundson_prefer_the_central_opening_sentence():
    source = "Flood broke dam. Flood came fast. Dam was old. Cats sleep."
    counts = count(one_topic(source, "Flood broke dam.", "Cats sleep.", "Zebras graze."))
    for method in (baselines.lexrank, baselines.edmundson):
        central, marginal, absent = method(counts)
        assert central > marginal > absent == 0


@pytest.mark.parametrize("weights", [{"alpha": 1000}, {"beta": 1000}])
def test_large_weights_do_not_overflow_the_importance_distribution(weights):
    counts = count(one_topic("flood flood dam", "flood", background=["dam dam flood"]))
    assert importance.importance_distribution(counts, **weights).toarray()[0] == pytest.approx([0, 1])
    assert importance.importance(counts, **weights) == pytest.approx([0])


def test_a_warning_counts_the_summaries_and_names_their_corpus(town):
    strays = [
        replace(topic, summaries=[*topic.summaries, Summary("Zebras graze.", "z", 0)]) for topic in town
    ]
    with pytest.warns(KLearnWarning, match="Each of 8 summaries in strays has almost nothing.*bridge/z"):
        evaluate(Corpus("strays", strays), ["uniform"])


@pytest.mark.parametrize("value", [1e308, float("inf"), float("nan")])
@pytest.mark.parametrize("setting", ["alpha", "beta", "delta"])
def test_a_setting_that_would_overflow_is_refused(town, setting, value):
    with pytest.raises(KLearnError, match=f"{setting} must be a finite number"):
        score(town, **{setting: value})


def test_a_setting_of_the_wrong_type_is_refused(town):
    with pytest.raises(KLearnError, match=r"gamma of MS\|D takes float"):
        fit(town, "ms_d", gamma="2")


def test_beta_with_a_flat_k_says_that_it_changes_nothing(town):
    with pytest.warns(KLearnWarning, match="beta changes nothing"):
        evaluate(town, "importance", beta=2)


def test_counts_refuse_other_units(town):
    with pytest.raises(KLearnError, match="german"):
        score(count(town), units=Words("german"))


def test_has_scores_follows_with_human():
    counts = count(one_topic("rain dam", "rain", "dam"))
    scored = counts.with_human([1, 2])
    assert [each.corpus.has_scores for each in (counts, scored, scored.with_human([np.nan] * 2))] == [
        False,
        True,
        False,
    ]


def test_training_counts_hold_nothing_of_a_test_topic(town):
    secret = Topic("secret", ["Zebras graze."], ["Okapis hide."], [Summary("Zebras nap.", "z", 0.123456789)])
    counts = count(Corpus("x", [*town, secret]))
    score(counts, "news")  # fills the features that all folds share
    training = counts.select(range(len(town)))
    held = pickle.dumps(training)
    assert not [
        part for part in (b"Okapis hide", b"secret", np.float64(0.123456789).tobytes()) if part in held
    ]
    assert training.encoded.matrix[:, [training.vocabulary.get_loc("okapi")]].nnz == 0
    assert np.float64(0.123456789).tobytes() in pickle.dumps(counts)
