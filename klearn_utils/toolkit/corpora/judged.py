"""The open corpora whose summaries people rated."""

import json
import pickle
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from klearn_utils.core.corpus import Summary, Topic
from klearn_utils.toolkit.corpora.downloads import fetch

ASPECTS = ("challenge", "approach", "outcome")
LOWER_IS_BETTER = ("HallucinationRate", "OmissionRate", "Edit Distance (Correction)")  # in mts_dialog's file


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


def summeval_op(criterion: str = "Relevance") -> Iterator[Topic]:
    for number, record in enumerate(json_lines(fetch("summeval_op"))):
        summaries = [
            Summary(entry["summary"], system, entry["dimensions"][criterion])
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


def rose_protocol(criterion: str) -> Iterator[Topic]:
    """Systems that wrote the same summary keep a row each, since each was rated."""
    for record in json.loads(fetch("rose_protocol")[0].read_bytes()):
        summaries = [
            Summary(text, system, record["annotations"][system][criterion])
            for system, text in record["system_outputs"].items()
        ]
        yield Topic(record["example_id"], [record["source"]], [record["reference"]], summaries)


def mts_dialog(criterion: str) -> Iterator[Topic]:
    """Two tables joined by row, with one block of rows for each system."""
    texts, scores = (pd.read_csv(path, keep_default_na=False) for path in fetch("mts_dialog"))
    texts["score"] = 1 - scores[criterion] if criterion in LOWER_IS_BETTER else scores[criterion]
    for dialogue, rows in texts.groupby("ID"):
        rated = enumerate(zip(rows["Automatic Summary"], rows["score"], strict=True), 1)
        summaries = [Summary(text, f"model {number}", score) for number, (text, score) in rated]
        yield Topic(str(dialogue), rows["Dialogue"].iloc[0], rows["Reference Summary"].iloc[0], summaries)


def squality_eval(criterion: str) -> Iterator[Topic]:
    """A topic is one question about a story. Its references are the human answers that were not rated."""
    stories = {story["metadata"]["passage_id"]: story for story in json_lines(fetch("squality"))}
    for record in json_lines(fetch("squality_eval")):
        name = record["passage-id"]
        for number, answers in record["questions"].items():
            summaries = [
                Summary(
                    answer["response"],
                    system,
                    ratings={review["worker_id"]: review[criterion] for review in answer["reviews"]},
                )
                for system, answer in answers.items()
            ]
            written = (each["response_text"] for each in stories[name]["questions"][int(number)]["responses"])
            references = [text for text in written if text.strip() != answers["human"]["response"].strip()]
            yield Topic(f"{name}-{number}", [stories[name]["document"]], references, summaries, group=name)


def _share_of_wins(system: str, systems: tuple[str, ...], vote: dict[str, list[str]]) -> float:
    """Against the other systems, in one person's vote for the best and the worst. A tie counts half."""
    place = {each: (each in vote["best_summary"]) - (each in vote["worst_summary"]) for each in systems}
    return fmean((1 + np.sign(place[system] - place[other])) / 2 for other in systems if other != system)


def goyal() -> Iterator[Topic]:
    """Voters are anonymous, so "vote 1" is not the same person from one article to the next."""
    systems = ("gpt3", "t0", "brio")
    for outlet in ("cnn", "bbc"):
        with zipfile.ZipFile(fetch("goyal")[0]) as archive:
            records = json.loads(archive.read(f"human_annotations/{outlet}_human.json"))
        for name, record in records.items():
            votes = {f"vote {number}": vote for number, vote in enumerate(record["annotators"], 1)}
            summaries = [
                Summary(
                    record[system]["text"],
                    system,
                    ratings={voter: _share_of_wins(system, systems, vote) for voter, vote in votes.items()},
                )
                for system in systems
            ]
            yield Topic(f"{outlet}-{name}", [record["article"]], summaries=summaries)


def opinpref() -> Iterator[Topic]:
    """A topic is one pair. Only the preference is a person's: the file's `summary-score` is left alone."""
    for record in json_lines(fetch("opinpref")):
        pair, preferred = record["summary-pairs"], int(record["preference-data"])
        summaries = [
            Summary(pair[f"summary-{name}"]["summary-text"], name, float(number == preferred))
            for number, name in enumerate(("one", "two"), 1)
        ]
        yield Topic(record["unique-id"], record["reviews"], summaries=summaries)


def mucsum() -> Iterator[Topic]:
    """One file a rater. Summaries are matched by their model, and the reference is one of them."""
    files = {f"a{number}": json.loads(path.read_bytes()) for number, path in enumerate(fetch("mucsum"), 1)}
    for event, record in files["a1"].items():
        entries = {
            rater: {entry["model"]: entry for key, entry in file[event].items() if key.startswith("summary")}
            for rater, file in files.items()
        }
        texts = {model: " ".join(entry["text"]) for model, entry in sorted(entries["a1"].items())}
        summaries = [
            Summary(text, model, ratings={rater: rated[model]["score"] for rater, rated in entries.items()})
            for model, text in texts.items()
        ]
        yield Topic(event, [" ".join(record["document"])], [texts["ref"]], summaries)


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
