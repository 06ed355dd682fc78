"""A scorer: a prior, and the terms that were learned beside it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from klearn_utils.core.model.prior import Prior


@dataclass(frozen=True)
class Terms:
    """What a scorer adds to K. `term_values.py` computes each term."""

    weights: Mapping[str, float]
    idf: Mapping[str, float]  # for the terms that weigh a unit by its rarity
    unlisted_idf: float
    encoder: str | None = None  # for the terms from embeddings
    direction: Sequence[float] = ()  # of log K in that encoder's space

    @classmethod
    def from_record(cls, model: Mapping[str, Any]) -> "Terms":
        """From the `model` of a prior's file."""
        embedded = (model["encoder"], model["direction"]) if model.get("encoder") else ()
        return cls(dict(model["terms"]), dict(model["idf"]), model["unlisted_idf"], *embedded)

    def idf_of(self, vocabulary: pd.Index) -> np.ndarray:
        return np.array([self.idf.get(unit, self.unlisted_idf) for unit in vocabulary.tolist()])

    def record(self) -> dict[str, Any]:
        embedded = {"encoder": self.encoder, "direction": list(self.direction)} if self.encoder else {}
        return {"terms": self.weights, "idf": self.idf, "unlisted_idf": self.unlisted_idf, **embedded}


@dataclass(frozen=True, eq=False, repr=False)
class Scorer(Prior):
    """`prior` and `terms` together. It can be read and saved as a prior is, in the same file format."""

    terms: Terms = field(default=Terms({}, {}, 0.0), kw_only=True)
    # `terms` and `model` say the same. `replace` passes both on, and this tells which of them it changed.
    _model_before: Mapping[str, Any] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        model_is_new = self.model is not self._model_before and (self.model or self._model_before)
        if model_is_new:
            object.__setattr__(self, "terms", Terms.from_record(self.model) if self.model else Scorer.terms)
        elif self.terms is not Scorer.terms:
            object.__setattr__(self, "model", self.terms.record())
        object.__setattr__(self, "_model_before", self.model)

    @classmethod
    def of(cls, prior: Prior, terms: Terms) -> "Scorer":
        return cls(**prior.contents(model={}), terms=terms)

    @cached_property
    def prior(self) -> Prior:
        return Prior(**self.contents(model={}))

    @cached_property
    def base(self) -> Prior:
        return idf_prior(pd.Series(self.terms.idf, dtype=float), self.terms.unlisted_idf, self.units)

    def reweighted(self, **weights: float) -> "Scorer":
        """The same K and IDF, with these terms alone."""
        return replace(self, terms=replace(self.terms, weights=weights))


def scorer_or_prior(prior: Prior) -> Prior:
    """A `Scorer` if it has a `model`, and a plain `Prior` if not, whichever of the two it was built as."""
    if isinstance(prior, Scorer):
        return prior if prior.model else prior.prior
    return Scorer(**prior.contents()) if prior.model else prior


def idf_prior(idf: pd.Series, unlisted: float, units: Mapping[str, Any]) -> Prior:
    """K proportional to 1 / (IDF + 1), under which D / K is tf-idf."""
    return Prior.normalised(1 / (idf + 1), 1 / (unlisted + 1), units=units, method="idf")
