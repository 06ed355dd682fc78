"""What Peyrard and West released: priors fitted on the real TAC and domain data, and some results."""

import json
from typing import Any

import pandas as pd

from klearn_utils.data.downloads import fetch
from klearn_utils.model.frequencies import wikipedia
from klearn_utils.model.prior import Prior, average
from klearn_utils.text.units import Words

NEWS = ("CNN-DM", "X-Sum", "NYT", "LiveBlogs", "TAC2008", "TAC2009")


def _read(name: str) -> Any:
    return json.loads(next(path for path in fetch("released") if path.name == name).read_bytes())


def _prior(weights: dict[str, float]) -> Prior:
    """A released prior has no `unseen`, so it gets its smallest weight; its stems get Wikipedia's words."""
    words = wikipedia(Words())[0]["word"].reindex(list(weights)).dropna().to_dict()
    return Prior.normalised(weights, min(weights.values()), method="released", words=words)


def annotators() -> dict[str, Prior]:
    return {name: _prior(entry["K"]) for name, entry in sorted(_read("assessors_Ks.json").items())}


def domains() -> dict[str, Prior]:
    return {name: _prior(entry["K"]) for name, entry in sorted(_read("domain_Ks.json").items())}


def optimal() -> Prior:
    """The mean of their ten runs."""
    return average([_prior(weights) for weights in _read("optimal_K_1_.json")])


def flatness(prior: Prior) -> str:
    """How far a prior's weights stray from their median, in a sentence."""
    table = prior.table()
    top, *rest = table["weight"] / table["weight"].median()
    return (
        f"Its top word, “{table['word'].iloc[0]}”, has {top:.1f} times the median weight; "
        f"every other has between {min(rest):.2f} and {max(rest):.2f} times."
    )


def results() -> pd.DataFrame:
    """Their cross-validated tau and mean rank, for each TAC year."""
    table = pd.DataFrame(_read("model_comparison_cv.json"))
    return pd.DataFrame(
        {
            "corpus": table["dataset"].str[:7].str.lower(),
            "method": table["learner"].map({"MS_D": "ms_d", "JS(S||D)": "js", "KL(S||D)": "kl"}),
            "their_tau": table["performance-tau"],
            "their_mr": table["MR-ref"],
        }
    )
