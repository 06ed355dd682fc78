from dataclasses import replace
from math import log, sqrt

import numpy as np
import pytest

from klearn_utils import (
    Corpus,
    Topic,
    count,
    explain,
    fit,
    load_corpus,
    load_prior,
    score,
    summarize,
)
from klearn_utils._support.errors import KLearnError, KLearnWarning
from klearn_utils.reproduction.experiments.beyond_the_paper import blind_scores, fitted_topics, taus_and_gains
from klearn_utils.toolkit.scorers.junk import PADDINGS, share_raised, spoiled
from klearn_utils.toolkit.scorers.term_values import score_texts

pytestmark = pytest.mark.filterwarnings("ignore:.* has (almost nothing in common|more words than|no units)")

SOURCE = "Red boat, red boat, red flag. Zebra ran."
IDF = {"red": 1, "boat": 2, "flag": 3, "ran": 0}  # zebra is unlisted, and so rare
TOTAL = sqrt(3) * 2 + sqrt(2) * 3 + 4 + 10 + 1


def terms_of(*texts, **weights):
    robust = load_prior("robust")
    scorer = replace(robust, terms=replace(robust.terms, idf=IDF, unlisted_idf=9, weights=weights))
    return score(Corpus("c", [Topic("1", SOURCE, summaries=texts)]), scorer, terms=True)["theta"].tolist()


def test_coverage_is_the_share_of_the_mass_on_distinct_units():
    expected = [(sqrt(3) * 2 + 4) / TOTAL, 0, 1]
    assert terms_of("flag flag red moon", "moon", SOURCE, source_coverage=1) == pytest.approx(expected)


def test_the_method_coverage_reads_no_rating_and_saves_whole(town, tmp_path):
    counts = count(town)
    fitted = fit(counts, "coverage", frequencies="corpus")
    fit(counts.with_human(-counts.human), "coverage", frequencies="corpus").save(tmp_path / "k.json")
    assert score(town, fitted).equals(score(town, tmp_path / "k.json"))
    assert score(town, fitted)["theta"].between(0.01, 1).all()


def test_only_rare_words_and_phrases_are_trusted():
    held = [0, 10, sqrt(3) * 2 + 4, 0]
    found = terms_of("boat moon flag", "zebra", "the red and a flag", "flag red", trusted_coverage=1)
    assert found == pytest.approx([log(mass / TOTAL + 0.01) for mass in held])


def test_drift_starts_at_the_tenth_unit_without_a_phrase():
    texts = ["moon " * 9, "moon " * 12, "moon " * 9 + "red boat " + "moon " * 10, "moon " * 5 + "zebra " * 6]
    assert terms_of(*texts, drift=1) == [0, -3, -1, -2]


def test_repeating_never_pays_even_where_the_seam_is_a_phrase_of_the_source():
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice([*IDF, "moon"], size)) + " " for size in random.integers(1, 15, 300)]
    once, twice, thrice = (
        np.array(terms_of(*(text * times for text in texts), trusted_coverage=1)) for times in (1, 2, 3)
    )
    assert len(set(once)) > 3
    assert (twice <= once).all()
    assert (thrice <= once).all()


def test_robust_needs_no_download_and_no_other_text_moves_a_score(town, offline):
    counts = count(town).summaries()
    whole = score_texts(counts, load_prior("robust"))
    assert score_texts(counts.select([3]), load_prior("robust")) == pytest.approx(whole[counts.topic == 3])
    assert score(town.select([3]), "robust")["theta"].tolist() == pytest.approx(whole[counts.topic == 3])
    explained = explain(town, town.topics[3].id, "robust").summaries[0]
    assert explained.theta == pytest.approx(whole[counts.topic == 3].max())
    with pytest.warns(KLearnWarning, match="only the K"):
        assert summarize(town.topics[3].documents, "robust", words=30)


def test_robust_scores_texts_with_one_unit_or_none():
    assert terms_of("", "the", trusted_coverage=1, drift=1) == [-np.inf, -np.inf]
    assert terms_of("red", trusted_coverage=1, drift=1) == [log(0.01)]


def test_spoiling_keeps_the_summary_and_pads_it_from_another_source():
    topics = [Topic("a", "apple " * 40, summaries=["one two three four"]), Topic("b", "pear " * 40)]
    (topic,) = spoiled(Corpus("c", topics))
    texts = {summary.system: summary.text for summary in topic.summaries}
    assert texts["6 unrelated words, middle"] == f"one two {'pear ' * 6}three four"
    assert {texts[name].count("pear") for name in PADDINGS} == {6, 25}
    assert {" ".join(texts[name].replace("pear", "").split()) for name in PADDINGS} == {texts["unchanged"]}
    with pytest.raises(KLearnError, match="second source"):
        spoiled(Corpus("c", topics[:1]))


def test_junk_raises_general_and_seldom_robust_on_a_corpus_that_robust_never_saw(downloads):
    trial = count(spoiled(load_corpus("blanc"), 300))
    general, robust = (share_raised(trial, score_texts(trial, load_prior(n))) for n in ("general", "robust"))
    assert general[list(PADDINGS)].min() > 0.3
    assert robust[list(PADDINGS)].max() <= 0.10
    assert robust[["said twice", "shuffled"]].max() <= 0.05


def test_no_prior_travels_to_an_article_that_it_was_fitted_on(downloads):
    corpora = [count(name).summaries() for name in ("rose_protocol", "summeval_op", "blanc")]
    fitted = {"general": fitted_topics("general", corpora)}
    scorers = ["length", "uniform", "general", "robust"]
    rose, reviews, blanc = (taus_and_gains(each, scorers, fitted).set_index("scorer") for each in corpora)
    assert rose.loc["general", "dropped"] >= 2
    assert "general" not in reviews.index
    assert 100 <= blanc.loc["general", "dropped"] < 110
    assert (rose.loc["robust", "data"], blanc.loc["robust", "data"]) == ("development", "unseen")


def test_a_development_corpus_is_scored_by_a_weight_fitted_without_it(downloads):
    counts, robust = count("squality_eval").summaries(), load_prior("robust")
    weight = robust.training["drift_without"]["squality_eval"]
    expected = score_texts(counts, robust.reweighted(trusted_coverage=1, drift=weight))
    assert weight != robust.terms.weights["drift"]
    assert blind_scores(counts, ["robust"], {})["robust"].tolist() == pytest.approx(expected)
