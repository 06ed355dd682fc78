"""`tac_rebuilt`: two years, cross-validated apart and pooled."""

from dataclasses import replace

import pandas as pd
import pytest

from klearn_utils import Corpus, count, cross_validate, load_corpus
from klearn_utils.core.corpus import pool
from klearn_utils.reproduction.study import Study
from klearn_utils.reproduction.study.conventions import evaluate_released
from klearn_utils.toolkit.corpora.catalog import share_topics


@pytest.fixture(scope="module")
def years(town):
    return [Corpus("first", town.topics[:4]), Corpus("second", town.topics[4:])]


@pytest.fixture(scope="module")
def both(years):
    return replace(pool(years), name="both", parts=["first", "second"])


def test_each_part_learns_from_its_own_topics_alone(years, both):
    methods, options = "js,ms_d,pm,hpl,optimal", {"folds": 2, "penalty": 0.1}
    pooled = cross_validate(both, methods, **options)
    apart = pd.concat([cross_validate(year, methods, **options).scores for year in years], ignore_index=True)
    pd.testing.assert_frame_equal(pooled.scores, apart, atol=1e-4)
    assert [prior.training["corpus"] for prior in pooled.priors["ms_d"]] == ["first"] * 2 + ["second"] * 2
    assert list(pooled.taus.index) == both.ids


def test_the_released_conventions_keep_the_parts_apart_too(years, both):
    apart = pd.concat([evaluate_released(year, methods=["ms_u"]).scores for year in years], ignore_index=True)
    assert list(evaluate_released(both, methods=["ms_u"]).scores["ms_u"]) == pytest.approx(
        list(apart["ms_u"])
    )


@pytest.mark.filterwarnings("ignore:.*summar.* in tac")
def test_the_named_corpus_gives_the_numbers_of_table_1(downloads, tmp_path):
    study, methods = Study("open", out=tmp_path), ["js", "uniform", "ms_d"]
    table_1 = study.cross_validate(study.suite.deciding, methods)
    ours = cross_validate(count("tac_rebuilt_systems"), methods)
    columns = ["method", "tau", "tau_low", "tau_high", "mr", "topics", "gain", "p"]
    pd.testing.assert_frame_equal(ours.table()[columns], table_1.table()[columns])
    assert len(ours.taus) == 92


def test_the_named_corpus_takes_a_criterion(downloads):
    corpus = load_corpus("tac_rebuilt", criterion="responsiveness")
    assert (corpus.name, list(corpus.parts)) == ("tac_rebuilt", ["tac2008_rebuilt", "tac2009_rebuilt"])
    assert all(each.score.is_integer() for topic in corpus for each in topic.summaries)


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [
        ("tac_rebuilt", "tac2009_rebuilt_systems", True),
        ("tac2008_rebuilt+realsumm", "tac2008", True),
        ("aclsum_outcome", "aclsum", True),
        ("tac2008_rebuilt", "tac2009_rebuilt", False),
        ("summeval", "summeval_op", False),
    ],
)
def test_names_tell_which_corpora_share_topics(first, second, shared):
    assert share_topics(first, second) == share_topics(second, first) == shared
