"""Release 1.0's Study, which also saved the artifacts and kept the evidence."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from klearn_utils._support.errors import KLearnError
from klearn_utils.core.evaluation.statistics import Estimate
from klearn_utils.reproduction.study import notebook
from klearn_utils.reproduction.study.artifacts import rounded
from klearn_utils.reproduction.study.display import show


class Study(notebook.Study):
    def __init__(
        self,
        suite: str = "auto",
        corpus: str | None = None,
        columns: str | None = None,
        encoding: str | None = None,
        language: str = "english",
        keep_stop_words: bool = False,
        out: str | None = None,
    ) -> None:
        super().__init__(suite, corpus, columns, encoding, language, keep_stop_words, out)
        self.folder = self.artifacts.folder
        self.evidence: list[dict[str, Any]] = []

    def require(self, notebook: str) -> None:
        if reason := self.suite.lacks(notebook):  # type: ignore[attr-defined]
            raise KLearnError(f"Notebook {notebook} cannot run on {self.suite.name}: {reason}.")

    def word_vectors(self, wanted: str) -> str:
        return self.suite.word_vectors(wanted)

    def save(self, table: pd.DataFrame, name: str) -> None:
        self.artifacts.save(name, table)

    def table(self, table: pd.DataFrame, name: str, caption: str, shown: pd.DataFrame | None = None) -> None:
        self.artifacts.table(name, table, caption, "", shown)

    def figure(self, figure: Figure, name: str, caption: str, numbers: pd.DataFrame) -> None:
        self.artifacts.save(name, rounded(numbers))
        self.artifacts.publish(figure, name, caption, "")

    def record(self, test: str, corpus: str, estimate: Estimate) -> Estimate:
        self.evidence.append({"test": test, "corpus": corpus, **estimate._asdict()})
        return estimate

    def conclude(self, notebook: str, findings: Mapping[str, str] | Iterable[tuple[str, str]]) -> None:
        if self.evidence:
            latest = pd.DataFrame(self.evidence).drop_duplicates(["test", "corpus"], keep="last")
            self.save(latest, f"evidence_{notebook}")
        show(
            pd.DataFrame(dict(findings).items(), columns=["The paper", f"We found ({self.suite.name} suite)"])
        )
