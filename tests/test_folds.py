import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from klearn_utils import Corpus, KLearnError, Topic
from klearn_utils.core.folds import fold_groups, topic_folds


def corpus_of(topics):
    return Corpus(
        "toy", [Topic(str(n), documents, group=group) for n, (documents, group) in enumerate(topics)]
    )


@pytest.mark.parametrize(
    ("topics", "groups"),
    [
        ([("rain", "x"), ("snow", ""), ("rain", "y"), ("rain", "")], [0, 1, 0, 0]),
        ([("rain", "x"), ("snow", "x"), ("hail", "z"), ("snow", "y"), ("fog", "y")], [0, 0, 1, 0, 0]),
        ([("Rain fell.", ""), (" rain\r\nfell . ", ""), ("Rain fell hard.", "")], [0, 0, 1]),
        ([(["rain", "snow"], ""), (["snow", "rain"], ""), ("fog", ""), (["snow", "hail"], "")], [0, 0, 1, 0]),
        ([("rain", "snow"), ("snow", "")], [0, 1]),
    ],
)
def test_documents_and_groups_join_topics(topics, groups):
    assert list(fold_groups(corpus_of(topics))) == groups


def test_too_few_separate_topics_are_refused_with_the_reason():
    with pytest.raises(KLearnError, match="share a document or a group"):
        topic_folds(corpus_of([("rain", "x"), ("rain", "y")]), 2)


TOPICS = st.tuples(
    st.lists(st.integers(0, 40).map(str), min_size=1, max_size=2), st.sampled_from(["", "", "", "x", "y"])
)


@given(st.lists(TOPICS, min_size=6, max_size=16), st.integers(2, 3), st.integers(0, 99))
def test_each_topic_is_tested_once_and_shares_nothing_with_its_training_topics(topics, folds, seed):
    corpus = corpus_of(topics)
    assume(fold_groups(corpus).max() + 1 >= folds)
    splits = topic_folds(corpus, folds, seed)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(topics)))
    for split in splits:
        assert sorted(np.concatenate(split)) == list(range(len(topics)))
        training, test = (
            {key for n in side for key in (*topics[n][0], topics[n][1]) if key} for side in split
        )
        assert training and test and not training & test
