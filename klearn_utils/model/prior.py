"""Priors: the background knowledge K, as a distribution over units."""

import gzip
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from klearn_utils import __version__
from klearn_utils._support.errors import KLearnError
from klearn_utils._support.storage import RESOURCES, atomic
from klearn_utils.text.units import Units, Words, by_unit

FORMAT = 1
SHIPPED = RESOURCES / "priors"
UNIFORM_VOCABULARY = 100_000  # any size gives the same ranking; a fixed one gives the same values
MAX_BYTES = 2**30
_RECORDS = ("units", "settings", "scoring", "training", "model")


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
    model: Mapping[str, Any] = field(default_factory=dict)  # what hpl_plus and hpl_embed learn besides K
    words: Mapping[str, str] = field(default_factory=dict)  # a stem's commonest word, where they differ
    counts: Mapping[str, float] = field(default_factory=dict)  # occurrences in the training data

    def __post_init__(self) -> None:
        weights = pd.Series(self.weights, dtype=float)
        object.__setattr__(self, "weights", weights.set_axis(weights.index.astype(object)))
        values = np.append(weights, self.unseen)
        if not (np.isfinite(values) & (values > 0)).all():
            raise KLearnError("A prior's weights, and its `unseen`, must be positive numbers.")

    @classmethod
    def normalised(cls, weights: pd.Series | Mapping[str, float], unseen: float, **fields: Any) -> "Prior":
        """A prior from weights in any scale."""
        given = pd.Series(weights, dtype=float)
        return cls(given / given.sum(), float(unseen / given.sum()), **fields)

    @classmethod
    def uniform(cls, units: Mapping[str, Any] | None = None) -> "Prior":
        return cls(pd.Series(dtype=float), 1 / UNIFORM_VOCABULARY, units or Words().spec(), "uniform")

    def __len__(self) -> int:
        return len(self.weights)

    def probabilities(self, units: Sequence[str] | pd.Index) -> np.ndarray:
        positions = self.weights.index.get_indexer(pd.Index(units, dtype=object))
        return np.append(self.weights.to_numpy(), self.unseen)[positions]

    def table(self, min_count: float = 0) -> pd.DataFrame:
        """The units from most to least known, each with a readable word."""
        units = self.weights.index
        table = pd.DataFrame(
            {
                "word": [self.words.get(unit, unit) for unit in units],
                "weight": self.weights,
                "count": [self.counts.get(unit, 0) for unit in units],
            },
            index=units,
        )
        return table[table["count"] >= min_count].sort_values("weight", ascending=False, kind="stable")

    def top_words(self, n: int = 10, min_count: float = 0) -> pd.DataFrame:
        """The `n` most known and the `n` least known words."""
        words = self.table(min_count)["word"].to_numpy()
        return pd.DataFrame({"known": words[:n], "unknown": words[::-1][:n]}).rename(lambda rank: rank + 1)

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

    def word_units(self) -> Words:
        """The units that this prior brings with it."""
        if self.units["kind"] != "words":
            raise KLearnError(f"The prior needs {describe_units(self.units)}: pass them as `units`.")
        return Words(self.units["language"], self.units["keep_stop_words"])

    def save(self, path: str | Path) -> None:
        """Write JSON, gzipped when the name ends in .gz."""
        record = {"format": FORMAT, "version": __version__, **vars(self), "weights": self.weights.to_dict()}
        data = json.dumps(record, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode()
        with atomic(path) as scratch:
            scratch.write_bytes(gzip.compress(data, mtime=0) if str(path).endswith(".gz") else data)

    def __repr__(self) -> str:
        origin = f" on {self.training['corpus']}" if "corpus" in self.training else ""
        return f"<{self.method} prior{origin}: {len(self):,} {describe_units(self.units)}>"

    def _repr_html_(self) -> str:
        words = self.top_words(8, min_count=int(bool(self.counts)))
        return f"<p>{escape(repr(self)[1:-1])}</p>{words.T.to_html(header=False)}"


def describe_units(spec: Mapping[str, Any]) -> str:
    if spec["kind"] != "words":
        return f"{spec['kind']} units"
    return f"{spec['language']} stems {'with' if spec['keep_stop_words'] else 'without'} stop words"


def load_prior(source: Prior | str | Path) -> Prior:
    """Load `uniform`, a prior that ships with the package (`news`, `general`), or a file."""
    if isinstance(source, Prior):
        return source
    if source == "uniform":
        return Prior.uniform()
    shipped = {path.name.removesuffix(".json.gz"): path for path in sorted(SHIPPED.glob("*.json.gz"))}
    path = shipped[source] if isinstance(source, str) and source in shipped else Path(source).expanduser()
    if not path.is_file():
        raise KLearnError(f"{source} is neither a file nor a built-in prior (uniform, {', '.join(shipped)}).")
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise ValueError("it is larger than the limit of 1 GiB")
        record = json.loads(data)
        if not isinstance(record, dict) or type(record.get("format")) is not int or record["format"] < 1:
            raise ValueError("it has no format number")
        if record["format"] <= FORMAT:
            return _from_record(record)
    except KeyError as error:
        raise KLearnError(f"{source} is damaged, or not a prior: it lacks {error}.") from error
    except (ValueError, TypeError, OverflowError, OSError, EOFError, RecursionError, zlib.error) as error:
        raise KLearnError(f"{source} is damaged, or not a prior: {str(error).rstrip('.')}.") from error
    raise KLearnError(
        f"{source} has prior format {record['format']}, and this release reads up to format {FORMAT}. "
        "Upgrade klearn-utils."
    )


def prior_and_units(source: Prior | str | Path, units: Units | None) -> tuple[Prior, Units]:
    """A prior with the units to use it on: its own, unless others are given, which must then match."""
    prior = load_prior(source)
    if prior.method == "uniform" and not len(prior):
        return Prior.uniform((units or Words()).spec()), units or Words()
    units = units or prior.word_units()
    prior.require_units(units.spec())
    return prior, units


def _from_record(record: dict[str, Any]) -> Prior:
    tables = {name: record.get(name, {}) for name in (*_RECORDS, "words", "counts")}
    for name, table in {**tables, "weights": record["weights"]}.items():
        if not isinstance(table, dict):
            raise TypeError(f"`{name}` is not an object")
    numbers = {
        "weights": record["weights"].values(),
        "unseen": [record["unseen"]],
        "counts": tables["counts"].values(),
        "scoring": tables["scoring"].values(),
        "model": [*dict(tables["model"].get("terms", {})).values(), *tables["model"].get("direction", [])],
    }
    for name, values in numbers.items():
        if not set(map(type, values)) <= {int, float} or not np.isfinite(np.fromiter(values, float)).all():
            raise TypeError(f"`{name}` holds something other than numbers")
    if not set(tables["scoring"]) <= {"alpha", "beta", "delta"}:
        raise ValueError("`scoring` may hold only alpha, beta and delta")
    if tables["units"].get("kind", "words") == "words":
        tables["units"] = {**Words().spec(), **tables["units"]}
        if not isinstance(tables["units"]["language"], str):
            raise TypeError("its language is not a name")
    return Prior(
        pd.Series(record["weights"]), record["unseen"], method=record.get("method", "custom"), **tables
    )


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
    """The arithmetic mean of several priors' K. Term weights of hpl_plus and hpl_embed are not kept."""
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
