"""The documents of one file, whatever its format."""

import re
from collections.abc import Iterator
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

from lmgraft.errors import InputError
from lmgraft.files.lines import format_suffix, read_lines
from lmgraft.files.records import Record, read_json, read_parquet
from lmgraft.files.tables import column_key, read_table
from lmgraft.text.document import Document, clean, raw_lines
from lmgraft.text.treebank import read_treebank

Texts = Iterator[tuple[str, dict[str, Any]]]  # each record's text, and its other columns

TREEBANKS = (".conllu", ".conll")

_LETTER = re.compile(r"[^\W\d_]")
_CODE = re.compile(r"[!-~]*")  # ASCII without spaces: an id, a label, a URL
_SURROGATE = re.compile("[\ud800-\udfff]")


def read_documents(path: Path, text_field: str | None) -> Iterator[Document]:
    if (texts := read_records(path, text_field)) is not None:
        return _documents(texts)
    if format_suffix(path) in TREEBANKS:
        return read_treebank(path)
    return chain.from_iterable(clean(lines, {}) for _, lines in groupby(read_lines(path), str.isspace))


def read_records(path: Path, text_field: str | None) -> Texts | None:
    """None for a format that has no records."""
    match format_suffix(path):
        case ".jsonl" | ".ndjson" | ".json":
            return _texts(str(path), read_json(path), text_field, "line")
        case ".csv" | ".tsv" | ".tab":
            return _texts(str(path), read_table(path, expected=text_field or "text"), text_field, "line")
        case ".parquet":
            return _texts(str(path), read_parquet(path), text_field, "row")
    return None


def from_records(
    name: str, records: Iterator[Record], text_field: str | None, unit: str = "line"
) -> Iterator[Document]:
    return _documents(_texts(name, records, text_field, unit))


def _documents(texts: Texts) -> Iterator[Document]:
    return chain.from_iterable(clean(raw_lines(text), fields) for text, fields in texts)


def _texts(name: str, records: Iterator[Record], text_field: str | None, unit: str) -> Texts:
    head = list(islice(records, 100))
    if not head:
        return
    column = _text_column(name, [fields for _, fields in head], text_field)
    for number, fields in chain(head, records):
        text = fields.pop(column, ...)
        if text is None or isinstance(text, str):
            yield encodable(text or ""), fields
        else:
            cause = "is missing" if text is ... else "is not a string"
            raise InputError(f"{name}, {unit} {number}: {column!r} {cause}; mend the record or change --text-field.")


def encodable(text: str) -> str:
    """JSON can spell half an emoji, as scraped posts often do, and UTF-8 cannot."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


def tidy(name: str) -> str:
    """A name or label on one line, in NFC and with single spaces."""
    return " ".join(normalize("NFC", encodable(name)).split())


def _text_column(name: str, head: list[dict[str, Any]], text_field: str | None) -> str:
    columns = list(dict.fromkeys(column for fields in head for column in fields))
    wanted = text_field or "text"
    if wanted in columns:
        return wanted
    found = [column for column in columns if column_key(column) == column_key(wanted)]
    if not found and text_field is None:
        found = [column for column in columns if any(_is_prose(fields.get(column)) for fields in head)]
    if len(found) == 1:
        return found[0]
    cause = f"has no column {text_field!r}" if text_field else "has no column that is clearly the text"
    listed = ", ".join(repr(column[:40]) for column in columns[:20]) + (", ..." if len(columns) > 20 else "")
    raise InputError(f"{name} {cause}; choose one of {listed} with --text-field.")


def _is_prose(value: object) -> bool:
    return isinstance(value, str) and bool(_LETTER.search(value)) and not _CODE.fullmatch(value.strip())
