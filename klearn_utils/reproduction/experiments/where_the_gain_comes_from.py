"""The authors' priors with their weights erased, checks of the rebuilt sources, and a planted K."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from klearn_utils.core.corpus import Corpus
from klearn_utils.core.evaluation.statistics import mean_interval
from klearn_utils.core.model.importance import importance_distribution
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.model.theta import theta
from klearn_utils.core.text.counts import Counts
from klearn_utils.core.text.splitting import split_sentences
from klearn_utils.core.text.units import by_unit, language_of
from klearn_utils.reproduction.study import paper, released
from klearn_utils.toolkit.corpora.catalog import count
from klearn_utils.toolkit.corpora.rebuilt import rebuilt_source
from klearn_utils.toolkit.evaluation.cross_validation import cross_validate, prior_taus
from klearn_utils.toolkit.methods.registry import label


def domain_taus(corpus: Corpus) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The two ends of Fig. 4a's curve for domains, by topic: as released, and with the weights erased."""
    counts = released.counted_as_released(corpus)
    fold = released.TheirFold(counts, released.listed_weights(released.domains(), counts.vocabulary))

    def ends(treat: Callable[[np.ndarray], np.ndarray]) -> pd.DataFrame:
        domains = fold.k.to_numpy()
        alone = np.mean([fold.taus(treat(k)) for k in domains], axis=0)
        return pd.DataFrame({"one domain": alone, "all domains": fold.taus(treat(domains.mean(axis=0)))})

    return ends(np.asarray), ends(released.erase_weights)


def beside_erased(*pairs: tuple[pd.DataFrame, pd.DataFrame]) -> pd.DataFrame:
    """A row for each result, from its taus by topic as released and with its weights erased."""
    published = paper.TABLE_1["paper_tau"].to_dict() | paper.FIG_4A
    rows = [
        (name, published.get(name), own.mean(), erased[name].mean(), *mean_interval(own - erased[name]))
        for kept, erased in pairs
        for name, own in kept.items()
    ]
    columns = ["result", "paper", "released", "erased", "weights_add", "weights_add_low", "weights_add_high"]
    return pd.DataFrame(rows, columns=columns)


def their_taus_again(corpus: Corpus) -> tuple[pd.DataFrame, float]:
    """Each assessor's prior on its own topics, as the authors found and as we do; and their optimal prior's tau."""
    found = {name: entry["fit"] for name, entry in sorted(released.read("assessors_Ks.json").items())}
    table = pd.DataFrame(
        {"topics": map(len, found.values()), "theirs": map(np.mean, found.values())}, [*found]
    )
    assessor = released.assessor_of_topics(corpus)
    priors = released.annotators() | {"optimal": released.optimal()}
    for column, keep_stop_words in {"stop words kept": True, "stop words removed": False}.items():
        counts = released.counted_as_released(corpus, keep_stop_words)
        fold = released.TheirFold(counts, released.listed_weights(priors, counts.vocabulary))
        table[column] = [fold.taus(fold.k.loc[name])[assessor == name].mean() for name in found]
    return table.rename_axis("assessor"), fold.taus(fold.k.loc["optimal"]).mean()


def with_rebuilt_sources(counts: Counts) -> Counts:
    """Each real source gives way to one rebuilt from the systems' sentences, as TAC's are."""
    topics = []
    for topic in counts.corpus:
        texts = [summary.text for summary in topic.summaries if summary.text not in topic.references]
        sentences = [each for text in texts for each in split_sentences(text, language_of(counts.units))]
        topics.append(replace(topic, documents=[rebuilt_source(sentences)]))
    return count(Corpus(counts.corpus.name, topics), counts.units)


def plant(counts: Counts, strength: float, seed: int = 0) -> tuple[Counts, Prior]:
    """The same sources and summaries, rated and referenced by readers who share a random K; and that K.

    `strength` is the standard deviation of log K. A rating is theta under K, plus noise as large as
    theta's own spread within a topic. A reference keeps its length, and draws its words from D/K.
    """
    random = np.random.default_rng(seed)
    weights = pd.Series(np.exp(strength * random.normal(size=len(counts.vocabulary))), counts.vocabulary)
    planted = Prior.normalised(weights, 1.0, units=counts.units.spec(), method="planted")

    words = by_unit(counts.word_totals())["word"].reindex(counts.vocabulary).to_numpy()
    importance, references = importance_distribution(counts, planted), counts.references()
    topics = []
    for position, topic in enumerate(counts.corpus):
        own, lengths = importance[[position]], references.lengths[references.topic == position]
        lengths = lengths if len(lengths) else [np.median(counts.lengths)]
        drawn = [" ".join(random.choice(words[own.indices], int(length), p=own.data)) for length in lengths]
        topics.append(replace(topic, references=drawn))
    world = count(Corpus(counts.corpus.name, topics), counts.units)

    scores = pd.Series(theta(world, planted)).where(world.rows["is_summary"] & (world.lengths > 0))
    # From the quartiles, since a few very short summaries would inflate a standard deviation.
    spread = stats.iqr((scores - scores.groupby(world.topic).transform("median")).dropna(), scale="normal")
    return world.with_human(scores + random.normal(0, spread, len(scores))), planted


def planted_gains(parts: Sequence[Counts], strength: float, folds: int, seed: int) -> pd.DataFrame:
    """By topic, the held-out gain in tau over a uniform K. Each part gets a K of its own, and is learned apart."""
    found = []
    for number, part in enumerate(parts):
        world, planted = plant(part, strength, seed * len(parts) + number)
        taus = cross_validate(world, ["uniform", "ms_d", "hpl"], folds=folds, seed=seed).taus
        taus["ms_d_ratio"] = cross_validate(world, ["ms_d"], folds=folds, seed=seed, ratio=True).taus["ms_d"]
        taus["true"] = prior_taus(world, planted)
        found.append(taus.sub(taus["uniform"], axis=0).drop(columns="uniform"))
    return pd.concat(found)


def gains(views: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """From each view's taus, topics by methods: a uniform K's tau, and the gain of each other method over it."""
    rows = {
        view: {"uniform K's τ": taus["uniform"].mean()}
        | {label(name): mean_interval(taus[name] - taus["uniform"]) for name in taus.columns.drop("uniform")}
        for view, taus in views.items()
    }
    return pd.DataFrame.from_dict(rows, "index").rename_axis("setting")
