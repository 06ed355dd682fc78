"""The built-in corpora by name, and one way in for those and the user's own."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from klearn_utils._support.errors import KLearnError
from klearn_utils.data import domains, judged, tac
from klearn_utils.data.corpus import Corpus, Topic
from klearn_utils.data.records import read_topics

Source: TypeAlias = Corpus | pd.DataFrame | Path | str
Columns = Mapping[str, str] | str | None

CORPORA: dict[str, Callable[[], Iterable[Topic]]] = {
    "realsumm": partial(judged.bartscore_copy, "realsumm", "litepyramid_recall"),
    "summeval": partial(judged.bartscore_copy, "summeval", "relevance"),
    "newsroom": partial(judged.bartscore_copy, "newsroom", "informativeness"),
    "summeval_op": judged.summeval_op,
    "blanc": judged.blanc,
    "aclsum": judged.aclsum,
    **{f"aclsum_{aspect}": partial(judged.aclsum, (aspect,)) for aspect in judged.ASPECTS},
    "cnndm": domains.cnndm,
    "xsum": domains.xsum,
    "multinews": domains.multinews,
    "neus": domains.neus,
    "timelines": domains.timelines,
    "timeline_updates": domains.timeline_updates,
    "yelp": domains.yelp,
    "ami": domains.ami,
    "pubmed": domains.pubmed,
    "scitldr": domains.scitldr,
    "bva": domains.bva,
    "contracts": domains.contracts,
    "dialogsum": domains.dialogsum,
    "squality": domains.squality,
    "clinical": domains.clinical,
    "tac2008": partial(tac.from_environment, 2008, "A"),
    "tac2009": partial(tac.from_environment, 2009, "A"),
    "tac2008_update": partial(tac.from_environment, 2008, "B"),
    "tac2009_update": partial(tac.from_environment, 2009, "B"),
}


def open_corpus(
    source: Source, columns: Columns = None, encoding: str | None = None
) -> tuple[str, Iterator[Topic]]:
    """A corpus's name and its topics, which a file yields one at a time."""
    if isinstance(source, Corpus) or (isinstance(source, str) and source in CORPORA):
        if columns or encoding:
            raise KLearnError("columns and encoding describe a file; they do not apply to this corpus.")
        return (
            (source.name, iter(source)) if isinstance(source, Corpus) else (source, iter(CORPORA[source]()))
        )
    if isinstance(source, pd.DataFrame):
        return "dataframe", read_topics(source, columns)
    path = Path(source).expanduser()
    if not path.is_file():
        raise KLearnError(f"{source} is neither a file nor a built-in corpus ({', '.join(CORPORA)}).")
    return Path(path.name.removesuffix(".gz")).stem, read_topics(path, columns, encoding)


def load_corpus(source: Source, columns: Columns = None, encoding: str | None = None) -> Corpus:
    """Load a built-in corpus by name, a file, or a DataFrame. `columns` maps our headers to the file's."""
    name, topics = open_corpus(source, columns, encoding)
    return Corpus(name, list(topics))
