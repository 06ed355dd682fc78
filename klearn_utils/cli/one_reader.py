"""What `--reader` makes of `score` and `summarize`. It is imported only when given, since it loads numpy."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from klearn_utils._support.errors import KLearnError, some, warn
from klearn_utils.cli.common import no_effect
from klearn_utils.core.corpus import Topic
from klearn_utils.core.text.units import Words
from klearn_utils.toolkit.corpora.catalog import CORPORA, open_corpus
from klearn_utils.toolkit.files.formats import read_text
from klearn_utils.toolkit.methods.cutting import first_words
from klearn_utils.toolkit.reader import Reader

TEXT_FILES = (".txt", ".md")


def warn_of_unused(prior: str, **options: object) -> None:
    no_effect("--reader has its own rule", prior=None if prior == "uniform" else prior, **options)


def open_reader(name: str, encoding: str | None, language: str | None, keep_stop_words: bool) -> Reader:
    """One who has read a folder of texts, one text, or the documents of a corpus."""
    if not name:
        raise KLearnError("--reader needs a folder of texts or a corpus file.")
    units, path = Words(language or "english", keep_stop_words), Path(name).expanduser()
    if not path.exists() and name not in CORPORA:
        raise KLearnError(f"--reader {name} is neither a folder, a file nor a built-in corpus.")
    if path.is_dir():
        texts = [read_text(file, encoding) for file in _text_files(path)]
    elif path.suffix.lower() in TEXT_FILES:
        texts = [read_text(path, encoding)]
    else:
        texts = [text for topic in open_corpus(name, encoding=encoding)[1] for text in topic.documents]
    if not any(text.strip() for text in texts):
        warn(f"{name} holds no text, so everything is new to this reader.")
    return Reader(dict.fromkeys(texts).keys(), units=units)  # a table repeats a document on each of its rows


def _text_files(folder: Path) -> list[Path]:
    inside = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    visible = [path for path in inside if not any(part.startswith(".") for part in path.parts)]
    if others := [path for path in visible if path.suffix.lower() not in TEXT_FILES]:
        warn(f"In {folder}, only {' and '.join(TEXT_FILES)} files are read. Left out: {some(others, 5)}.")
    return [folder / path for path in visible if path.suffix.lower() in TEXT_FILES]


def scores(reader: Reader, topics: Iterable[Topic], words: int | None) -> pd.DataFrame:
    """Each summary's score and its source's novelty, in input order."""
    rows, with_background = [], []
    for topic in topics:
        if not topic.summaries:
            continue
        if topic.background:
            with_background.append(topic.id)
        texts = [first_words(each.text, words) if words else each.text for each in topic.summaries]
        values, novelty = reader.score(texts, topic.documents), reader.novelty(topic.documents)
        for number, (summary, value) in enumerate(zip(topic.summaries, values, strict=True), 1):
            rows.append((summary.line, topic.id, summary.system or str(number), value, novelty))
    if not rows:
        raise KLearnError("The corpus has no summaries to score. Check its `summaries`, or map --columns.")
    if with_background:
        warn(
            f"--reader says what has been read, so these topics' backgrounds are not used: {some(with_background, 5)}."
        )
    table = pd.DataFrame(rows, columns=["line", "topic", "system", "score", "novelty"])
    return table.sort_values("line", kind="stable", ignore_index=True).drop(columns="line")
