from math import inf

import pandas as pd
import pytest

from klearn_utils.core.evaluation.statistics import Estimate
from klearn_utils.reproduction.claims.evidence import Evidence, gathered
from klearn_utils.reproduction.claims.statements import CLAIMS, Claim
from klearn_utils.reproduction.claims.verdicts import judge, tally, weigh
from klearn_utils.reproduction.study.artifacts import Artifacts


def around(low, high):
    return Estimate((low + high) / 2, low, high)


@pytest.mark.parametrize(
    ("predicted", "size", "interval", "expected"),
    [
        ((0, inf), 0.09, (0.02, 0.1), "holds"),
        ((0, inf), 0.09, (0.01, 0.02), "holds, smaller"),
        ((0, inf), 0.09, (-0.01, 0.1), "inconclusive"),
        ((0, inf), 0.09, (-0.01, 0.03), "does not hold"),
        ((0, inf), 0.09, (-0.03, -0.01), "reversed"),
        ((0, inf), None, (-0.01, 0.03), "inconclusive"),
        ((0, inf), None, (0, 0), "does not hold"),
        ((-0.3, 0.3), None, (-0.1, 0.2), "holds"),
        ((-0.3, 0.3), None, (0.4, 0.5), "does not hold"),
        ((0.5, inf), None, (float("nan"), float("nan")), "inconclusive"),
    ],
)
def test_the_rule(predicted, size, interval, expected):
    assert weigh(Claim("", "", "", predicted, size), around(*interval)) == expected


@pytest.fixture
def judged(tmp_path):
    """Records measurements as a notebook does, and gives the verdicts by id."""

    def verdicts(*records):
        evidence = Evidence(Artifacts(tmp_path), "mine")
        for record in records:
            evidence.record(*record)
        return judge(gathered(tmp_path)).set_index("id")

    return verdicts


def test_the_first_corpus_decides_and_those_that_disagree_are_named(judged):
    nothing, large = {"a shuffled K": around(-0.01, 0.01)}, around(0.1, 0.2)
    others = [("hpl_beats_uniform", name, large) for name in ("007", "NA")]
    row = judged(("hpl_beats_uniform", "near", around(-0.01, 0.02), nothing), *others).loc[
        "hpl_beats_uniform"
    ]
    assert list(row[["verdict", "corpus", "disagree"]]) == ["does not hold", "near", "007: holds; NA: holds"]


@pytest.mark.parametrize(
    ("null", "expected"),
    [
        ({"a shuffled K": around(0.1, 0.4)}, "holds"),
        ({"a shuffled K": around(0.8, 0.9)}, "true of any K"),
        ({"random groups": around(0.8, 0.9)}, "true of its null"),
        (None, "inconclusive"),
    ],
)
def test_a_claim_holds_only_if_its_null_fails(judged, null, expected):
    assert (
        judged(("document_between", "toy", around(0.9, 1), null)).loc["document_between", "verdict"]
        == expected
    )


def test_what_cannot_pass_or_was_not_measured_is_not_tallied(judged):
    verdicts = judged(("importance_generic", "toy", around(0, 0)), ("news_central", "toy", around(-2, -1)))
    assert list(verdicts["verdict"][["importance_generic", "importance_update", "not_idf"]]) == [
        "cannot pass",
        "needs TAC",
        "not measured",
    ]
    assert tally(verdicts) == "1 “reversed”"


def test_a_variant_never_decides(tmp_path):
    Evidence(Artifacts(tmp_path), "a").record("news_central", "variant", around(1, 2), decides=False)
    assert judge(gathered(tmp_path)).set_index("id").loc["news_central", "verdict"] == "not measured"
    Evidence(Artifacts(tmp_path), "b").record("news_central", "near", around(-2, -1))
    row = judge(gathered(tmp_path)).set_index("id").loc["news_central"]
    assert list(row[["verdict", "disagree"]]) == ["reversed", "variant: holds"]


def test_evidence_must_name_a_claim(judged):
    with pytest.raises(KeyError, match="No claim"):
        judged(("hpl beats uniform", "toy", around(0, 1)))


def test_a_gain_is_the_papers_own():
    assert (CLAIMS["ms_d_beats_uniform"].size, CLAIMS["ms_d_beats_baselines"].size) == (0.093, 0.053)
    assert len(judge(pd.DataFrame())) == len(CLAIMS)
