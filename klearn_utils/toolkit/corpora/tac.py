"""NIST's TAC-2008 and TAC-2009 update-summarization data, packed or unpacked.

Written from public descriptions of the archives; it has not met the real ones.
"""

import html
import io
import os
import re
import tarfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from klearn_utils._support.errors import KLearnError, UnavailableError, some, warn
from klearn_utils.core.corpus import Summary, Topic

_ARCHIVE = (".tgz", ".tar.gz", ".tar")
_DOCUMENT = re.compile(r"(?:^|/)(D\d{4})[A-Z]-([AB])/([^/.][^/]*)$")
_SUMMARY = re.compile(r"ROUGE/(?:models|peers)/(D\d{4}-[AB])\.M\.100\.([A-Z])\.(\w+)$")
_TABLE = re.compile(r"manual/manual\.(peer|model)(?:\.[AB])?$")

# Zero-based columns: Pyramid against all 4 references, against 3, and the possible assessor columns.
_COLUMNS = {
    (2008, "peer"): (2, 6, (5,)),
    (2008, "model"): (4, 4, (3,)),
    (2009, "peer"): (2, 7, (5, 6)),
    (2009, "model"): (5, 5, (3, 4)),
}
_TOPICS = {2008: 48, 2009: 44}
_SYSTEMS = {2008: 58, 2009: 55}
_PUBLISHED_MEANS = {  # as in SacreROUGE's tests; 2008 pools its two document sets
    (2008, "AB"): {"0": 0.166, "1": 0.265, "2": 0.280, "A": 0.608, "B": 0.625, "C": 0.651},
    (2009, "A"): {"1": 0.175, "2": 0.646, "3": 0.358, "A": 0.685, "B": 0.616, "C": 0.720},
    (2009, "B"): {"1": 0.160, "2": 0.690, "3": 0.329, "A": 0.481, "B": 0.663, "C": 0.640},
}


@dataclass(frozen=True)
class _Judgement:
    set_id: str
    writer: str  # a letter for a person, a number for a system
    pyramid: float
    pyramid_of_three: float
    assessors: tuple[str, ...]


def from_environment(year: int, docset: str) -> list[Topic]:
    """`load_tac`, with its options from KLEARN_TAC_* variables."""
    folder = os.environ.get("KLEARN_TAC_DIR")
    if not folder:
        raise UnavailableError("TAC is licensed by NIST. Set KLEARN_TAC_DIR to the folder of your archives.")
    column = os.environ.get("KLEARN_TAC_ASSESSOR_COLUMN", "")
    if column not in ("", "5", "6"):
        raise KLearnError(f"KLEARN_TAC_ASSESSOR_COLUMN must be 5 or 6, not {column!r}.")
    excluded = os.environ.get(f"KLEARN_TAC_EXCLUDE_{year}", "").replace(",", " ").split()
    score_humans = os.environ.get("KLEARN_TAC_SCORE_HUMANS", "1") != "0"
    return load_tac(folder, year, docset, excluded, int(column) if column else None, score_humans)


def load_tac(
    folder: str | Path,
    year: int,
    docset: str = "A",
    exclude_systems: Collection[str] = (),
    assessor_column: int | None = None,
    score_humans: bool = True,
) -> list[Topic]:
    """One year's A sets, or its B sets with A as their background.

    With `score_humans`, people and systems are ranked together on the three-reference Pyramid score;
    without it, systems alone on the four-reference one. `assessor_column` (5 or 6) applies to 2009.
    """
    documents: dict[str, dict[str, str]] = defaultdict(dict)
    judgements: dict[tuple[str, str], _Judgement] = {}
    written, selector = {}, {}
    for name, data in _files(Path(folder).expanduser()):
        text = data.decode(errors="replace")
        if match := _DOCUMENT.search(name):
            documents[f"{match[1]}-{match[2]}"][match[3]] = _story(text)
        elif match := _SUMMARY.search(name):
            written[match[1], match[3]], selector[match[1]] = text.strip(), match[2]
        elif match := _TABLE.search(name):
            judgements |= {(row.set_id, row.writer): row for row in _table(name, text, year, match[1])}
    by_set = defaultdict(list)
    for (set_id, _), row in sorted(judgements.items()):
        if set_id.endswith(docset):
            by_set[set_id].append(row)
    if not by_set:
        raise UnavailableError(
            f"{folder} has no scores for TAC-{year}: add UpdateSumm{year % 100:02}_eval.tar.gz."
        )
    needed = {f"{set_id[:-1]}{letter}" for set_id in by_set for letter in ("A", docset)}
    if absent := sorted(needed - set(documents)):
        raise UnavailableError(
            f"{folder} lacks sets {some(absent)}: add TAC{year}_Summarization_Documents.tgz."
        )
    if absent := [".".join(key) for key in judgements if key[0] in by_set and key not in written]:
        raise KLearnError(f"{folder} has scores but no file under ROUGE/ for {some(absent)}.")
    _check(year, docset, list(judgements.values()), by_set, documents)
    column = _assessor_column([row for rows in by_set.values() for row in rows], selector, assessor_column)

    def stories(set_id: str) -> list[str]:
        return [story for _, story in sorted(documents[set_id].items()) if story]

    topics = []
    for set_id, rows in by_set.items():
        summaries = []
        for row in rows:
            if row.writer not in exclude_systems and (score_humans or row.writer.isdigit()):
                score = row.pyramid_of_three if score_humans else row.pyramid
                assessor = f"{row.assessors[column]}{year % 10}"
                summaries.append(Summary(written[set_id, row.writer], row.writer, score, {assessor: score}))
        references = [written[set_id, row.writer] for row in rows if row.writer.isalpha()]
        background = stories(f"{set_id[:-1]}A") if docset == "B" else []
        topics.append(Topic(set_id, stories(set_id), references, summaries, background))
    return topics


def _files(folder: Path) -> Iterator[tuple[str, bytes]]:
    if not folder.is_dir():
        raise UnavailableError(f"{folder} is not a folder. It should hold NIST's archives, packed or not.")
    for path in sorted(folder.rglob("*")):
        if path.is_file() and _is_wanted(path.as_posix()):
            yield from _unpack(path.as_posix(), path.read_bytes())


def _is_wanted(name: str) -> bool:
    if name.rpartition("/")[2].startswith("."):  # macOS leaves a ._ twin beside each file
        return False
    return name.endswith(_ARCHIVE) or any(pattern.search(name) for pattern in (_DOCUMENT, _SUMMARY, _TABLE))


def _unpack(name: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    if not name.endswith(_ARCHIVE):
        yield name, data
        return
    try:
        with tarfile.open(fileobj=io.BytesIO(data)) as archive:
            for member in archive:
                if member.isfile() and _is_wanted(member.name) and (file := archive.extractfile(member)):
                    yield from _unpack(member.name, file.read())
    except (tarfile.TarError, EOFError, OSError, zlib.error) as error:
        raise KLearnError(f"{name} is damaged or cut off; download it again.") from error


def _story(sgml: str) -> str:
    """The paragraphs inside <TEXT>, whether or not its tags are closed."""
    body = re.search(r"<TEXT[^<>]*>(.*?)(?:</TEXT>|\Z)", sgml, re.DOTALL | re.IGNORECASE)
    paragraphs = re.split(r"</?[Pp]>", body[1] if body else sgml)
    plain = (html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", " ", paragraph)) for paragraph in paragraphs)
    return "\n\n".join(filter(None, (" ".join(paragraph.split()) for paragraph in plain)))


def _table(name: str, text: str, year: int, kind: str) -> Iterator[_Judgement]:
    pyramid, of_three, assessors = _COLUMNS[year, kind]
    for number, cells in enumerate(map(str.split, text.splitlines()), 1):
        if cells and cells[0].startswith(f"D{year % 100:02}"):
            try:
                letters = tuple(cells[column] for column in assessors)
                yield _Judgement(cells[0], cells[1], float(cells[pyramid]), float(cells[of_three]), letters)
            except (IndexError, ValueError) as error:
                raise KLearnError(
                    f"{name}, line {number}: not the columns of TAC-{year}'s scores."
                ) from error


def _assessor_column(rows: list[_Judgement], selector: dict[str, str], chosen: int | None) -> int:
    """2009 has two unlabelled letters. One that always equals the topic's selector is not the assessor."""
    if len(rows[0].assessors) == 1:
        return 0
    if chosen is not None:
        return _COLUMNS[2009, "peer"][2].index(chosen)
    others = [i for i in (0, 1) if any(row.assessors[i] != selector[row.set_id] for row in rows)]
    if len(others) == 2:
        warn("TAC-2009 has two possible assessor columns; using 6. Set KLEARN_TAC_ASSESSOR_COLUMN to choose.")
    return others[-1] if others else 0


def _check(
    year: int,
    docset: str,
    rows: list[_Judgement],
    by_set: dict[str, list[_Judgement]],
    documents: dict[str, dict[str, str]],
) -> None:
    writers = {row.writer for row in rows}
    counts = [
        ("topics", {len(by_set)}, _TOPICS[year]),
        ("systems", {sum(map(str.isdigit, writers))}, _SYSTEMS[year]),
        ("human writers", {sum(map(str.isalpha, writers))}, 8),
        ("documents a set", {len(documents[set_id]) for set_id in by_set}, 10),
        ("references a set", {sum(row.writer.isalpha() for row in of) for of in by_set.values()}, 4),
    ]
    problems = [f"{some(sorted(found))} {what}, not {due}" for what, found, due in counts if found != {due}]
    sets = "AB" if year == 2008 else docset
    for writer, due_mean in _PUBLISHED_MEANS[year, sets].items():
        scores = [row.pyramid for row in rows if row.writer == writer and row.set_id[-1] in sets]
        if not scores or abs(fmean(scores) - due_mean) > 0.01 * due_mean:
            found_mean = f"{fmean(scores):.3f}" if scores else "missing"
            problems.append(f"mean Pyramid of {writer} {found_mean}, not {due_mean:.3f}")
    if problems:
        warn(f"TAC-{year} set {docset} differs from the published data: {'; '.join(problems)}.")
