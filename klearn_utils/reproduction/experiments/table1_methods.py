"""Table 1 as it is saved and shown, and the differences between its rows that the claims rest on."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from klearn_utils.core.corpus import Corpus
from klearn_utils.core.evaluation.agreement import reference_ranks, topic_taus
from klearn_utils.core.evaluation.held_out import held_out_scores
from klearn_utils.core.evaluation.statistics import Estimate, mean_interval
from klearn_utils.core.folds import topic_folds
from klearn_utils.core.text.counts import Counts
from klearn_utils.reproduction.claims.evidence import Evidence
from klearn_utils.reproduction.claims.statements import CLAIMS
from klearn_utils.reproduction.study import paper
from klearn_utils.reproduction.study.notebook import Study
from klearn_utils.reproduction.study.nulls import shuffled_k
from klearn_utils.reproduction.study.readings import Reading
from klearn_utils.reproduction.study.suites import Suite, title
from klearn_utils.toolkit.corpora.catalog import BUILT_IN
from klearn_utils.toolkit.evaluation.results import Evaluation
from klearn_utils.toolkit.methods.registry import BASELINES, LEARNERS, METHODS, added_methods, choose, label

HEADINGS = {
    Reading.SYSTEMS: "systems alone",
    Reading.SMOOTHED: "with people, smoothed",
    Reading.SKIPPED: "with people, skipped",
}


def rows(methods: str | None, corpus: Corpus) -> list[str]:
    """The methods asked for, or else the paper's, our controls and any that were registered."""
    usual = [*BASELINES, *LEARNERS, "optimal", "no_k", *added_methods()]
    # A summary that ROUGE cannot score would be left out for every method.
    if all(set(topic.references) - {summary.text} for topic in corpus for summary in topic.summaries):
        usual.append("rouge2")
    return [name for name in choose(methods or usual, {}) if METHODS[name].has_data_in(corpus)]


def describe(corpus: Corpus) -> dict[str, object]:
    record = BUILT_IN.get(corpus.name.partition("+")[0])
    about = {"sources": record.genre, "rating": next(iter(record.criteria.values()))} if record else {}
    summaries = round(sum(len(topic.summaries) for topic in corpus) / len(corpus))
    return {"corpus": title(corpus.name), "topics": len(corpus), "summaries a topic": summaries, **about}


def one_held_out_topic(counts: Counts, folds: int, seed: int) -> tuple[Counts, Counts]:
    """A fold's training topics, and the first of its test topics whose ratings differ."""
    return next(
        (counts.select(training), topic)
        for training, test in topic_folds(counts.corpus, folds, seed)
        for position in test
        if (topic := counts.select([position])).ranks_anything
    )


def assemble(results: Mapping[str, Evaluation], their_steps: pd.DataFrame) -> pd.DataFrame:
    """A row for each corpus and method. `their_steps` is from `conventions.by_topic`."""
    by_corpus = {part: their_steps.loc[part] for part in their_steps.index.unique("corpus")}
    by_corpus["+".join(by_corpus)] = their_steps
    cells = [
        (name, method, *mean_interval(taus), found["mr", method].mean())
        for name, found in by_corpus.items()
        for method, taus in found["tau"].items()
    ]
    columns = ["corpus", "method", "released_tau", "released_tau_low", "released_tau_high", "released_mr"]
    table = pd.concat([result.table() for result in results.values()]).set_index(["corpus", "method"])
    table = table.join(pd.DataFrame(cells, columns=columns).set_index(["corpus", "method"]))
    return table.reset_index().join(paper.TABLE_1, on="method")


def side_by_side(table: pd.DataFrame, suite: Suite, measure: str) -> pd.DataFrame:
    """`tau` or `mr` for each method: the paper's, under the authors' steps, and in each of our readings."""
    by_corpus = table.set_index(["corpus", "method"])
    of_corpus = {name: by_corpus.xs(name) for name in suite.readings.values()}
    main = of_corpus[suite.main]
    columns = {"the paper": main[f"paper_{measure}"], "their steps": main[f"released_{measure}"]}
    for reading, name in suite.readings.items():
        columns[HEADINGS[reading] if suite.systems_only else "ours"] = of_corpus[name][measure]
    shown = pd.DataFrame(columns).reindex(of_corpus[suite.deciding].index)
    return shown.rename(index=label).dropna(axis=1, how="all")


def with_tests(table: pd.DataFrame, suite: Suite) -> pd.DataFrame:
    """`side_by_side` for tau, with the deciding reading's intervals and tests."""
    own = table[table["corpus"] == suite.deciding].set_index("method")
    own = own.assign(is_best=own.index == own["best_baseline"]).rename(index=label)
    shown, heading = side_by_side(table, suite, "tau"), "systems alone" if suite.systems_only else "ours"
    shown[heading] = [str(Estimate(*ends)) for ends in own[["tau", "tau_low", "tau_high"]].to_numpy()]
    gains = own["gain"].map("{:+z.3f}".format, "ignore").mask(own["is_best"], "best baseline")
    place = shown.columns.get_loc(heading) + 1
    shown.insert(place, "p", own["p_holm"].map(lambda p: "<0.001" if p < 0.001 else p))
    shown.insert(place, "lead", gains)
    return shown.dropna(axis=1, how="all")


def for_the_plot(table: pd.DataFrame, corpora: Sequence[str]) -> pd.DataFrame:
    """The table of the interval plot: these corpora, and then the paper's."""
    comparable = ~table["kind"].isin(["training fit", "uses references"])  # these would squash the rest
    ours = table[comparable if comparable.any() else ~comparable].set_index("corpus").loc[list(corpora)]
    first = ours.loc[[corpora[0]]].dropna(subset="paper_tau")
    theirs = first[["method", "kind"]].assign(corpus="The paper's figures", tau=first["paper_tau"])
    ours = ours.rename(index=title).reset_index()[["corpus", "method", "kind", "tau", "tau_low", "tau_high"]]
    both = pd.concat([ours, theirs], ignore_index=True)
    return both.replace({"method": {name: label(name) for name in added_methods()}})


def over_uniform(results: Mapping[str, Evaluation], methods: Sequence[str]) -> pd.DataFrame:
    """A row for each corpus, with the gain of each of these methods that was evaluated."""
    gains = {
        title(name): {
            label(method): result.difference(method, "uniform")
            for method in methods
            if {method, "uniform"} <= set(result.taus)
        }
        for name, result in results.items()
    }
    return pd.DataFrame.from_dict(gains, "index").rename_axis("corpus")


def _comparable(methods: Collection[str], best: str | None) -> Iterator[tuple[str, str, str]]:
    """Each claim that compares two of these rows, with the two."""
    for key, claim in CLAIMS.items():
        if claim.rows:
            method, other = (best if row == "best" else row for row in claim.rows)
            if method and other and {method, other} <= {*methods}:
                yield key, method, other


def _with_k_shuffled(result: Evaluation, tests: Sequence[np.ndarray], seed: int) -> pd.DataFrame:
    """The held-out scores again, with the weights of each of the paper's Ks dealt out to its words at random."""
    scores = result.scores.copy()
    for method in {"idf", *LEARNERS} & set(scores):
        shuffled = [shuffled_k(prior, seed + fold) for fold, prior in enumerate(result.priors[method])]
        scores[method] = held_out_scores(result.counts, tests, shuffled)
    return scores


def record_claims(
    evidence: Evidence, study: Study, results: Mapping[str, Evaluation], folds: int, seed: int
) -> None:
    """Each difference on each corpus, beside the same difference with every K shuffled."""
    readings = {name: reading for reading, name in study.suite.readings.items()}

    def record(claim: str, name: str, effect: pd.Series, null: pd.Series) -> None:
        evidence.record_paired(
            claim, name, effect, {"a shuffled K": null.set_axis(effect.index)}, reading=readings.get(name)
        )

    shuffled = {}
    for name in study.suite.nearest_first:
        result = results[name]
        shuffled[name] = _with_k_shuffled(result, study.test_topics(name, folds, seed), seed)
        taus, by_chance = result.taus, {m: topic_taus(result.counts, s) for m, s in shuffled[name].items()}
        for key, method, other in _comparable(taus.columns, result.best_baseline):
            if method == "optimal":  # a training fit passes no verdict, so it needs no null
                evidence.record(key, name, result.difference(method, other), reading=readings.get(name))
            else:
                record(key, name, taus[method] - taus[other], by_chance[method] - by_chance[other])

    # References are people's, so systems alone cannot test this. Skipping ranks them as the paper does.
    with_people = [name for name in reversed(readings) if name != study.suite.systems_only]
    for name in with_people + [name for name in shuffled if name not in readings]:
        if {"ms_d", "uniform"} <= set(scores := results[name].scores):
            columns = scores["uniform"], scores["ms_d"], shuffled[name]["ms_d"]
            flat, learned, dealt = (
                reference_ranks(results[name].counts, each.to_numpy()) for each in columns
            )
            record("references_rank_higher", name, flat - learned, flat - dealt)


def record_their_steps(evidence: Evidence, suite: Suite, found: pd.DataFrame, ours: pd.DataFrame) -> None:
    """The same differences under the authors' steps and, on the real sources, the gap to the paper's values."""
    taus, ranks = found["tau"], found["mr"]
    best = str(taus[["js", "kl", "uniform"]].mean().idxmax())
    effects = {key: taus[method] - taus[other] for key, method, other in _comparable(taus.columns, best)}
    for key, effect in (effects | {"references_rank_higher": ranks["uniform"] - ranks["ms_d"]}).items():
        evidence.record(key, suite.main, mean_interval(effect), reading=Reading.THEIR_STEPS)
    compared = ["js", "kl", "ms_d"]
    if suite.name == "tac" and {*compared} <= {*ours}:
        gaps = ((each.mean() - paper.TABLE_1["paper_tau"])[compared].abs().max() for each in (taus, ours))
        theirs, our_own = (Estimate(gap, gap, gap) for gap in gaps)
        evidence.record("table1_values", suite.main, theirs, {"our own scoring": our_own})
