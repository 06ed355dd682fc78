import numpy as np

from klearn_utils import Words, count
from klearn_utils.reproduction.experiments import start_here as simulation
from klearn_utils.reproduction.study import nulls, released


def test_a_shuffled_k_keeps_its_weights_and_units_but_not_their_pairing():
    prior = simulation.plant_prior()
    shuffled = nulls.shuffled_k(prior)
    assert list(shuffled.weights.index) == list(prior.weights.index)
    assert sorted(shuffled.weights) == sorted(prior.weights)
    assert abs(simulation.recovery(shuffled, prior)) < 0.3


def test_shuffled_ratings_stay_within_their_topics_scored_texts(town):
    counts = count(town)
    shuffled = nulls.shuffled_ratings(counts)
    before, after = (
        each.rows.dropna(subset="human").groupby("topic")["human"] for each in (counts, shuffled)
    )
    assert (np.isnan(shuffled.human) == np.isnan(counts.human)).all()
    assert before.agg(sorted).equals(after.agg(sorted))
    assert not before.agg(list).equals(after.agg(list))


def test_random_references_are_extracts_of_their_own_sources(town):
    counts = count(town)
    real, random = counts.references(), nulls.random_references(counts)
    assert list(random.topic) == list(real.topic)
    assert (random.texts.toarray() <= random.sources[random.topic].toarray()).all()
    assert (real.texts != random.texts).nnz


def test_the_released_prior_shows_whole_words_under_our_stems(downloads):
    words = released.optimal().table()["word"]
    for word in ("very", "any", "does", "because", "university", "international"):
        assert words[Words(keep_stop_words=True)(word)[0]] == word
