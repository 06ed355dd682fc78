"""Table 3: a suite's corpora, beside the paper's that they are or stand in for. And priors of like size."""

from typing import Any

import numpy as np
import pandas as pd

from klearn_utils.core.corpus import Corpus
from klearn_utils.core.learners.closed_form import ms_d
from klearn_utils.core.model.prior import Prior
from klearn_utils.core.text.units import word_count
from klearn_utils.reproduction.study import paper
from klearn_utils.reproduction.study.notebook import Study
from klearn_utils.reproduction.study.suites import title
from klearn_utils.toolkit.corpora.catalog import BUILT_IN
from klearn_utils.toolkit.evaluation.annotators import ratings

HEADERS = {
    "corpus": "corpus",
    "genre": "genre",
    "topics": "topics",
    "source_words": "source words",
    "reference_words": "reference words",
    "summaries": "summaries",
    "paper_corpus": "in the paper",
    "paper_topics": "its topics",
}


def _describe(corpus: Corpus) -> dict[str, Any]:
    references = [word_count(text) for topic in corpus for text in topic.references]
    return {
        "topics": len(corpus),
        "documents": np.mean([len(topic.documents) for topic in corpus]),
        "source_words": np.mean([sum(map(word_count, topic.documents)) for topic in corpus]),
        "references": len(references) / len(corpus),
        "reference_words": np.mean(references) if references else np.nan,
        "summaries": np.mean([len(topic.summaries) for topic in corpus]),
    }


def corpora(study: Study) -> pd.DataFrame:
    """A row for each corpus, judged ones first; then, beside a full set of domains, the paper's that we lack."""
    suite = study.suite
    names = dict.fromkeys([*suite.parts(suite.main), *suite.judged, *suite.untouched, *suite.domains])
    ours = pd.DataFrame([{"corpus": name, **_describe(study.counts(name).corpus)} for name in names])
    if suite.own is not None:
        return ours
    ours.insert(1, "genre", [BUILT_IN[name].genre.partition(";")[0] for name in names])
    theirs = paper.TABLE_3.assign(ours=paper.TABLE_3["ours"].str.split()).explode("ours")
    matched = ours.assign(ours=ours["corpus"].str.removesuffix("_rebuilt")).merge(theirs, how="left")
    lacking = theirs[theirs["ours"].isna() & bool(suite.news)]
    return pd.concat([matched, lacking], ignore_index=True).drop(columns="ours")


def page_wide(table: pd.DataFrame) -> pd.DataFrame:
    """`corpora`, cut to the columns that fit a page."""
    ours = table.dropna(subset="corpus").filter(HEADERS).replace(0, np.nan).dropna(axis=1, how="all")
    numbers = ours.select_dtypes("number").map("{:,.0f}".format, na_action="ignore")
    return ours.assign(corpus=ours["corpus"].map(title), **numbers).rename(columns=HEADERS)


def like_for_like(study: Study, seed: int = 0) -> tuple[dict[str, Prior], dict[str, Prior]] | None:
    """Domains' and annotators' priors, both by MS|D and from as many topics. None if annotators share topics."""
    counts, random = study.counts(study.suite.deciding), np.random.default_rng(seed)
    given = ratings(counts).groupby(counts.topic).count() > 0
    if given.sum(axis=1).max() > 1:
        return None
    people = {str(name): ms_d(counts.select(np.flatnonzero(own))) for name, own in given.items()}
    size, domains = round(len(given) / len(people)), {}
    for name in study.suite.domains:
        domain = study.counts(name)
        domains[name] = ms_d(domain.select(random.permutation(len(domain.corpus))[:size]))
    return domains, people
