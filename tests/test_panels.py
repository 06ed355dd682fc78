"""Panels of priors: scored as the library scores, blind to their test topics, and with nulls that find nothing."""

from dataclasses import replace

import numpy as np
import pytest

from klearn_utils import Corpus, Prior, average, count
from klearn_utils.reproduction.experiments import figs3_to_5_averaging as surveys
from klearn_utils.reproduction.experiments import released_on_tac
from klearn_utils.reproduction.study import panels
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


def test_random_groups_are_other_priors_scored_on_the_same_ratings(panel):
    groups = panels.annotator_panel(panel.target, folds=2, random_groups=True)
    assert groups.taus([]).equals(panel.taus([]))
    assert not any(groups.priors[name].weights.equals(prior.weights) for name, prior in panel.priors.items())


def test_averaging_approaches_a_target_even_when_the_priors_know_nothing(panel):
    target = average(list(panel.priors.values()))
    assert surveys.divergence_removed(panel, target).estimate == pytest.approx(1)
    assert 0 < surveys.divergence_removed(panel.shuffled(), target).estimate < 1


def test_no_released_prior_is_scored_on_a_topic_that_it_saw(downloads):
    topics = [topic for topic in OPEN.load(OPEN.main) if "A8" in topic.summaries[0].ratings][:2]
    scored = (
        released_on_tac.released_gains(count(Corpus("A8's", topics))).count().xs("skipped", level="unlisted")
    )
    assert scored["TAC2008", "the other year"] == 0
    assert scored["TAC2009", "the other year"] == scored["one assessor", "the other year"] == 2
