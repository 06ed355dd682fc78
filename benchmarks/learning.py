"""HPL against scikit-learn's logistic regression, and all of Table 1."""

from collections.abc import Iterator

import numpy as np
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from benchmarks.measuring import klearn, seconds
from klearn_utils import count, fit
from klearn_utils.core.learners.examples import rated
from klearn_utils.core.learners.gradient import Preference


def run() -> Iterator[str]:
    counts = count("realsumm")
    problem = Preference(rated(counts, "hpl"), {}, 0)
    pairs, design = problem.pairs, problem.design[:, problem.active]
    sign = np.resize([1, -1], len(pairs.better))  # the peer wants two classes, so flip every other pair
    differences = ((design[pairs.better] - design[pairs.worse]) * sign[:, None]).tocsr()
    for penalty in (0.03, 0.001):
        # The peer has no offset, and is handed its pairs ready-made; we are timed from counts to prior.
        peer = LogisticRegression(
            C=1 / penalty, fit_intercept=False, tol=1e-6 / len(counts.corpus), max_iter=1000
        )
        with threadpool_limits(1):  # its faster setting on a problem this small
            theirs = seconds(lambda: peer.fit(differences, sign, pairs.weight))  # noqa: B023
        ours = seconds(lambda: fit(counts, "hpl", penalty=penalty))  # noqa: B023
        yield f"HPL at penalty {penalty}, {len(sign):,} pairs: {ours:.3f} s, {ours / theirs:.1f}x LogisticRegression"
    closed_form, chosen = seconds(lambda: fit(counts, "ms_d")), seconds(lambda: fit(counts, "hpl"))
    yield f"MS|D: {closed_form:.3f} s, {chosen / closed_form:.0f}x faster than HPL with its penalty chosen"
    yield "Table 1 on realsumm, as a command: {:.0f} s, {:.0f} MB".format(*klearn("evaluate", "realsumm"))
    yield f"klearn --help: {min(klearn('--help')[0] for _ in range(5)):.2f} s"
