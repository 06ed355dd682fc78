"""TAC's rebuilt corpora, the controls on them, and the planted K."""

from collections import Counter

import numpy as np
import pytest

from klearn_utils import (
    Corpus,
    KLearnError,
    Prior,
    Summary,
    Topic,
    count,
    cross_validate,
    evaluate,
    fit,
    load_corpus,
)
from klearn_utils.core.evaluation.agreement import topic_taus
from klearn_utils.core.folds import topic_folds
from klearn_utils.core.model.theta import theta
from klearn_utils.reproduction.experiments import controls
from klearn_utils.reproduction.experiments import start_here as simulation
from klearn_utils.reproduction.experiments import where_the_gain_comes_from as planting
from klearn_utils.reproduction.study import conventions
from klearn_utils.toolkit.corpora.rebuilt import rebuilt_source
from klearn_utils.toolkit.evaluation.cross_validation import prior_taus


def test_a_rebuilt_source_keeps_the_first_copy_of_each_sentence():
    assert (
        rebuilt_source(["Dam broke.", "Road shut", "dam  BROKE !", "...", " Boats came. "])
        == "Dam broke.\n\nRoad shut\n\nBoats came."
    )


@pytest.mark.parametrize(
    ("year", "systems", "words", "assessors", "js"),
    [
        (2008, 58, 3334, [6, 5, 4, 7, 5, 7, 8, 6], (0.216, 0.338)),
        (2009, 55, 3013, [5, 4, 6, 6, 7, 6, 6, 4], (0.261, 0.382)),
    ],
)
def test_tac_loads_as_described(downloads, year, systems, words, assessors, js):
    both, alone = load_corpus(f"tac{year}_rebuilt"), load_corpus(f"tac{year}_rebuilt_systems")
    assert {(len(t.summaries), len(t.references)) for t in both} == {(systems + 4, 4)}
    assert {(len(t.summaries), len(t.references)) for t in alone} == {(systems, 4)}
    assert round(np.mean([len(topic.documents[0].split()) for topic in both])) == words
    topics = Counter(name for topic in both for name in {name for s in topic.summaries for name in s.ratings})
    assert [topics[f"{letter}{year % 10}"] for letter in "ABCDEFGH"] == assessors
    assert [evaluate(each, "js")["tau"][0] for each in (both, alone)] == pytest.approx(js, abs=0.004)


def test_the_released_ms_d_is_no_k_on_tac_until_its_gamma_is_defined(downloads):
    steps = dict(list(conventions.walk().items())[:2])
    taus = conventions.by_topic([count("tac2009_rebuilt")], steps, ["no_k", "ms_d"], 4, 0)["tau"]
    assert [taus["ms_d"][step].equals(taus["no_k"][step]) for step in steps] == [True, False]


def test_the_walk_ends_at_our_own_scores(town):
    last = list(conventions.walk().values())[-1]
    ours = conventions.evaluate_released(town, last, ["uniform", "no_k", "ms_d"])
    assert np.allclose(ours.scores, cross_validate(town, list(ours.scores)).scores)


def test_a_summary_loses_only_the_sentences_that_it_alone_gave():
    written = {"1": ["Dam broke.", "Road shut."], "2": ["dam broke", "Boats came."], "A": ["Boats came."]}
    summaries = [Summary("\n\n".join(text), name, int(name, 16)) for name, text in written.items()]
    counts = count(
        Corpus("toy", [Topic("t", [rebuilt_source(written["1"] + written["2"])], summaries=summaries)])
    )
    sources = controls._each_with_its_own_source(counts).sources.toarray()
    assert [" ".join(counts.vocabulary[row > 0]) for row in sources] == [
        "boat broke came dam",
        "broke dam road shut",
        "boat broke came dam road shut",
    ]


def test_held_out_scores_are_those_of_cross_validation(town):
    result, tests = cross_validate(town, ["ms_d"]), [test for _, test in topic_folds(town)]
    assert np.allclose(
        controls.held_out_scores(result.counts, tests, result.priors["ms_d"]), result.scores["ms_d"]
    )


def test_the_ratio_form_by_hand():
    corpus = Corpus("toy", [Topic("1", ["rain rain rain dam"], ["dam dam"])])
    prior = fit(corpus, "ms_d", ratio=True)
    assert (prior.weights / prior.unseen).to_dict() == pytest.approx({"dam": 0.75 / 1.5, "rain": 1.25 / 0.5})
    with pytest.raises(KLearnError, match="ratio form"):
        fit(corpus, "ms_d", ratio=True, gamma=3)


@pytest.fixture(scope="module")
def texts():
    return count(simulation.simulate(simulation.plant_prior(), 60))


def test_a_plant_keeps_the_texts_and_is_there_to_find(texts):
    world, truth = planting.plant(texts, strength=2)
    assert list(world.summaries().rows["text"]) == list(texts.summaries().rows["text"])
    assert np.log(truth.weights).std() == pytest.approx(2, abs=0.4)
    assert topic_taus(world, theta(world, truth)).mean() > prior_taus(world, Prior.uniform()).mean() + 0.2
    for learned in (planting.ideal(world, truth), fit(world, "ms_d", ratio=True)):
        assert simulation.recovery(learned, truth) > 0.7


def test_with_nothing_planted_nothing_is_gained(texts):
    gains = planting.planted_gains(texts, 0, [1], folds=2).set_index("method")
    assert gains.loc["true", "gain"] == 0
    assert (gains["gain_low"] <= 0).all()
