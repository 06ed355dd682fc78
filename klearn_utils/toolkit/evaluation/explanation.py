"""Why a summary scores as it does: what each word adds, and what the source has that it lacks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from rich.console import Group
from rich.text import Text

from klearn_utils._support.errors import KLearnError, some
from klearn_utils._support.storage import write_text
from klearn_utils._support.tables import printable
from klearn_utils._support.templating import render
from klearn_utils.core.corpus import Corpus, Summary
from klearn_utils.core.evaluation.statistics import ROUNDING
from klearn_utils.core.model.importance import topic_distributions
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.model.theta import oddities, rank_empty_last
from klearn_utils.core.text.counts import Counts
from klearn_utils.core.text.spelling import word_edges
from klearn_utils.core.text.units import Units, language_of
from klearn_utils.toolkit.corpora.catalog import Source, count, load_corpus
from klearn_utils.toolkit.scorers.loading import prior_and_units
from klearn_utils.toolkit.scorers.term_values import weighted_terms
from klearn_utils.toolkit.scorers.weighted_scorer import Scorer

MAX_WORDS = 2_000  # the summary is scored again without each one
HELPS, HURTS = (0, 114, 178), (213, 94, 0)
CANDIDATES = 200  # of the source's most important words, each of which is tried at the summary's end
LEGEND = (
    "Blue words raise the score and underlined orange ones lower it, against the same summary without them. "
    "Missed words are those of the source that would raise it most."
)
RULES = {
    "theta": "The score rewards varied words, closeness to the source, and words that the reader does not know.",
    "source_coverage": "The score is the share of the source's important words that a summary holds.",
    "trusted_coverage": "The score is the log of the share of the source's important words that a summary holds. "
    "A word counts only if it is rare, or has a neighbour that it has in the source too. "
    "A long stretch with no such pair costs a little.",
    "other": "The score is the sum of the terms that are listed with each summary.",
}

Key = tuple[str, ...]  # the units of one piece of a text


@dataclass(frozen=True)
class Explained:
    """One summary. `pieces` spells out its text, each piece with the score lost by deleting its unit."""

    system: str
    theta: float
    terms: dict[str, float]
    pieces: list[tuple[str, float]]
    missed: list[str]
    warning: str
    gains: Sequence[float] = ()  # what each missed word would add

    @property
    def breakdown(self) -> str:
        """The terms, unless one alone would only repeat the score."""
        listed = ", ".join(f"{name} {value:.2f}" for name, value in self.terms.items())
        return listed if len(self.terms) > 1 else ""

    @property
    def missed_with_gains(self) -> list[str]:
        return [
            f"{word} {gain:+.2f}" for word, gain in zip(self.missed, self.gains, strict=False)
        ] or self.missed


@dataclass(frozen=True, repr=False)
class Explanation:
    topic: str
    prior: str
    summaries: list[Explained]
    rule: str = RULES["theta"]

    @property
    def legend(self) -> str:
        return f"Higher is better. {self.rule} {LEGEND}"

    @cached_property
    def _large_effect(self) -> float:
        return float(np.quantile([abs(e) for summary in self.summaries for _, e in summary.pieces if e], 0.9))

    def shade(self, effect: float) -> str:
        """A background colour, on one scale for all of the topic's summaries."""
        strength = 0.6 * min(abs(effect) / self._large_effect, 1)
        return "#" + "".join(
            f"{round(255 + (part - 255) * strength):02x}" for part in (HELPS if effect > 0 else HURTS)
        )

    def _repr_html_(self) -> str:
        return render("explanation.html", explanation=self)

    def save_html(self, path: str | Path) -> None:
        write_text(path, render("page.html", title=f"Topic {self.topic}", body=self._repr_html_()))

    def __rich__(self) -> Group:
        lines = [Text(printable(f"Topic {self.topic}, {self.prior}"), "bold"), Text(self.legend, "dim")]
        for summary in self.summaries:
            terms = f" ({summary.breakdown})" if summary.breakdown else ""
            coloured = Text()
            for piece, effect in summary.pieces:
                underline = "underline " if effect < 0 else ""
                style = f"{underline}black on {self.shade(effect)}" if effect else ""
                coloured.append(printable(piece), style)
            ranked = sorted(dict(summary.pieces).items(), key=lambda pair: -pair[1])
            notes = {
                "Adds most": [f"{piece} {effect:+.2f}" for piece, effect in ranked[:3] if effect > 0],
                "Costs most": [f"{piece} {effect:+.2f}" for piece, effect in ranked[:-4:-1] if effect < 0],
                "Missed": summary.missed_with_gains,
                "Warning": [f"it has {summary.warning}"] if summary.warning else [],
            }
            lines += [
                Text(),
                Text.assemble((printable(summary.system), "bold"), f"  theta {summary.theta:.2f}{terms}"),
            ]
            lines += [
                coloured,
                *(Text(f"{name}: {', '.join(items)}", "dim") for name, items in notes.items() if items),
            ]
        return Group(*lines)

    def __repr__(self) -> str:
        return "\n".join(str(line) for line in self.__rich__().renderables)


def explain(
    corpus: Source | Counts,
    topic: str,
    prior: Prior | str = "uniform",
    *,
    system: str | None = None,
    units: Units | None = None,
    missed: int = 8,
) -> Explanation:
    """Explain a topic's summaries, best first; or its references, if it has no others."""
    if isinstance(corpus, Counts):
        corpus, units = corpus.corpus, count(corpus, units).units
    prior, units = prior_and_units(prior, units)
    chosen = load_corpus(corpus).topic(topic)
    summaries = chosen.summaries or [Summary(text, "reference") for text in chosen.references]
    named = [replace(summary, system=summary.system or str(n)) for n, summary in enumerate(summaries, 1)]
    wanted = [summary for summary in named if system in (None, summary.system)]
    if not wanted:
        others = f" by {system!r}; it has {some(summary.system for summary in named)}" if named else ""
        raise KLearnError(f"Topic {topic!r} has no summary{others}.")
    topic_alone = replace(chosen, references=(), summaries=())
    important = _important_words(count(Corpus("explained", [topic_alone]), units), prior)
    pieces = [_pieces(summary, units) for summary in wanted]
    less = [_without_each_unit(own) for own in pieces]
    more = [_with_each_word(trial, important) for trial in less]
    texts = [
        Summary(text) for trials in zip(less, more, strict=True) for own in trials for text in own.values()
    ]
    counts = count(Corpus("explained", [replace(topic_alone, summaries=texts)]), units)
    terms, warnings = weighted_terms(counts, prior), oddities(counts)
    scores = rank_empty_last(counts, terms.sum(axis=1).to_numpy())

    explained, row = [], 0
    for summary, own, shorter, longer in zip(wanted, pieces, less, more, strict=True):
        score, without = scores[row], zip(shorter, scores[row:], strict=False)
        effect = {key: float(score - other) for key, other in without if other > -np.inf}
        raised = pd.Series(scores[row + len(shorter) :][: len(longer)], list(longer), dtype=float)
        best = raised[raised > score + ROUNDING].nlargest(missed)
        explained.append(
            Explained(
                summary.system,
                float(score),
                {str(name): value for name, value in terms.iloc[row].items() if value},
                [(piece, effect.get(key, 0.0)) for piece, key in own],
                list(best.index),
                warnings[row],
                list(best - score) if score > -np.inf else [],
            )
        )
        row += len(shorter) + len(longer)
    ranked = sorted(explained, key=lambda each: -each.theta)
    return Explanation(topic, f"{prior.method} prior", ranked, _rule(prior))


def _rule(prior: Prior) -> str:
    if not isinstance(prior, Scorer):
        return RULES["theta"]
    terms = set(prior.terms.weights) - {"drift"}
    return RULES.get(terms.pop(), RULES["other"]) if len(terms) == 1 else RULES["other"]


def _important_words(source: Counts, prior: Prior) -> pd.Series:
    """A word for each of the source's units, the most important first."""
    words = topic_distributions(source, 0, prior.prior if isinstance(prior, Scorer) else prior)["word"]
    return words[[any(map(str.isalpha, word)) for word in words]]


def _pieces(summary: Summary, units: Units) -> list[tuple[str, Key]]:
    """The summary's words and what lies between them, each with its units."""
    cuts = word_edges(summary.text, language_of(units))
    if len(cuts) > 2 * MAX_WORDS + 2:
        raise KLearnError(
            f"The summary by {summary.system!r} is past the limit of {MAX_WORDS:,} words to explain."
        )
    pieces = [summary.text[start:end] for start, end in pairwise(cuts)]
    encoded = units.encode(pieces)
    keys = [
        tuple(encoded.vocabulary[encoded.matrix.indices[start:end]])
        for start, end in pairwise(encoded.matrix.indptr)
    ]
    return list(zip(pieces, keys, strict=True))


def _without_each_unit(pieces: list[tuple[str, Key]]) -> dict[Key, str]:
    """The whole text, under the empty key, and then the text less each of its units."""
    return {
        gone: "".join(" " if gone and key == gone else piece for piece, key in pieces)
        for gone in dict.fromkeys([(), *(key for _, key in pieces)])
    }


def _with_each_word(trials: dict[Key, str], important: pd.Series) -> dict[str, str]:
    """The whole text of `_without_each_unit`, with each word that it lacks."""
    lacking = important.drop(list(chain(*trials)), errors="ignore")
    return {word: f"{trials[()]} {word}" for word in lacking[:CANDIDATES]}
