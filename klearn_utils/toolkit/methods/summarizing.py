"""`summarize`: an extract of some documents, under any prior."""

from collections.abc import Sequence

from klearn_utils._support.errors import KLearnError, require_at_least
from klearn_utils.core.corpus import Topic
from klearn_utils.core.extraction.summarizers import Pool, genetic_theta
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.text.units import Units
from klearn_utils.toolkit.scorers.loading import prior_and_units


def summarize(
    documents: Sequence[str] | str,
    prior: Prior | str = "uniform",
    *,
    words: int = 100,
    background: Sequence[str] | str = (),
    units: Units | None = None,
    seed: int = 0,
) -> list[str]:
    """The sentences, in source order, that the genetic optimiser finds best under theta.

    Of a scorer only K is used: its learned terms are not safe to optimise against.
    """
    require_at_least("words", words, 1)
    require_at_least("seed", seed, 0)
    prior, units = prior_and_units(prior, units)
    pool = Pool.of(Topic("input", documents, background=background), units)
    if pool.lengths.min() > words:
        raise KLearnError(f"No sentence fits in {words} words; the shortest has {pool.lengths.min()}.")
    return pool.lines(genetic_theta(pool, words, prior.only_k("summarize"), seed))
