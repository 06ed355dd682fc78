"""hpl_plus and hpl_embed, cross-validated within each corpus, and what each of their terms adds."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from klearn_utils._support.errors import UnavailableError
from klearn_utils.core.folds import fold_groups
from klearn_utils.core.model.theta import TERMS
from klearn_utils.reproduction.experiments.beyond_the_paper import better_simple, estimates
from klearn_utils.reproduction.study.display import say
from klearn_utils.reproduction.study.notebook import Study
from klearn_utils.toolkit.encoders.embeddings import SENTENCE_MODEL
from klearn_utils.toolkit.encoders.pretrained import load_model
from klearn_utils.toolkit.scorers.term_values import FAMILY, LEXICAL


def _why_not_embedded(study: Study, model: str, extras: bool) -> str:
    """Naming another model is a request for hpl_embed."""
    if model == SENTENCE_MODEL and not study.suite.downloads:
        return "This run downloads no English model; name another in `model`."
    if model == SENTENCE_MODEL and not extras:
        return "Set extras = True to run it."
    try:
        load_model(model)
    except UnavailableError as reason:
        return str(reason)
    return ""


def methods(study: Study, model: str, extras: bool) -> tuple[list[str], dict[str, Any]]:
    """The methods to run, and their settings."""
    chosen, settings = ["length", "uniform", "hpl_plus"], {"frequencies": study.frequencies}
    if reason := _why_not_embedded(study, model, extras):
        say(f"Left out: hpl_embed. {reason}")
        return chosen, settings
    return [*chosen, "hpl_embed"], settings | {"model": model}


def table(
    study: Study,
    corpora: Sequence[str],
    methods: Sequence[str],
    folds: int,
    seeds: Sequence[int],
    settings: Mapping[str, Any],
) -> pd.DataFrame:
    """Held-out tau, and the gain over `better_simple`. A topic's tau is its mean over the seeds of the folds."""
    rows = []
    for name in corpora:
        runs = [study.cross_validate(name, methods, folds=folds, seed=seed, **settings) for seed in seeds]
        taus = pd.concat([run.taus for run in runs]).groupby(level=0, sort=False).mean()
        groups = fold_groups(study.counts(name).corpus)
        for method, tau in taus.items():
            measures = {"tau": tau, "gain": tau - better_simple(taus)}
            rows.append({"corpus": name, "method": method} | estimates(measures, groups, seeds[0]))
    return pd.DataFrame(rows)


def ablation(
    study: Study, corpora: Sequence[str], method: str, folds: int, seed: int, settings: Mapping[str, Any]
) -> pd.DataFrame:
    """The change in held-out tau without each term. `learned_k` holds K at its start, the IDF prior."""
    terms = list(FAMILY if method == "hpl_embed" else LEXICAL)
    dropped = {term: [term] for term in (*terms, "learned_k")}
    dropped["all further terms"] = [term for term in terms if term not in TERMS]

    def tau(name: str, without: list[str]) -> float:
        run = study.cross_validate(name, [method], folds=folds, seed=seed, without=without, **settings)
        return run.taus[method].mean()

    changes = {
        name: pd.Series({row: tau(name, each) for row, each in dropped.items()}) - tau(name, [])
        for name in corpora
    }
    return pd.DataFrame(changes).round(6).rename_axis("without")
