"""Distributions as points: divergences, maps, and densities over word vectors."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.special import rel_entr
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.manifold import MDS
from sklearn.preprocessing import normalize

from klearn_utils._support.errors import KLearnError, UnavailableError, warn
from klearn_utils.data.files import open_text
from klearn_utils.model.prior import Prior, common_support
from klearn_utils.text.counts import Counts, Matrix
from klearn_utils.text.embeddings import embed
from klearn_utils.text.sentences import Sentences
from klearn_utils.text.units import by_unit

GRID = 36


def mds(distances: pd.DataFrame, seed: int = 0) -> tuple[pd.DataFrame, float]:
    """Positions in the plane, turned to their principal axes; and Kruskal's stress-1 (0 is a perfect map)."""
    target = distances.to_numpy() / (distances.to_numpy().max() or 1)
    model = MDS(2, metric="precomputed", init="random", n_init=8, max_iter=1000, eps=1e-9, random_state=seed)
    points = PCA(2).fit_transform(model.fit_transform(target))
    wanted = squareform(target, checks=False)
    stress = np.sqrt(((pdist(points) - wanted) ** 2).sum() / (wanted**2).sum())
    return pd.DataFrame(points, distances.index, ["x", "y"]), float(stress)


def symmetric_kl(rows: np.ndarray) -> np.ndarray:
    """The mean of both directions of KL between every two rows."""
    one_way = np.array([rel_entr(row, rows).sum(axis=1) for row in rows]).clip(min=0)
    return (one_way + one_way.T) / 2


def prior_divergences(priors: Mapping[str, Prior], *, shared_only: bool = False) -> pd.DataFrame:
    """`symmetric_kl` between priors, on their common support."""
    rows = common_support(list(priors.values()), shared_only=shared_only).to_numpy().T
    return pd.DataFrame(symmetric_kl(rows), list(priors), list(priors))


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


def describe_corners(plane: pd.DataFrame) -> str:
    """The first-listed words near each corner of the plane, for a figure's key."""
    readable = plane[plane["word"].astype(str).str.len() > 2]

    def near(x: int, y: int) -> str:
        reach = x * readable["x"] + y * readable["y"]
        return ", ".join(readable.loc[reach >= reach.quantile(0.96), "word"].head(3))

    return (
        f"Words at a panel's top left: {near(-1, 1)}; top right: {near(1, 1)};\n"
        f"bottom left: {near(-1, -1)}; bottom right: {near(1, -1)}."
    )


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


def densities(priors: Mapping[str, Prior], plane: pd.DataFrame, bandwidth: float = 0.3) -> pd.DataFrame:
    """On a grid, each K's kernel density less that of a uniform K over the same words.

    Without the subtraction, every nearly flat prior would show only where the vocabulary lies.
    """
    axes = [np.linspace(plane[name].min() - bandwidth, plane[name].max() + bandwidth, GRID) for name in "xy"]
    grid = pd.MultiIndex.from_product(axes, names=["x", "y"])
    kernel = np.exp(-cdist(grid.to_frame(), plane[["x", "y"]], "sqeuclidean") / (2 * bandwidth**2))
    weights = pd.DataFrame({name: prior.probabilities(plane.index) for name, prior in priors.items()})
    excess = weights / weights.sum() - 1 / len(plane)
    return pd.DataFrame(kernel @ excess.to_numpy() / (2 * np.pi * bandwidth**2), grid, list(priors))
