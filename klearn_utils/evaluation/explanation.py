"""Why a summary scores as it does: what each word adds, and what the source has that it lacks."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
from rich.console import Group
from rich.text import Text

from klearn_utils._support.errors import KLearnError, some
from klearn_utils._support.storage import write_text
from klearn_utils._support.tables import printable
from klearn_utils._support.templating import render
from klearn_utils.data.catalog import Source, load_corpus
from klearn_utils.data.corpus import Corpus, Summary, Topic
from klearn_utils.model.importance import topic_distributions
from klearn_utils.model.loading import prior_and_units
from klearn_utils.model.prior import Prior
from klearn_utils.model.scorer import Scorer
from klearn_utils.model.scoring import oddities
from klearn_utils.model.terms import score_texts, weighted_terms
from klearn_utils.text.counts import count
from klearn_utils.text.spelling import WORD
from klearn_utils.text.units import Units

MAX_WORDS = 2_000  # the summary is scored again without each one
HELPS, HURTS = (0, 114, 178), (213, 94, 0)
LEGEND = (
    "Blue words raise the score and underlined orange ones lower it, against the same summary without them."
)


@dataclass(frozen=True)
class Explained:
    """One summary. `pieces` spells out its text, each piece with the score lost by deleting its unit."""

    system: str
    theta: float
    terms: dict[str, float]
    pieces: list[tuple[str, float]]
    missed: list[str]
    warning: str


@dataclass(frozen=True, repr=False)
class Explanation:
    topic: str
    prior: str
    summaries: list[Explained]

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
        return render("explanation.html", explanation=self, legend=LEGEND)

    def save_html(self, path: str | Path) -> None:
        write_text(path, render("page.html", title=f"Topic {self.topic}", body=self._repr_html_()))

    def __rich__(self) -> Group:
        lines = [Text(printable(f"Topic {self.topic}, {self.prior}"), "bold"), Text(LEGEND, "dim")]
        for summary in self.summaries:
            terms = ", ".join(f"{name} {value:.2f}" for name, value in summary.terms.items())
            coloured = Text()
            for piece, effect in summary.pieces:
                style = f"{'underline ' * (effect < 0)}black on {self.shade(effect)}" if effect else ""
                coloured.append(printable(piece), style)
            ranked = sorted(dict(summary.pieces).items(), key=lambda pair: -pair[1])
            notes = {
                "Adds most": [f"{piece} {effect:+.2f}" for piece, effect in ranked[:3] if effect > 0],
                "Costs most": [f"{piece} {effect:+.2f}" for piece, effect in ranked[:-4:-1] if effect < 0],
                "Missed": summary.missed,
                "Warning": [f"it has {summary.warning}"] if summary.warning else [],
            }
            lines += [
                Text(),
                Text.assemble((printable(summary.system), "bold"), f"  theta {summary.theta:.2f} ({terms})"),
            ]
            lines += [
                coloured,
                *(Text(f"{name}: {', '.join(items)}", "dim") for name, items in notes.items() if items),
            ]
        return Group(*lines)

    def __repr__(self) -> str:
        return "\n".join(str(line) for line in self.__rich__().renderables)


def explain(
    corpus: Source,
    topic: str,
    prior: Prior | str = "uniform",
    *,
    system: str | None = None,
    units: Units | None = None,
    missed: int = 8,
) -> Explanation:
    """Explain a topic's summaries, best first; or its references, if it has no others."""
    prior, units = prior_and_units(prior, units)
    chosen = load_corpus(corpus).topic(topic)
    summaries = chosen.summaries or [Summary(text, "reference") for text in chosen.references]
    named = [replace(summary, system=summary.system or str(n)) for n, summary in enumerate(summaries, 1)]
    wanted = [summary for summary in named if system in (None, summary.system)]
    if not wanted:
        others = f" by {system!r}; it has {some(summary.system for summary in named)}" if named else ""
        raise KLearnError(f"Topic {topic!r} has no summary{others}.")
    explained = [_explain(chosen, summary, prior, units, missed) for summary in wanted]
    return Explanation(topic, f"{prior.method} prior", sorted(explained, key=lambda each: -each.theta))


def _explain(topic: Topic, summary: Summary, prior: Prior, units: Units, missed: int) -> Explained:
    cuts = sorted(
        {0, len(summary.text), *(edge for match in WORD.finditer(summary.text) for edge in match.span())}
    )
    if len(cuts) > 2 * MAX_WORDS + 2:
        raise KLearnError(
            f"The summary by {summary.system!r} is past the limit of {MAX_WORDS:,} words to explain."
        )
    pieces = [summary.text[start:end] for start, end in pairwise(cuts)]
    encoded = units.encode(pieces)
    keys = [
        tuple(encoded.vocabulary[row])
        for row in np.split(encoded.matrix.indices, encoded.matrix.indptr[1:-1])
    ]
    keys = keys[: len(pieces)]
    distinct = list(dict.fromkeys(filter(None, keys)))
    variants = [
        "".join(piece for piece, key in zip(pieces, keys, strict=True) if key != gone) for gone in distinct
    ]
    trial = replace(topic, references=(), summaries=[Summary(text) for text in (summary.text, *variants)])
    counts = count(Corpus("explained", [trial]), units)
    scores = score_texts(counts, prior)
    effect = {
        key: float(scores[0] - other)
        for key, other in zip(distinct, scores[1:], strict=True)
        if other > -np.inf
    }
    known = prior.prior if isinstance(prior, Scorer) else prior
    important = topic_distributions(counts, 0, known)["word"].drop(list(chain(*distinct)), errors="ignore")
    terms = weighted_terms(counts, prior).iloc[0]
    return Explained(
        summary.system,
        float(scores[0]),
        terms[terms != 0].to_dict(),
        [(piece, effect.get(key, 0.0)) for piece, key in zip(pieces, keys, strict=True)],
        [word for word in important if not word.isdigit()][:missed],
        oddities(counts)[0],
    )
