"""Our imitation of the authors' code, against what that code gives and against its steps written out in full."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import entr, rel_entr

from klearn_utils import Words, count, cross_validate, evaluate, load_corpus
from klearn_utils.core.text.counts import distributions
from klearn_utils.reproduction.study import released
from klearn_utils.reproduction.study.conventions import Conventions, evaluate_released, smallest_gamma_k
from klearn_utils.reproduction.study.released_hpl import PaddedTopics

pytestmark = pytest.mark.filterwarnings("ignore:.*almost nothing in common")

# What the authors' own code gives at commit e05ef05: js, kl, no_k, uniform, ms_u, ms_d, hpl.
RELEASED_CODE = {
    "realsumm": [0.2489, -0.0654, 0.2572, 0.187, 0.2342, 0.2572, 0.233],
    "summeval": [0.2169, -0.0010, 0.1809, 0.146, 0.1575, 0.1809, 0.195],
    "newsroom": [0.6277, 0.3036, 0.5059, 0.044, 0.1336, 0.5059, 0.513],
}


@pytest.mark.parametrize("name", RELEASED_CODE)
def test_the_released_conventions_give_the_released_codes_results(downloads, name):
    counts, expected = count(load_corpus(name), Conventions().units()), RELEASED_CODE[name]
    *exact, hpl = evaluate_released(counts).taus.mean()
    assert exact == pytest.approx(expected[:-1], abs=0.003)
    assert hpl == pytest.approx(expected[-1], abs=0.005)  # its pairs are drawn at random
    without_leak = evaluate_released(counts, Conventions(vocabulary_leak=False), ["ms_u"])
    assert without_leak.taus["ms_u"].mean() == pytest.approx(expected[3], abs=0.004)
    js = evaluate(counts.corpus, "js", units=Words(keep_stop_words=True))["tau"][0]
    assert js == pytest.approx(expected[0], abs=0.004)


def test_with_every_convention_off_the_scores_are_ours(town):
    ours = evaluate_released(town, list(Conventions().steps().values())[-1])
    pd.testing.assert_frame_equal(ours.scores, cross_validate(town, list(ours.scores)).scores)


def test_the_released_ms_d_shifts_its_weights_before_it_normalises():
    d, s = np.array([0.5, 0.3, 0.2]), np.array([0.2, 0.5, 0.3])
    assert smallest_gamma_k(d, s) == pytest.approx([0.70, 0, 0.30], abs=0.005)


def test_one_word_in_neither_source_nor_reference_makes_the_released_k_nan():
    assert np.isnan(smallest_gamma_k(np.array([0.5, 0.5, 0]), np.array([0.2, 0.8, 0]))).all()


def test_erasing_keeps_the_list_of_words_and_nothing_else(town):
    assert released.erase_weights(np.array([0.7, 0, 0.3, np.nan])).tolist() == [0.5, 0, 0.5, 0]
    sound = Conventions(vocabulary_leak=False, smallest_gamma=False)
    kept, erased = (
        evaluate_released(town, sound, ["uniform", "ms_d"], erased=each) for each in (False, True)
    )
    assert np.allclose(erased.scores["ms_d"], erased.scores["uniform"])
    assert not np.allclose(kept.scores["ms_d"], kept.scores["uniform"])
    assert "weights_erased" in erased.signature and "weights_erased" not in kept.signature


def test_their_stop_words_go_after_stemming():
    assert released.TheirWords()("The very old ferry didn't sink") == ["veri", "old", "ferri", "didn", "sink"]


def test_padding_gives_the_scores_of_texts_that_hold_every_word(town):
    counts = count(town, Conventions().units())
    s, d = (distributions(each).toarray() for each in (counts.texts, counts.sources))
    padded, everything = PaddedTopics(counts), np.ones(len(counts.vocabulary), dtype=bool)
    some = (d[:4].sum(axis=0) + s[counts.topic < 4].sum(axis=0)) > 0
    for topics, vocabulary in [([0, 1, 2, 3], some), ([1, 2, 5], everything), ([2, 3, 5], everything)]:
        padded.pad(np.array(topics), vocabulary)
        for topic in topics:
            own = np.flatnonzero(counts.topic == topic)
            added = s[own[-1]][s[own[-1]] > 0].min() / 10 * vocabulary
            s[own], d[topic] = (s[own] + added) / (1 + added.sum()), (d[topic] + added) / (1 + added.sum())
    k, sources = some * np.random.default_rng(0).random(len(some)), d[counts.topic]
    terms = entr(s) - np.where(sources > 0, rel_entr(s, sources), 0) + np.where(k > 0, rel_entr(s, k), 0)
    offset = pd.Series(padded.theta(k) - terms.sum(axis=1)).groupby(counts.topic)
    assert (offset.max() - offset.min()).max() < 1e-9


def test_the_leak_can_be_turned_off_for_both_learners(town):
    def last_fold(conventions):
        return evaluate_released(town, conventions, ["ms_u", "hpl"]).scores.iloc[-1]

    leaking, clean = last_fold(Conventions()), last_fold(replace(Conventions(), vocabulary_leak=False))
    assert (leaking != clean).all()
