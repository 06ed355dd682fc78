"""A corpus's texts out to a metric of the user's own, and its scores back in."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from klearn_utils._support.errors import KLearnError, some, warn
from klearn_utils._support.storage import atomic
from klearn_utils._support.tables import to_csv
from klearn_utils.core.corpus import Corpus, Summary, Topic
from klearn_utils.toolkit.corpora.catalog import Source, load_corpus
from klearn_utils.toolkit.files.headers import TEXTS, Headers, header_key
from klearn_utils.toolkit.files.nested import cells_of, dotted
from klearn_utils.toolkit.files.numbered_records import NumberedRecords
from klearn_utils.toolkit.files.score_columns import ScoreColumns, could_be_a_score, is_row_numbers
from klearn_utils.toolkit.files.values import as_cell, as_text, identity, is_number, is_unscored, joined

Key = tuple[str, ...]

_WRITERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    ".csv": lambda table, path: path.write_text(to_csv(table), encoding="utf-8", newline=""),
    ".jsonl": lambda table, path: path.write_text("".join(f"{row}\n" for row in _json(table)), "utf-8"),
    ".parquet": lambda table, path: table.to_parquet(path, index=False),
}


def _json(table: pd.DataFrame) -> Iterator[str]:
    # pandas's own writer rounds, which would tie some scores.
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    return (json.dumps(row, ensure_ascii=False) for row in rows)


def _named(topic: Topic) -> Iterator[tuple[str, Summary]]:
    return ((summary.system or str(number), summary) for number, summary in enumerate(topic.summaries, 1))


def export(corpus: Source, path: str | Path) -> None:
    """Write the texts to score, one row a summary. A second reference is `reference_2`, and so on."""
    write = _WRITERS.get(Path(path).suffix.lower())
    if write is None:
        raise KLearnError(f"Cannot write {path}: its name should end in one of {', '.join(_WRITERS)}.")
    rows = []
    for topic in load_corpus(corpus):
        shared: dict[str, str] = {"group": topic.group} if topic.group else {}
        for name, texts in zip(TEXTS, (topic.documents, topic.references, topic.background), strict=True):
            shared |= {
                f"{name}_{number}" if number > 1 else name: text for number, text in enumerate(texts, 1)
            }
        own = [
            {"system": system, "summary": summary.text, "score": summary.score}
            for system, summary in _named(topic)
        ]
        rows += [{"topic": topic.id, **row, **shared} for row in own or [{}]]
    with atomic(path) as scratch:
        write(pd.DataFrame(rows), scratch)


def with_metrics(
    corpus: Source,
    table: str | Path | pd.DataFrame,
    names: Iterable[str] | None = None,
    encoding: str | None = None,
) -> Corpus:
    """The corpus with metrics from a table of `topic`, `system` and a column each: `names`, or all of numbers."""
    corpus = load_corpus(corpus)
    scores = ScoreColumns(metrics=names or ())
    source = table if isinstance(table, pd.DataFrame) else Path(table).expanduser()
    file = NumberedRecords(source, Headers(None, scores.wanted, required="topic"), encoding)
    written = Counter(_key(topic.id, system) for topic in corpus for system, _ in _named(topic))

    def key_of(topic: str, system: str, text: str) -> Key:
        """Only its text tells a summary from another by the same system."""
        return _key(topic, system, text) if written[_key(topic, system)] > 1 else _key(topic, system)

    values: dict[Key, dict[str, float]] = {}
    texts: dict[Key, str] = {}
    repeated = []
    for number, (topic_id, system, text), metrics in _metric_rows(file, scores):
        key = key_of(topic_id, system, text)
        if key in values:
            repeated.append(key)
        texts[key] = text
        known = values.setdefault(key, {})
        clash = [metric for metric, value in metrics.items() if known.setdefault(metric, value) != value]
        if clash and key[:2] in written:
            problem = f"{topic_id}/{system} already has another {clash[0]!r}"
            if written[key[:2]] > 1:
                problem += "; tell that system's summaries apart in a `summary` column"
            raise file.located(KLearnError(problem), number)

    keyed = [
        [(key_of(topic.id, system, each.text), each) for system, each in _named(topic)] for topic in corpus
    ]
    summaries = list(chain.from_iterable(keyed))
    _compare_texts(file.name, corpus.name, summaries, texts)
    _account_for(file.name, corpus.name, [key for key, _ in summaries], values, repeated)
    topics = []
    for topic, own in zip(corpus, keyed, strict=True):
        scored = [replace(each, metrics={**each.metrics, **values.get(key, {})}) for key, each in own]
        topics.append(replace(topic, summaries=scored))
    return replace(corpus, topics=topics)


def _key(*parts: str) -> Key:
    # The apostrophe that guards a formula may have stayed on through the user's own program.
    return tuple(identity(part).lstrip("'") for part in parts)


def _metric_rows(
    file: NumberedRecords, scores: ScoreColumns
) -> Iterator[tuple[int, tuple[str, str, str], dict[str, float]]]:
    first, stream = file.start()
    if "system" not in file.headers.rename(first):
        raise KLearnError(f"{file.name} has no column 'system'; the headers are {some(first, 40)}.")
    records = list(stream)
    if not scores.metrics:
        scores.metrics = _metric_columns(file, [record for _, record in records if isinstance(record, dict)])
        file.headers.wanted.update(map(header_key, scores.metrics))
        file.start()  # refuses a metric that heads two columns
    for number, record in records:
        try:
            row = scores.fields(record, file.headers)
            topic, system = (as_text(row.get(name), name) for name in ("topic", "system"))
            text = as_cell(joined(row.get("summary")), "summary")
        except KLearnError as error:
            raise file.located(error, number) from None
        metrics = {name: value for name, value in row["metrics"].items() if value is not None}
        if system or metrics:
            yield number, (topic, system, text), metrics
    scores.check(file.name, file.headers)


def _metric_columns(file: NumberedRecords, records: list[dict[Any, Any]]) -> list[str]:
    """The columns that hold mostly numbers. `score` is the human one, unless it is all that there is."""
    columns: dict[str, list[Any]] = {}
    for record in records:
        for place, cell in cells_of(record, file.headers):
            if not file.headers.field_of(name := dotted(place)) and not is_row_numbers(name):
                filled = columns.setdefault(name, [])
                if not is_unscored(cell):
                    filled.append(cell)
    names = [name for name, cells in columns.items() if _is_a_metric(name, cells)]
    if not names and file.headers.rename(records[0]).keys() == {"topic", "system", "score"}:
        names = ["score"]
    left_out = [
        f"`{name}` (such as {str(cells[0])[:30]!r})" if cells else f"`{name}` (blank)"
        for name, cells in columns.items()
        if name not in names
    ]
    if not names:
        raise KLearnError(
            f"{file.name} has no column of a metric's numbers; it has {some(left_out or records[0], 40)}."
        )
    if left_out:
        warn(
            f"Columns of {file.name} that hold ids or no plain numbers were left out: {some(left_out, 40)}. "
            "--metrics names the columns to use."
        )
    return names


def _is_a_metric(name: str, cells: list[Any]) -> bool:
    mostly_numbers = 2 * sum(map(is_number, cells)) >= len(cells)
    return mostly_numbers and any(could_be_a_score(name, cell) for cell in cells)


def _letters(text: str) -> str:
    """What is left of a text after a metric's program has tokenised it."""
    return re.sub(r"\W+", "", text.casefold())


def _compare_texts(
    file: str, corpus: str, summaries: list[tuple[Key, Summary]], texts: dict[Key, str]
) -> None:
    """Topics and summaries with no name are known by their place, so a name alone may match the wrong one."""
    differing = {
        key: each for key, each in summaries if texts.get(key) and _letters(texts[key]) != _letters(each.text)
    }
    if not differing:
        return
    names = some(("/".join(key[:2]) for key in differing), 5)
    problem = f"Rows of {file} whose texts differ from those of {corpus}: {len(differing):,} (as topic/system, {names})."
    in_corpus = {_letters(each.text) for _, each in summaries}
    if any(not each.system or _letters(texts[key]) in in_corpus for key, each in differing.items()):
        raise KLearnError(f"{problem} If the corpus's rows have changed or moved, export it again.")
    warn(f"{problem} They were joined by name; check that the metrics are of these texts.")


def _account_for(file: str, corpus: str, keys: list[Key], rows: Iterable[Key], repeated: list[Key]) -> None:
    def named(these: Iterable[Key]) -> str:
        return some(("/".join(key[:2]) for key in these), 5)

    in_corpus, in_file = set(keys), set(rows)
    if not in_corpus & in_file:
        raise KLearnError(
            f"No row of {file} matches a summary of {corpus}. As topic/system, the file has {named(rows)}, "
            f"and the corpus has {named(keys) or 'none'}. `klearn export` writes the right names."
        )
    for these, what, advice in (
        ([key for key in rows if key not in in_corpus], "Rows that match no summary", "Check their names"),
        ([key for key in keys if key not in in_file], "Summaries with no row", "Add them to compare on all"),
        (repeated, "Rows that repeat an earlier one", "Each was read once"),
    ):
        if these:
            warn(f"{what} in {file}: {len(these):,} (as topic/system, {named(these)}). {advice}.")
