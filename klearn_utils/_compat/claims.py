"""Release 1.0's claims and rule, which judge evidence that is named as 1.0's notebooks name it."""

from dataclasses import dataclass
from math import inf

import pandas as pd
from scipy.stats import norm

from klearn_utils.core.evaluation.statistics import Estimate
from klearn_utils.reproduction.claims import verdicts
from klearn_utils.reproduction.study import paper
from klearn_utils.toolkit.methods.registry import label

VERDICTS = ("holds", "holds in part", "inconclusive", "does not hold", "needs TAC")
MARGIN = 0.02  # a difference in tau smaller than this counts as none
LOW_CORRELATION = 0.3


@dataclass(frozen=True)
class Claim:
    text: str
    paper: str  # its evidence
    notebook: str
    tests: str  # a pattern for the names under which that notebook records measurements
    predicted: tuple[float, float] = (0, inf)
    needs_tac: bool = False


def _cells(table: pd.Series, *rows: str, what: str = "τ") -> str:
    return f"{what}: " + ", ".join(f"{label(row)} {table[row]:g}" for row in rows)


def _tau(*methods: str) -> str:
    return _cells(paper.TABLE_1["paper_tau"], *methods)


def _rouge(*systems: str) -> str:
    table = paper.TABLE_4["paper_rouge2_2008"].rename(lambda system: system.removeprefix("Genetic, "))
    return _cells(table, *systems, what="ROUGE-2 on TAC-2008")


_RANKS = _cells(paper.TABLE_1["paper_mr"], "ms_d", "hpl", "uniform", what="MR")
_GENERIC, _UPDATE = paper.IMPORTANCE["paper_generic"], paper.IMPORTANCE["paper_update"]

# fmt: off
CLAIMS = {
    "KLearn (2020)": [
        Claim("MS|D agrees with people better than its baselines", _tau("ms_d", "idf"), "01", "ms_d − best.*"),
        Claim("HPL agrees with people better than its baselines", _tau("hpl", "idf"), "01", "hpl − best.*"),
        Claim("MS|U, which ignores the documents, beats the baselines", _tau("ms_u", "idf"), "01", "ms_u − best.*"),
        Claim("PM beats the baselines", _tau("pm", "idf"), "01", "pm − best.*"),
        Claim("PM is no better than MS|D", _tau("pm", "ms_d"), "01", "pm − ms_d", (-inf, MARGIN)),
        Claim("MS|D and HPL are about equal", _tau("ms_d", "hpl"), "01", "ms_d − hpl", (-MARGIN, MARGIN)),
        Claim("HPL beats HREG", _tau("hpl", "hreg"), "01", "hpl − hreg"),
        Claim("HREG is no better than a uniform K", _tau("hreg", "uniform"), "01", "hreg − uniform",
              (-inf, MARGIN)),
        Claim("A K from IDF beats a uniform one", _tau("idf", "uniform"), "01", "idf − uniform"),
        Claim("A learned K ranks references higher than a uniform one", _RANKS, "01", "places gained.*"),
        Claim("HPL fits its training data better than new topics", _tau("optimal", "hpl"), "01", "optimal − hpl"),
        Claim("MS|D fits a TAC year in about two seconds or less", f"About {paper.MS_D_SECONDS} s", "01",
              "seconds.*", (0, 1.5 * paper.MS_D_SECONDS), needs_tac=True),
        Claim("Table 1's values come out on TAC, to 0.01", _tau("js", "kl", "ms_d"), "11", ".* published τ",
              (-0.01, 0.01), needs_tac=True),
        Claim("A document usually lies between its summary and K", "Fig. 2, six topics", "02", "share between.*",
              (0.5, inf)),
        Claim("That geometry is stronger for the inferred K than for any K", "Fig. 2, with no control", "02",
              "margin.*"),
        Claim("Words such as said and also are known", "Table 2", "03", "percentile of its known.*", (0.5, inf)),
        Claim("Words such as kill and nation are unknown", "Table 2", "03", "percentile of its unknown.*",
              (-inf, 0.5)),
        Claim("Known words are frequent, and unknown ones rare", "Table 2", "03", "log count, known − unknown words"),
        Claim("Politics and the military are better known than television, games and universities",
              "Six LDA topics", "03", "log K.*"),
        Claim("News lies at the centre of the domains", "Fig. 3b", "04", "mean divergence.*"),
        Claim("News domains have similar priors", "Fig. 3b", "04", "divergence from news.*"),
        Claim("News priors transfer best to news", "Fig. 3b", "04", "τ, news.*"),
        Claim("Averaging annotators improves agreement", "Fig. 4a", "04",
              "averaged annotators − one prior.*"),
        Claim("Which annotators are averaged moves τ by under 0.01", "Fig. 4a, small error bars", "04",
              "deviation of τ.*", (-inf, 0.01)),
        Claim("Averaging domains improves agreement", "Fig. 4a", "04", "averaged all domains − one prior"),
        Claim("Averaging non-news domains improves agreement on news", "Fig. 4a", "04",
              "averaged non-news domains − one prior"),
        Claim("The gain from averaging is shared knowledge, not mere shrinking", "Fig. 4a, with no control", "04",
              "averaged .* − one, shrunk to 1/m"),
        Claim("Averaging annotators approaches the optimal K, more than a uniform K does", "Fig. 4b, with no control",
              "04", "KL to optimal.*"),
        Claim("Every averaged prior resembles the optimal K", "Fig. 5", "04", "ρ with optimal.*",
              (LOW_CORRELATION, inf)),
        Claim("A learned K extracts better summaries than a uniform one",
              _rouge("HPL", "MS|D", "uniform"), "05", "(ROUGE|Mover).* − uniform"),
        Claim("Its extracts are within 0.01 of the best baseline's, or better", _rouge("HPL", "ICSI"), "05",
              "(ROUGE|Mover).* − best baseline", (-0.01, inf)),
        Claim("K has a low correlation with IDF", "Fig. 8", "06", "ρ of K with IDF",
              (-LOW_CORRELATION, LOW_CORRELATION)),
        Claim("Domains' priors differ more than annotators'", "Figs. 6 and 7", "07", "divergence, domains.*"),
    ],
    "The importance model (2019)": [
        Claim("The importance score beats every baseline on generic summaries",
              _cells(_GENERIC, "importance", "js", "kl"), "08", "generic, .* baseline"),
        Claim("The importance score beats every baseline on update summaries",
              _cells(_UPDATE, "importance", "edmundson"), "08", "update, .* baseline", needs_tac=True),
        Claim("The importance score beats each of its terms alone",
              _cells(_GENERIC, "importance", "relevance"), "08", ".* single term"),
        Claim("The importance distribution resembles the references", "One topic", "08", "ρ of D/K.*"),
        Claim("Higher summarizability goes with more varied references", "Argued, not measured", "08",
              "ρ of summarizability.*"),
        Claim("With a background as K, a summary repeats less of it", "Argued, not measured", "08",
              "repeated share.*"),
    ],
}
# fmt: on


def weigh(measurements: pd.DataFrame, predicted: tuple[float, float]) -> tuple[int, int]:
    """How many rows of (estimate, low, high), with 95% intervals, support a claim; how many contradict it."""
    widen = norm.isf(0.025 / max(len(measurements), 1)) / norm.isf(0.025)  # Bonferroni
    centre = measurements["estimate"]
    low, high = (centre + widen * (measurements[end] - centre) for end in ("low", "high"))
    supports = (low > predicted[0]) & (high < predicted[1])
    contradicts = (high < predicted[0]) | (low > predicted[1])
    return int(supports.sum()), int(contradicts.sum())


def verdict(measurements: pd.DataFrame, predicted: tuple[float, float]) -> str:
    """The rule."""
    supporting, contradicting = weigh(measurements, predicted)
    if supporting:
        return "holds" if supporting == len(measurements) else "holds in part"
    return "does not hold" if contradicting else "inconclusive"


def _in_words(low: float, high: float) -> str:
    if high == inf:
        return f"above {low:g}"
    return f"below {high:g}" if low == -inf else f"between {low:g} and {high:g}"


def judge(evidence: pd.DataFrame, has_tac: bool = False) -> pd.DataFrame:
    """A row for each claim, from rows of (test, corpus, estimate, low, high). Today's evidence gets today's rule."""
    if "id" in evidence:
        return verdicts.judge(evidence)
    evidence = evidence.reindex(columns=["test", "corpus", *Estimate._fields]).dropna()
    rows = []
    for source, claims in CLAIMS.items():
        for claim in claims:
            own = evidence[evidence["test"].astype(str).str.fullmatch(claim.tests)]
            untestable = claim.needs_tac and not has_tac and own.empty
            supporting, contradicting = weigh(own, claim.predicted)
            balance = f"{supporting} for, {contradicting} against, of {len(own)}"
            ours = [
                f"{test}: "
                + ", ".join(f"{Estimate(*row[2:])} on {row[1]}" for row in of_test.itertuples(index=False))
                for test, of_test in own.groupby("test", sort=False)
            ]
            rows.append(
                {
                    "claim": claim.text,
                    "verdict": "needs TAC" if untestable else verdict(own, claim.predicted),
                    "source": source,
                    "paper": claim.paper,
                    "ours": "; ".join(ours) or f"Not measured in this run (notebook {claim.notebook}).",
                    "corpus": ", ".join(own["corpus"].unique()),
                    "predicted": _in_words(*claim.predicted),
                    "measurements": balance if len(own) else "",
                    "notebook": claim.notebook,
                }
            )
    return pd.DataFrame(rows)
