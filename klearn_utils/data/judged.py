"""The open corpora whose summaries people rated."""

import json
import pickle
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from klearn_utils.data.corpus import Summary, Topic
from klearn_utils.data.downloads import fetch

ASPECTS = ("challenge", "approach", "outcome")


class PlainUnpickler(pickle.Unpickler):
    """Loads containers, strings and numbers, and so can run no code."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"refusing to load {module}.{name}")


def json_lines(paths: list[Path]) -> list[Any]:
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def _without_entities(text: str) -> str:
    return re.sub(r"& (?:nbsp|ndash|amp) ;", " ", text)


def bartscore_copy(source: str, dimension: str) -> Iterator[Topic]:
    """REALSumm, SummEval or Newsroom. A system's UNK tokens stay: the raters saw them."""
    with fetch(source)[0].open("rb") as file:
        records = PlainUnpickler(file).load()
    for topic_id, record in records.items():
        summaries = [
            Summary(
                _without_entities(entry["sys_summ"]), name.removesuffix(".txt"), entry["scores"][dimension]
            )
            for name, entry in record["sys_summs"].items()
        ]
        references = record.get("ref_summs") or [record["ref_summ"]]
        yield Topic(str(topic_id), [_without_entities(record["src"])], references, summaries)


def summeval_op() -> Iterator[Topic]:
    for number, record in enumerate(json_lines(fetch("summeval_op"))):
        summaries = [
            Summary(entry["summary"], system, entry["dimensions"]["Relevance"])
            for system, entry in record["summaries"].items()
        ]
        reference = record["summaries"]["human-summaries"]["summary"]
        yield Topic(str(number), list(record["reviews"].values()), [reference], summaries)


def blanc() -> Iterator[Topic]:
    by_article: dict[str, list[Summary]] = defaultdict(list)
    for path in fetch("blanc"):
        for row in json.loads(path.read_bytes()):
            ratings = dict(zip(map(str, row["annotators_ids"]), row["scores"], strict=True))
            by_article[row["text"]].append(Summary(row["summary"], ratings=ratings))
    rankable = [(article, summaries) for article, summaries in by_article.items() if len(summaries) > 1]
    for number, (article, summaries) in enumerate(rankable):
        yield Topic(str(number), [article], summaries=summaries)


def aclsum(aspects: tuple[str, ...] = ASPECTS) -> Iterator[Topic]:
    """ACLSum, with 20 random four-sentence extracts of each paper.

    Their scores are derived from human highlights: an aspect rates an extract by how many of its
    sentences were highlighted for that aspect.
    """
    from aclsum import ACLSum

    random = np.random.default_rng(0)  # part of the corpus's definition, so no setting moves it
    for paper in (paper for split in ("train", "val", "test") for paper in ACLSum(split)):
        sentences = paper.get_all_sentences()
        highlights = {aspect: paper.get_all_highlights(aspect) for aspect in aspects}
        draws = (tuple(sorted(random.permutation(len(sentences))[:4])) for _ in range(20))
        summaries = [
            Summary(
                "\n\n".join(sentences[i] for i in extract),
                ratings={aspect: sum(marks[i] for i in extract) for aspect, marks in highlights.items()},
            )
            for extract in dict.fromkeys(draws)
        ]
        references = [paper.summaries[aspect] for aspect in aspects]
        yield Topic(paper.id, ["\n\n".join(sentences)], references, summaries)
