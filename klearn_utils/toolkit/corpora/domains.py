"""The open corpora of documents and references, one for each domain."""

import json
import re
import tarfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import wraps

import pandas as pd

from klearn_utils.core.corpus import Topic
from klearn_utils.toolkit.corpora.downloads import fetch
from klearn_utils.toolkit.corpora.judged import json_lines

Pairs = Iterator[tuple[Sequence[str], Sequence[str]]]


def numbered(read: Callable[[], Pairs]) -> Callable[[], Iterator[Topic]]:
    """Turn a reader of (documents, references) into a reader of topics."""

    @wraps(read)
    def topics() -> Iterator[Topic]:
        for number, (documents, references) in enumerate(read()):
            yield Topic(str(number), _filled(documents), _filled(references))

    return topics


def _filled(texts: Iterable[str]) -> list[str]:
    return [text.strip() for text in texts if text.strip()]


@numbered
def cnndm() -> Pairs:
    references = defaultdict(list)  # a few articles repeat
    for row in json.loads(fetch("cnndm")[0].read_bytes())["cnndm"]:
        references[row["src"]].append(row["original_summary"])
    for article, written in references.items():
        yield [article], list(dict.fromkeys(written))


@numbered
def xsum() -> Pairs:
    for row in json_lines(fetch("xsum")):
        article = row["article"].removeprefix("###\nArticle:").rpartition("Summarize the above article")[0]
        if article.strip():
            yield [article], [row["summary_gt"]]


@numbered
def multinews() -> Pairs:
    for row in json_lines(fetch("multinews")):
        text = re.sub(r"(?: *NEWLINE_CHAR *)+", "\n\n", row["context"])
        yield re.split(r"(?m)^Passage \d+:$", text), row["answers"]


@numbered
def neus() -> Pairs:
    files = [path.read_text(encoding="utf-8").strip().split("\n") for path in fetch("neus")]
    for source, target in zip(files[0] + files[2], files[1] + files[3], strict=True):
        yield re.sub(r"(TITLE|ARTICLE)=>", "", source).split("[SEP]"), [target.partition("ARTICLE=>")[2]]


@numbered
def yelp() -> Pairs:
    for path in fetch("yelp"):
        for _, row in pd.read_csv(path, sep="\t", quoting=3, keep_default_na=False).iterrows():
            yield list(row.filter(regex=r"^rev\d")), list(row.filter(regex=r"^summ\d"))


@numbered
def ami() -> Pairs:
    for row in json_lines(fetch("ami")):
        turns = "\n\n".join(turn["content"] for turn in row["meeting_transcripts"])
        yield [re.sub(r"\{\w+\}", "", turns)], [row["general_query_list"][0]["answer"]]


@numbered
def pubmed() -> Pairs:
    for row in json_lines(fetch("pubmed")):
        yield [row["article"]], [row["human"]]


@numbered
def scitldr() -> Pairs:
    for row in json_lines(fetch("scitldr")):
        yield [" ".join(row["source"])], row["target"]


@numbered
def bva() -> Pairs:
    """A reference is the spans that one person marked, where they marked four or more."""
    data = json.loads(fetch("bva")[0].read_bytes())
    spans: dict[str, dict[str, list[slice]]] = defaultdict(lambda: defaultdict(list))
    for mark in sorted(data["annotations"], key=lambda mark: mark["start"]):
        spans[mark["document"]][mark["owner"]].append(slice(mark["start"], mark["end"]))
    for document in data["documents"]:
        text = document["plainText"]
        extracts = [marked for marked in spans[document["_id"]].values() if len(marked) >= 4]
        if extracts:
            yield [text], [" ".join(text[span] for span in extract) for extract in extracts]


@numbered
def contracts() -> Pairs:
    for row in json.loads(fetch("contracts")[0].read_bytes()).values():
        yield [row["original_text"]], [row["reference_summary"]]


@numbered
def dialogsum() -> Pairs:
    for row in json_lines(fetch("dialogsum")):
        yield [row["dialogue"]], [row[f"summary{number}"] for number in (1, 2, 3)]


@numbered
def squality() -> Pairs:
    for row in json_lines(fetch("squality")):
        yield [row["document"]], [answer["response_text"] for answer in row["questions"][0]["responses"]]


@numbered
def clinical() -> Pairs:
    for row in pd.read_csv(fetch("clinical")[0], keep_default_na=False).itertuples():
        yield [row.dialogue], [row.section_text]


def _events() -> Iterator[tuple[str, list[pd.DataFrame]]]:
    """Each event's three timelines, one an annotator, with a row for each day."""
    with tarfile.open(fetch("timelines")[0]) as archive:
        tables = {
            member.name: pd.read_csv(archive.extractfile(member), sep="\t", keep_default_na=False)
            for member in archive
            if member.isfile() and member.name.endswith(".tsv")
        }
    for event in sorted({name.split("/")[1] for name in tables}):
        copies = [tables[f"events/{event}/annotator{number}.tsv"] for number in (1, 2, 3)]
        yield event, [copy.replace(r"\\n", " ", regex=True) for copy in copies]


def timelines() -> Iterator[Topic]:
    """Every tenth day of each event: the earlier days' updates, and the backgrounds written from them."""
    for event, copies in _events():
        for day in range(10, len(copies[0]), 10):
            references = _filled(copy["Background"][day] for copy in copies)
            yield Topic(f"{event}/{day}", _filled(copies[0]["Update"][:day]), references, group=event)


def timeline_updates() -> Iterator[Topic]:
    """The same events as an update task: ten days to summarise, with all earlier days as background."""
    for event, copies in _events():
        updates = list(copies[0]["Update"])
        for day in range(10, len(updates) - 9, 10):
            recent, earlier = _filled(updates[day : day + 10]), _filled(updates[:day])
            yield Topic(f"{event}/{day}", recent, background=earlier, group=event)
