"""Priors: the background knowledge K, as a distribution over units."""

import dataclasses
import gzip
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from klearn_utils import __version__
from klearn_utils._support.errors import KLearnError, require_at_least, some, warn
from klearn_utils._support.storage import atomic
from klearn_utils._support.tables import printable
from klearn_utils.core.text.units import Words, by_unit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FORMAT = 1
UNIFORM_VOCABULARY = 100_000  # any size gives the same ranking; a fixed one gives the same values


@dataclass(frozen=True, eq=False, repr=False)
class Prior:
    """K: a probability for each listed unit, and one, `unseen`, for every other."""

    weights: pd.Series
    unseen: float
    units: Mapping[str, Any] = field(default_factory=lambda: Words().spec())
    method: str = "custom"
    settings: Mapping[str, Any] = field(default_factory=dict)  # of the learner
    scoring: Mapping[str, float] = field(default_factory=dict)  # alpha, beta and delta, where not the default
    training: Mapping[str, Any] = field(default_factory=dict)
    model: Mapping[str, Any] = field(default_factory=dict)  # whatever else was learned beside K
    words: Mapping[str, str] = field(default_factory=dict)  # a stem's commonest word, where they differ
    counts: Mapping[str, float] = field(default_factory=dict)  # occurrences in the training data

    def __post_init__(self) -> None:
        weights = pd.Series(self.weights, dtype=float)
        object.__setattr__(self, "weights", weights.set_axis(weights.index.astype(object, copy=False)))
        if not self.weights.index.is_unique:
            raise KLearnError(
                f"A prior lists a unit twice: {some(weights.index[weights.index.duplicated()])}."
            )
        object.__setattr__(self, "model", self.model or {})
        values = np.append(weights, self.unseen)
        if not (np.isfinite(values) & (values > 0)).all():
            raise KLearnError("A prior's weights, and its `unseen`, must be positive numbers.")

    @classmethod
    def normalised(cls, weights: pd.Series | Mapping[str, float], unseen: float, **fields: Any) -> "Prior":
        """A prior from weights in any scale."""
        given = pd.Series(weights, dtype=float)
        return cls(given / given.sum(), float(unseen / given.sum()), **fields)

    @classmethod
    def from_words(cls, weights: Mapping[str, float], unseen: float, units: Words | None = None) -> "Prior":
        """A prior from words as people write them. Words with one stem add up, and stop words are dropped."""
        units = units or Words()
        encoded = units.encode(list(weights))
        by_stem = pd.Series(np.array(list(weights.values())) @ encoded.matrix, encoded.vocabulary)
        return cls.normalised(by_stem[by_stem != 0], unseen, units=units.spec())

    @classmethod
    def uniform(cls, units: Mapping[str, Any] | None = None) -> "Prior":
        return cls(pd.Series(dtype=float), 1 / UNIFORM_VOCABULARY, units or Words().spec(), "uniform")

    def __len__(self) -> int:
        return len(self.weights)

    def __bool__(self) -> bool:
        """The uniform prior lists no unit, and is a prior all the same."""
        return True

    def probabilities(self, units: Sequence[str] | pd.Index) -> np.ndarray:
        positions = self.weights.index.get_indexer(pd.Index(units, dtype=object))
        return np.append(self.weights.to_numpy(), self.unseen)[positions]

    def table(self, min_count: float = 0) -> pd.DataFrame:
        """The units from most to least known, each with a readable word.

        Of equal weights, the commonest unit has the most evidence, so it stands nearest its end of the table.
        """
        units = self.weights.index
        table = pd.DataFrame(
            {
                "word": [self.words.get(unit, unit) for unit in units],
                "weight": self.weights,
                "count": [self.counts.get(unit, 0) for unit in units],
            },
            index=units,
        )
        is_least_known = table["weight"] == table["weight"].min()
        tie_break = np.where(is_least_known, table["count"], -table["count"])
        table = table.iloc[np.lexsort([tie_break, -table["weight"]])]
        return table[table["count"] >= min_count]

    def top_words(self, n: int = 10, min_count: float = 0) -> pd.DataFrame:
        """The `n` most known and the `n` least known words."""
        words = self.table(min_count)["word"].to_numpy()
        return pd.DataFrame({"known": words[:n], "unknown": words[::-1][:n]}).rename(lambda rank: rank + 1)

    def plot(self, ax: "Axes | None" = None, *, n: int = 10, min_count: float = 0) -> "Axes":
        """The words of `top_words` as bars, on `ax` or in a new figure, in the caller's style."""
        from matplotlib import pyplot as plt  # slow to import

        require_at_least("n", n, 1)
        if self.weights.nunique() < 2:
            raise KLearnError(
                "This prior knows every word equally, so it has none to show. Plot a fitted one."
            )
        if (table := self.table(min_count)).empty:
            raise KLearnError(f"No word occurs {min_count:g} times in this prior's data. Lower min_count.")
        known = min(n, -(-len(table) // 2))
        shown = pd.concat([table[:known], table[known:].tail(n)])
        places, lengths = np.arange(len(shown)), np.log(shown["weight"].to_numpy() / self.weights.mean())
        if ax is None:
            _, ax = plt.subplots(layout="constrained")
        ax.barh(places[:known], lengths[:known], color="C0", label="most known")
        ax.barh(places[known:], lengths[known:], color="C1", label="least known")
        ax.set_yticks(
            places, [printable(str(word)) for word in shown["word"]], parse_math=False, usetex=False
        )
        ax.set(xlabel="log K, against the mean K", ylim=(len(shown) - 0.4, -0.6))
        ax.legend(loc="lower right")
        return ax

    def shrunk(self, keep: float) -> "Prior":
        """A mixture with the uniform distribution that keeps this share of the prior."""
        flat = (1 - keep) / (len(self) or UNIFORM_VOCABULARY)
        return replace(self, weights=keep * self.weights + flat, unseen=keep * self.unseen + flat)

    def require_units(self, units: Mapping[str, Any]) -> None:
        if dict(units) != dict(self.units):
            raise KLearnError(
                f"The prior was fitted on {describe_units(self.units)}, but met {describe_units(units)}. "
                "Use the prior's units, or fit a prior on these."
            )

    def warn_of_unstemmed(self, vocabulary: pd.Index) -> None:
        """A prior built by hand may list words, where these texts have their stems."""
        if self.method != "custom" or self.units["kind"] != "words":
            return
        unmatched = self.weights.index.difference(vocabulary).astype(str)
        meant = (
            self.word_units().encode(list(unmatched)).in_columns(vocabulary.difference(self.weights.index))
        )
        if len(words := unmatched[meant.sum(axis=1) > 0]):
            warn(
                f"The prior lists words that are not stems, so they never match: {some(words, 5)}. "
                "Build it with Prior.from_words."
            )

    def word_units(self) -> Words:
        """The units that this prior brings with it."""
        if self.units["kind"] != "words":
            raise KLearnError(f"The prior needs {describe_units(self.units)}: pass them as `units`.")
        return Words(self.units["language"], self.units["keep_stop_words"])

    def only_k(self, user: str) -> "Prior":
        """Called by what can use nothing but K, so that the loss of a `model` is not silent."""
        if not self.model:
            return self
        warn(f"{user} uses only the K of this {self.method} scorer. For all of its terms, use `score`.")
        return Prior(**self.contents(model={}))

    def contents(self, **changes: Any) -> dict[str, Any]:
        """The arguments that would build this prior again."""
        return {each.name: getattr(self, each.name) for each in dataclasses.fields(Prior)} | changes

    def record(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "version": __version__,
            **self.contents(),
            "weights": self.weights.to_dict(),
        }

    def save(self, path: str | Path) -> None:
        """Write JSON, gzipped when the name ends in .gz."""
        data = json.dumps(
            self.record(), ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_as_json
        ).encode()
        with atomic(path) as scratch:
            scratch.write_bytes(gzip.compress(data, mtime=0) if str(path).endswith(".gz") else data)

    def __repr__(self) -> str:
        origin = f" on {self.training['corpus']}" if "corpus" in self.training else ""
        return f"<{self.method} prior{origin}: {len(self):,} {describe_units(self.units)}>"

    def _repr_html_(self) -> str:
        words = self.top_words(8, min_count=1 if self.counts else 0)
        return f"<p>{escape(repr(self)[1:-1])}</p>{words.T.to_html(header=False)}"


def _as_json(value: Any) -> Any:
    """A setting that JSON does not know, such as a NumPy number or a path."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return list(value) if isinstance(value, Collection) else str(value)


def describe_units(spec: Mapping[str, Any]) -> str:
    if spec["kind"] != "words":
        return f"{spec['kind']} units"
    return f"{spec['language']} stems {'with' if spec['keep_stop_words'] else 'without'} stop words"


def common_support(priors: Sequence[Prior], *, shared_only: bool = False) -> pd.DataFrame:
    """A column for each prior over the union of their units, gaps filled with `unseen`, renormalised."""
    if not priors:
        raise KLearnError("Give at least one prior.")
    support = priors[0].weights.index
    for prior in priors[1:]:
        prior.require_units(priors[0].units)
        support = (support.intersection if shared_only else support.union)(prior.weights.index)
    columns = np.column_stack([prior.probabilities(support) for prior in priors])
    return pd.DataFrame(columns / columns.sum(axis=0), index=support)


def average(priors: Sequence[Prior]) -> Prior:
    """The arithmetic mean of several priors' K."""
    priors = list(priors)
    if not all(isinstance(prior, Prior) for prior in priors):
        raise KLearnError("average takes a list of priors. Open a name or a file with load_prior.")
    priors = [prior.only_k("average") for prior in priors]
    columns = common_support(priors)
    if columns.empty:
        return Prior.uniform(priors[0].units)
    unseen = [p.unseen / (p.weights.sum() + p.unseen * (len(columns) - len(p))) for p in priors]
    counts = pd.concat([pd.Series(prior.counts, dtype=float) for prior in priors]).groupby(level=0).sum()
    agreed = all(prior.scoring == priors[0].scoring for prior in priors)
    return Prior(
        columns.mean(axis=1),
        float(np.mean(unseen)),
        priors[0].units,
        "average",
        scoring=priors[0].scoring if agreed else {},
        training={"averaged": [{"method": prior.method, **prior.training} for prior in priors]},
        words={unit: word for prior in reversed(priors) for unit, word in prior.words.items()},
        counts=counts.to_dict(),
    )


def fitted_prior(weights: pd.Series, unseen: float, word_totals: pd.DataFrame, **fields: Any) -> Prior:
    """A learner's result, with each unit's count and commonest word from its training data."""
    units = by_unit(word_totals)
    words = readable(units["word"]) | fields.pop("words", {})
    return Prior.normalised(weights, unseen, words=words, counts=units["count"].to_dict(), **fields)


def readable(words: pd.Series) -> dict[str, str]:
    """The entries of `Prior.words`: only a word that differs from its stem needs one."""
    return {
        unit: word for unit, word in zip(words.index.tolist(), words.tolist(), strict=True) if unit != word
    }
