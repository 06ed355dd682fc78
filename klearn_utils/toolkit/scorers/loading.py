"""Priors and scorers from their files, which are not trusted."""

import gzip
import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from klearn_utils._support.errors import KLearnError, warn
from klearn_utils._support.storage import RESOURCES
from klearn_utils.core.model.prior import FORMAT, Prior
from klearn_utils.core.text.units import Units, Words
from klearn_utils.toolkit.scorers.weighted_scorer import Scorer, Terms, scorer_or_prior

SHIPPED = RESOURCES / "priors"
MAX_BYTES = 2**30
_RECORDS = ("units", "settings", "scoring", "training", "model", "words", "counts")


def load_prior(source: Prior | str | Path) -> Prior:
    """Load `uniform`, a name that ships with the package, or a file. One with learned terms is a `Scorer`."""
    if isinstance(source, Prior):
        return scorer_or_prior(source)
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
    tables = {name: record.get(name, {}) for name in _RECORDS}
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
    model = tables.pop("model")
    prior = Prior(
        pd.Series(record["weights"]), record["unseen"], method=record.get("method", "custom"), **tables
    )
    if (total := prior.weights.sum()) > 1.01:
        warn(
            f"The prior's weights sum to {total:,.4g}, not 1, which shifts every score. "
            "Divide them, and `unseen`, by that sum."
        )
    if not model:
        return prior
    terms = Terms.from_record(model)
    if not {type(value) for value in (*terms.idf.values(), terms.unlisted_idf)} <= {int, float}:
        raise TypeError("`model` holds something other than numbers")
    return Scorer.of(prior, terms)
