"""`fit`, `score`, `score_summaries` and `rank_systems`, as a program calls them."""

import numpy as np
import pandas as pd
import pytest
from conftest import TOWN
from hypothesis import given
from hypothesis import strategies as st

from klearn_utils import KLearnError, count, fit, rank_systems, score, score_summaries
from klearn_utils._support.errors import KLearnWarning
from klearn_utils.core.text.units import word_count
from klearn_utils.toolkit.methods import strings
from klearn_utils.toolkit.methods.cutting import first_words

SOURCE = "Rain broke the dam. The dam flooded the road."


@pytest.mark.parametrize("prior", ["uniform", "news", "general", "robust"])
def test_score_summaries_gives_scores_numbers_in_input_order_alone_or_together(town, prior, monkeypatch):
    monkeypatch.setattr(strings, "BATCH", 3)
    pairs = pd.DataFrame([(each.text, topic.documents[0]) for topic in town for each in topic.summaries])
    mixed = pairs.assign(theta=score(town, prior)["theta"]).sample(frac=1, random_state=0)
    assert list(score_summaries(mixed[0], mixed[1], prior)) == pytest.approx(list(mixed["theta"]))
    assert score_summaries([mixed[0][5]], [[mixed[1][5]]], prior)[0] == pytest.approx(mixed["theta"][5])


def test_score_summaries_takes_several_documents_no_summaries_and_an_empty_one():
    assert score_summaries([], []).shape == (0,)
    with pytest.warns(KLearnWarning, match="-inf: 1, at positions 1"):
        whole, empty, parts = score_summaries(
            ["dam road", "", "dam road"], [SOURCE, SOURCE, SOURCE.split(". ")]
        )
    assert (whole, empty) == (pytest.approx(parts), -np.inf)


@pytest.mark.parametrize(
    ("summaries", "sources", "message"),
    [
        ("dam", [SOURCE], "summaries must be a list"),
        (["dam"], SOURCE, "sources must be a list"),
        (["dam", "road"], [SOURCE], "there are 1 for 2"),
        (["dam", np.nan], [SOURCE] * 2, r"summaries\[1\] must be a text, not nan"),
        (["dam"] * 2, [SOURCE, None], r"sources\[1\] must be a text"),
        (["dam"] * 2, [SOURCE, [" "]], r"sources\[1\] must be a text"),
    ],
)
def test_score_summaries_names_a_mistake(summaries, sources, message):
    with pytest.raises(KLearnError, match=message):
        score_summaries(summaries, sources)


def test_a_priors_file_is_read_once_until_it_changes(town, tmp_path, monkeypatch):
    reads, load, path = [], strings.load_prior, tmp_path / "k.json"
    monkeypatch.setattr(strings, "load_prior", lambda name: reads.append(name) or load(name))
    for method in ("ms_u", "ms_d"):
        (prior := fit(town, method)).save(path)
        for _ in range(2):
            assert score_summaries(["said"], [SOURCE], path) == score_summaries(["said"], [SOURCE], prior)
    assert len(reads) == 2


@given(st.text("ab 中文\n\u00a0.", max_size=30), st.integers(1, 9))
def test_a_cut_text_is_its_start_and_fills_the_budget(text, words):
    assert text.startswith(first_words(text, words))
    assert word_count(first_words(text, words)) == min(words, word_count(text))


def test_with_a_word_limit_copying_the_source_earns_no_more_than_its_start():
    rows = pd.DataFrame({"summary": [SOURCE, "Rain broke the dam."], "document": SOURCE})
    whole, start = score(rows)["theta"]
    assert whole != start
    for corpus in (rows, count(rows)):
        assert list(score(corpus, words=4)["theta"]) == [start, start]
    assert score_summaries([SOURCE], [SOURCE], words=4)[0] == pytest.approx(start)


def test_a_corpus_is_scored_in_its_own_order(town):
    for corpus in (town.select([2, 0]), count(town.select([2, 0]))):
        assert list(score(corpus)["topic"].unique()) == [town.ids[2], town.ids[0]]


@pytest.mark.filterwarnings("ignore:A summary has no units")
def test_scores_join_back_to_an_indexed_frame():
    rows = pd.DataFrame(
        {
            "topic": list("abab"),
            "summary": ["dam", "ferry sank", None, "ferry"],
            "document": [SOURCE, "A ferry sank."] * 2,
        },
        pd.Index([30, 10, 40, 20], name="row"),
    )
    joined = rows.join(score(rows)["theta"]).dropna()
    assert list(joined.index) == [30, 10, 20]
    assert list(joined["theta"]) == pytest.approx(
        list(score_summaries(joined["summary"], joined["document"]))
    )


def test_systems_are_ranked_by_their_mean_and_told_apart_within_topics(town):
    table = rank_systems(town).set_index("system")
    scores = score(town).pivot(index="topic", columns="system", values="theta")
    assert table["theta"].to_dict() == pytest.approx(scores.mean().to_dict())
    assert list(table.sort_values("theta", ascending=False)["rank"]) == list(table["rank"]) == [1, 2, 3, 4]
    assert ((table["theta_low"] < table["theta"]) & (table["theta"] < table["theta_high"])).all()
    assert table.loc["terse", "behind"] == pytest.approx((scores[table.index[0]] - scores["terse"]).mean())
    assert table.loc["terse", "behind_low"] > 0


def test_a_ranking_says_when_a_system_lacks_topics_or_wrote_nothing():
    rows = pd.DataFrame({"topic": list("aab"), "system": list("xyx"), "summary": ["dam", "the", "dam road"]})
    with pytest.warns(KLearnWarning) as caught:
        table = rank_systems(rows.assign(document=SOURCE))
    assert all(
        any(words in str(each.message) for each in caught) for words in ("lack some topics", "the lowest")
    )
    assert list(table["system"]) == ["x", "y"]
    assert np.isfinite(table["theta"]).all()
    with pytest.raises(KLearnError, match="needs each summary's `system`"):
        rank_systems(rows.drop(columns="system").assign(document=SOURCE))


@pytest.mark.parametrize("method", ["idf", "coverage"])
def test_a_fit_that_takes_nothing_from_its_corpus_says_so(downloads, method):
    with pytest.warns(KLearnWarning, match="nothing from town_news.*--frequencies corpus"):
        fit(TOWN, method)


def test_what_would_be_ignored_is_said_or_refused(town):
    counts = count(town)
    with pytest.warns(KLearnWarning, match="`terms` adds none"):
        score(town, terms=True)
    with pytest.warns(KLearnWarning, match="already counted"):
        score(counts, jobs=2)
    for call in (score, fit, lambda corpus, **options: fit(corpus, "hpl", **options)):
        for option in ({"columns": "score=x"}, {"encoding": "cp1252"}, {"criterion": "x"}):
            with pytest.raises(KLearnError, match=r"do not apply|no criterion"):
                call(counts, **option)
