"""Folds by topic. They lie here, since the learners choose their penalties on folds too."""

import hashlib
import unicodedata

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from klearn_utils._support.errors import KLearnError, require_at_least, some
from klearn_utils.core.corpus import Corpus, Topic

Split = tuple[np.ndarray, np.ndarray]


def fold_groups(corpus: Corpus) -> np.ndarray:
    """A number for each topic, shared by all that a `group` or a document links, directly or through others."""
    links = [(position, key) for position, topic in enumerate(corpus) for key in _keys(topic)]
    key, keys = pd.factorize(pd.Series([key for _, key in links], dtype=object))
    size = len(corpus) + len(keys)
    ends = np.array([position for position, _ in links], dtype=int), len(corpus) + key
    _, component = connected_components(coo_array((np.ones(len(links)), ends), (size, size)), directed=False)
    return pd.factorize(component[: len(corpus)])[0]


def _keys(topic: Topic) -> list[str | bytes]:
    """Its group, and a digest of each document that ignores case and spacing."""
    texts = ("".join(unicodedata.normalize("NFKC", text).casefold().split()) for text in topic.documents)
    digests = [hashlib.sha256(text.encode(errors="replace")).digest() for text in texts if text]
    return [topic.group, *digests] if topic.group else [*digests]


def topic_folds(corpus: Corpus, folds: int = 4, seed: int = 0) -> list[Split]:
    """Seeded (training, test) positions of topics."""
    from sklearn.model_selection import GroupKFold

    require_at_least("folds", folds, 2)
    require_at_least("seed", seed, 0)
    groups = fold_groups(corpus)
    if groups.max() + 1 < folds:
        advice = "Add topics or use fewer folds." if groups.max() else "Cross-validation needs at least two."
        raise KLearnError(
            f"{folds} folds need {folds} topics with different documents, and {corpus.name} has "
            f"{groups.max() + 1} ({some(repr(topic.id) for topic in corpus)}); topics that share a document or a "
            f"group count as one. {advice}"
        )
    return list(GroupKFold(folds, shuffle=True, random_state=seed % 2**32).split(groups, groups=groups))
