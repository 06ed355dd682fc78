"""Distributions as points: divergences, maps, and densities over word vectors."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.manifold import MDS
from sklearn.preprocessing import normalize

from klearn_utils._support.errors import KLearnError, UnavailableError, warn
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.text.counts import Counts, Matrix
from klearn_utils.core.text.sentences import Sentences
from klearn_utils.core.text.units import by_unit
from klearn_utils.toolkit.encoders.embeddings import embed
from klearn_utils.toolkit.evaluation.comparison import prior_divergences
from klearn_utils.toolkit.files.formats import open_text


def mds(distances: pd.DataFrame, seed: int = 0) -> tuple[pd.DataFrame, float]:
    """Positions in the plane, turned to their principal axes; and Kruskal's stress-1 (0 is a perfect map)."""
    target = distances.to_numpy() / (distances.to_numpy().max() or 1)
    model = MDS(2, metric="precomputed", init="random", n_init=8, max_iter=1000, eps=1e-9, random_state=seed)
    points = PCA(2).fit_transform(model.fit_transform(target))
    wanted = squareform(target, checks=False)
    stress = np.sqrt(((pdist(points) - wanted) ** 2).sum() / (wanted**2).sum())
    return pd.DataFrame(points, distances.index, ["x", "y"]), float(stress)


def remoteness(priors: Mapping[str, Prior]) -> pd.Series:
    """Each prior's mean divergence from the others."""
    return prior_divergences(priors).sum() / (len(priors) - 1)


def commonest_words(counts: Counts, size: int = 2_000) -> pd.Series:
    """The commonest units of a corpus, each with a readable word."""
    return by_unit(counts.word_totals())["word"].head(size)


def word_plane(words: pd.Series, counts: Counts, vectors: str) -> tuple[pd.DataFrame, str]:
    """The first two principal components of the words' vectors, and the name of those vectors.

    `vectors` is a model's name, a GloVe text file, or `lsa` for vectors from the corpus itself.
    """
    if vectors == "lsa":
        words = words[words.index.isin(counts.vocabulary)]
        columns = counts.encode(Sentences.of_sources(counts).texts)[
            :, counts.vocabulary.get_indexer(words.index)
        ]
        weighted = Matrix(TfidfTransformer().fit_transform(columns).T)
        reduced = TruncatedSVD(min(50, *weighted.shape), random_state=0).fit_transform(weighted)
        table, name = pd.DataFrame(reduced, words.index), "LSA"
    elif vectors.endswith((".txt", ".txt.gz")):
        table, name = _glove(words, Path(vectors).expanduser()), Path(vectors).name
    else:
        try:
            table, name = pd.DataFrame(embed(words.tolist(), vectors), words.index), vectors
        except UnavailableError as error:
            warn(f"{error} The word vectors come from the corpus itself instead.")
            return word_plane(words, counts, "lsa")
    points = PCA(2, svd_solver="full").fit_transform(normalize(table.to_numpy(dtype=float)))
    return pd.DataFrame(points / points.std(axis=0), table.index, ["x", "y"]).assign(
        word=words
    ), name.rpartition("/")[2]


def _glove(words: pd.Series, path: Path) -> pd.DataFrame:
    unit_of = dict(zip(words, words.index, strict=True))
    with open_text(path) as file:
        entries = (line.partition(" ") for line in file)
        found = {unit_of[word]: numbers.split() for word, _, numbers in entries if word in unit_of}
    table = pd.DataFrame.from_dict(found, orient="index").apply(pd.to_numeric, errors="coerce").dropna()
    if min(table.shape) < 2:
        raise KLearnError(
            f"{path} has no vectors for these words. Each line should be a word, then its numbers."
        )
    return table


def known_words(priors: Mapping[str, Prior], counts: Counts, vectors: str, size: int = 30) -> pd.DataFrame:
    """Each prior's best-known words, all on one `word_plane`, with their log K less an unseen word's."""
    tops = {
        name: prior.table().head(size).assign(excess=lambda top, k=prior: np.log(top["weight"] / k.unseen))
        for name, prior in priors.items()
    }
    table = pd.concat(tops, names=["panel", "unit"]).reset_index().query("excess > 0")
    plane, source = word_plane(table.groupby("unit")["word"].first(), counts, vectors)
    table = table.join(plane[["x", "y"]].round(2), on="unit").dropna()
    table = table[["panel", "word", "x", "y", "excess"]].round({"excess": 4}).reset_index(drop=True)
    return table.assign(vectors=pd.Series([source]))
