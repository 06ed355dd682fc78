"""Table 4's limit on words, its random extracts, and its layout."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from klearn_utils.core.evaluation.statistics import mean_interval
from klearn_utils.core.extraction import summarizers
from klearn_utils.core.text.counts import Counts
from klearn_utils.core.text.sentences import Sentences
from klearn_utils.core.text.units import word_count

# R-2 is the paper's name. The method `rouge2`, labelled ROUGE-2, is another formula: it keeps stop words.
METRICS = {"rouge2": "R-2 (no stop words)", "mover": "MoverScore"}


def word_budget(counts: Counts) -> int:
    """The references' median length to the nearest ten words, but at least two typical sentences."""
    reference = np.median([word_count(text) for topic in counts.corpus for text in topic.references])
    sentence = np.median([word_count(text) for text in Sentences.of_sources(counts).texts])
    return int(round(max(reference, 2 * sentence, 10), -1))


def at_random(pool: summarizers.Pool, budget: int, random: np.random.Generator) -> np.ndarray:
    """The lead of a source whose sentences have been jumbled."""
    jumbled = replace(pool.sentences, position=random.permutation(len(pool.sentences.texts)))
    return summarizers.lead(replace(pool, sentences=jumbled), budget)


def table(
    written: Mapping[str, pd.DataFrame], scores: Mapping[str, Mapping[str, pd.DataFrame]]
) -> pd.DataFrame:
    """A row a corpus and system, from its extracts and, for each metric that has them, its topics' scores."""
    rows = []
    for corpus, extracts in written.items():
        for system, texts in extracts.items():
            row = {"corpus": corpus, "system": system, "words": texts.map(word_count).mean()}
            for metric, by_corpus in scores.items():
                values = by_corpus.get(corpus, pd.DataFrame()).get(system, [])
                headers = [metric, f"{metric}_low", f"{metric}_high", f"{metric}_topics"]
                row |= dict(zip(headers, [*mean_interval(values), len(values)], strict=True))
            rows.append(row)
    return pd.DataFrame(rows)


def beside_the_paper(table: pd.DataFrame, corpora: Sequence[str]) -> pd.DataFrame:
    """A column a corpus and metric, each followed by the paper's if it is one of TAC's years. No shuffled K."""
    columns = {}
    for corpus in corpora:
        own = table[table["corpus"] == corpus].set_index("system")
        year = re.match(r"tac(200[89])", corpus)
        for metric, label in METRICS.items():
            columns[f"{label}, {year[1] if year else corpus}"] = own[metric]
            if year:
                columns[f"paper's {label}, {year[1]}"] = own[f"paper_{metric}_{year[1]}"]
    systems = [system for system in table["system"].unique() if not system.endswith("shuffled")]
    shown = pd.DataFrame(columns, systems).rename_axis("summarizer")
    return shown.dropna(axis="columns", how="all").dropna(how="all")
