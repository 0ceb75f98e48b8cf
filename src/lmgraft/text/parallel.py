"""Parallel text: English sentences with their translations."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from lmgraft.errors import InputError
from lmgraft.files.lines import format_suffix, read_lines
from lmgraft.files.records import read_json, read_parquet
from lmgraft.files.tables import column_key, read_table
from lmgraft.text.corpus import Paths, each_path
from lmgraft.text.entries import read_entries, without_spacing
from lmgraft.text.rows import one_line

Pair = tuple[str, str]  # English, other

MOST_PAIRS = 2_000_000  # of a file

_HEAD = 200  # rows that show a file's shape
_ENGLISH_NAME = re.compile(r"(.*[ _.-])?(en|eng|english)([ _.-].*)?")
_COLUMN_NAME = re.compile(r"(source|src|target|tgt|original|translation|sentence|text|id)([ _-]?\w+)?")
_ABOUT_A_ROW = re.compile(r"(.*[ _-])?(id|idx|index|url|lang|language|split|domain|licen[cs]e|score|date)")
_ENGLISH_WORDS = re.compile(r"\b(?:the|and|you|that|with|this|what|they|not|are|it|she|his|from|be|to)\b", re.I)
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def read_parallel(paths: Paths) -> list[Pair]:
    """The pairs of tables, TMX, JSON or Parquet files, and of text files that are given two by two."""
    return [pair for pairs in parallel_texts(paths).values() for pair in pairs]


def parallel_texts(paths: Paths) -> dict[str, list[Pair]]:
    """The same by file. Two aligned files go by the name of the second."""
    found, waiting = {}, None
    for path in map(Path, each_path(paths)):
        if (rows := _rows(path)) is not None:
            found[str(path)] = _pairs(path, rows)
        elif waiting is None:
            waiting = path
        else:
            found[str(path)], waiting = _pairs(path, _aligned(waiting, path)), None
    if waiting:
        raise InputError(
            f"{waiting} holds one language; name the file of its translations after it, "
            "or write English, a tab and the translation on each line."
        )
    return found


def _rows(path: Path) -> Iterator[Mapping[str, Any]] | None:
    """None for plain lines."""
    suffix = format_suffix(path)
    if suffix == ".tmx":
        return _translation_units(path)
    if suffix in (".json", ".jsonl", ".ndjson", ".parquet"):
        records = (read_parquet if suffix == ".parquet" else read_json)(path)
        return (row["translation"] if isinstance(row.get("translation"), dict) else row for _, row in records)
    head = list(islice(filter(None, map(str.strip, read_lines(path))), _HEAD))
    if suffix in (".csv", ".tsv", ".tab") or 2 * sum("\t" in line for line in head) > len(head):
        return _table(path)
    return None


def _table(path: Path) -> Iterator[Mapping[str, Any]]:
    for at, (_, row) in enumerate(read_table(path, expected="english")):
        names = list(map(column_key, row))
        is_header = any(_ENGLISH_NAME.fullmatch(name) or _COLUMN_NAME.fullmatch(name) for name in names)
        if at == 0 and not is_header and not any(map(str.isdecimal, names)):
            yield dict(zip(row, row, strict=True))  # a first pair so short that it was taken for the header
        yield row


def _translation_units(path: Path) -> Iterator[Mapping[str, Any]]:
    parser: ElementTree.XMLPullParser = ElementTree.XMLPullParser(["end"])
    try:
        for line in read_lines(path):
            parser.feed(line)
            for *_, unit in parser.read_events():
                if isinstance(unit, ElementTree.Element) and unit.tag.rpartition("}")[2] == "tu":
                    yield {_language(each): _segment(each.find("{*}seg")) for each in unit.findall("{*}tuv")}
                    unit.clear()
        parser.close()
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is cut off or not TMX ({error}); export it again.") from error


def _language(variant: ElementTree.Element) -> str:
    return re.split("[-_]", variant.get(_XML_LANG) or variant.get("lang") or "")[0].lower()


def _segment(element: ElementTree.Element | None) -> str:
    """Inline elements other than `hi` hold the formatting codes of the translated document."""
    if element is None:
        return ""
    inner = ((_segment(each) if each.tag.endswith("hi") else "") + (each.tail or "") for each in element)
    return (element.text or "") + "".join(inner)


def _aligned(*paths: Path) -> Iterator[Mapping[str, Any]]:
    files = [read_entries(path) for path in paths]
    if len(files[0]) != len(files[1]):
        sizes = f"{paths[0]} has {len(files[0]):,} lines and {paths[1]} {len(files[1]):,}"
        if not (files := without_spacing(paths, files) or []):
            raise InputError(f"{sizes}; put each translation on the line of its sentence.")
    return ({"1": first, "2": second} for first, second in zip(*files, strict=True))


def _pairs(path: Path, rows: Iterator[Mapping[str, Any]]) -> list[Pair]:
    """A row that lacks either side is left out."""
    head = list(islice(rows, _HEAD))
    english, other = _columns(path, head)
    sides = ((row.get(english), row.get(other)) for row in chain(head, rows))
    texts = ((one_line(a), one_line(b)) for a, b in sides if isinstance(a, str) and isinstance(b, str))
    pairs = list(islice(filter(all, texts), MOST_PAIRS + 1))
    if len(pairs) > MOST_PAIRS:
        raise InputError(f"{path} holds more than {MOST_PAIRS:,} sentence pairs; use a part of it.")
    if not pairs:
        raise InputError(f"{path} has no row with both a sentence and its translation; check its columns.")
    return pairs


def _columns(path: Path, head: list[Mapping[str, Any]]) -> tuple[str, str]:
    """English is the column so named, or the one that reads as English, or else the first."""
    cells = {name: [row[name] for row in head if isinstance(row.get(name), str)] for name in chain(*head)}
    texts = [name for name, own in cells.items() if _is_text(own) and not _ABOUT_A_ROW.fullmatch(column_key(name))]
    if len(texts) < 2:
        raise InputError(f"{path} holds no sentence pairs; write English, a tab and the translation on each line.")
    if named := [name for name in texts if _ENGLISH_NAME.fullmatch(column_key(name))]:
        others = [name for name in texts if name != named[0]]
        if len(others) > 1 and all(re.fullmatch(r"[a-z]{2,3}([_-]\w+)?", name) for name in others):
            raise InputError(f"{path} holds several languages ({', '.join(others[:5])}); keep English and one other.")
        return named[0], others[0]
    first, second = texts[:2]
    return (second, first) if _english(cells[second]) > 2 * _english(cells[first]) + 0.03 else (first, second)


def _is_text(cells: list[str]) -> bool:
    """Numbers are not, nor is a label that fills its column."""
    return any(re.search(r"[^\W\d_]", cell) for cell in cells) and (len(cells) < 3 or len(set(cells)) > 1)


def _english(cells: Iterable[str]) -> float:
    text = " ".join(cells)
    return len(_ENGLISH_WORDS.findall(text)) / len(text.split())
