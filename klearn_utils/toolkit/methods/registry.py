"""The methods by name. A new one is a function and a line in METHODS."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from numbers import Integral, Real
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args, get_type_hints

import numpy as np

from klearn_utils._support.errors import KLearnError, some
from klearn_utils.core.corpus import Corpus
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.model.theta import Scoring, require_in_range

_PLAIN_TYPES: dict[Any, Any] = {
    float: Real,
    int: Integral,
    bool: (Integral, np.bool_),
    str: (str, Path),
    NoneType: NoneType,
}


def _is_of_type(value: Any, declared: Any) -> bool:
    """Any type but the plain ones and their unions is for the method itself to check."""
    options = get_args(declared) if isinstance(declared, UnionType) else [declared]
    return any(isinstance(value, _PLAIN_TYPES.get(option, object)) for option in options)


@dataclass(frozen=True)
class Method:
    """A baseline maps counts to scores; a learner maps training counts to a prior.

    Its keyword-only arguments declare its settings and their types; `**scoring` adds alpha, beta and delta.
    """

    label: str
    target: str | Callable[..., Any]  # "module.function" keeps torch unimported until it is needed
    learns_from: str | None = None  # "sources", "references" or "scores"; None for a baseline
    sees_test_topics: bool = False
    uses_references: bool = False  # to score a summary, as ROUGE does

    @property
    def kind(self) -> str:
        if self.sees_test_topics:
            return "training fit"
        if self.uses_references:
            return "uses references"
        return "untrained" if self.learns_from in (None, "sources") else f"learned from {self.learns_from}"

    @property
    def function(self) -> Callable[..., Any]:
        if not isinstance(self.target, str):
            return self.target
        module, _, name = self.target.rpartition(".")
        return getattr(import_module(f"klearn_utils.{module}"), name)

    @property
    def settings(self) -> dict[str, Any]:
        """The type of each setting, as the function declares it."""
        parameters = inspect.signature(self.function).parameters
        declared = {
            name: each.annotation for name, each in parameters.items() if each.kind is each.KEYWORD_ONLY
        }
        return declared | (get_type_hints(Scoring) if "scoring" in parameters else {})

    def accepted(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Those of `settings` that are this method's, each checked against its type."""
        declared = self.settings
        own = {name: value for name, value in settings.items() if name in declared}
        for name, value in own.items():
            if not _is_of_type(value, declared[name]):
                wanted = inspect.formatannotation(declared[name])
                raise KLearnError(f"The setting {name} of {self.label} takes {wanted}, not {value!r}.")
            if isinstance(value, float) and not np.isfinite(value):
                raise KLearnError(f"{name} must be a finite number, not {value}.")
        require_in_range(**{name: value for name, value in own.items() if name in Scoring.__annotations__})
        return own

    def learn(self, training: Any, **settings: Any) -> Prior:
        prior = self.function(training, **settings)
        if not isinstance(prior, Prior):
            raise KLearnError(
                f"{self.label} learns, so it must return a Prior, not a {type(prior).__name__}."
            )
        return prior

    def has_data_in(self, corpus: Corpus) -> bool:
        if self.uses_references or self.learns_from == "references":
            return corpus.has_references
        return self.learns_from != "scores" or corpus.has_scores


METHODS = {
    "length": Method("Length", "core.baselines.length"),
    "lexrank": Method("LexRank", "core.baselines.lexrank"),
    "icsi": Method("ICSI", "core.baselines.icsi"),
    "kl": Method("KL", "core.baselines.kl"),
    "js": Method("JS", "core.baselines.js"),
    "uniform": Method("Uniform", "core.baselines.uniform_prior"),
    "idf": Method("IDF", "toolkit.scorers.frequencies.idf", "sources"),
    "ms_u": Method("MS|U", "core.learners.closed_form.ms_u", "references"),
    "ms_d": Method("MS|D", "core.learners.closed_form.ms_d", "references"),
    "pm": Method("PM", "core.learners.gradient.pm", "references"),
    "hreg": Method("HREG", "core.learners.gradient.hreg", "scores"),
    "hpl": Method("HPL", "core.learners.gradient.hpl", "scores"),
    "optimal": Method("HPL, training fit", "core.learners.gradient.optimal", "scores", sees_test_topics=True),
    "edmundson": Method("Edmundson", "core.baselines.edmundson"),
    "kl_back": Method("KL to background", "core.baselines.kl_back"),
    "js_back": Method("JS to background", "core.baselines.js_back"),
    "redundancy": Method("Redundancy", "core.model.importance.redundancy"),
    "relevance": Method("Relevance", "core.model.importance.relevance"),
    "informativeness": Method("Informativeness", "core.model.importance.informativeness"),
    "importance": Method("Importance", "core.model.importance.importance"),
    "no_k": Method("No K (beta = 0)", "core.baselines.no_k"),
    "coverage": Method("Coverage", "toolkit.scorers.frequencies.coverage", "sources"),
    "rouge1": Method("ROUGE-1", "toolkit.scorers.rouge.rouge1", uses_references=True),
    "rouge2": Method("ROUGE-2", "toolkit.scorers.rouge.rouge2", uses_references=True),
    "hpl_plus": Method("HPL+", "toolkit.scorers.plus.hpl_plus", "scores"),
    "hpl_embed": Method("HPL+ embeddings", "toolkit.scorers.plus.hpl_embed", "scores"),
}
# "Best baseline" always means the best of these that was evaluated: the paper's six, and length.
BASELINES = ("length", "lexrank", "icsi", "kl", "js", "uniform", "idf")
LEARNERS = ("ms_u", "ms_d", "pm", "hreg", "hpl")
TABLE_1 = (*BASELINES, *LEARNERS, "optimal")
METRIC = "your metric"
GIVEN_PRIOR = "given prior"
_BUILT_IN = dict(METHODS)


def added_methods() -> list[str]:
    """The names that a plugin or a notebook has registered, or given to another method."""
    return [name for name, method in METHODS.items() if method is not _BUILT_IN.get(name)]


def label(name: str) -> str:
    return METHODS[name].label if name in METHODS else name


def kind(name: str) -> str:
    """What a table or a figure says of a method. A name that is not here is a column of the user's."""
    return "baseline" if name in BASELINES else METHODS[name].kind if name in METHODS else METRIC


def registered_name(name: str) -> str:
    """The name in `METHODS` that this one stands for, in whatever case either was typed."""
    if name in METHODS:
        return name
    return next((known for known in METHODS if known.casefold() == name.casefold()), name)


def method_names(names: Iterable[str] | str) -> list[str]:
    """The methods that `"a,b"` or `["a", "b"]` stands for; `table1` is all those of Table 1."""
    typed = names.replace(",", " ").split() if isinstance(names, str) else names
    expanded = (TABLE_1 if name.casefold() == "table1" else [registered_name(name)] for name in typed)
    return [name for several in expanded for name in several]


def choose(names: Iterable[str] | str, settings: Mapping[str, Any]) -> dict[str, Method]:
    """The named methods, once it is clear that each setting would change at least one of them."""
    wanted = method_names(names)
    if not wanted or not set(wanted) <= set(METHODS):
        unknown = some(name for name in wanted if name not in METHODS) or "was named"
        raise KLearnError(
            f"No method {unknown}. Choose from {', '.join(METHODS)}. For a prior, use --priors; for a method "
            "of your own, --plugin; for other scores, --metrics or --metrics-file."
        )
    chosen = {name: METHODS[name] for name in wanted}
    used = {name for method in chosen.values() if settings for name in method.accepted(settings)}
    if unused := [name for name in settings if name not in used]:
        raise KLearnError(f"{some(unused)} does not apply to {some(chosen)}.")
    return chosen
