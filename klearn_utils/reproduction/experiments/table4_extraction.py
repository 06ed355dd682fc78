"""Table 4's summarizers, run and tabulated side by side."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from klearn_utils.core.evaluation.statistics import mean_interval
from klearn_utils.core.extraction import summarizers
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.text.counts import Counts
from klearn_utils.core.text.sentences import Sentences
from klearn_utils.core.text.units import word_count

METRICS = {"rouge2": "ROUGE-2", "mover": "MoverScore"}


def word_budget(counts: Counts) -> int:
    """The references' median length to the nearest ten words, but at least two typical sentences."""
    reference = np.median([word_count(text) for topic in counts.corpus for text in topic.references])
    sentence = np.median([word_count(text) for text in Sentences.of_sources(counts).texts])
    return int(round(max(reference, 2 * sentence, 10), -1))


def write_extracts(
    counts: Counts, budget: int, priors: Mapping[str, Prior | None], seed: int
) -> pd.DataFrame:
    """A row a topic, and a column for each baseline and for the genetic search under each prior."""
    random, rows = np.random.default_rng(seed), {}
    for topic in counts.corpus:
        pool = summarizers.Pool.of(topic, counts.units)
        jumbled = replace(pool.sentences, position=random.permutation(len(pool.sentences.texts)))
        chosen = {
            "Random": summarizers.lead(replace(pool, sentences=jumbled), budget),
            "Lead": summarizers.lead(pool, budget),
            "LexRank": summarizers.lexrank(pool, budget),
            "ICSI": summarizers.icsi(pool, budget),
            "KL-Greedy": summarizers.kl_greedy(pool, budget),
            "Genetic, JS": summarizers.genetic_js(pool, budget, seed),
        }
        for name, prior in priors.items():
            chosen[f"Genetic, {name}"] = summarizers.genetic_theta(pool, budget, prior, seed)
        rows[topic.id] = {system: " ".join(pool.lines(sentences)) for system, sentences in chosen.items()}
    return pd.DataFrame.from_dict(rows, orient="index")


def table(
    written: Mapping[str, pd.DataFrame], scores: Mapping[str, Mapping[str, pd.DataFrame]], seed: int
) -> pd.DataFrame:
    """A row a corpus and system, from its extracts and, for each metric that has them, its topics' scores."""
    rows = []
    for corpus, extracts in written.items():
        for system, texts in extracts.items():
            row = {"corpus": corpus, "system": system, "words": texts.map(word_count).mean()}
            for metric, by_corpus in scores.items():
                values = by_corpus.get(corpus, pd.DataFrame()).get(system, [])
                headers = [metric, f"{metric}_low", f"{metric}_high", f"{metric}_topics"]
                row |= dict(zip(headers, [*mean_interval(values, seed), len(values)], strict=True))
            rows.append(row)
    return pd.DataFrame(rows)


def beside_the_paper(table: pd.DataFrame, corpora: Sequence[str]) -> pd.DataFrame:
    """A column a corpus and metric, each followed by the paper's if it is one of TAC's years."""
    columns = {}
    for corpus in corpora:
        own = table[table["corpus"] == corpus].set_index("system")
        year = re.match(r"tac(200[89])", corpus)
        for metric, label in METRICS.items():
            columns[f"{label}, {year[1] if year else corpus}"] = own[metric]
            if year:
                columns[f"paper's {label}, {year[1]}"] = own[f"paper_{metric}_{year[1]}"]
    shown = pd.DataFrame(columns, table["system"].unique()).rename_axis("summarizer")
    return shown.dropna(axis="columns", how="all").dropna(how="all")
