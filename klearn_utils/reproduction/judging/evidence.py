"""Measurements that a notebook records for the claims."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from klearn_utils.evaluation.statistics import Estimate
from klearn_utils.reproduction.artifacts import Artifacts
from klearn_utils.reproduction.judging.claims import CLAIMS
from klearn_utils.reproduction.running.record import caveats


@dataclass(frozen=True)
class Evidence:
    """Saved as `evidence_<name>.csv` whenever it grows."""

    artifacts: Artifacts
    name: str
    _rows: dict[tuple[str, str], dict[str, Any]] = field(default_factory=dict)

    def record(
        self,
        claim: str,
        corpus: str,
        estimate: Estimate,
        null: Mapping[str, Estimate] | None = None,
        *,
        decides: bool = True,
    ) -> Estimate:
        """The first corpus recorded for a claim decides it, so give the nearest first. A variant never `decides`.

        `null` names a case with nothing real to find, as in {"a shuffled K": ...}, and gives the same measurement there.
        """
        if claim not in CLAIMS:
            raise KeyError(f"No claim has the id {claim!r}.")
        [(control, result)] = (null or {"": Estimate(*[float("nan")] * 3)}).items()
        row = {"id": claim, "corpus": corpus, **estimate._asdict(), "decides": decides, "null": control}
        self._rows[claim, corpus] = row | {f"null_{end}": value for end, value in result._asdict().items()}
        self.artifacts.save(f"evidence_{self.name}", pd.DataFrame(self._rows.values()))
        return estimate


def gathered(folder: Path) -> pd.DataFrame:
    """What every notebook has recorded in this folder, with a `caveat` on any that was made under other settings."""
    options: dict[str, Any] = {"dtype": {"corpus": str}, "keep_default_na": False, "na_values": ""}
    noted = caveats(folder)
    tables = [
        pd.read_csv(path, **options).assign(caveat=noted.get(path.name, ""))
        for path in sorted(folder.glob("evidence_*.csv"))
    ]
    return pd.concat([table for table in tables if "id" in table] or [pd.DataFrame()], ignore_index=True)
