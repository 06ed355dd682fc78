"""Which corpora play each of the paper's roles."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from klearn_utils._support.errors import KLearnError, UnavailableError, some
from klearn_utils._support.storage import IN_CHECKOUT, PROJECT, cache_folder
from klearn_utils.core.corpus import Corpus, Topic, pool
from klearn_utils.core.folds import fold_groups
from klearn_utils.reproduction.study.readings import Reading
from klearn_utils.toolkit.corpora.catalog import BUILT_IN, CORPORA, Columns, load_corpus, open_corpus
from klearn_utils.toolkit.corpora.downloads import fetch

MAX_TOPICS = 2_000  # of a user's corpus; the notebooks hold theirs in memory
SYSTEMS, SKIPPED = "_systems", "_skipped"  # endings of a name, for two readings of its corpus
RESOURCES = ("wikipedia_df", "gap", "wikitext2", "released")

Need = Literal["scores", "references", "scores or references", "annotators", "a suite"]
_NEEDS_IN_RELEASE_1: dict[int, list[Need]] = {
    1: ["scores"],
    2: ["references"],
    3: ["scores or references"],
    4: ["annotators", "scores"],
    5: ["references"],
    6: ["scores or references"],
    8: ["scores"],
    9: ["scores"],
}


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
    systems_only: str = ""  # `main` without its people's summaries
    further: tuple[str, ...] = ()  # judged, and used only to see how far a scorer travels

    @property
    def readings(self) -> dict[Reading, str]:
        """The corpus of each way to read `main`, the deciding one first. Only TAC ranks people among systems."""
        if not self.systems_only:
            return {Reading.SYSTEMS: self.main}
        skipped = "+".join(part + SKIPPED for part in self.parts(self.main))
        return {Reading.SYSTEMS: self.systems_only, Reading.SMOOTHED: self.main, Reading.SKIPPED: skipped}

    @property
    def deciding(self) -> str:
        return self.readings[Reading.SYSTEMS]

    @property
    def nearest_first(self) -> list[str]:
        """The judged corpora: the deciding reading of `main`, its other readings, then the other corpora."""
        others = [name for name in self.judged if name not in self.parts(self.main)]
        return [*self.readings.values(), *others] if self.judged else []

    def skips_absent_words(self, name: str) -> bool:
        return self.own is None and name.endswith(SKIPPED)

    def parts(self, name: str) -> list[str]:
        return [name] if self.own is not None and name == self.own.name else name.split("+")

    def load(self, name: str) -> Corpus:
        """A pinned corpus is read once, however many readings and pools it is part of."""
        if self.own is not None and name == self.own.name:
            return self.own
        if "+" in name:
            return pool(list(map(self.load, self.parts(name))))
        if name.endswith(SKIPPED):
            return replace(self.load(name.removesuffix(SKIPPED)), name=name)
        if name.endswith(SYSTEMS) and name not in BUILT_IN:
            return Corpus(name, list(map(_without_people, self.load(name.removesuffix(SYSTEMS)))))
        return _pinned(name) if _is_pinned(name) else load_corpus(name)

    def output_folder(self, out: str | Path | None) -> Path:
        default = (PROJECT if IN_CHECKOUT else Path.cwd()) / "runs" / self.name
        return Path(out or default).expanduser().resolve()

    def word_vectors(self, wanted: str) -> str:
        """What `geometry.word_plane` should use: a suite without downloads makes its own vectors."""
        return wanted if self.downloads or wanted.endswith((".txt", ".txt.gz")) else "lsa"

    def missing(self, need: Need, folds: int = 4) -> str:
        """Why a user's corpus cannot meet a need, or an empty string."""
        if self.own is None:
            return ""
        if need == "a suite":
            return "it weighs the paper's claims, on which your file passes no verdict"
        if need == "annotators":
            return "" if self.annotated else "it needs ratings by two or more annotators"
        scored = [topic for topic in self.own if len({s.score for s in topic.summaries} - {None}) > 1]
        referenced = [topic for topic in self.own if topic.references]
        choices, what = {
            "scores": ([scored], "whose summaries have differing human scores"),
            "references": ([referenced], "with references"),
            "scores or references": ([scored, referenced], "with human scores or with references"),
        }[need]
        least = max(folds, 4)
        enough = any(topics and fold_groups(Corpus("", topics)).max() + 1 >= least for topics in choices)
        hint = (
            f". Choose their column with --criterion: {some(self.own.criteria)}" if self.own.criteria else ""
        )
        return "" if enough else f"it needs {least} topics {what}{hint if 'scores' in need else ''}"

    def lacks(self, notebook: str, folds: int = 4) -> str:
        """`missing`, for one of release 1.0's notebooks. Today's declare their own needs."""
        needs = _NEEDS_IN_RELEASE_1.get(int(notebook) if notebook.isdecimal() else 0, [])
        return next(filter(None, (self.missing(need, folds) for need in needs)), "")

    @property
    def files(self) -> list[str]:
        """The pinned downloads that this suite's notebooks read."""
        single = (self.main, self.annotated, self.many_references, self.updates)
        several = (*self.judged, *self.domains, *self.extraction, *self.untouched, *self.further)
        names = "+".join([*single, *several, self.systems_only]).split("+")
        corpora = [BUILT_IN[name] for name in names if name in BUILT_IN and self.own is None]
        used = [source for corpus in corpora for source in corpus.downloads]
        if self.downloads:
            used += RESOURCES
        return list(dict.fromkeys(used))


def _is_pinned(name: str) -> bool:
    return name in BUILT_IN and CORPORA.get(name) is BUILT_IN[name] and bool(BUILT_IN[name].downloads)


@cache
def _pinned(name: str) -> Corpus:
    return load_corpus(name)


def _without_people(topic: Topic) -> Topic:
    return replace(topic, summaries=[each for each in topic.summaries if each.text not in topic.references])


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
REBUILT = "tac2008_rebuilt+tac2009_rebuilt"
REBUILT_SYSTEMS = "tac2008_rebuilt_systems+tac2009_rebuilt_systems"
OPEN = Suite(
    "open",
    "The paper's data come from TAC, a contest in summarizing news. We use its real summaries and ratings. Its "
    "articles need a licence, so we rebuilt them from the sentences that the summaries copied, and we inferred "
    "who rated what. Other public data sets stand beside it.",
    main=REBUILT,
    judged=(*REBUILT.split("+"), "realsumm", "summeval", "newsroom", "summeval_op"),
    annotated=REBUILT,
    domains=(*_NEWS, *_OTHER),
    news=_NEWS,
    extraction=(REBUILT, "summeval"),
    many_references=REBUILT,
    updates="timeline_updates",
    untouched=("blanc",),
    downloads=True,
    systems_only=REBUILT_SYSTEMS,
    further=("rose_protocol", "mts_dialog", "squality_eval", "goyal", "opinpref", "mucsum", "aclsum"),
)
OFFLINE = Suite(
    "offline",
    "This run downloads nothing, so it has none of the paper's data. It uses ACLSum, a small set of research "
    "papers whose key sentences people marked, and derives ratings from those marks. It shows that the code "
    "works, and does not test the paper.",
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
    note="The rated summaries are the paper's own: TAC-2008 and TAC-2009. Texts of other kinds come from public data sets.",
    main="tac2008+tac2009",
    judged=("tac2008", "tac2009"),
    annotated="tac2008+tac2009",
    extraction=("tac2008", "tac2009"),
    many_references="tac2008+tac2009",
    judged_updates="tac2008_update+tac2009_update",
    untouched=(),
    systems_only="tac2008_systems+tac2009_systems",
)
SUITES = {suite.name: suite for suite in (OPEN, OFFLINE, TAC)}
EXAMPLES_ONLY = Suite(
    "examples",
    "This notebook brings its own data, so the choice of suite or corpus does not change it.",
    main="",
)


def title(corpus: str) -> str:
    """A corpus's name for a reader, who must learn wherever TAC appears that its sources are rebuilt."""
    match = re.fullmatch(r"tac(200[89])(_rebuilt)?(_systems|_skipped)?(\+tac2009\w*)?", corpus)
    if not match or not (match[2] or match[3]):
        return corpus
    year = "" if match[4] else f"-{match[1]}"
    reading = {SYSTEMS: " systems", SKIPPED: ", absent words skipped"}.get(match[3], "")
    sources = " (rebuilt sources)" if match[2] else ""
    return f"TAC{year}{reading}{sources}"


def _why_no_downloads(sources: Iterable[str], download: bool) -> str:
    if not download:
        fetched = all((cache_folder() / "downloads" / source).is_dir() for source in sources)
        return "" if fetched else "The notebooks that were chosen need none."
    try:
        for source in sources:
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
    criterion: str | None = None,
    metrics: Sequence[str] = (),
    *,
    tie: str | None = None,
    download: bool = True,
) -> Suite:
    """The named suite with its files fetched, or one made of the user's corpus."""
    if name not in ("auto", *SUITES):
        raise KLearnError(f"No suite {name!r}. Choose from auto, {', '.join(SUITES)}.")
    reading = {
        "columns": columns,
        "encoding": encoding,
        "criterion": criterion,
        "metrics": metrics,
        "tie": tie,
    }
    if corpus:
        downloads = (
            name != "offline" and language.lower() == "english" and not _why_no_downloads(RESOURCES, download)
        )
        return _own_suite(corpus, reading, downloads)
    if given := [option for option, value in reading.items() if value]:
        raise KLearnError(f"{some(given)} can only describe your own file; name it with --corpus.")
    if name == "offline":
        return OFFLINE
    problem = _why_no_downloads(SUITES.get(name, OPEN).files, download)
    if name == "auto" and problem:
        return replace(OFFLINE, note=f"{OFFLINE.note} The open suite's files were not downloaded. {problem}")
    if name == "auto" or not download:
        return SUITES.get(name, OPEN)
    if problem and name == "tac":
        note = f"This run uses the paper's own data alone, since our other files could not be downloaded. {problem}"
        return replace(TAC, note=note, domains=(), news=(), updates="", downloads=False, further=())
    if problem:
        raise UnavailableError(f"{problem} The offline suite needs no download.")
    return SUITES[name]


def _own_suite(path: str, reading: dict[str, Any], downloads: bool) -> Suite:
    name, topics = open_corpus(path, **reading)
    random = np.random.default_rng(0)
    sample: dict[int, tuple[int, Topic]] = {}  # a reservoir, since the file may not fit in memory
    seen = 0
    for seen, topic in enumerate(topics, 1):
        slot = seen - 1 if seen <= MAX_TOPICS else int(random.integers(seen))
        if slot < MAX_TOPICS:
            sample[slot] = (seen, topic)
    own = Corpus(name, [topic for _, topic in sorted(sample.values())])
    if not own.has_scores and seen <= MAX_TOPICS:  # read whole, it lists the columns that could be its scores
        own = load_corpus(path, **reading)
    note = f"This run uses your corpus, which has {seen:,} topics."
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
