"""JSON and Parquet files as numbered records."""

import io
import json
import re
from collections.abc import Iterator
from itertools import filterfalse
from pathlib import Path
from typing import Any

from lmgraft.errors import InputError
from lmgraft.files.lines import MAX_LINE_CHARACTERS, open_bytes, read_lines

Record = tuple[int, dict[str, Any]]  # the line or row number, from 1, and the values by column

_DECODER = json.JSONDecoder(strict=False)  # not strict: a raw tab inside a string is harmless
_GAP = re.compile(r"[\s,\ufeff]*")


def read_json(path: Path) -> Iterator[Record]:
    """Objects, one a line or all in one array."""
    is_array = next(filterfalse(str.isspace, read_lines(path)), "").lstrip().startswith("[")
    for number, record in _array(path) if is_array else _lines(path):
        if not isinstance(record, dict):
            raise InputError(f'{path}, line {number}: not a JSON object; write one {{"text": "..."}} a line.')
        yield number, record


def _lines(path: Path) -> Iterator[tuple[int, object]]:
    for number, line in enumerate(read_lines(path), 1):
        try:
            # Files joined with `cat` keep their byte-order marks, and may lack a last line end.
            end = 0
            while (start := _GAP.match(line, end).end()) < len(line):  # type: ignore[union-attr]
                record, end = _DECODER.raw_decode(line, start)
                yield number, record
        except (RecursionError, ValueError) as error:
            cut = "" if line.endswith("\n") else " or the file is cut off"
            raise _unreadable(path, number, error, f"{cut}; each line must hold one whole object") from error


def _array(path: Path) -> Iterator[tuple[int, object]]:
    buffer = io.StringIO()
    for line in read_lines(path):
        buffer.write(line)
        if buffer.tell() > MAX_LINE_CHARACTERS:
            raise InputError(f"{path} is an array of over {MAX_LINE_CHARACTERS:,} characters; save it as JSON Lines.")
    text = buffer.getvalue().rstrip()
    number, counted, end = 1, 0, text.index("[") + 1
    while (start := _GAP.match(text, end).end()) != len(text) - 1 or text[start] != "]":  # type: ignore[union-attr]
        number, counted = number + text.count("\n", counted, start), start
        try:
            record, end = _DECODER.raw_decode(text, start)
        except (RecursionError, ValueError) as error:
            raise _unreadable(path, number, error, " or the file is cut off; it must be one whole array") from error
        yield number, record


def _unreadable(path: Path, number: int, error: Exception, way_out: str) -> InputError:
    if isinstance(error, RecursionError):
        return InputError(f"{path}, line {number}: the JSON is nested too deeply; flatten the record.")
    return InputError(f"{path}, line {number}: the JSON is broken ({getattr(error, 'msg', error)}){way_out}.")


def read_parquet(path: Path) -> Iterator[Record]:
    import pyarrow
    import pyarrow.parquet

    with open_bytes(path) as stream:
        try:
            # Without a buffer a whole row group is read at once, and that can be the whole file.
            table = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            batches = table.iter_batches(batch_size=256, use_threads=False)
            yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)
        except pyarrow.ArrowException as error:
            raise InputError(f"{path} is cut off or not a Parquet file; download or export it again.") from error
