"""Shipped or saved priors, as rows of an evaluation."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

import numpy as np

from klearn_utils._support.errors import warn
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.text.counts import Counts
from klearn_utils.toolkit.corpora.catalog import count, share_topics
from klearn_utils.toolkit.files.headers import comma_separated
from klearn_utils.toolkit.scorers.loading import load_prior, prior_and_units
from klearn_utils.toolkit.scorers.term_values import score_texts

PriorSource: TypeAlias = Prior | Path | str
GivenPriors: TypeAlias = PriorSource | Iterable[PriorSource] | Mapping[str, PriorSource] | None


def _sources(given: PriorSource | Iterable[PriorSource]) -> list[PriorSource]:
    sources: list[PriorSource] = []
    for each in [given] if isinstance(given, Prior | Path | str) else given:
        if isinstance(each, str) and not Path(each).expanduser().is_file():
            sources += comma_separated(each)
        else:
            sources.append(each)
    return list(dict.fromkeys(sources))


def _short_name(source: PriorSource) -> str:
    if isinstance(source, Prior):
        return source.method
    return Path(source).name.removesuffix(".gz").removesuffix(".json")


def named_priors(given: GivenPriors) -> dict[str, Prior]:
    """Each prior under its row's name: `k` for k.json, or its path if two files are called so."""
    if isinstance(given, Mapping):
        rows = list(given.items())
    else:
        sources = _sources(() if given is None else given)
        uses = Counter(map(_short_name, sources))
        rows = []
        for number, source in enumerate(sources, 1):
            name = _short_name(source)
            if uses[name] > 1:
                name = f"{name} {number}" if isinstance(source, Prior) else str(source)
            rows.append((name, source))
    return {name: load_prior(source) for name, source in rows}


def scores_under(priors: Mapping[str, Prior], counts: Counts, units_are_fixed: bool) -> dict[str, np.ndarray]:
    """Every text's score under each prior. A prior brings its own units, unless the user has fixed others."""
    scores = {}
    for name, saved in priors.items():
        trained_on = [each.get("corpus") for each in saved.training.get("averaged", [saved.training])]
        if any(share_topics(str(corpus), counts.corpus.name) for corpus in trained_on if corpus):
            warn(f"The prior {name} was fitted on {counts.corpus.name}, so its row is not held out.")
        prior, units = prior_and_units(saved, counts.units if units_are_fixed else None)
        own = counts if units.spec() == counts.units.spec() else count(counts.corpus, units)
        scores[name] = score_texts(own, prior)
    return scores
