"""Measurements that a notebook records for the claims."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import hypot, nan
from pathlib import Path
from typing import Any

import pandas as pd

from klearn_utils.core.evaluation.statistics import Estimate, mean_interval
from klearn_utils.reproduction.claims.statements import CLAIMS
from klearn_utils.reproduction.running.record import caveats
from klearn_utils.reproduction.study.artifacts import Artifacts
from klearn_utils.reproduction.study.readings import Reading

UNMEASURED = Estimate(nan, nan, nan)


def unpaired_difference(first: Estimate, second: Estimate) -> Estimate:
    """The difference of two independent estimates, with its interval by the MOVER of Zou and Donner (2008)."""
    centre = first.estimate - second.estimate
    below = hypot(first.estimate - first.low, second.high - second.estimate)
    above = hypot(first.high - first.estimate, second.estimate - second.low)
    return Estimate(centre, centre - below, centre + above)


@dataclass(frozen=True)
class Evidence:
    """Saved as `evidence_<name>.csv` whenever it grows."""

    artifacts: Artifacts
    name: str
    _rows: dict[tuple[str, str, str], dict[str, Any]] = field(default_factory=dict)

    def record(
        self,
        claim: str,
        corpus: str,
        estimate: Estimate,
        null: Mapping[str, Estimate] | None = None,
        *,
        decides: bool = True,
        reading: Reading | None = None,
        beyond_null: Estimate | None = None,
    ) -> Estimate:
        """The reading of systems alone decides a claim; without one, the first row does. A variant never `decides`.

        `null` names a case with nothing real to find, as in {"a shuffled K": ...}, and gives the same
        measurement there. `beyond_null` is the effect less its null. Give it where the two were measured on
        the same topics; otherwise they are taken to be independent.
        """
        if claim not in CLAIMS:
            raise KeyError(f"No claim has the id {claim!r}.")
        [(control, on_null)] = (null or {"": UNMEASURED}).items()
        beyond_null = beyond_null or unpaired_difference(estimate, on_null)
        self._rows[claim, corpus, reading or ""] = {
            "id": claim,
            "corpus": corpus,
            **estimate._asdict(),
            "decides": decides and reading != Reading.THEIR_STEPS,
            "null": control,
            **{f"null_{end}": value for end, value in on_null._asdict().items()},
            **{f"beyond_{end}": value for end, value in beyond_null._asdict().items()},
            "reading": reading or "",
        }
        self.artifacts.save(f"evidence_{self.name}", pd.DataFrame(self._rows.values()))
        return estimate

    def record_paired(
        self, claim: str, corpus: str, values: pd.Series, null: Mapping[str, pd.Series], **options: Any
    ) -> Estimate:
        """`record`, from a value for each topic and the null's value for the same topics."""
        [(control, on_null)] = null.items()
        effect, by_chance, beyond = map(mean_interval, (values, on_null, values - on_null))
        return self.record(claim, corpus, effect, {control: by_chance}, beyond_null=beyond, **options)


def gathered(folder: Path, *others: Path) -> pd.DataFrame:
    """What every notebook has recorded, from the first folder that has it, with a `caveat` on any unusual run."""
    options: dict[str, Any] = {"dtype": {"corpus": str}, "keep_default_na": False, "na_values": ""}
    paths = {path.name: path for each in reversed([folder, *others]) for path in each.glob("evidence_*.csv")}
    tables = [
        pd.read_csv(path, **options).assign(caveat=caveats(path.parent).get(name, ""))
        for name, path in sorted(paths.items())
    ]
    return pd.concat([table for table in tables if "id" in table] or [pd.DataFrame()], ignore_index=True)
