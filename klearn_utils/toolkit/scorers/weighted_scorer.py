"""A scorer: a prior, and the terms that were learned beside it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import pandas as pd

from klearn_utils._support.errors import warn
from klearn_utils.core.model.prior import Prior


@dataclass(frozen=True)
class Terms:
    """What a scorer adds to K. `terms.py` computes each term."""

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

    def record(self) -> dict[str, Any]:
        embedded = {"encoder": self.encoder, "direction": list(self.direction)} if self.encoder else {}
        return {"terms": self.weights, "idf": self.idf, "unlisted_idf": self.unlisted_idf, **embedded}


@dataclass(frozen=True, eq=False, repr=False)
class Scorer(Prior):
    """`prior` and `terms` together. It can be read and saved as a prior is, in the same file format."""

    terms: Terms = field(kw_only=True)

    @classmethod
    def of(cls, prior: Prior, terms: Terms) -> "Scorer":
        return cls(**_fields_of_k(prior), terms=terms)

    @cached_property
    def prior(self) -> Prior:
        return Prior(**_fields_of_k(self))

    @cached_property
    def base(self) -> Prior:
        return idf_prior(pd.Series(self.terms.idf, dtype=float), self.terms.unlisted_idf, self.units)

    def reweighted(self, **weights: float) -> "Scorer":
        """The same K and IDF, with these terms alone."""
        return replace(self, terms=replace(self.terms, weights=weights))

    def only_k(self, user: str) -> Prior:
        warn(f"{user} uses only the K of this {self.method} scorer. For all of its terms, use `score`.")
        return self.prior

    def record(self) -> dict[str, Any]:
        return self.prior.record() | {"model": self.terms.record()}


def idf_prior(idf: pd.Series, unlisted: float, units: Mapping[str, Any]) -> Prior:
    """K proportional to 1 / (IDF + 1), under which D / K is tf-idf."""
    return Prior.normalised(1 / (idf + 1), 1 / (unlisted + 1), units=units, method="idf")


def _fields_of_k(prior: Prior) -> dict[str, Any]:
    return {key.name: getattr(prior, key.name) for key in fields(Prior)}
