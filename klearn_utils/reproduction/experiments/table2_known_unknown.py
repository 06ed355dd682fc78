"""LDA topics as semantic units."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import joblib
import numpy as np
import pandas as pd
import sklearn
from sklearn.decomposition import LatentDirichletAllocation

from klearn_utils._support.cache import remembered
from klearn_utils.core.corpus import Corpus, Topic
from klearn_utils.core.text.counts import Matrix
from klearn_utils.core.text.units import Encoded, Words, by_unit
from klearn_utils.toolkit.corpora.catalog import count
from klearn_utils.toolkit.corpora.downloads import fetch

VOCABULARY = 5_000


def wikipedia_passages() -> list[str]:
    """The passages of GAP and the paragraphs of WikiText-2."""
    gap = [text for path in fetch("gap") for text in pd.read_csv(path, sep="\t", quoting=3)["Text"]]
    lines = [
        line.strip() for path in fetch("wikitext2") for line in path.read_text(encoding="utf-8").split("\n")
    ]
    paragraphs = (line.replace("<unk>", "").strip() for line in lines if not line.startswith("="))
    return gap + list(filter(None, paragraphs))


@remembered
def _fitted(matrix: Matrix, topics: int, seed: int, version: str) -> LatentDirichletAllocation:
    """`version` is scikit-learn's, since another cannot be trusted to unpickle the model."""
    # The default tolerance spends most of the time on settling each passage to a thousandth of a word.
    model = LatentDirichletAllocation(topics, mean_change_tol=0.03, random_state=seed)
    return model.fit(matrix)


@dataclass(frozen=True)
class Topics:
    """A text's count of a topic is the number of its words that LDA expects came from it."""

    words: Words
    vocabulary: pd.Series  # the model's stems, each with a readable word
    model: LatentDirichletAllocation

    @classmethod
    def train(cls, passages: Sequence[str], words: Words, topics: int = 40, seed: int = 0) -> "Topics":
        counts = count(Corpus("passages", [Topic("all", passages)]), words)
        commonest = by_unit(counts.word_totals())["word"]
        vocabulary = commonest[~commonest.str.fullmatch(r"[0-9]+|[a-z]")].head(VOCABULARY)
        matrix = counts.encoded.matrix[:, counts.vocabulary.get_indexer(vocabulary.index)]
        return cls(words, vocabulary, _fitted(matrix, topics, seed, sklearn.__version__))

    @property
    def names(self) -> pd.Index:
        return pd.Index([f"topic {number:03}" for number in range(self.model.n_components)], dtype=object)

    def encode(self, texts: Sequence[str]) -> Encoded:
        encoded = self.words.encode(texts)
        known = encoded.in_columns(self.vocabulary.index)
        return Encoded(self.names, Matrix(self.model.transform(known) * encoded.matrix.sum(axis=1)[:, None]))

    def spec(self) -> dict[str, Any]:
        return {"kind": "lda", "model": joblib.hash(self.model.components_)}

    def top_words(self, n: int = 8) -> pd.Series:
        order = np.argsort(-self.model.components_, axis=1, kind="stable")[:, :n]
        return pd.Series([", ".join(self.vocabulary.iloc[row]) for row in order], self.names)
