"""The paper's own judged summaries of TAC-2008 and TAC-2009, over sources rebuilt from them.

NIST's source documents are not public. Nearly all the systems extract, so the union of their sentences
is a sample of the source, biased towards what systems choose.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import Stemmer

from klearn_utils.core.corpus import Summary, Topic
from klearn_utils.toolkit.corpora.downloads import fetch


def sentence_key(sentence: str) -> tuple[str, ...]:
    """What copies of one sentence share, however each system cased or punctuated it."""
    return tuple(re.findall(r"\w+", sentence.lower()))


def rebuilt_source(sentences: Iterable[str]) -> str:
    """The first copy of each sentence, with blank lines between so that each stays a sentence."""
    first: dict[tuple[str, ...], str] = {}
    for sentence in sentences:
        first.setdefault(sentence_key(sentence), sentence.strip())
    return "\n\n".join(sentence for key, sentence in first.items() if key)


def _assessors(year: int) -> dict[str, set[str]]:
    """The stems in each assessor's released prior, which are those of the topics that they scored."""
    path = next(path for path in fetch("released") if path.name == "assessors_Ks.json")
    priors = json.loads(path.read_bytes())
    return {name: set(entry["K"]) for name, entry in priors.items() if name.endswith(str(year % 10))}


def _infer_assessor(source: str, assessors: dict[str, set[str]]) -> str:
    stems = set(Stemmer.Stemmer("english").stemWords(sentence_key(source)))
    return max(assessors, key=lambda name: len(stems & assessors[name]))


def _score(entry: dict[str, Any], with_people: bool, criterion: str) -> float:
    """A person is scored against three references, so beside people a system is too."""
    if criterion != "pyramid":
        return float(entry[criterion])
    return float(entry["pyr_mod_score" if with_people and entry["summ_id"].isdigit() else "pyr_score"])


def tac(year: int, with_people: bool = True, criterion: str = "pyramid") -> Iterator[Topic]:
    """One year's topics. A system is named by digits and a person by a letter; the assessor is inferred."""
    path = next(path for path in fetch("tac_summaries") if f".{year % 100:02}." in path.name)
    assessors = _assessors(year)
    for name, record in json.loads(path.read_bytes()).items():
        systems = [entry for entry in record["annotations"] if entry["summ_id"].isdigit()]
        source = rebuilt_source(sentence for entry in systems for sentence in entry["text"])
        assessor = _infer_assessor(source, assessors)
        summaries = [
            Summary(_text(entry), entry["summ_id"], ratings={assessor: _score(entry, with_people, criterion)})
            for entry in (record["annotations"] if with_people else systems)
        ]
        yield Topic(name, [source], list(map(_text, record["references"])), summaries)


def _text(entry: dict[str, Any]) -> str:
    return "\n\n".join(sentence.strip() for sentence in entry["text"]).strip()
