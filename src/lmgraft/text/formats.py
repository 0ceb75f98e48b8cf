"""The documents of one file, whatever its format."""

import re
from collections.abc import Iterator
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

from lmgraft.errors import InputError
from lmgraft.files.lines import format_suffix, peek, read_lines
from lmgraft.files.records import Record, read_json, read_parquet
from lmgraft.files.tables import column_key, read_table
from lmgraft.options import TextField
from lmgraft.text.document import Document, clean, raw_lines
from lmgraft.text.markup import markup_of, starts_as_json
from lmgraft.text.treebank import read_treebank

Texts = Iterator[tuple[str, dict[str, Any]]]  # each record's text, and its other columns
Column = tuple[str, ...]  # the keys on the way to a value

TREEBANKS = (".conllu", ".conll")
DEEPEST_COLUMN = 8

_LETTER = re.compile(r"[^\W\d_]")
_CODE = re.compile(r"[!-~]*")  # ASCII without spaces: an id, a label, a URL
_WORD = re.compile(r"[A-Za-z][A-Za-z'-]*[.!?]?")
_SURROGATE = re.compile("[\ud800-\udfff]")


def read_documents(path: Path, text_field: TextField) -> Iterator[Document]:
    if (texts := read_records(path, text_field)) is not None:
        return _documents(texts)
    if format_suffix(path) in TREEBANKS:
        return read_treebank(path)
    return chain.from_iterable(clean(lines, {}) for _, lines in groupby(plain_lines(path), str.isspace))


def read_records(path: Path, text_field: TextField) -> Texts | None:
    """None for a format that has no records."""
    suffix = format_suffix(path)
    if suffix in (".csv", ".tsv", ".tab"):
        rows = read_table(path, expected=text_field or "text")
        return _texts(str(path), rows, text_field, "line", words_count=True)
    if suffix == ".parquet":
        return _texts(str(path), read_parquet(path), text_field, "row")
    if suffix in (".jsonl", ".ndjson", ".json") or (not markup_of(path) and starts_as_json(peek(path))):
        return _texts(str(path), read_json(path), text_field, "line")
    return None


def plain_lines(path: Path) -> Iterator[str]:
    """The lines of a text file that is not markup."""
    if kind := markup_of(path):
        raise InputError(f"{path} is {kind}, not plain text; take its text out with `lmgraft prepare`.")
    return read_lines(path)


def from_records(name: str, records: Iterator[Record], text_field: TextField, unit: str = "line") -> Iterator[Document]:
    return _documents(_texts(name, records, text_field, unit))


def _documents(texts: Texts) -> Iterator[Document]:
    return chain.from_iterable(clean(raw_lines(text), fields) for text, fields in texts)


def _texts(name: str, records: Iterator[Record], text_field: TextField, unit: str, words_count: bool = False) -> Texts:
    head = list(islice(records, 100))
    if not head:
        return
    wanted = [text_field] if isinstance(text_field, str) and text_field else list(text_field or ())
    columns = _text_columns(name, [fields for _, fields in head], wanted, words_count)
    for number, fields in chain(head, records):
        found = {".".join(column): text for column in columns if (text := _pop(fields, column)) is not ...}
        wrong = [column for column, text in found.items() if not isinstance(text, str | None)]
        if wrong or not found:
            cause = f"{wrong[0]!r} is not a string" if wrong else f"{'.'.join(columns[0])!r} is missing"
            raise InputError(f"{name}, {unit} {number}: {cause}; fix the record or change --text-field.")
        yield encodable("\n".join(filter(None, found.values()))), fields


def _pop(fields: dict[str, Any], column: Column) -> Any:
    """Take the value out of the record; `...` if there is none."""
    inner = fields.get(column[0], ...)
    if len(column) > 1 and isinstance(inner, dict):
        return _pop(inner, column[1:])
    return fields.pop(column[0], ...) if len(column) == 1 or inner is None else ...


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


def _text_columns(name: str, head: list[dict[str, Any]], wanted: list[str], words_count: bool) -> list[Column]:
    """With `words_count`, a column of single words may be the text too, as in a table of translations."""
    values: dict[Column, list[Any]] = {}
    for column, value in chain.from_iterable(map(_leaves, head)):
        values.setdefault(column, []).append(value)
    named = {".".join(column): column for column in values}
    found = []
    for each in wanted or ["text"]:
        alike = [named[each]] if each in named else [named[own] for own in named if column_key(own) == column_key(each)]
        # One that the head lacks may come further down, in a file that was joined from several.
        found.append(alike[0] if len(alike) == 1 else tuple(each.split(".")))
    if any(column in values for column in found):
        return list(dict.fromkeys(found))
    prose = [column for column in values if any(map(_is_prose, values[column]))]
    prose = [column for column in prose if len(column) == min(map(len, prose))]
    rivals = [column for column in values if words_count and column not in prose and _are_words(values[column])]
    if len(prose) == 1 and not (wanted or rivals):
        return prose
    cause = f"has no column {' or '.join(map(repr, wanted))}" if wanted else "has no column that is clearly the text"
    listed = ", ".join(repr(column[:40]) for column in list(named)[:20]) + (", ..." if len(named) > 20 else "")
    raise InputError(f"{name} {cause}; choose one of {listed} with --text-field.")


def _leaves(fields: dict[str, Any], above: Column = ()) -> Iterator[tuple[Column, Any]]:
    for key, value in fields.items():
        if isinstance(value, dict) and len(above) < DEEPEST_COLUMN:
            yield from _leaves(value, (*above, key))
        else:
            yield (*above, key), value


def _are_words(cells: list[str]) -> bool:
    """Labels repeat, and ids have digits."""
    words = {cell for cell in cells if _WORD.fullmatch(cell.strip())}
    return len(words) > max(1, len(cells) / 2)


def _is_prose(value: object) -> bool:
    return isinstance(value, str) and bool(_LETTER.search(value)) and not _CODE.fullmatch(value.strip())
