"""The rows of a test set, in a table, JSON or Parquet file or a folder of them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

from lmgraft.errors import InputError
from lmgraft.files.folders import find_files
from lmgraft.files.lines import format_suffix, read_lines
from lmgraft.files.records import Record, read_json, read_parquet
from lmgraft.files.tables import by_column_key, read_table
from lmgraft.text.formats import encodable

MOST_ROWS, LONGEST_CELL = 200_000, 100_000


@dataclass(frozen=True)
class Row:
    where: str  # the file and line, for messages
    cells: Mapping[str, Any]  # by column key

    def get(self, *names: str) -> Any:
        """The first of these columns that is filled, or None."""
        return next((self.cells[name] for name in names if self.cells.get(name) not in (None, "")), None)

    def text(self, *names: str) -> str:
        value = self.get(*names)
        if not isinstance(value, str | int | float) or not (text := one_line(str(value))):
            raise InputError(f"{self.where}: {names[0]!r} is missing or not text; fill it in, or remove the row.")
        if len(text) > LONGEST_CELL:
            raise InputError(f"{self.where}: {names[0]!r} has over {LONGEST_CELL:,} characters; shorten it.")
        return text


def read_rows(path: Path, expected: Sequence[str]) -> list[Row]:
    """A table's header is found by the first of the `expected` columns that it has."""
    found = (
        Row(f"{file}, line {number}", by_column_key(record))
        for file in find_files(path)
        for number, record in read_records(file, expected)
    )
    rows = list(islice(found, MOST_ROWS + 1))
    if not rows:
        raise InputError(f"{path} is empty (it has no rows); give a table or JSONL with a column {expected[0]!r}.")
    if len(rows) > MOST_ROWS:
        raise InputError(f"{path} has more than {MOST_ROWS:,} rows; use a part of it.")
    return rows


def one_line(text: str) -> str:
    return re.sub(r"\s*[\t\r\n]\s*", " ", normalize("NFC", encodable(text)).strip())


def read_records(path: Path, expected: Sequence[str]) -> Iterator[Record]:
    if format_suffix(path) == ".parquet":
        return read_parquet(path)
    head = "".join(islice(filter(str.strip, read_lines(path)), 3)).lstrip()
    if format_suffix(path) not in (".csv", ".tsv") and head.startswith(("{", "[")):
        return read_json(path)
    words = re.findall(r"\w+", head.casefold())
    return read_table(path, expected=next((name for name in expected if name in words), expected[0]))
