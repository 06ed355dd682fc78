"""What a notebook's parameters come to: a suite, its corpora as counts, and a folder."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from klearn_utils._support.cache import remembered
from klearn_utils._support.errors import KLearnError
from klearn_utils.core.corpus import Corpus
from klearn_utils.core.evaluation.statistics import Estimate
from klearn_utils.core.folds import topic_folds
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.text.counts import Counts
from klearn_utils.core.text.units import Words
from klearn_utils.reproduction.claims.evidence import gathered
from klearn_utils.reproduction.study.artifacts import Artifacts
from klearn_utils.reproduction.study.display import say, show, show_warnings_as_notes
from klearn_utils.reproduction.study.recall import recalled
from klearn_utils.reproduction.study.suites import EXAMPLES_ONLY, Need, choose_suite
from klearn_utils.toolkit.corpora.catalog import count
from klearn_utils.toolkit.evaluation.cross_validation import Evaluation, cross_validate, held_out_method
from klearn_utils.toolkit.evaluation.pooling import pool_evaluations
from klearn_utils.toolkit.files.exchange import with_metrics
from klearn_utils.toolkit.files.headers import comma_separated
from klearn_utils.toolkit.methods.registry import Method
from klearn_utils.toolkit.plugins import load_plugin


class LacksData(KLearnError):
    """A user's corpus cannot serve this notebook. A batch run lists it as skipped."""


class Study:
    """Made in a notebook's first cell after its parameters. One that has its `own_data` fetches and reads no corpus."""

    def __init__(
        self,
        suite: str = "auto",
        corpus: str | None = None,
        columns: str | None = None,
        encoding: str | None = None,
        language: str = "english",
        keep_stop_words: bool = False,
        out: str | None = None,
        criterion: str | None = None,
        metrics: str | None = None,
        metrics_file: str | None = None,
        plugin: str | None = None,
        *,
        tie: str | None = None,
        own_data: bool = False,
    ) -> None:
        show_warnings_as_notes()
        if plugin:
            load_plugin(plugin)
        if own_data:
            self.suite = EXAMPLES_ONLY
        else:
            in_the_corpus = () if metrics_file else comma_separated(metrics)
            self.suite = choose_suite(
                suite, corpus, columns, encoding, language, criterion, in_the_corpus, tie=tie
            )
        self.units = Words(language, keep_stop_words)
        self.frequencies = (
            "wikipedia" if self.suite.downloads and self.units.language == "english" else "corpus"
        )
        finished = self.suite.output_folder(out)
        scratch = finished.parent / "scratch" / finished.name  # so that playing overwrites no finished run
        self.folder = (finished if out else scratch) / "figures"
        self.artifacts = Artifacts(self.folder)
        self.evidence: list[dict[str, Any]] = []
        self._readable = [self.folder, finished / "figures"]
        self._counts: dict[str, Counts] = {}
        say(f"Suite: {self.suite.name}. {self.suite.note}")
        if metrics_file:
            self._add_metrics(metrics_file, comma_separated(metrics))

    def _add_metrics(self, file: str, names: Sequence[str]) -> None:
        """To the first judged corpus that the file's rows match."""
        errors = []
        for name in self.suite.nearest_first:
            parts = self.parts(name)
            try:
                topics = iter(
                    with_metrics(Corpus(name, [each for part in parts for each in part.corpus]), file, names)
                )
            except KLearnError as error:
                errors.append(error)
                continue
            for part in parts:
                scored = replace(part.corpus, topics=list(islice(topics, len(part.corpus))))
                self._counts[scored.name] = replace(part, corpus=scored)
            return
        if errors:
            raise errors[0]

    def need(self, *needs: Need, folds: int = 4) -> None:
        """Declare what the notebook cannot do without."""
        for need in needs:
            if reason := self.suite.missing(need, folds):
                raise LacksData(reason)

    def saved(self, name: str) -> Path | None:
        """The CSV of an artifact: in this notebook's folder, or else in the finished run."""
        paths = (folder / f"{name}.csv" for folder in self._readable)
        return next((path for path in paths if path.exists()), None)

    def gathered_evidence(self) -> pd.DataFrame:
        """What each notebook has recorded for the claims, found as `saved` finds a table."""
        return gathered(*self._readable)

    def counts(self, name: str) -> Counts:
        if name not in self._counts:
            counts = count(self.suite.load(name), self.units)
            self._counts[name] = replace(counts, skips_absent_words=self.suite.skips_absent_words(name))
        return self._counts[name]

    def cross_validate(self, name: str, methods: Sequence[str], **options: Any) -> Evaluation:
        """The parts of a pooled corpus are cross-validated apart and then pooled, as the paper's two years are.

        Each method's result is kept in the cache, where any notebook that asks for it finds it.
        """
        parts = [
            cross_validate(part, methods, score_method=_recalled_method, **options)
            for part in self.parts(name)
        ]
        return pool_evaluations(self.counts(name), parts)

    def parts(self, name: str) -> list[Counts]:
        return [self.counts(part) for part in self.suite.parts(name)]

    def metrics(self, name: str) -> list[str]:
        """The user's metrics that every part of this corpus has."""
        first, *others = (part.corpus.metrics for part in self.parts(name))
        return [metric for metric in first if all(metric in other for other in others)]

    def test_topics(self, name: str, folds: int, seed: int) -> list[np.ndarray]:
        """For each of a method's priors in `cross_validate`, the positions of the topics that it scored."""
        parts = [part.corpus for part in self.parts(name)]
        starts = np.cumsum([0, *map(len, parts)])
        return [
            start + test
            for start, part in zip(starts, parts, strict=False)
            for _, test in topic_folds(part, folds, seed)
        ]

    # Release 1.0's members. Today's notebooks use `need`, `artifacts` and `Evidence`.

    def require(self, notebook: str) -> None:
        if reason := self.suite.lacks(notebook):
            raise KLearnError(f"Notebook {notebook} cannot run on {self.suite.name}: {reason}.")

    def word_vectors(self, wanted: str) -> str:
        return self.suite.word_vectors(wanted)

    def save(self, table: pd.DataFrame, name: str) -> None:
        self.artifacts.save(name, table)

    def table(self, table: pd.DataFrame, name: str, caption: str, shown: pd.DataFrame | None = None) -> None:
        self.artifacts.table(name, table, caption, "", shown)

    def figure(self, figure: Figure, name: str, caption: str, numbers: pd.DataFrame) -> None:
        self.artifacts.figure(name, numbers, caption, "", drawn=figure)

    def record(self, test: str, corpus: str, estimate: Estimate) -> Estimate:
        self.evidence.append({"test": test, "corpus": corpus, **estimate._asdict()})
        return estimate

    def conclude(self, notebook: str, findings: Mapping[str, str] | Iterable[tuple[str, str]]) -> None:
        if self.evidence:
            latest = pd.DataFrame(self.evidence).drop_duplicates(["test", "corpus"], keep="last")
            self.save(latest, f"evidence_{notebook}")
        columns = ["The paper", f"We found ({self.suite.name} suite)"]
        show(pd.DataFrame(dict(findings).items(), columns=columns))


def _slim(prior: Prior, counts: Counts) -> Prior:
    return replace(
        prior, weights=prior.weights[prior.weights.index.isin(counts.vocabulary)], words={}, counts={}
    )


def _held_out(counts: Counts, method: Method, *how: Any) -> tuple[np.ndarray, list[Prior]]:
    """With no more of each prior than scoring these counts takes, or the cache would fill."""
    scores, priors = held_out_method(counts, method, *how)
    return scores, [_slim(prior, counts) for prior in priors]


def _recalled_method(counts: Counts, method: Method, *how: Any) -> tuple[np.ndarray, list[Prior]]:
    """The library's methods use no registered one, so their results outlive an edit to a plugin."""
    keep = remembered if isinstance(method.target, str) else recalled
    return keep(_held_out)(counts, method, *how)
