import pandas as pd
import pytest
from conftest import one_topic

from klearn_utils import KLearnError, fit, score, score_summaries
from klearn_utils._support.errors import KLearnWarning

OLD, NEW = "The bridge closed after cracks.", "A ferry will carry cars."
SOURCE = f"{OLD} {NEW}"


@pytest.mark.parametrize(
    ("summaries", "sources"),
    [
        ({"d1": OLD}, {"d1": SOURCE}),
        ([OLD], {"d1": SOURCE}),
        ([OLD], [{"text": SOURCE}]),
        ({OLD, NEW}, [SOURCE] * 2),
        (pd.DataFrame({"summary": [OLD, NEW]}), pd.DataFrame({"source": [SOURCE] * 2})),
    ],
)
def test_keys_and_headers_are_never_scored(summaries, sources):
    with pytest.raises(KLearnError, match="must be a"):
        score_summaries(summaries, sources)


def test_columns_and_the_values_of_a_dict_are_scored():
    expected = score_summaries([OLD, NEW], [SOURCE] * 2).tolist()
    assert score_summaries({1: OLD, 2: NEW}.values(), pd.Series([SOURCE] * 2)).tolist() == expected


@pytest.mark.parametrize("background", [OLD, [OLD], [[OLD]], [OLD, [OLD]]])
def test_a_background_scores_as_a_topics_does(background):
    expected = score(one_topic(SOURCE, OLD, NEW, background=[OLD]))["theta"].tolist()
    old, new = score_summaries([OLD, NEW], [SOURCE] * 2, background=background)
    assert [old, new] == pytest.approx(expected) and new > old + 1


def test_each_summary_may_have_its_own_background_or_none():
    known, unknown, *without = score_summaries([OLD] * 4, [SOURCE] * 4, background=[OLD, NEW, None, []])
    assert known < unknown and without == pytest.approx([score_summaries([OLD], [SOURCE])[0]] * 2)
    with pytest.raises(KLearnError, match=r"2 for 3.*background=\[texts\]"):
        score_summaries([OLD] * 3, [SOURCE] * 3, background=[OLD, NEW])


@pytest.mark.parametrize("method", ["robust", "coverage"])
def test_a_scorer_that_ignores_the_background_says_so(town, method):
    prior = "robust" if method == "robust" else fit(town, method, frequencies="corpus")
    with pytest.warns(KLearnWarning, match=f"{method} scorer ignores a topic's `background`"):
        scores = score(one_topic(SOURCE, OLD, NEW, background=[OLD]), prior)
    assert scores.equals(score(one_topic(SOURCE, OLD, NEW), prior))
