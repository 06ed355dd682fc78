"""A file or a DataFrame as numbered records, which know their place for a message."""

import re
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from klearn_utils._support.errors import KLearnError
from klearn_utils.toolkit.files.formats import Records, no_header, read_records
from klearn_utils.toolkit.files.headers import Headers


class NumberedRecords:
    """Records under the source's own headers. Each loop reads it afresh."""

    def __init__(self, source: Path | pd.DataFrame, headers: Headers, encoding: str | None) -> None:
        self.source, self.headers, self.encoding = source, headers, encoding
        self.name = "DataFrame" if isinstance(source, pd.DataFrame) else str(source)
        self.unit = "line" if re.search(r"\.(jsonl|ndjson)(\.gz)?$", self.name.lower()) else "row"

    def __iter__(self) -> Records:
        if not isinstance(self.source, pd.DataFrame):
            yield from read_records(self.source, self.headers.as_typed, self.encoding, self.headers.required)
            return
        frame = self.source
        if levels := [name for name in frame.index.names if name is not None and name not in frame.columns]:
            frame = frame.reset_index(levels)
        self.headers(list(frame.columns))  # a doubled column would vanish from the dicts below
        for number, cells in enumerate(frame.itertuples(index=False, name=None), 1):
            yield number, dict(zip(frame.columns, cells, strict=True))

    def start(self) -> tuple[dict[Any, Any], Records]:
        """The first record, known to have the required field, and all the records."""
        stream = iter(self)
        if (first := next(stream, None)) is None:
            raise KLearnError(f"{self.name} has no topics.")
        number, record = first
        if not isinstance(record, dict) or not self.headers(list(record)):
            found = record if isinstance(record, dict) else [record]
            raise no_header(f"{self.name}, {self.unit} {number}", found, self.headers.required)
        return record, chain([first], stream)

    def located(self, error: KLearnError, number: int) -> KLearnError:
        return KLearnError(f"{self.name}, {self.unit} {number}: {str(error).rstrip('.')}.")
