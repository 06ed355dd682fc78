"""On noise, each p-value and interval errs in about 5% of runs or fewer, and each finds a large real effect.

`python tests/test_calibration.py` measures the rates of docs/statistics.md, over more runs.
"""

from functools import cached_property, partial
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from klearn_utils import Corpus, Summary, Topic, count, fit_annotators
from klearn_utils.core.evaluation.correlation import correlations
from klearn_utils.core.evaluation.statistics import group_difference, mean_interval, spearman_interval
from klearn_utils.toolkit.evaluation import levels
from klearn_utils.toolkit.evaluation.annotators import Annotators, shuffle_names
from klearn_utils.toolkit.evaluation.levels import SystemLevel, TopicLevel
from klearn_utils.toolkit.evaluation.ranking import ranked_by_mean

UNEVEN = "a group of 40 and 20 singles"
WORDS = ["rivers", "taxes", "schools", "roads"]
GROUPS = {
    "3 topics": np.arange(3),
    "5 topics": np.arange(5),
    "8 topics": np.arange(8),
    "40 topics": np.arange(40),
    "4 groups of 10": np.arange(40) // 10,
    UNEVEN: np.arange(60).clip(min=39) - 39,
}


def noise(random, groups, columns=1):
    """Topics by columns, with a variance of 1, correlated .2 within a group."""
    shared = random.normal(size=(groups.max() + 1, columns))[groups]
    return np.sqrt(0.2) * shared + np.sqrt(0.8) * random.normal(size=shared.shape)


def excludes_0(interval):
    return interval.low > 0 or interval.high < 0


def verdicts(level):
    """Does `a` agree with people, and does it differ from `b`?"""
    return {
        "interval": excludes_0(level.interval("a")),
        "interval of a difference": excludes_0(level.interval("a", "b")),
        "p": level.test("a", "b")[0] < 0.05,
    }


def mean(random, effect, groups):
    return {"interval": excludes_0(mean_interval(2 * effect + noise(random, groups)[:, 0], groups=groups))}


def two_samples(random, effect):
    few, many = random.normal(3 * effect, 3, 4), random.normal(0, 1, 20)
    return {"interval": excludes_0(group_difference(few, many))}


def spearman(random, effect, size):
    x, other = random.exponential(size=(2, size))
    return {"interval": excludes_0(spearman_interval(x, effect**2 * x + other))}


def topic_level(random, effect, groups, summaries):
    """Two methods, of which `a` follows people as far as there is an effect."""
    human, a, b = (noise(random, groups, summaries).ravel() for _ in range(3))
    topic = np.arange(len(groups)).repeat(summaries)
    scores = {"a": a + effect * human, "b": b - effect * human}
    taus = pd.DataFrame({name: correlations(x, human, topic, len(groups)) for name, x in scores.items()})
    return verdicts(TopicLevel(taus, groups, of_pairs=summaries == 2))


def system_level(random, effect, groups, systems, coefficient="kendall", of_pairs=False):
    """Each system has a level of its own under people and under each method."""
    human, a, b = (random.normal(size=systems) + noise(random, groups, systems) for _ in range(3))
    topic, system = np.indices(human.shape)
    scores = {"a": a + effect * human, "b": b - effect * human}
    if of_pairs:  # neighbours in a random order meet, and people say only which of the two wins
        system = random.permuted(system, axis=1)
        scores = {name: values[topic, system] for name, values in scores.items()}
        pairs = human[topic, system].reshape(-1, 2)
        human = (pairs > pairs[:, ::-1]).astype(float)
    table = pd.DataFrame({name: values.ravel() for name, values in scores.items()})
    return verdicts(SystemLevel(table, human.ravel(), system.ravel(), groups[topic].ravel(), coefficient, 0))


def ranking(random, effect, groups):
    """Ten systems, alike but for the first."""
    scores = pd.DataFrame(noise(random, groups, 10) + 3 * random.normal(size=(len(groups), 1)))
    scores[0] += 5 * effect
    table = ranked_by_mean(scores.unstack(), pd.Series(groups))
    return {"any `behind` interval": (table["behind_low"] > 0).any()}


class Judging:
    """Two people order four summaries of each document, at once or as six pairs. All do, or they take turns."""

    def __init__(self, groups, *, of_pairs, together=True):
        tasks = [
            (person, document, words)
            for person in range(2)
            for document, group in enumerate(groups)
            if together or group % 2 == person
            for words in combinations(range(4), 2 if of_pairs else 4)
        ]
        self.groups = groups
        self.person, self.document, self.words = map(np.array, zip(*tasks, strict=True))

    def ranks(self, random, effect):
        """Tasks by summaries. An effect sets the two people's tastes against each other."""
        liking = np.array([sign * effect * np.arange(4) + noise(random, self.groups, 4) for sign in (1, -1)])
        return liking[self.person[:, None], self.document[:, None], self.words].argsort().argsort()

    def corpus(self, ranks):
        topics = []
        for task, document in enumerate(self.document):
            summaries = [
                Summary(WORDS[word], ratings={str(self.person[task]): float(rank)})
                for word, rank in zip(self.words[task], ranks[task], strict=True)
            ]
            source, group = " ".join([*WORDS, str(document)]), str(self.groups[document])
            topics.append(Topic(str(task), source, summaries=summaries, group=group))
        return Corpus("toy", topics)

    @cached_property
    def shuffles(self):
        """Who has each task under shuffled names. That does not depend on the ratings, so it is drawn once."""
        random = np.random.default_rng(0)
        counts = count(self.corpus(self.ranks(random, 0)))
        shuffled = (shuffle_names(counts, random).rows.groupby("topic")["ratings"].first() for _ in range(39))
        return np.array([[int(*names) for names in each] for each in shuffled])

    def __call__(self, random, effect):
        """The test holds for any measure of how far two people lie apart, so a quick one stands in for HPL."""
        ranks = self.ranks(random, effect)
        liking = np.zeros((len(ranks), 4))
        np.put_along_axis(liking, self.words, ranks - ranks.mean(), axis=1)
        observed, *shuffled = np.linalg.norm(
            (2 * np.vstack([self.person, self.shuffles]) - 1) @ liking, axis=1
        )
        return {"p": Annotators({}, None, observed, np.array(shuffled)).p <= 0.05}

    def with_hpl(self, random, effect):
        corpus = self.corpus(self.ranks(random, effect))
        result = fit_annotators(corpus, shuffles=19, seed=int(random.integers(10**6)), penalty=1.0)
        return {"p": result.p <= 0.05, "interval of agreement": excludes_0(result.agreement)}


def for_each_grouping(name, trial, **options):
    return {
        f"{name}, {topics}": partial(trial, groups=groups, **options) for topics, groups in GROUPS.items()
    }


def systems(number, topics="40 topics", **options):
    return partial(system_level, groups=GROUPS[topics], systems=number, **options)


TRIALS = {
    **for_each_grouping("a mean", mean),
    **for_each_grouping("ratings", topic_level, summaries=5),
    **for_each_grouping("preferences", topic_level, summaries=2),
    **for_each_grouping("ranking", ranking),
    **for_each_grouping("16 systems", system_level, systems=16),
    "16 systems, preferences": systems(16, of_pairs=True),
    "16 systems, Spearman": systems(16, coefficient="spearman"),
    "16 systems, Pearson": systems(16, coefficient="pearson"),
    "8 systems": systems(8),
    "8 systems, Pearson": systems(8, coefficient="pearson"),
    "two samples, of 4 and 20": two_samples,
    "Spearman, 8 pairs": partial(spearman, size=8),
    "Spearman, 50 pairs": partial(spearman, size=50),
    "annotators, ratings": Judging(np.arange(20), of_pairs=False),
    "annotators, preferences": Judging(np.arange(20), of_pairs=True),
    "annotators, preferences, in turns": Judging(np.arange(20), of_pairs=True, together=False),
    "annotators, ratings, uneven groups": Judging(GROUPS[UNEVEN], of_pairs=False),
}
# Chance alone wins five pairs out of five too often, so no effect can be found in so few.
POWERLESS = ("preferences, 3 topics", "preferences, 5 topics")


def rates(trial, effect, runs):
    """The share of runs in which each of the trial's tests or intervals reports a finding."""
    random = np.random.default_rng(0)
    return pd.DataFrame([trial(random, effect) for _ in range(runs)]).mean()


@pytest.fixture(autouse=True)
def fewer_resamples(monkeypatch):
    monkeypatch.setattr(levels, "RESAMPLES", levels.BATCH)


@pytest.mark.parametrize("name", TRIALS)
def test_noise_is_seldom_taken_for_an_effect(name):
    assert rates(TRIALS[name], effect=0, runs=100).max() <= 0.12


@pytest.mark.parametrize("name", [name for name in TRIALS if name not in POWERLESS])
def test_a_large_effect_is_found(name):
    assert rates(TRIALS[name], effect=4, runs=10).min() >= 0.7


def test_hpl_finds_opposite_tastes_in_preferences():
    assert TRIALS["annotators, preferences"].with_hpl(np.random.default_rng(0), effect=4)["p"]


if __name__ == "__main__":
    for name, trial in TRIALS.items():
        print(name, rates(trial, effect=0, runs=1000).to_dict(), flush=True)
    print(
        "annotators, preferences, with HPL",
        rates(TRIALS["annotators, preferences"].with_hpl, 0, 200).to_dict(),
    )
