"""A scorer: a prior, and the terms that were learned beside it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from klearn_utils._support.errors import warn
from klearn_utils.model.prior import Prior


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

    @property
    def prior(self) -> Prior:
        return Prior(**_fields_of_k(self))

    def only_k(self, user: str) -> Prior:
        warn(
            f"{user} uses only the K of this {self.method} scorer, not its terms. Use `score`, or pass its `.prior`."
        )
        return self.prior

    def record(self) -> dict[str, Any]:
        return self.prior.record() | {"model": self.terms.record()}


def _fields_of_k(prior: Prior) -> dict[str, Any]:
    return {key.name: getattr(prior, key.name) for key in fields(Prior)}
