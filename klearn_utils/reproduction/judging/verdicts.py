"""The rule that turns recorded evidence into a verdict on each claim."""

from math import inf

import pandas as pd

from klearn_utils.evaluation.statistics import Estimate
from klearn_utils.reproduction.judging.claims import CLAIMS, Claim
from klearn_utils.reproduction.suites import title

TALLIED = (
    "holds",
    "holds, smaller",
    "true of any K",
    "true of its null",
    "inconclusive",
    "does not hold",
    "reversed",
)
_SIDE = {"holds": 1, "holds, smaller": 1, "inconclusive": 0, "does not hold": -1, "reversed": -1}


def weigh(claim: Claim, found: Estimate) -> str:
    """What one 95% interval says of a claim."""
    least, most = claim.predicted
    if least < found.low and found.high < most:
        return "holds, smaller" if claim.size and found.high < claim.size else "holds"
    if claim.predicted == (0, inf) and found.high < 0:
        return "reversed"
    ruled_out = found.high <= least or found.low >= most or (claim.size and found.high < claim.size)
    return "does not hold" if ruled_out else "inconclusive"


def _predicted(claim: Claim) -> str:
    least, most = claim.predicted
    if most == inf:
        return f"{claim.size:.3g}" if claim.size else f"above {least:g}"
    return f"below {most:g}" if least == -inf else f"between {least:g} and {most:g}"


def _judged(claim: Claim, rows: pd.DataFrame) -> dict[str, str]:
    """The first row decides. A claim holds only if its check fails on the null."""
    found = [Estimate(*row) for row in rows[list(Estimate._fields)].to_numpy()]
    said = [weigh(claim, each) for each in found]
    corpora, first = rows["corpus"].map(title).tolist(), rows.iloc[0]
    verdict, null = said[0], ""
    if pd.notna(first["null_estimate"]):
        on_null = Estimate(*first[[f"null_{end}" for end in Estimate._fields]])
        passes = _SIDE[weigh(claim, on_null)] > 0
        null = f"{first['null']}: {on_null}, where the claim {'also holds' if passes else 'does not hold'}"
        if passes and _SIDE[verdict] > 0:
            verdict = "true of any K" if "K" in first["null"] else "true of its null"
    elif _SIDE[verdict] > 0:
        verdict, null = "inconclusive", "none was run"
    others = list(zip(corpora, found, said, strict=True))[1:]
    return {
        "verdict": verdict,
        "corpus": corpora[0],
        "ours": f"{found[0]} ({caveat})" if (caveat := first.get("caveat")) else str(found[0]),
        "null": null,
        "disagree": "; ".join(
            f"{name}: {own}" for name, _, own in others if _SIDE[own] not in (0, _SIDE[said[0]])
        ),
        "beside": "; ".join(f"{name}: {each}, {own}" for name, each, own in others),
    }


def judge(evidence: pd.DataFrame) -> pd.DataFrame:
    """A row for each claim, from the rows that `Evidence` saves."""
    measured = {}
    if len(evidence):
        ordered = evidence.dropna(subset="estimate").sort_values("decides", ascending=False, kind="stable")
        measured = {key: own for key, own in ordered.groupby("id") if own["decides"].any()}
    rows = []
    for key, claim in CLAIMS.items():
        row = {"id": key, "kind": claim.kind, "claim": claim.text}
        row |= {"verdict": "needs TAC" if claim.needs_tac else "not measured"}
        row |= dict.fromkeys(("corpus", "ours", "null", "disagree", "beside"), "")
        row |= _judged(claim, measured[key]) if key in measured else {}
        row |= {"verdict": "cannot pass", "null": claim.untestable} if claim.untestable else {}
        about = {"measure": claim.measure, "predicted": _predicted(claim), "paper": claim.paper}
        rows.append(row | about | {"source": claim.source, "central": claim.central})
    return pd.DataFrame(rows)


def without_verdicts(verdicts: pd.DataFrame) -> pd.DataFrame:
    """The claims that were measured, with the measurements alone."""
    measured = verdicts[verdicts["ours"] != ""]
    nulls = measured["null"].str.replace(r", where the claim .*", "", regex=True)
    return measured.assign(verdict="not judged", null=nulls, disagree="", beside="")


def tally(verdicts: pd.DataFrame) -> str:
    counted = verdicts["verdict"].value_counts()
    return (
        ", ".join(f"{counted[verdict]} “{verdict}”" for verdict in TALLIED if verdict in counted)
        or "none measured"
    )
