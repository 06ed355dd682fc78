"""Table 1 as it is saved and as it is shown: ours, under the released conventions, and the paper's."""

from collections.abc import Mapping, Sequence

import pandas as pd

from klearn_utils.core.corpus import Corpus
from klearn_utils.core.evaluation.statistics import Estimate, mean_interval
from klearn_utils.reproduction.study import paper
from klearn_utils.reproduction.study.suites import title
from klearn_utils.toolkit.corpora.catalog import BUILT_IN
from klearn_utils.toolkit.evaluation.results import Evaluation
from klearn_utils.toolkit.methods.registry import BASELINES, LEARNERS, METHODS, choose, label


def rows(methods: str | None, corpus: Corpus) -> list[str]:
    """The methods asked for, or else the paper's with `no_k`; less any that the corpus has no data for."""
    chosen = choose(methods or [*BASELINES, "no_k", *LEARNERS, "optimal"], {})
    return [name for name in chosen if METHODS[name].has_data_in(corpus)]


def describe(corpus: Corpus) -> dict[str, object]:
    record = BUILT_IN.get(corpus.name.partition("+")[0])
    about = {"sources": record.genre, "human score": next(iter(record.criteria.values()))} if record else {}
    summaries = round(sum(len(topic.summaries) for topic in corpus) / len(corpus))
    return {"corpus": title(corpus.name), "topics": len(corpus), "summaries a topic": summaries, **about}


def assemble(
    results: Mapping[str, Evaluation], released: Mapping[str, pd.DataFrame], seed: int
) -> pd.DataFrame:
    """A row for each corpus and method. `released` has `conventions.by_topic` for some corpora."""
    table = pd.concat([result.table() for result in results.values()]).set_index(["corpus", "method"])
    columns = ["released_tau", "released_tau_low", "released_tau_high", "released_mr"]
    cells = {
        (name, method): (*mean_interval(taus, seed), found["mr", method].mean())
        for name, found in released.items()
        for method, taus in found["tau"].items()
    }
    theirs = pd.DataFrame(
        [cells.get(key, [None] * 4) for key in table.index], table.index, columns, dtype=float
    )
    return table.join(theirs).reset_index().join(paper.TABLE_1, on="method")


def _p(value: float) -> str | float:
    return "<0.001" if value < 0.001 else value


def readable(table: pd.DataFrame, corpus: str) -> pd.DataFrame:
    """One corpus's rows, less any column that is empty."""
    own = table[table["corpus"] == corpus]
    ranks = own[["mr", "released_mr", "paper_mr"]].map("{:.1f}".format, na_action="ignore")
    shown = {
        "method": own["method"].map(label),
        "τ [95% interval]": [str(Estimate(*ends)) for ends in own[["tau", "tau_low", "tau_high"]].to_numpy()],
        "gain": own["gain"]
        .map("{:+.3f}".format, "ignore")
        .mask(own["method"] == own["best_baseline"], "best baseline"),
        "p (Holm)": own["p_holm"].map(_p),
        "MR": ranks["mr"],
        "released τ": own["released_tau"],
        "released MR": ranks["released_mr"],
        "paper's τ": own["paper_tau"],
        "paper's MR": ranks["paper_mr"],
    }
    return pd.DataFrame(shown).dropna(axis=1, how="all")


def across(table: pd.DataFrame, corpora: list[str]) -> pd.DataFrame:
    """Tau alone, with a column for each corpus."""
    wide = table.pivot(index="method", columns="corpus", values="tau")
    return wide.loc[table["method"].unique(), corpora].rename(index=label, columns=title)


def panels(table: pd.DataFrame, corpora: list[str]) -> pd.DataFrame:
    """The table of the interval plot: these corpora, and then the paper's. A training fit would squash the rest."""
    ours = table[table["kind"] != "training fit"].set_index("corpus").loc[corpora].reset_index()
    first = ours[ours["corpus"] == corpora[0]].dropna(subset="paper_tau")
    theirs = first[["method", "kind"]].assign(corpus="The paper's figures", tau=first["paper_tau"])
    ours = ours.assign(corpus=ours["corpus"].map(title))[
        ["corpus", "method", "kind", "tau", "tau_low", "tau_high"]
    ]
    return pd.concat([ours, theirs], ignore_index=True)


def over_uniform(pairs: pd.DataFrame, corpora: Sequence[str]) -> pd.DataFrame:
    """From `Evaluation.pairs`, a row a corpus."""
    shown: dict[str, dict[str, object]] = {title(name): {} for name in corpora}
    for row in pairs[pairs["corpus"].isin(corpora) & (pairs["other"] == "uniform")].itertuples():
        if row.method in ("no_k", "ms_d", "hpl"):
            shown[title(row.corpus)][label(row.method)] = str(Estimate(row.estimate, row.low, row.high))
            shown[title(row.corpus)][f"detectable ({label(row.method)})"] = row.detectable
    table = pd.DataFrame.from_dict(shown, "index").rename_axis("corpus")
    return table.drop(columns=f"detectable ({label('no_k')})", errors="ignore")


def answer(result: Evaluation, learned: Sequence[str]) -> str:
    """In a sentence, which of these learners are clearly ahead of each rival."""
    rivals = {"uniform": "a uniform K", result.best_baseline: "the best baseline", "no_k": "no K at all"}
    parts = []
    for rival, name in rivals.items():
        if learned and rival in result.taus:
            ahead = [label(method) for method in learned if result.difference(method, str(rival)).low > 0]
            parts.append(
                f"{' and '.join(ahead) or 'no learned K'} clearly {'beat' if len(ahead) > 1 else 'beats'} {name}"
            )
    best = result.taus.drop(columns="optimal", errors="ignore").mean().idxmax()
    return (
        f"Under our conventions, {'; '.join(parts)}." if parts else f"{label(best)} agrees best with people."
    )
