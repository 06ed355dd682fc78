"""Folds by topic. They lie here, since the learners choose their penalties on folds too."""

import numpy as np
import pandas as pd

from klearn_utils._support.errors import KLearnError, require_at_least, some
from klearn_utils.data.corpus import Corpus

Split = tuple[np.ndarray, np.ndarray]


def fold_groups(corpus: Corpus) -> np.ndarray:
    """Topics of one `group`, or with the same documents, go together."""
    return pd.factorize(pd.Series([topic.group or topic.documents for topic in corpus], dtype=object))[0]


def topic_folds(corpus: Corpus, folds: int = 4, seed: int = 0) -> list[Split]:
    """Seeded (training, test) positions of topics."""
    from sklearn.model_selection import GroupKFold

    require_at_least("folds", folds, 2)
    require_at_least("seed", seed, 0)
    groups = fold_groups(corpus)
    if groups.max() + 1 < folds:
        raise KLearnError(
            f"{folds} folds need {folds} topics with different documents, and {corpus.name} has "
            f"{groups.max() + 1} ({some(repr(topic.id) for topic in corpus)}). Add topics or use fewer folds."
        )
    return list(GroupKFold(folds, shuffle=True, random_state=seed % 2**32).split(groups, groups=groups))
