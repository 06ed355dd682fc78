"""Panels of priors: scored as the library scores, and blind to their test topics."""

from dataclasses import replace

import numpy as np
import pytest

from klearn_utils import Corpus, Prior, average, count
from klearn_utils.reproduction.experiments.figs3_to_5_averaging import their_families
from klearn_utils.reproduction.study import panels, released
from klearn_utils.reproduction.study.suites import OPEN
from klearn_utils.toolkit.evaluation.cross_validation import prior_taus


@pytest.fixture(scope="module")
def panel(town):
    return panels.annotator_panel(count(town), folds=2)


@pytest.mark.parametrize("keep", [1, 0.1])
def test_a_panel_scores_an_average_as_the_library_does(panel, keep):
    slow = [prior_taus(test, average(list(priors.values())).shrunk(keep)) for test, priors in panel.folds]
    assert panel.taus(list(panel.priors), keep).tolist() == pytest.approx(np.concatenate(slow))
    uniform = prior_taus(panel.target, Prior.uniform())
    assert panel.taus([])[uniform.index].tolist() == pytest.approx(uniform.tolist())


def test_a_test_topics_ratings_reach_neither_a_prior_nor_its_penalty(town, panel):
    test, priors = panel.folds[0]
    held_out = {topic.id for topic in test.corpus}

    def upside_down(topic):
        flipped = [
            replace(each, score=None, ratings={name: -value for name, value in each.ratings.items()})
            for each in topic.summaries
        ]
        return replace(topic, summaries=flipped)

    changed = Corpus(town.name, [upside_down(topic) if topic.id in held_out else topic for topic in town])
    other = panels.annotator_panel(count(changed), folds=2)
    for name, prior in priors.items():
        assert other.folds[0][1][name].weights.equals(prior.weights)
        assert not other.priors[name].weights.equals(panel.priors[name].weights)


def test_another_reading_is_scored_by_the_same_blind_priors(panel):
    upside_down = panel.scored_on(panel.target.with_human(-panel.target.human))
    members = list(panel.priors)
    assert upside_down.taus(members).tolist() == pytest.approx((-panel.taus(members)).tolist())


def test_no_released_assessor_is_scored_on_their_own_year(downloads):
    folds = their_families(OPEN.load(OPEN.main))["annotators"]
    years = [{name[-1] for name in released.assessor_of_topics(fold.test.corpus)} for fold in folds]
    assert years == [{"9"}, {"8"}]
    eight = released.listed_weights({"A8": released.annotators()["A8"]}, folds[0].test.vocabulary)
    assert folds[0].taus(folds[0].k.loc["A"]).equals(folds[0].taus(eight.loc["A8"]))
