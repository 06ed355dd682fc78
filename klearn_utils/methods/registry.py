"""The methods by name. A new one is a function and a line in METHODS."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from klearn_utils._support.errors import KLearnError, some
from klearn_utils.data.corpus import Corpus

SCORING = ("alpha", "beta", "delta")


@dataclass(frozen=True)
class Method:
    """A baseline maps counts to scores; a learner maps training counts to a prior.

    Its keyword-only arguments are its settings, and `**scoring` stands for alpha, beta and delta.
    """

    label: str
    target: str | Callable[..., Any]  # "module.function" keeps torch unimported until it is needed
    learns_from: str | None = None  # "sources", "references" or "scores"; None for a baseline
    sees_test_topics: bool = False

    @property
    def function(self) -> Callable[..., Any]:
        if not isinstance(self.target, str):
            return self.target
        module, _, name = self.target.rpartition(".")
        return getattr(import_module(f"klearn_utils.{module}"), name)

    def accepted(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        parameters = inspect.signature(self.function).parameters
        names = [name for name, parameter in parameters.items() if parameter.kind is parameter.KEYWORD_ONLY]
        names += SCORING if "scoring" in parameters else ()
        return {name: value for name, value in settings.items() if name in names}

    def has_data_in(self, corpus: Corpus) -> bool:
        return {"references": corpus.has_references, "scores": corpus.has_scores}.get(
            self.learns_from or "", True
        )


METHODS = {
    "length": Method("Length", "methods.baselines.length"),
    "lexrank": Method("LexRank", "methods.baselines.lexrank"),
    "icsi": Method("ICSI", "methods.baselines.icsi"),
    "kl": Method("KL", "methods.baselines.kl"),
    "js": Method("JS", "methods.baselines.js"),
    "uniform": Method("Uniform", "methods.baselines.uniform"),
    "idf": Method("IDF", "model.frequencies.idf", "sources"),
    "ms_u": Method("MS|U", "learners.closed_form.ms_u", "references"),
    "ms_d": Method("MS|D", "learners.closed_form.ms_d", "references"),
    "pm": Method("PM", "learners.gradient.pm", "references"),
    "hreg": Method("HREG", "learners.gradient.hreg", "scores"),
    "hpl": Method("HPL", "learners.gradient.hpl", "scores"),
    "optimal": Method("Optimal (training fit)", "learners.gradient.hpl", "scores", sees_test_topics=True),
    "edmundson": Method("Edmundson", "methods.baselines.edmundson"),
    "kl_back": Method("KL to background", "methods.baselines.kl_back"),
    "js_back": Method("JS to background", "methods.baselines.js_back"),
    "redundancy": Method("Redundancy", "model.importance.redundancy"),
    "relevance": Method("Relevance", "model.importance.relevance"),
    "informativeness": Method("Informativeness", "model.importance.informativeness"),
    "importance": Method("Importance", "model.importance.importance"),
    "no_k": Method("No K (beta = 0)", "methods.baselines.no_k"),
    "hpl_plus": Method("HPL+", "learners.plus.hpl_plus", "scores"),
    "hpl_embed": Method("HPL+ embeddings", "learners.plus.hpl_embed", "scores"),
}
BASELINES = ("length", "lexrank", "icsi", "kl", "js", "uniform", "idf")
LEARNERS = ("ms_u", "ms_d", "pm", "hreg", "hpl")
TABLE_1 = (*BASELINES, *LEARNERS, "optimal")


def label(name: str) -> str:
    return METHODS[name].label if name in METHODS else name


def choose(names: Iterable[str] | str, settings: Mapping[str, Any]) -> dict[str, Method]:
    """The named methods, once it is clear that each setting would change at least one of them."""
    listed = names.lower().replace(",", " ").split() if isinstance(names, str) else list(names)
    if not listed or not set(listed) <= set(METHODS):
        unknown = some(name for name in listed if name not in METHODS) or "was named"
        raise KLearnError(f"No method {unknown}. Choose from {', '.join(METHODS)}.")
    chosen = {name: METHODS[name] for name in listed}
    used = {name for method in chosen.values() if settings for name in method.accepted(settings)}
    if unused := [name for name in settings if name not in used]:
        raise KLearnError(f"{some(unused)} does not apply to {some(chosen)}.")
    return chosen
