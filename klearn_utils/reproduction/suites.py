"""Which corpora play each of the paper's roles."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from klearn_utils._support.errors import KLearnError, UnavailableError
from klearn_utils._support.storage import IN_CHECKOUT, PROJECT
from klearn_utils.data.catalog import Columns, load_corpus, open_corpus
from klearn_utils.data.corpus import Corpus, Topic, pool
from klearn_utils.data.downloads import SOURCES, fetch
from klearn_utils.data.folds import fold_groups

MAX_TOPICS = 2_000  # of a user's corpus; the notebooks hold theirs in memory


@dataclass(frozen=True)
class Suite:
    """A role with no corpus is empty, and the notebooks leave that part out. `a+b` pools two corpora."""

    name: str
    note: str
    main: str
    judged: tuple[str, ...] = ()
    annotated: str = ""
    domains: tuple[str, ...] = ()
    news: tuple[str, ...] = ()
    extraction: tuple[str, ...] = ()
    many_references: str = ""
    updates: str = ""
    judged_updates: str = ""
    untouched: tuple[str, ...] = ()  # judged, but not looked at while hpl_plus was designed
    downloads: bool = False  # Wikipedia, pretrained models and the authors' priors
    own: Corpus | None = None

    def load(self, name: str) -> Corpus:
        if self.own is not None and name == self.own.name:
            return self.own
        return pool([load_corpus(part) for part in name.split("+")]) if "+" in name else load_corpus(name)

    def output_folder(self, out: str | Path | None) -> Path:
        default = (PROJECT if IN_CHECKOUT else Path.cwd()) / "runs" / self.name
        return Path(out or default).expanduser().resolve()

    def lacks(self, notebook: str, folds: int = 4) -> str:
        """Why a user's corpus cannot run a notebook, or an empty string."""
        if self.own is None:
            return ""
        scored = [topic for topic in self.own if len({s.score for s in topic.summaries} - {None}) > 1]
        referenced = [topic for topic in self.own if topic.references]

        least = max(folds, 4)

        def too_few(topics: list[Topic], what: str) -> str:
            enough = topics and fold_groups(Corpus("", topics)).max() + 1 >= least
            return "" if enough else f"it needs {least} topics {what}"

        scores = too_few(scored, "whose summaries have differing human scores")
        references = too_few(referenced, "with references")
        annotators = "" if self.annotated else "it needs ratings by two or more annotators"
        either = scores and references and f"it needs {least} topics with human scores or with references"
        reasons = {"01": scores, "02": references, "03": either, "04": annotators or scores, "05": references}
        return (reasons | {"06": either, "08": scores, "09": scores}).get(notebook, "")


GENRES = {
    "news, one article": "realsumm summeval newsroom blanc cnndm xsum",
    "news, several articles": "tac2008 tac2009 multinews neus",
    "news timelines": "timelines",
    "product reviews": "summeval_op",
    "business reviews": "yelp",
    "meetings": "ami",
    "research papers": "pubmed scitldr aclsum aclsum_challenge aclsum_approach aclsum_outcome",
    "legal texts": "bva contracts",
    "dialogues": "dialogsum clinical",
    "stories": "squality",
}
GENRE_OF = {name: genre for genre, names in GENRES.items() for name in names.split()}
HUMAN_SCORES = {
    "realsumm": "lightweight Pyramid: the share of the reference's facts that a summary has",
    "summeval": "relevance, by experts",
    "newsroom": "informativeness",
    "summeval_op": "relevance",
    "blanc": "overall quality",
    "aclsum": "derived: how many of an extract's sentences people highlighted",
    **dict.fromkeys(
        ("tac2008", "tac2009"), "Pyramid: the weight of the references' facts that a summary has"
    ),
}

_NEWS = ("cnndm", "xsum", "multinews", "neus", "timelines")
_OTHER = (
    "yelp",
    "ami",
    "pubmed",
    "scitldr",
    "aclsum",
    "bva",
    "contracts",
    "dialogsum",
    "squality",
    "clinical",
)
OPEN = Suite(
    "open",
    "Open corpora stand in for TAC, which is licensed: compare orderings with the paper's, not values.",
    main="realsumm",
    judged=("realsumm", "summeval", "newsroom", "summeval_op"),
    annotated="blanc",
    domains=(*_NEWS, *_OTHER),
    news=_NEWS,
    extraction=("summeval", "realsumm", "multinews"),
    many_references="summeval",
    updates="timeline_updates",
    untouched=("blanc",),
    downloads=True,
)
OFFLINE = Suite(
    "offline",
    "ACLSum stands in for every corpus. Its scores are derived from human highlights, and its three "
    "aspects play the readers and the domains.",
    main="aclsum",
    judged=("aclsum",),
    annotated="aclsum",
    domains=("aclsum_challenge", "aclsum_approach", "aclsum_outcome"),
    extraction=("aclsum",),
    many_references="aclsum",
)
TAC = replace(
    OPEN,
    name="tac",
    note="The judged data are the paper's own, TAC-2008 and TAC-2009; the domains are open corpora.",
    main="tac2008+tac2009",
    judged=("tac2008", "tac2009"),
    annotated="tac2008+tac2009",
    extraction=("tac2008", "tac2009"),
    many_references="tac2008+tac2009",
    judged_updates="tac2008_update+tac2009_update",
    untouched=(),
)
SUITES = {suite.name: suite for suite in (OPEN, OFFLINE, TAC)}


def _why_no_downloads() -> str:
    try:
        for source in SOURCES:
            fetch(source)
    except UnavailableError as error:
        return str(error)
    return ""


def choose_suite(
    name: str = "auto",
    corpus: str | None = None,
    columns: Columns = None,
    encoding: str | None = None,
    language: str = "english",
) -> Suite:
    """The named suite with its files fetched, or one made of the user's corpus."""
    if name not in ("auto", *SUITES):
        raise KLearnError(f"No suite {name!r}. Choose from auto, {', '.join(SUITES)}.")
    if corpus:
        downloads = name != "offline" and language.lower() == "english" and not _why_no_downloads()
        return _own_suite(corpus, columns, encoding, downloads)
    if columns or encoding:
        raise KLearnError("columns and encoding describe your own file; name it with --corpus.")
    if name == "offline":
        return OFFLINE
    problem = _why_no_downloads()
    if name == "auto" and problem:
        return replace(OFFLINE, note=f"Chosen because the open suite cannot be had: {problem} {OFFLINE.note}")
    if name == "auto":
        return replace(OPEN, note=f"Chosen because its files are all at hand. {OPEN.note}")
    if problem and name == "tac":
        note = f"TAC alone, without the domains, Wikipedia or models: {problem}"
        return replace(TAC, note=note, domains=(), news=(), updates="", downloads=False)
    if problem:
        raise UnavailableError(f"{problem} The offline suite needs no download.")
    return SUITES[name]


def _own_suite(path: str, columns: Columns, encoding: str | None, downloads: bool) -> Suite:
    name, topics = open_corpus(path, columns, encoding)
    random = np.random.default_rng(0)
    sample: dict[int, tuple[int, Topic]] = {}  # a reservoir, since the file may not fit in memory
    seen = 0
    for seen, topic in enumerate(topics, 1):
        slot = seen - 1 if seen <= MAX_TOPICS else int(random.integers(seen))
        if slot < MAX_TOPICS:
            sample[slot] = (seen, topic)
    own = Corpus(name, [topic for _, topic in sorted(sample.values())])
    note = f"Your corpus, with {seen:,} topics."
    if seen > MAX_TOPICS:
        note += f" The notebooks use a seeded sample of {MAX_TOPICS:,}; `klearn fit` uses all."
    return Suite(
        name,
        note,
        main=name,
        judged=(name,) if own.has_scores else (),
        annotated=name if len(own.annotators) > 1 else "",
        extraction=(name,),
        many_references=name if sum(len(topic.references) > 1 for topic in own) > 3 else "",
        judged_updates=name if own.has_scores and any(topic.background for topic in own) else "",
        downloads=downloads,
        own=own,
    )
