"""Correlations, intervals and tests, by value against scipy, statsmodels and nlpstats."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from nlpstats.correlations import bootstrap, correlate, permutation_test
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestPower

from klearn_utils import Corpus, Summary, Topic, cross_validate
from klearn_utils.core.evaluation.correlation import COEFFICIENTS, correlations
from klearn_utils.core.evaluation.statistics import (
    RESAMPLES,
    group_difference,
    holm,
    mean_interval,
    paired_test,
    spearman_interval,
)

SCIPY = {"kendall": stats.kendalltau, "spearman": stats.spearmanr, "pearson": stats.pearsonr}
SAMPLE = np.random.default_rng(0).normal(0.1, 1, 60)


def matrices(systems=12, topics=20):
    """Human scores and two metrics', systems by topics, with ties and gaps."""
    random = np.random.default_rng(1)
    human = random.normal(size=(systems, 1)) + random.normal(size=(systems, topics))
    a, b = (
        size * (human + noise * random.normal(size=(systems, 1)) + random.normal(size=human.shape))
        for size, noise in ((1, 0.7), (50, 1.1))
    )
    gaps = np.where(random.random(human.shape) < 0.05, np.nan, 0)
    return human.round(1) + gaps, a + gaps, b + gaps


def evaluated(human, a, b, copies=1, grouped=True, **options):
    topics = [
        Topic(
            f"{topic}.{copy}",
            f"rain {topic} {'dam ' * copy}",
            summaries=[
                Summary("rain", f"s{row}", score, metrics={"a": a[row, topic], "b": b[row, topic]})
                for row, score in enumerate(human[:, topic])
            ],
            group=str(topic) if grouped else "",
        )
        for topic in range(human.shape[1])
        for copy in range(copies)
    ]
    return cross_validate(Corpus("toy", topics), metrics="a,b", **options)


@pytest.fixture
def seeded():
    np.random.seed(0)  # noqa: NPY002 (nlpstats draws from the global generator)


@pytest.mark.parametrize("coefficient", COEFFICIENTS)
def test_correlations_in_ragged_groups_are_scipys(coefficient):
    random = np.random.default_rng(0)
    group = random.permutation(np.repeat(np.arange(6), [9, 9, 9, 30, 62, 400]))
    x, y = random.integers(6, size=(2, len(group))).astype(float)
    x[::17], y[::19] = np.nan, np.nan
    kept = ~np.isnan(x + y)
    expected = [SCIPY[coefficient](x[kept & (group == g)], y[kept & (group == g)])[0] for g in range(6)]
    assert list(correlations(x, y, group, 7, coefficient)) == pytest.approx([*expected, np.nan], nan_ok=True)
    assert list(correlations(x * 1e-200, y, group, 6, coefficient)) == pytest.approx(expected)


@pytest.mark.parametrize("coefficient", COEFFICIENTS)
def test_an_empty_summary_is_last_under_every_coefficient(coefficient):
    scores, human = np.array([-np.inf, 5, 1, 3]), np.array([1.0, 2, 1, 2])
    assert list(correlations(scores, human, np.array([0, 0, 1, 1]), 2, coefficient)) == pytest.approx([1, 1])


def test_the_interval_of_a_mean_is_scipys_percentile_bootstrap():
    expected = stats.bootstrap((SAMPLE,), np.mean, n_resamples=RESAMPLES, method="percentile", rng=3)
    assert mean_interval([np.nan, *SAMPLE], 3) == pytest.approx(
        (SAMPLE.mean(), *expected.confidence_interval)
    )
    assert mean_interval(SAMPLE, 3, np.arange(60)[::-1]) == mean_interval(SAMPLE, 3)


def test_the_interval_of_a_difference_is_close_to_welchs():
    expected = stats.ttest_ind(SAMPLE, 2 * SAMPLE[:50], equal_var=False).confidence_interval()
    assert group_difference(SAMPLE, 2 * SAMPLE[:50])[1:] == pytest.approx(tuple(expected), abs=0.04)


def test_the_interval_of_spearmans_rho_is_close_to_scipys():
    def rho(x, y, axis):
        return stats.pearsonr(stats.rankdata(x, axis=axis), stats.rankdata(y, axis=axis), axis=axis)[0]

    pair = SAMPLE, SAMPLE + SAMPLE[::-1]
    expected = stats.bootstrap(pair, rho, paired=True, method="percentile", rng=1).confidence_interval
    assert spearman_interval(*pair) == pytest.approx((stats.spearmanr(*pair)[0], *expected), abs=0.015)


def test_the_paired_test_is_students():
    p, detectable = paired_test(pd.Series([*SAMPLE, np.nan]))
    assert p == pytest.approx(stats.ttest_rel(SAMPLE, 0 * SAMPLE).pvalue)
    assert TTestPower().power(detectable / SAMPLE.std(ddof=1), 60, 0.05) == pytest.approx(0.8, abs=0.002)


def test_the_paired_test_of_groups_is_statsmodels_cluster_robust_one():
    groups = np.random.default_rng(0).integers(12, size=60)
    model = sm.OLS(SAMPLE, np.ones(60)).fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=True)
    assert paired_test(pd.Series(SAMPLE), groups)[0] == pytest.approx(model.pvalues[0])


def test_holms_correction_is_statsmodels():
    p = [0.04, 0.01, 0.03, 0.03, 0.6, 0.9, 0.0001]
    expected = [np.nan, *multipletests(p, method="holm")[1]]
    assert list(holm(pd.Series([np.nan, *p]))) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("coefficient", COEFFICIENTS)
@pytest.mark.parametrize(("level", "theirs"), [("topic", "input"), ("system", "system")])
def test_each_correlation_is_nlpstats(level, theirs, coefficient):
    human, a, b = matrices()
    table = evaluated(human, a, b, level=level, coefficient=coefficient).table()
    assert list(table["tau"]) == pytest.approx([correlate(x, human, theirs, coefficient) for x in (a, b)])
    assert list(table.loc[0, ["level", "coefficient"]]) == [level, coefficient]
    assert coefficient in table["statistic"][0].lower()


@pytest.mark.parametrize("coefficient", COEFFICIENTS)
def test_the_system_levels_interval_and_test_are_nlpstats_boot_both_and_perm_both(seeded, coefficient):
    human, a, b = matrices()
    result = evaluated(human, a, b, level="system", coefficient=coefficient)
    expected = bootstrap(a, human, "system", coefficient, "both", n_resamples=1000)
    assert result.estimate("a")[1:] == pytest.approx(expected[:2], abs=0.07)
    p = permutation_test(a, b, human, "system", coefficient, "both", n_resamples=600).pvalue
    assert result.pairs()["p"][0] == pytest.approx(p, abs=0.005 + 4 * np.sqrt(p * (1 - p) / 600))


def test_the_topic_levels_interval_is_nlpstats_boot_inputs(seeded):
    human, a, b = matrices()
    expected = bootstrap(a, human, "input", lambda x, y: np.corrcoef(x, y)[0, 1], "inputs", n_resamples=600)
    assert evaluated(human, a, b, coefficient="pearson").estimate("a")[1:] == pytest.approx(
        expected[:2], abs=0.01
    )


@pytest.mark.parametrize("level", ["topic", "system"])
def test_copies_of_a_topic_add_no_evidence_if_they_share_a_group(level):
    once, together, apart = (
        evaluated(*matrices(topics=6), copies, grouped, level=level).pairs().iloc[0]
        for copies, grouped in ((1, False), (5, True), (5, False))
    )
    assert list(together[["low", "high", "p"]]) == pytest.approx(list(once[["low", "high", "p"]]))
    assert apart["high"] - apart["low"] < once["high"] - once["low"]
