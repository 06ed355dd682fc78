"""The rule for verdicts, and the sentences that report them."""

from math import inf, nan

import pandas as pd
import pytest

from klearn_utils.core.evaluation.statistics import Estimate
from klearn_utils.reproduction.claims.evidence import Evidence, gathered
from klearn_utils.reproduction.claims.statements import CLAIMS, Claim
from klearn_utils.reproduction.claims.verdicts import Measurement, comes_out, judge, weigh
from klearn_utils.reproduction.experiments.claims import Answer
from klearn_utils.reproduction.study.artifacts import Artifacts
from klearn_utils.reproduction.study.readings import Reading
from klearn_utils.reproduction.study.suites import OFFLINE, OPEN


def around(low, high):
    return Estimate((low + high) / 2, low, high)


NOTHING = {"a shuffled K": around(-0.001, 0.001)}


@pytest.mark.parametrize(
    ("predicted", "size", "effect", "beyond_null", "expected"),
    [
        ((0, inf), 0.09, (0.02, 0.1), (0.01, 0.1), "holds"),
        ((0, inf), 0.09, (0.01, 0.02), (0.005, 0.02), "holds, smaller"),
        ((0, inf), 0.09, (0.01, 0.02), (-0.01, 0.02), "not found"),
        ((0, inf), 0.09, (-0.01, 0.1), (-0.01, 0.1), "unclear"),
        ((0, inf), 0.09, (-0.01, 0.03), (-0.01, 0.03), "not found"),
        ((0, inf), 0.09, (-0.03, -0.01), (0.01, 0.02), "not found"),
        ((0, inf), None, (-0.01, 0.03), (-0.01, 0.03), "unclear"),
        ((0, inf), None, (-0.01, 0.03), (-0.01, 0.005), "not found"),
        ((0.5, inf), None, (0.9, 1), (-0.005, 0.005), "not found"),
        ((0.5, inf), None, (0.9, 1), (-0.05, 0.05), "unclear"),
        ((-inf, 0.5), None, (0.1, 0.2), (-0.4, -0.2), "holds"),
        ((-inf, 0.5), None, (0.1, 0.2), (0.1, 0.2), "not found"),
        ((0.5, inf), None, (nan, nan), (nan, nan), "unclear"),
    ],
)
def test_the_rule(predicted, size, effect, beyond_null, expected):
    found = Measurement(around(*effect), "a shuffled K", around(0, 0), around(*beyond_null))
    assert weigh(Claim("", "", "", predicted, size), found).word == expected


@pytest.mark.parametrize(
    ("effect", "expected"), [((-0.1, 0.2), "holds"), ((0.4, 0.5), "not found"), ((0.2, 0.4), "unclear")]
)
def test_a_claim_of_no_difference_is_held_to_its_margin(effect, expected):
    found = Measurement(around(*effect), "a shuffled K", around(0, 0.1), around(nan, nan))
    verdict = weigh(CLAIMS["not_idf"], found)
    assert verdict.word == expected
    assert ("so it is with a shuffled K" in verdict.reason) == (expected == "holds")


@pytest.mark.parametrize(
    ("effect", "expected"),
    [((0.05, 0.11), "yes"), ((0.01, 0.04), "smaller"), ((-0.01, 0.04), "no"), ((-0.01, 0.1), "unclear")],
)
def test_whether_a_number_comes_out(effect, expected):
    assert comes_out(CLAIMS["ms_d_beats_uniform"], around(*effect)) == expected


@pytest.fixture
def evidence(tmp_path):
    return Evidence(Artifacts(tmp_path), "mine")


def verdict_on(evidence, claim):
    return judge(gathered(evidence.artifacts.folder)).set_index("id").loc[claim]


def test_the_first_corpus_decides_and_those_that_disagree_are_named(evidence):
    evidence.record("hpl_beats_uniform", "near", around(-0.01, 0.02), NOTHING)
    for name in ("007", "NA"):
        evidence.record("hpl_beats_uniform", name, around(0.1, 0.2), NOTHING)
    row = verdict_on(evidence, "hpl_beats_uniform")
    assert list(row[["verdict", "corpus", "disagree"]]) == ["not found", "near", "007: holds; NA: holds"]


def test_systems_decide_and_the_authors_steps_answer_the_other_question(evidence):
    claim = "ms_d_beats_uniform"
    evidence.record(claim, "all", around(0.06, 0.11), reading=Reading.THEIR_STEPS)
    evidence.record(claim, "all", around(-0.03, -0.01), NOTHING, reading=Reading.SMOOTHED)
    evidence.record(claim, "systems", around(0.01, 0.02), NOTHING, reading=Reading.SYSTEMS)
    row = verdict_on(evidence, claim)
    assert list(row[["comes_out", "verdict", "corpus"]]) == ["yes", "holds, smaller", "systems"]
    assert row["smoothed"].endswith("not found")


def test_a_claim_that_holds_with_people_is_never_not_found(evidence):
    evidence.record("hpl_beats_uniform", "systems", around(-0.01, 0.01), NOTHING, reading=Reading.SYSTEMS)
    assert verdict_on(evidence, "hpl_beats_uniform")["verdict"] == "not found"
    evidence.record("hpl_beats_uniform", "all", around(0.02, 0.04), NOTHING, reading=Reading.SKIPPED)
    assert verdict_on(evidence, "hpl_beats_uniform")["verdict"] == "unclear"


def test_without_a_null_nothing_holds(evidence):
    evidence.record("known_words", "toy", around(0.9, 1))
    assert list(verdict_on(evidence, "known_words")[["verdict", "reason"]]) == [
        "unclear",
        "no null was run",
    ]


def test_what_cannot_be_tested_says_why(evidence):
    evidence.record("importance_generic", "toy", around(0, 0))
    reasons = {
        "importance_generic": "by algebra",
        "importance_update": "licensed",
        "not_idf": "did not measure",
    }
    for claim, reason in reasons.items():
        row = verdict_on(evidence, claim)
        assert row["verdict"] == "not tested" and reason in row["reason"]


def test_a_variant_never_decides(evidence):
    evidence.record("news_central", "variant", around(1, 2), NOTHING, decides=False)
    assert verdict_on(evidence, "news_central")["verdict"] == "not tested"
    evidence.record("news_central", "near", around(-2, -1), NOTHING)
    assert list(verdict_on(evidence, "news_central")[["verdict", "disagree"]]) == [
        "not found",
        "variant: holds",
    ]


def test_evidence_must_name_a_claim(evidence):
    with pytest.raises(KeyError, match="No claim"):
        evidence.record("hpl beats uniform", "toy", around(0, 1))


def test_a_gain_is_the_papers_own():
    assert (CLAIMS["ms_d_beats_uniform"].size, CLAIMS["ms_d_beats_baselines"].size) == (0.093, 0.053)
    assert len(judge(pd.DataFrame())) == len(CLAIMS)


def answer_when(evidence, rerun, erased, sound):
    """The opening of a run in which MS|D gains these amounts over a uniform K, and no K gains 0.09."""
    artifacts = evidence.artifacts
    both = {"released": [0, rerun, 0.09], "erased": [0, erased, 0.09]}
    artifacts.save("weights_erased", pd.DataFrame({"result": ["uniform", "ms_d", "no_k"], **both}))
    artifacts.save("sound_gains", pd.DataFrame({"setting": ["a", "b"], "MS|D": [sound, 2 * sound]}))
    evidence.record(
        "ms_d_beats_uniform", "a", around(rerun - 0.02, rerun + 0.02), reading=Reading.THEIR_STEPS
    )
    evidence.record("ms_d_beats_uniform", "a", around(sound - 0.005, sound + 0.005), NOTHING)
    verdicts = judge(gathered(artifacts.folder))
    return Answer(OFFLINE, verdicts, lambda name: artifacts.folder / f"{name}.csv").what_we_found()


PHRASES = [
    "explains little",
    "ends up empty",
    "needs the learned weights",
    "does not give",
    "0.010 (up to 0.020",
    "no clear gain",
]


@pytest.mark.parametrize(
    ("gains", "phrases"),
    [
        ((0.09, 0.09, 0.01), ["explains little", "ends up empty", "0.010 (up to 0.020"]),
        ((0.08, 0.08, 0.01), ["explains little", "0.010 (up to 0.020"]),
        ((0.09, 0.01, 0.1), ["needs the learned weights"]),
        ((0, 0, 0), ["does not give", "no clear gain"]),
    ],
)
def test_the_answer_follows_the_numbers(evidence, gains, phrases):
    found = answer_when(evidence, *gains)
    assert [phrase for phrase in PHRASES if phrase in found] == phrases


def test_a_verdict_against_a_claim_says_how_our_set_up_could_cause_it(evidence):
    evidence.record("pm_beats_baselines", "toy", around(-0.2, -0.1), NOTHING)
    assert verdict_on(evidence, "pm_beats_baselines")["reason"].endswith(
        "no code for PM, so this judges ours"
    )


def test_a_run_with_no_tables_gives_no_answer():
    answer = Answer(OPEN, judge(pd.DataFrame()), lambda name: None)
    assert "gives no overall answer" in answer.what_we_found()
    assert (answer.findings(), answer.table()) == ([], None)
