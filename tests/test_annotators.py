"""A prior for each annotator, and the comparison of priors."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from klearn_utils import Corpus, KLearnError, Prior, Summary, Topic, Words, count, fit
from klearn_utils._support.errors import KLearnWarning
from klearn_utils.cli.learning import FitBy
from klearn_utils.cli.learning import fit as fit_command
from klearn_utils.core.corpus import pool
from klearn_utils.core.folds import fold_groups
from klearn_utils.toolkit.evaluation import annotators
from klearn_utils.toolkit.evaluation.annotators import (
    agreement,
    file_names,
    fit_annotators,
    ratings,
    shuffle_names,
)
from klearn_utils.toolkit.evaluation.comparison import compare, mean_divergence, prior_divergences

WORDS = ["rivers", "taxes", "schools"]


def rated(tastes, together, topics=20):
    """Each annotator rates the three words by their taste: all rate each topic, or they take turns."""

    def topic(number):
        present = list(tastes) if together else [list(tastes)[number % len(tastes)]]
        summaries = [
            Summary(word, ratings={name: tastes[name][i] for name in present}) for i, word in enumerate(WORDS)
        ]
        return Topic(str(number), " ".join([*WORDS, str(number)]), summaries=summaries)

    return Corpus("toy", [topic(number) for number in range(topics)])


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("differ", [True, False])
def test_priors_differ_more_than_with_shuffled_names_only_if_tastes_do(together, differ):
    corpus = rated({"ann": (1, 2, 3), "bo": (3, 2, 1) if differ else (1, 2, 3)}, together)
    result = fit_annotators(corpus, shuffles=19, penalty=1.0)
    assert (result.p <= 0.05) == differ == ("They differ more" in repr(result))
    assert result.agreement.estimate == pytest.approx(
        (-1 if differ else 1) if together else np.nan, nan_ok=True
    )
    assert ("undefined" in repr(result)) != together
    alone = fit(count(corpus).rated_by("bo"), "hpl", penalty=1.0)
    assert result.priors["bo"].weights.to_dict() == pytest.approx(alone.weights.to_dict())


def test_agreement_is_tau_on_the_summaries_that_both_rated():
    counts = count(rated({"ann": (1, 2, 3), "bo": (1, 3, 2), "cy": (np.nan, 1, 2)}, together=True))
    assert agreement(counts).mean() == pytest.approx((1 / 3 + 1 - 1) / 3)  # ann-bo, ann-cy and bo-cy


def test_where_each_topic_has_one_annotator_whole_topics_are_shuffled_within_their_part():
    years = [rated(dict.fromkeys(names, (1, 2, 3)), together=False, topics=12) for names in ("ab", "cd")]
    apart = [replace(topic, documents=f"{topic.documents[0]} later") for topic in years[1]]
    counts = count(pool([Corpus("first", years[0].topics), Corpus("second", apart)]))
    table, shuffled = ratings(counts), ratings(shuffle_names(counts, np.random.default_rng(0)))
    assert not shuffled.equals(table)
    assert (shuffled.notna().groupby(counts.topic).any().sum(axis=1) == 1).all()
    pd.testing.assert_frame_equal(*(each.groupby(counts.topic < 12).sum() for each in (table, shuffled)))


def test_one_persons_preferences_on_one_document_move_together():
    rows = [
        (f"rivers taxes schools {number}", name, *pair)
        for number in range(12)
        for name in ("ann", "bo")
        for pair in combinations(WORDS, 2)
    ]
    counts = count(pd.DataFrame(rows, columns=["document", "annotator", "chosen", "rejected"]))
    before = ratings(counts)["ann"].notna()
    after = ratings(shuffle_names(counts, np.random.default_rng(0)))["ann"].notna()
    moved = (before != after).groupby(fold_groups(counts.corpus)[counts.topic]).mean()
    assert set(moved) == {0, 1}


def test_the_mean_divergence_is_that_of_every_pair():
    random = np.random.default_rng(0)
    priors = {
        str(size): Prior.normalised(
            {f"w{unit}": random.random() for unit in random.permutation(9)[:size]}, 0.1
        )
        for size in range(2, 8)
    }
    assert mean_divergence(priors) == pytest.approx(prior_divergences(priors).to_numpy().sum() / (6 * 5))
    assert mean_divergence(dict.fromkeys("abc", priors["5"])) == 0


def test_priors_are_saved_before_the_test_and_an_old_one_is_named(tmp_path, monkeypatch, capsys):
    def interrupted(*_):
        raise TimeoutError

    rated({"ann": (1, 2, 3), "bo": (3, 2, 1)}, together=True).save(tmp_path / "c.jsonl")
    monkeypatch.setattr(annotators, "shuffle_names", interrupted)
    options = {"out": tmp_path / "k", "by": FitBy.annotator, "penalty": 1.0}
    with pytest.raises(TimeoutError):
        fit_command(str(tmp_path / "c.jsonl"), **options)
    assert {path.name for path in (tmp_path / "k").iterdir()} == {"ann.json", "bo.json"}

    Prior.uniform().save(tmp_path / "k" / "cy.json")
    with pytest.warns(KLearnWarning, match=r"not from this fit: cy\.json\."):
        fit_command(str(tmp_path / "c.jsonl"), **options, shuffles=0)
    assert "not tested" in capsys.readouterr().out


def test_too_few_topics_or_shuffles_are_said_to_be():
    said = repr(fit_annotators(rated({"ann": (1, 2, 3), "bo": (3, 2, 1)}, True, 3), shuffles=2, penalty=1.0))
    assert "at least 19 shuffles" in said
    assert "3 independent topics, or groups of topics, are too few" in said


def test_file_names_are_safe_and_distinct():
    names = [
        "../a",
        "a/b",
        "a_b",
        "A_B",
        "",
        "nul",
        "José",
        "Jose\u0301",
        "x" * 300,
        "x" * 301,
        "-rf",
        "a\nb",
    ]
    files = file_names(names)
    assert (files["a_b"], files["José"], files["../a"], files["nul"]) == (
        "a_b.json",
        "José.json",
        "_._a.json",
        "_nul.json",
    )
    assert len({file.casefold() for file in files.values()}) == len(names)
    assert all(
        len(file) < 60 and file.isprintable() and "/" not in file and file[0] not in ".-"
        for file in files.values()
    )


def test_fitting_by_annotator_needs_names_and_a_learner_that_reads_ratings(town):
    with pytest.raises(KLearnError, match=r"ms_d reads no ratings.*hpl"):
        fit_annotators(town, "ms_d")
    with pytest.raises(KLearnError, match="names no annotator"):
        fit_annotators(Corpus("x", [Topic("t", "rain", summaries=[Summary("rain", score=1)])]))


def test_compare_gives_the_divergence_and_whole_words():
    a = Prior({"citi": 0.7, "tax": 0.2, "dam": 0.1}, 0.01, words={"citi": "cities", "tax": "taxes"})
    b = Prior({"citi": 0.3, "tax": 0.6, "dam": 0.1}, 0.01)
    result = compare(a, b)
    assert result.divergence == pytest.approx(
        (stats.entropy(a.weights, b.weights) + stats.entropy(b.weights, a.weights)) / 2
    )
    assert result.words.round(2).to_numpy().tolist() == [
        ["A knows better", "cities", 2.33],
        ["B knows better", "taxes", 3],
    ]
    assert compare(a).words[["side", "word"]].to_numpy().tolist() == [
        ["known", "cities"],
        ["unknown", "dam"],
        ["unknown", "taxes"],
    ]
    assert (compare(a, a).divergence, len(compare(a, a).words)) == (0, 0)


def test_compare_refuses_other_units_but_uniform_suits_any(town):
    with pytest.warns(KLearnWarning, match="looks like english"):
        german = fit(town, units=Words("german"))
    assert compare("uniform", german).divergence == pytest.approx(compare(german).divergence)
    with pytest.raises(KLearnError, match=r"german.*english|english.*german"):
        compare(german, fit(town))


def test_annotators_of_one_preference_pair_are_compared():
    rows = [
        (f"rivers taxes {number}", name, *(WORDS[1::-1] if name == "bo" and number == 0 else WORDS[:2]))
        for name in ("ann", "bo")
        for number in range(4)
    ]
    table = pd.DataFrame(rows, columns=["document", "annotator", "chosen", "rejected"])
    assert fit_annotators(table, shuffles=0, penalty=1.0).agreement.estimate == pytest.approx((3 - 1) / 4)
