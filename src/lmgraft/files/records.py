"""JSON Lines and Parquet files as numbered records."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lmgraft.errors import InputError
from lmgraft.files.lines import open_bytes, read_lines

Record = tuple[int, dict[str, Any]]  # the line or row number, from 1, and the values by column


def read_jsonl(path: Path) -> Iterator[Record]:
    decode = json.JSONDecoder(strict=False).decode  # not strict: a raw tab inside a string is harmless
    for number, line in enumerate(read_lines(path), 1):
        if line.isspace():
            continue
        try:
            record = decode(line)
        except RecursionError:
            raise InputError(f"{path}, line {number}: the JSON is nested too deeply; flatten the record.") from None
        except ValueError as error:
            cause = "the JSON is broken" if line.endswith("\n") else "the JSON is broken or the file is cut off"
            raise InputError(f"{path}, line {number}: {cause}; each line must hold one whole object.") from error
        if not isinstance(record, dict):
            raise InputError(f'{path}, line {number}: not a JSON object; write one {{"text": "..."}} a line.')
        yield number, record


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
