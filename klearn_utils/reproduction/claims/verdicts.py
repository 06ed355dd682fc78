"""The two questions asked of each claim: does its number come out, and is it evidence of knowledge?"""

from math import inf
from typing import NamedTuple

import pandas as pd

from klearn_utils.core.evaluation.statistics import Estimate
from klearn_utils.reproduction.claims.evidence import unpaired_difference
from klearn_utils.reproduction.claims.statements import CLAIMS, Claim
from klearn_utils.reproduction.study.readings import WITH_PEOPLE, Reading
from klearn_utils.reproduction.study.suites import title

HOLDS, SMALLER, NOT_FOUND, UNCLEAR = "holds", "holds, smaller", "not found", "unclear"
NOT_TESTED = "not tested"
COLUMNS = [
    *("id", "kind", "claim", "verdict", "corpus", "ours", "null", "disagree", "beside", "measure"),
    *("predicted", "paper", "source", "central", "reason", "their_steps", "comes_out", "smoothed", "skipped"),
]


class Verdict(NamedTuple):
    word: str
    reason: str

    @property
    def holds(self) -> bool:
        return self.word in (HOLDS, SMALLER)


class Measurement(NamedTuple):
    """An effect, the same measurement where there is nothing real to find, and the first less the second."""

    effect: Estimate
    null_name: str
    null: Estimate
    beyond_null: Estimate

    @classmethod
    def of(cls, row: pd.Series) -> "Measurement":
        effect, null, beyond = (
            Estimate(*row.reindex([prefix + end for end in Estimate._fields]).astype(float))
            for prefix in ("", "null_", "beyond_")
        )
        if pd.isna(beyond.estimate):  # release 1.1 saved none
            beyond = unpaired_difference(effect, null)
        return cls(effect, "" if pd.isna(null.estimate) else row["null"], null, beyond)


def _inside(claim: Claim, found: Estimate) -> bool:
    return claim.predicted[0] < found.low and found.high < claim.predicted[1]


def _outside(claim: Claim, found: Estimate) -> bool:
    return found.high <= claim.predicted[0] or found.low >= claim.predicted[1]


def _weigh_no_difference(claim: Claim, found: Measurement) -> Verdict:
    if _inside(claim, found.effect):
        also = f", but so it is with {found.null_name}" if _inside(claim, found.null) else ""
        return Verdict(HOLDS, f"it is {_predicted(claim)}{also}")
    if _outside(claim, found.effect):
        return Verdict(NOT_FOUND, f"it is not {_predicted(claim)}")
    return Verdict(UNCLEAR, "its interval crosses the margin")


def weigh(claim: Claim, found: Measurement) -> Verdict:
    """The rule, for one reading. The first verdict that applies is taken."""
    if claim.no_difference:
        return _weigh_no_difference(claim, found)
    effect, null = found.effect, found.null_name
    direction = 1 if claim.predicted[1] == inf else -1
    ends = direction * found.beyond_null.low, direction * found.beyond_null.high
    least, most = min(ends), max(ends)
    below_the_paper = claim.size is not None and effect.high < claim.size
    if _inside(claim, effect) and least > 0:
        if below_the_paper:
            return Verdict(SMALLER, f"it is more than with {null}, and less than in the paper")
        slight = ", though by too little to matter" if most < claim.smallest else ""
        return Verdict(HOLDS, f"it is stronger than with {null}{slight}")
    if _inside(claim, effect) and not null:
        return Verdict(UNCLEAR, "no null was run")
    if _inside(claim, effect):
        if most < claim.smallest:
            return Verdict(NOT_FOUND, f"it is as true with {null}")
        return Verdict(NOT_FOUND if below_the_paper else UNCLEAR, f"it cannot be told from {null}")
    if effect.low == effect.high:
        return Verdict(NOT_FOUND, "there is no effect at all")
    if _outside(claim, effect):
        is_threshold = 0 not in claim.predicted
        return Verdict(
            NOT_FOUND, f"it is not {_predicted(claim)}" if is_threshold else "it goes the other way"
        )
    if below_the_paper:
        return Verdict(NOT_FOUND, "any effect is well below the paper's")
    if most < claim.smallest:
        return Verdict(NOT_FOUND, f"it is no stronger than with {null}")
    return Verdict(UNCLEAR, "the interval is too wide to tell")


def comes_out(claim: Claim, found: Estimate) -> str:
    """Whether the authors' steps give their result: on its side, and not clearly short of its size."""
    if _outside(claim, found):
        return "no"
    if not _inside(claim, found):
        return "no" if claim.size and found.high < claim.size else "unclear"
    return "smaller" if claim.size and found.high < claim.size else "yes"


def _predicted(claim: Claim) -> str:
    least, most = claim.predicted
    if most == inf:
        return f"{claim.size:.3g}" if claim.size else f"above {least:g}"
    return f"below {most:g}" if least == -inf else f"between {least:g} and {most:g}"


def _judged(claim: Claim, rows: pd.DataFrame) -> dict[str, str]:
    """The first row decides, but a claim that holds with people in the ranking is never called not found."""
    found = [Measurement.of(row) for _, row in rows.iterrows()]
    said = [weigh(claim, each) for each in found]
    names, readings = rows["corpus"].map(title).tolist(), rows["reading"].tolist()
    deciding, verdict = found[0], said[0]
    upholding = [
        reading for reading, own in zip(readings, said, strict=True) if reading in WITH_PEOPLE and own.holds
    ]
    if verdict.word == NOT_FOUND and upholding:
        verdict = Verdict(UNCLEAR, f"{verdict.reason}, yet it holds {upholding[0]}")
    if claim.limit and not verdict.holds:
        verdict = Verdict(verdict.word, f"{verdict.reason}; but {claim.limit}")
    cells = {
        reading: f"{each.effect}, {own.word}"
        for reading, each, own in zip(readings, found, said, strict=True)
    }
    caveat = rows["caveat"].iloc[0]
    return {
        "verdict": verdict.word,
        "reason": verdict.reason,
        "corpus": names[0],
        "ours": f"{deciding.effect} ({caveat})" if caveat else str(deciding.effect),
        "null": f"{deciding.null_name}: {deciding.null}" if deciding.null_name else "",
        "smoothed": cells.get(Reading.SMOOTHED, ""),
        "skipped": cells.get(Reading.SKIPPED, ""),
        "disagree": "; ".join(
            f"{name}: {own.word}"
            for name, reading, own in zip(names, readings, said, strict=True)
            if reading not in tuple(Reading) and own.word != UNCLEAR and own.holds != verdict.holds
        ),
        "beside": "; ".join(
            f"{name}: {each.effect}" for name, each in zip(names[1:], found[1:], strict=True)
        ),
    }


def _row(key: str, claim: Claim, rows: pd.DataFrame) -> dict[str, object]:
    row: dict[str, object] = {"id": key, "kind": claim.kind, "claim": claim.text, "measure": claim.measure}
    row |= {
        "predicted": _predicted(claim),
        "paper": claim.paper,
        "source": claim.source,
        "central": claim.central,
    }
    is_theirs = rows["reading"] == Reading.THEIR_STEPS
    if is_theirs.any() and claim.kind == "paper":
        found = Measurement.of(rows[is_theirs].iloc[0]).effect
        row |= {"their_steps": str(found), "comes_out": comes_out(claim, found)}
    ours = rows[~is_theirs].assign(first=rows["reading"] == Reading.SYSTEMS)
    if ours["decides"].any():
        row |= _judged(claim, ours.sort_values(["decides", "first"], ascending=False, kind="stable"))
    else:
        reason = "it needs TAC's licensed documents" if claim.needs_tac else "this run did not measure it"
        row |= {"verdict": NOT_TESTED, "reason": reason}
    if claim.untestable:
        row |= {
            "verdict": NOT_TESTED,
            "reason": claim.untestable,
            "smoothed": "",
            "skipped": "",
            "disagree": "",
        }
    return row


def judge(evidence: pd.DataFrame) -> pd.DataFrame:
    """A row for each claim, from the rows that `Evidence` saves."""
    needed = ["id", "corpus", "estimate", "decides", "reading", "caveat"]
    evidence = evidence.reindex(columns=evidence.columns.union(needed)).dropna(subset="estimate")
    evidence = evidence.astype({"reading": object, "caveat": object}).fillna({"reading": "", "caveat": ""})
    rows = [_row(key, claim, evidence[evidence["id"] == key]) for key, claim in CLAIMS.items()]
    return pd.DataFrame(rows, columns=COLUMNS, dtype=object).fillna("").astype({"central": bool})


def without_verdicts(verdicts: pd.DataFrame) -> pd.DataFrame:
    """The claims that were measured, with the measurements alone."""
    measured = verdicts[verdicts["ours"] != ""]
    return measured.assign(verdict="not judged", reason="", comes_out="", disagree="", beside="")
