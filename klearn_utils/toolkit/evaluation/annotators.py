"""Whose knowledge? A prior for each annotator, how far they agree, and whether their names matter."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from klearn_utils._support.errors import KLearnError, require_at_least, some, warn
from klearn_utils.core.corpus import parts_of
from klearn_utils.core.evaluation.correlation import correlations
from klearn_utils.core.evaluation.statistics import Estimate, bounded_interval
from klearn_utils.core.folds import fold_groups
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.text.counts import Counts, Matrix
from klearn_utils.core.text.units import Units
from klearn_utils.toolkit.corpora.catalog import Source, count
from klearn_utils.toolkit.evaluation.comparison import mean_divergence
from klearn_utils.toolkit.evaluation.levels import too_few
from klearn_utils.toolkit.methods.registry import METHODS, choose

FEWEST_SHUFFLES = 19  # that can give a p of .05


def ratings(counts: Counts) -> pd.DataFrame:
    """Texts by annotators, NaN where one did not rate. With many annotators, this table is large."""
    given = [dict(each) for each in counts.rows["ratings"]]
    return pd.DataFrame(given, counts.rows.index, counts.corpus.annotators, dtype=float)


def _listed_ratings(counts: Counts) -> pd.DataFrame:
    """A row a rating: its `annotator`, and the positions of its `text` and its `topic`."""
    rows = [
        (text, annotator, rating)
        for text, given in enumerate(counts.rows["ratings"])
        for annotator, rating in given.items()
    ]
    table = pd.DataFrame(rows, columns=["text", "annotator", "rating"]).astype({"text": int, "rating": float})
    return table.assign(topic=counts.topic[table["text"]])


def _with_pairs_joined(given: pd.DataFrame, preferences: Counts) -> pd.DataFrame:
    """Each preference is a topic of its own. Here all choices between the same two summaries go to the first."""
    first: dict[object, int] = {}
    joined = [
        first.setdefault((topic.documents, frozenset(each.text for each in topic.summaries)), position)
        for position, topic in enumerate(preferences.corpus)
    ]
    given = given.assign(topic=np.take(joined, given["topic"]))
    wording = pd.factorize(preferences.rows["text"])[0][given["text"]]
    given["text"] = given.groupby(["topic", wording]).ngroup()
    return given.drop_duplicates(["text", "annotator"], keep="last")


def _taus(first: np.ndarray, second: np.ndarray, topic: np.ndarray, person: np.ndarray) -> pd.Series:
    """The tau of each person in each topic, indexed by the topic. It is NaN where `second` ranks nothing."""
    people = person.max(initial=0) + 1
    group, keys = pd.factorize(topic * people + person)
    return pd.Series(correlations(first, second, group, len(keys)), keys // people)


def agreement(counts: Counts) -> pd.Series:
    """In each topic, the mean tau between two annotators who both ranked the summaries that they share."""
    given = _listed_ratings(counts)
    if counts.corpus.is_preferences:
        given = _with_pairs_joined(given, counts)
    text, topic, rating = (given[name].to_numpy() for name in ("text", "topic", "rating"))
    person = pd.factorize(given["annotator"])[0]
    on_text = Matrix((np.ones(len(text)), (text, np.arange(len(text)))), (len(counts.rows), len(text)))
    total, pairs = np.zeros((2, len(counts.corpus)))
    for own in given.groupby(person).indices.values():
        mine, theirs = on_text[text[own]].nonzero()  # each of this person's ratings, beside all of its text's
        later = person[theirs] > person[own[0]]
        x, y, theirs = rating[own[mine[later]]], rating[theirs[later]], theirs[later]
        one_way, other_way = (_taus(*each, topic[theirs], person[theirs]) for each in ((x, y), (y, x)))
        taus = one_way[one_way.notna().to_numpy() & other_way.notna().to_numpy()]
        np.add.at(total, taus.index, taus.to_numpy())
        np.add.at(pairs, taus.index, 1)
    return pd.Series(total, counts.corpus.ids) / pairs


def shuffle_names(counts: Counts, random: np.random.Generator) -> Counts:
    """The same ratings, with other names on them in `rows`. One person's ratings of one document stay together.

    So do those of one group of topics. A group's annotators trade names among themselves.
    Groups that have only one trade theirs whole, each within its part of a pooled corpus.
    """
    given = _listed_ratings(counts)
    given["group"] = fold_groups(counts.corpus)[given["topic"]]
    block = given.groupby(["group", "annotator"], sort=False).ngroup()
    blocks = given[~block.duplicated()]
    has_company = blocks.duplicated("group", keep=False)
    pool = np.where(has_company, blocks["group"], -1 - parts_of(counts.corpus)[blocks["topic"]])
    # Both orders list the blocks pool by pool, and the second lists each pool's at random.
    in_order, at_random = np.argsort(pool, kind="stable"), np.lexsort([random.random(len(pool)), pool])
    names = blocks["annotator"].to_numpy(dtype=object, copy=True)
    names[in_order] = names[at_random]
    renamed: list[dict[str, float]] = [{} for _ in counts.topic]
    for text, name, rating in zip(given["text"], names[block], given["rating"], strict=True):
        renamed[text][name] = rating
    return replace(counts, rows=counts.rows.assign(ratings=renamed))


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
    caution: str = ""  # says so if the topics are too few

    @property
    def p(self) -> float:
        """How often shuffled names give priors at least as far apart."""
        as_far = self.shuffled >= self.divergence * (1 - 1e-6)
        return float((1 + as_far.sum()) / (1 + len(as_far))) if len(as_far) else np.nan

    def save(self, folder: str | Path) -> dict[str, Path]:
        """Write `<annotator>.json` for each, and say which file is whose. A warning names any other there."""
        paths = {name: Path(folder, file) for name, file in file_names(self.priors).items()}
        for name, prior in self.priors.items():
            replace(prior, training={**prior.training, "annotator": name}).save(paths[name])
        present = {path.name for path in Path(folder).expanduser().glob("*.json")}
        if others := sorted(present - {path.name for path in paths.values()}):
            warn(
                f"{folder} also holds files that are not from this fit: {some(others, 40)}. "
                "Remove any that is an earlier fit's prior."
            )
        return paths

    def __repr__(self) -> str:
        lines = [f"Agreement where two annotators ranked the same summaries: Kendall tau {self.agreement}."]
        if np.isnan(self.agreement.estimate):
            lines = ["Agreement is undefined: no two annotators ranked the same summaries."]
        apart = f"The {len(self.priors)} priors lie {self.divergence:.3g} nats apart (mean symmetric KL)"
        if len(self.shuffled):
            verdict = "They differ more" if self.p <= 0.05 else "There is no evidence that they differ more"
            lines += [
                f"{apart}, and {self.shuffled.mean():.3g} with shuffled names.",
                f"{verdict} than with shuffled names (p = {self.p:.3f}, {len(self.shuffled)} shuffles).",
            ]
            if len(self.shuffled) < FEWEST_SHUFFLES:
                lines.append(f"It takes at least {FEWEST_SHUFFLES} shuffles to reach a p of 0.05.")
        elif len(self.priors) > 1:
            lines.append(f"{apart}. That was not tested against chance.")
        return "\n".join([*lines, self.caution]).strip()


def fit_each(counts: Counts, method: str, **settings: Any) -> dict[str, Prior]:
    """A prior from the ratings of each annotator who ranks some topic's summaries."""
    given, learn, priors = _listed_ratings(counts), METHODS[method].learn, {}
    given = given[counts.lengths[given["text"]] > 0]
    ranks = given.groupby(["annotator", "topic"])["rating"].transform("nunique") > 1
    topics = given[ranks].groupby("annotator")["topic"].unique()
    for annotator in counts.corpus.annotators:
        if annotator in topics:
            priors[annotator] = learn(counts.select(topics[annotator]).rated_by(annotator), **settings)
    return priors


def fit_annotators(
    corpus: Source | Counts,
    method: str = "hpl",
    *,
    shuffles: int = 39,
    seed: int = 0,
    units: Units | None = None,
    before_test: Callable[[Annotators], object] | None = None,
    **settings: Any,
) -> Annotators:
    """Learn a prior from each annotator's own ratings, and again with their names shuffled.

    All get the penalty chosen for the mean rating: with one each, they would differ mostly by their penalties.
    The shuffles take far longer than the priors, so `before_test` is handed these first, to save them.
    """
    require_at_least("shuffles", shuffles, 0)
    require_at_least("seed", seed, 0)
    [(method, learner)] = choose([method], settings).items()
    if learner.learns_from != "scores":
        able = [name for name, other in METHODS.items() if other.kind == "learned from scores"]
        raise KLearnError(f"{method} reads no ratings, so all would get one prior. Choose from {some(able)}.")
    counts = count(corpus, units)
    counts.corpus.require_criterion()
    annotators, name = counts.corpus.annotators, counts.corpus.name
    if not annotators:
        raise KLearnError(f"{name} names no annotator. Map their column with --columns annotator=NAME.")
    settings |= learner.accepted({"seed": seed})
    if "penalty" in learner.settings and settings.get("penalty") is None:
        settings["penalty"] = learner.function(counts, **settings).settings["penalty"]

    priors = fit_each(counts, method, **settings)
    if not priors:
        raise KLearnError(f"No annotator of {name} gave two summaries of one topic different ratings.")
    if idle := [annotator for annotator in annotators if annotator not in priors]:
        warn(f"These annotators never ranked one summary above another, and get no prior: {some(idle)}.")
    groups = fold_groups(counts.corpus)
    agreed = bounded_interval(agreement(counts), groups, of_pairs=counts.corpus.is_preferences)
    untested = Annotators(priors, agreed, mean_divergence(priors), np.zeros(0), too_few(groups))
    if before_test:
        before_test(untested)

    random, rounds = np.random.default_rng(seed), range(shuffles if len(priors) > 1 else 0)
    shuffled = [
        mean_divergence(fit_each(shuffle_names(counts, random), method, **settings))
        for _ in tqdm(rounds, desc="shuffling names", leave=False, delay=1, disable=None)
    ]
    return replace(untested, shuffled=pd.Series(shuffled, dtype=float).dropna().to_numpy())
