import numpy as np
import pytest

from klearn_utils import KLearnError, Words, count, load_prior
from klearn_utils.core.text import units
from klearn_utils.toolkit.scorers.term_values import score_texts


@pytest.mark.parametrize("positions", [[-1], [2, 0], range(7, -1, -3), np.array([5, -8, 3])], ids=str)
@pytest.mark.parametrize("method", ["select", "within"])
def test_counts_select_what_the_corpus_selects(town, method, positions):
    selected, counted = getattr(count(town), method)(positions), count(town.select(positions))
    assert selected.corpus == counted.corpus
    assert selected.rows.reset_index(drop=True).equals(counted.rows)
    assert selected.word_totals().set_index("word")["count"].to_dict() == (
        counted.word_totals().set_index("word")["count"].to_dict()
    )
    for prior in map(load_prior, ["uniform", "robust", "news"]):
        assert score_texts(selected, prior) == pytest.approx(score_texts(counted, prior))


@pytest.mark.parametrize("positions", [[2, 0, 0], [7, -1], [8], [-9], [], [0.5], [True, False]], ids=str)
def test_a_repeat_or_what_is_no_position_is_refused(town, positions):
    with pytest.raises(KLearnError, match=r"more than once|from 0 to 7"):
        count(town).select(positions)


def test_counting_in_batches_changes_nothing(town, monkeypatch):
    texts = ["", "", "Didn't 1,200 cafés open?", *(topic.documents[0] for topic in town), "", "the"]
    whole = Words().encode(texts)
    monkeypatch.setattr(units, "TEXTS_AT_A_TIME", 2)
    monkeypatch.setattr(units, "TOKENS_AT_A_TIME", 50)
    batched = Words().encode(texts)
    assert batched.vocabulary.equals(whole.vocabulary)
    assert np.array_equal(batched.matrix.toarray(), whole.matrix.toarray())
    assert all(map(np.array_equal, vars(batched.tokens).values(), vars(whole.tokens).values()))
    assert np.array_equal(batched.tokens.occurrences(), np.bincount(whole.tokens.word))
