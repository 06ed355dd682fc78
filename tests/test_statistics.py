"""Correlations, intervals and tests, by value against scipy, statsmodels and nlpstats."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from nlpstats.correlations import bootstrap, correlate
from scipy import linalg, stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestPower
from statsmodels.stats.proportion import proportion_confint

from klearn_utils import Corpus, KLearnError, Summary, Topic, cross_validate
from klearn_utils._support.errors import KLearnWarning
from klearn_utils.core.evaluation.correlation import COEFFICIENTS, correlations
from klearn_utils.core.evaluation.statistics import (
    Estimate,
    bounded_interval,
    group_difference,
    holm,
    interval_table,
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


def test_the_interval_of_a_mean_is_students():
    expected = (SAMPLE.mean(), *stats.ttest_1samp(SAMPLE, 0).confidence_interval())
    assert mean_interval([np.nan, *SAMPLE]) == pytest.approx(expected)
    assert mean_interval(SAMPLE, 3, np.arange(60)[::-1]) == pytest.approx(expected)
    assert mean_interval([2, np.nan]) == pytest.approx((2, np.nan, np.nan), nan_ok=True)
    assert np.isnan(mean_interval([])).all()


def test_uneven_groups_get_cr2_and_bell_mccaffrey_as_their_matrices_define_them():
    groups = np.repeat(np.arange(6), [30, 15, 10, 3, 1, 1])
    residual_maker = np.eye(60) - 1 / 60
    columns = []
    for own in (groups == group for group in range(6)):
        adjustment = linalg.inv(linalg.sqrtm(residual_maker[np.ix_(own, own)]))
        columns.append(residual_maker[:, own] @ adjustment @ np.full(own.sum(), 1 / 60))
    g = np.column_stack(columns)
    eigenvalues = linalg.eigvalsh(g.T @ g)
    freedom, error = eigenvalues.sum() ** 2 / (eigenvalues**2).sum(), np.linalg.norm(SAMPLE @ g)
    expected = stats.t.interval(0.95, freedom, SAMPLE.mean(), error)
    assert mean_interval(SAMPLE, groups=groups)[1:] == pytest.approx(expected)
    assert paired_test(SAMPLE, groups)[0] == pytest.approx(
        2 * stats.t.sf(abs(SAMPLE.mean()) / error, freedom)
    )


@pytest.mark.parametrize("wins", [3, 8])
def test_unanimous_pairs_get_the_exact_binomial_interval_and_the_sign_test(wins):
    accuracy = (np.array(bounded_interval(np.ones(wins), of_pairs=True)[1:]) + 1) / 2
    assert accuracy == pytest.approx(proportion_confint(wins, wins, method="beta"))
    assert paired_test(np.ones(wins), of_pairs=True)[0] == pytest.approx(stats.binomtest(wins, wins).pvalue)
    assert bounded_interval(np.zeros(wins), of_pairs=True) == (0, 0, 0)
    assert paired_test(np.zeros(wins), of_pairs=True)[0] == 1


def test_a_table_of_intervals_has_a_row_for_each_column():
    per_topic, groups = pd.DataFrame({"a": SAMPLE, "b": SAMPLE + 1}), np.arange(60) // 6
    table = interval_table(per_topic, groups=groups)
    assert Estimate(**table.loc["b"]) == mean_interval(SAMPLE + 1, groups=groups)


def test_a_difference_is_put_in_words_by_its_interval():
    found = [Estimate(0.5, *ends).in_words() for ends in ((0.1, 1), (-1, -0.1), (0, 1), (np.nan, np.nan))]
    assert found == ["beats", "trails", "cannot be told from", "cannot be told from"]


def test_the_interval_of_a_difference_is_welchs():
    expected = stats.ttest_ind(SAMPLE, 2 * SAMPLE[:9], equal_var=False).confidence_interval()
    assert group_difference(SAMPLE, 2 * SAMPLE[:9])[1:] == pytest.approx(tuple(expected))
    assert group_difference([2, 2], [1, 1]) == (1, 1, 1)


def test_the_interval_of_spearmans_rho_is_close_to_scipys():
    def rho(x, y, axis):
        return stats.pearsonr(stats.rankdata(x, axis=axis), stats.rankdata(y, axis=axis), axis=axis)[0]

    first, noise = np.random.default_rng(0).normal(size=(2, 200))
    pair = first, first + noise
    expected = stats.bootstrap(pair, rho, paired=True, n_resamples=1000, rng=1).confidence_interval
    assert spearman_interval(*pair) == pytest.approx((stats.spearmanr(*pair)[0], *expected), abs=0.02)


def test_the_paired_test_is_students():
    p, detectable = paired_test(pd.Series([*SAMPLE, np.nan]))
    assert p == pytest.approx(stats.ttest_rel(SAMPLE, 0 * SAMPLE).pvalue)
    assert TTestPower().power(detectable / SAMPLE.std(ddof=1), 60, 0.05) == pytest.approx(0.8, abs=0.002)


def test_the_paired_test_of_even_groups_is_statsmodels_cluster_robust_one():
    groups = np.arange(60) % 12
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
def test_the_system_levels_interval_is_nlpstats_boot_both(seeded, coefficient):
    human, a, b = matrices()
    result = evaluated(human, a, b, level="system", coefficient=coefficient)
    expected = bootstrap(a, human, "system", coefficient, "both", n_resamples=1000)
    _, low, high = result.estimate("a")
    if coefficient == "pearson":  # expanded, since Boot-Both alone errs in 8% of runs
        assert low < expected[0] and high > expected[1]
    else:
        assert (low, high) == pytest.approx(expected[:2], abs=0.07)


def test_the_topic_levels_interval_is_close_to_nlpstats_boot_inputs(seeded):
    human, a, b = matrices()
    expected = bootstrap(a, human, "input", lambda x, y: np.corrcoef(x, y)[0, 1], "inputs", n_resamples=600)
    assert evaluated(human, a, b, coefficient="pearson").estimate("a")[1:] == pytest.approx(
        expected[:2], abs=0.015
    )


@pytest.mark.parametrize("level", ["topic", "system"])
def test_copies_of_a_topic_add_no_evidence_if_they_share_a_group(level):
    once, together, apart = (
        evaluated(*matrices(topics=6), copies, grouped, level=level).pairs().iloc[0]
        for copies, grouped in ((1, False), (5, True), (5, False))
    )
    assert list(together[["low", "high", "p"]]) == pytest.approx(list(once[["low", "high", "p"]]))
    assert apart["high"] - apart["low"] < once["high"] - once["low"]


def one_summary_a_system(human, metric, topics=6):
    summaries = [
        Summary("rain", f"s{row}", score, metrics={"m": value})
        for row, (score, value) in enumerate(zip(human, metric, strict=True))
    ]
    return Corpus("toy", [Topic(str(topic), f"rain {topic}", summaries=summaries) for topic in range(topics)])


@pytest.mark.parametrize(
    "metric",
    [[-3e13, -40, -30, -20], [1e-30, 2e-30, 3e-30, 1], [1, 2, 3, 1.7e308], 1e12 + np.arange(4)],
)
def test_one_huge_value_ties_no_other_systems(metric):
    with pytest.warns(KLearnWarning, match="only 4 systems"):
        result = cross_validate(one_summary_a_system([1, 2, 3, 4], metric), metrics="m", level="system")
    assert result.estimate("m").estimate == 1


@pytest.mark.parametrize("scale", [1, 1e-20, 1e20])
@pytest.mark.parametrize("equal", [((0.1, 0.2), (0.3, 0)), ((0.1, 0.2, -0.3), (0, 0, 0))])
def test_equal_means_of_ratings_tie(equal, scale):
    summaries = [
        Summary("rain " * words, ratings={str(name): scale * rating for name, rating in enumerate(given)})
        for words, given in enumerate([*equal, (0.9, 0.9)], 1)
    ]
    table = cross_validate(
        Corpus("toy", [Topic("t", "rain rain rain dam", summaries=summaries)]), "length"
    ).table()
    assert table["tau"][0] == pytest.approx(np.sqrt(2 / 3))


@pytest.mark.filterwarnings("ignore:toy has only 3 systems")
def test_equal_means_of_systems_tie():
    uneven, rising = np.array([[0.1, 0.2], [0.3, 0], [0.9, 0.9]]), np.array([[1.0, 1], [2, 2], [3, 3]])
    for human, metric in ((uneven, rising), (rising, uneven)):
        result = evaluated(human, metric, metric, level="system")
        assert result.estimate("a").estimate == pytest.approx(np.sqrt(2 / 3))


def test_named_systems_in_pairs_are_ranked_by_their_share_of_wins():
    def pairs(winner, loser, names="abcdefgh"):
        topics = [
            Topic(
                f"{better} {worse}",
                f"rain {better} {worse}",
                summaries=[
                    Summary("rain", names[system], score, metrics={"m": [1, 0, 2, 3, 4, 5, 6, 7][system]})
                    for system, score in ((better, winner), (worse, loser))
                ],
            )
            for worse, better in combinations(range(len(names)), 2)
        ]
        return cross_validate(Corpus("toy", topics), metrics="m")

    table = pairs(1, 0).table(level="system")
    assert table["tau"][0] == pytest.approx(1 - 2 / 28)
    pd.testing.assert_frame_equal(table, pairs(2, 1).table(level="system"))
    with pytest.raises(KLearnError, match="name no systems"):
        pairs(1, 0, ["rejected", "chosen"]).table(level="system")


@pytest.mark.parametrize("level", ["topic", "system"])
def test_the_table_says_when_topics_are_too_few(level):
    one, five, six = (evaluated(*matrices(topics=topics), level=level) for topics in (1, 5, 6))
    assert "too few for an interval" in repr(one)
    assert "5 independent topics" in repr(five)
    assert "too few" in five.latex()
    assert six.table()["note"][0] == ""
