"""Whose knowledge? A prior for each annotator, how far they agree, and whether their names matter."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from klearn_utils._support.errors import KLearnError, require_at_least, some, warn
from klearn_utils.core.corpus import Corpus, Topic, parts_of
from klearn_utils.core.evaluation.correlation import DECIMALS, correlations
from klearn_utils.core.evaluation.statistics import Estimate, mean_interval
from klearn_utils.core.folds import fold_groups
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.text.counts import Counts
from klearn_utils.core.text.units import Units
from klearn_utils.toolkit.corpora.catalog import Source, count
from klearn_utils.toolkit.evaluation.comparison import prior_divergences
from klearn_utils.toolkit.methods.registry import METHODS, choose


def ratings(counts: Counts) -> pd.DataFrame:
    """Texts by annotators, NaN where one did not rate."""
    given = [dict(each) for each in counts.rows["ratings"]]
    return pd.DataFrame(given, counts.rows.index, counts.corpus.annotators, dtype=float)


def _taus(counts: Counts, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return correlations(first, second, counts.topic, len(counts.corpus))


def agreement(counts: Counts) -> pd.Series:
    """In each topic, the mean tau between two annotators who both ranked the summaries that they share."""
    table, taus = ratings(counts).to_numpy().T, []
    shared = np.isfinite(table).astype(float) @ np.isfinite(table).T
    for pair in np.argwhere(np.triu(shared > 1, 1)):
        first, second = table[pair]
        taus.append((_taus(counts, first, second) + _taus(counts, second, first)) / 2)
    return pd.DataFrame(taus, columns=counts.corpus.ids, dtype=float).mean()


def _pairs_joined(preferences: Corpus) -> Corpus:
    """Each preference is a topic of its own. Here those of one pair share one, with every annotator's choice."""
    joined: dict[object, Topic] = {}
    for topic in preferences:
        pair = sorted(topic.summaries, key=lambda summary: summary.text)
        key = (topic.documents, *(summary.text for summary in pair))
        earlier = joined[key].summaries if key in joined else pair
        both = [replace(a, ratings={**a.ratings, **b.ratings}) for a, b in zip(earlier, pair, strict=True)]
        joined[key] = replace(topic, summaries=both)
    return replace(preferences, topics=list(joined.values()))


def against_the_rest(counts: Counts) -> pd.Series:
    """In each topic, one annotator's tau against the mean of the others, averaged over annotators."""
    table = ratings(counts)
    others = (table.rsub(table.sum(axis=1), axis=0)).div(table.count(axis=1) - 1, axis=0).round(DECIMALS)
    taus = {name: _taus(counts, table[name].to_numpy(), others[name].to_numpy()) for name in table}
    return pd.DataFrame(taus, counts.corpus.ids, dtype=float).mean(axis=1)


def shuffle_names(
    table: pd.DataFrame, topic: np.ndarray, random: np.random.Generator, part: np.ndarray | None = None
) -> pd.DataFrame:
    """The same `ratings` under other names. One person's ratings of one topic stay together.

    A topic's annotators trade names among themselves. Topics that have only one trade theirs whole,
    each within its `part` of the corpus.
    """
    values, present = table.to_numpy(), table.notna().groupby(topic).any()
    rated, name = np.nonzero(present.to_numpy())
    topics = present.index[rated]
    alone = present.sum(axis=1).to_numpy()[rated] == 1
    pool = np.where(alone, -1 if part is None else -1 - part[topics], rated)
    renamed = pd.Series(name).groupby(pool).transform(random.permutation)
    shuffled, rows = np.full(values.shape, np.nan), table.groupby(topic).indices
    for each, old, new in zip(topics, name, renamed, strict=True):
        shuffled[rows[each], new] = values[rows[each], old]
    return pd.DataFrame(shuffled, table.index, table.columns)


def file_names(names: Iterable[str]) -> dict[str, str]:
    """For each name, a file's that is safe on any system, and distinct even where case is not."""

    def safe(name: str) -> str:
        plain = re.sub(r"[^\w .@+-]|^[ .-]", "_", unicodedata.normalize("NFC", name))[:50] or "_"
        return re.sub(r"(?i)^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))", "_", plain)  # devices, on Windows

    files: dict[str, str] = {}
    taken = set()
    for name in sorted(names, key=lambda name: safe(name) != name):  # one that needs no change keeps its own
        stem, number = safe(name), 1
        while stem.casefold() in taken:
            number += 1
            stem = f"{safe(name)}-{number}"
        taken.add(stem.casefold())
        files[name] = f"{stem}.json"
    return files


@dataclass(frozen=True, repr=False)
class Annotators:
    priors: Mapping[str, Prior]
    agreement: Estimate  # mean per-topic tau between two of them; NaN if none rated the same summaries
    divergence: float  # the mean symmetric KL between two of their priors
    shuffled: np.ndarray  # the same, with their names shuffled

    @property
    def p(self) -> float:
        """How often shuffled names give priors at least as far apart."""
        as_far = self.shuffled >= self.divergence * (1 - 1e-6)
        return float((1 + as_far.sum()) / (1 + len(as_far))) if len(as_far) else np.nan

    def save(self, folder: str | Path) -> dict[str, Path]:
        """Write `<annotator>.json` for each, and say which file is whose."""
        files = file_names(self.priors)
        for name, prior in self.priors.items():
            replace(prior, training={**prior.training, "annotator": name}).save(Path(folder, files[name]))
        return {name: Path(folder, files[name]) for name in self.priors}

    def __repr__(self) -> str:
        lines = [f"Agreement where two annotators ranked the same summaries: Kendall tau {self.agreement}."]
        if np.isnan(self.agreement.estimate):
            lines = ["Agreement is undefined: no two annotators ranked the same summaries."]
        if len(self.shuffled):
            verdict = "They differ more" if self.p <= 0.05 else "There is no evidence that they differ more"
            lines += [
                f"The {len(self.priors)} priors lie {self.divergence:.3g} nats apart (mean symmetric KL), "
                f"and {self.shuffled.mean():.3g} with shuffled names.",
                f"{verdict} than with shuffled names (p = {self.p:.3f}, {len(self.shuffled)} shuffles).",
            ]
        return "\n".join(lines)


def _mean_divergence(priors: Mapping[str, Prior]) -> float:
    pairs = np.triu_indices(len(priors), 1)
    return float(prior_divergences(priors).to_numpy()[pairs].mean()) if len(priors) > 1 else np.nan


def fit_each(counts: Counts, given: pd.DataFrame, method: str, **settings: Any) -> dict[str, Prior]:
    """A prior from each column of `ratings` that ranks some topic's summaries."""
    learn, written, priors = METHODS[method].function, counts.lengths > 0, {}
    ranked = given[written].groupby(counts.topic[written]).nunique() > 1
    for annotator in given.columns[ranked.any()]:
        own = counts.select(ranked.index[ranked[annotator]].to_numpy())
        priors[annotator] = learn(own.with_human(given[annotator][own.rows.index]), **settings)
    return priors


def fit_annotators(
    corpus: Source | Counts,
    method: str = "hpl",
    *,
    shuffles: int = 39,
    seed: int = 0,
    units: Units | None = None,
    **settings: Any,
) -> Annotators:
    """Learn a prior from each annotator's own ratings, and again with their names shuffled.

    All get the penalty chosen for the mean rating: with one each, they would differ mostly by their penalties.
    """
    require_at_least("shuffles", shuffles, 0)
    require_at_least("seed", seed, 0)
    learner = choose([method], settings)[method]
    if learner.learns_from != "scores":
        able = [name for name, other in METHODS.items() if other.kind == "learned from scores"]
        raise KLearnError(f"{method} reads no ratings, so all would get one prior. Choose from {some(able)}.")
    counts = count(corpus, units)
    counts.corpus.require_criterion()
    table, name = ratings(counts), counts.corpus.name
    if table.empty:
        raise KLearnError(f"{name} names no annotator. Map their column with --columns annotator=NAME.")
    settings |= learner.accepted({"seed": seed})
    if "penalty" in learner.settings and settings.get("penalty") is None:
        settings["penalty"] = learner.function(counts, **settings).settings["penalty"]

    def fitted(given: pd.DataFrame) -> dict[str, Prior]:
        return fit_each(counts, given, method, **settings)

    priors = fitted(table)
    if not priors:
        raise KLearnError(f"No annotator of {name} gave two summaries of one topic different ratings.")
    if idle := [annotator for annotator in table if annotator not in priors]:
        warn(f"These annotators never ranked one summary above another, and get no prior: {some(idle)}.")
    random, rounds = np.random.default_rng(seed), range(shuffles if len(priors) > 1 else 0)
    shuffled = [
        _mean_divergence(fitted(shuffle_names(table, counts.topic, random, parts_of(counts.corpus))))
        for _ in tqdm(rounds, desc="shuffling names", leave=False, delay=1, disable=None)
    ]
    shared = count(_pairs_joined(counts.corpus), counts.units) if counts.corpus.is_preferences else counts
    agreed = mean_interval(agreement(shared), seed, fold_groups(shared.corpus))
    return Annotators(priors, agreed, _mean_divergence(priors), pd.Series(shuffled).dropna().to_numpy())
