"""TAC's rebuilt corpora, the controls on them, and the planted K."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from klearn_utils import (
    Corpus,
    KLearnError,
    Prior,
    Summary,
    Topic,
    count,
    evaluate,
    fit,
    load_corpus,
)
from klearn_utils.core.evaluation.agreement import topic_taus
from klearn_utils.core.evaluation.statistics import interval_table
from klearn_utils.core.model.theta import theta
from klearn_utils.reproduction.experiments import start_here as simulation
from klearn_utils.reproduction.experiments import where_the_gain_comes_from as planting
from klearn_utils.reproduction.study.conventions import Conventions, evaluate_released
from klearn_utils.toolkit.corpora.rebuilt import rebuilt_source
from klearn_utils.toolkit.evaluation.cross_validation import prior_taus


def test_a_rebuilt_source_keeps_the_first_copy_of_each_sentence():
    assert (
        rebuilt_source(["Dam broke.", "Road shut", "dam  BROKE !", "...", " Boats came. "])
        == "Dam broke.\n\nRoad shut\n\nBoats came."
    )


@pytest.mark.filterwarnings("ignore:.*has no units")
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


@pytest.mark.filterwarnings("ignore:.*has no units")
def test_the_released_ms_d_is_no_k_on_tac_until_its_gamma_is_defined(downloads):
    counts = count("tac2009_rebuilt", Conventions().units())
    found = [
        evaluate_released(counts, Conventions(defined_gamma=each), ["no_k", "ms_d"]) for each in (False, True)
    ]
    assert [each.taus["ms_d"].equals(each.taus["no_k"]) for each in found] == [True, False]


def test_a_source_is_rebuilt_from_systems_and_never_from_people():
    summaries = [
        Summary("The dam broke.", "1", 1),
        Summary("Boats came.", "2", 2),
        Summary("A flood.", "A", 3),
    ]
    counts = count(Corpus("toy", [Topic("t", ["Rain fell. The dam broke."], ["A flood."], summaries)]))
    assert (
        planting.with_rebuilt_sources(counts).corpus.topics[0].documents[0] == "The dam broke.\n\nBoats came."
    )


def test_erasing_is_reported_beside_the_papers_figure():
    kept = pd.DataFrame({"hpl": [0.3, 0.5], "all domains": [0.2, 0.2]})
    table = planting.beside_erased((kept, kept - [0.1, 0])).set_index("result")
    assert table[["paper", "released", "erased", "weights_add"]].round(3).to_numpy().tolist() == [
        [0.285, 0.4, 0.3, 0.1],
        [0.26, 0.2, 0.2, 0],
    ]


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
    assert simulation.recovery(fit(world, "ms_d", ratio=True), truth) > 0.7


def test_a_planted_k_is_found_and_nothing_is_found_without_one(texts):
    nothing, strong = (interval_table(planting.planted_gains([texts], each, 2, 0)) for each in (0, 2))
    assert nothing.loc["true", "estimate"] == 0
    assert (nothing["low"] <= 0).all()
    assert (strong.loc[["true", "hpl", "ms_d_ratio"], "low"] > 0).all()
