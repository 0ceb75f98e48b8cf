"""Parallel text: sentences in a language that the model knows, mostly English, with their translations."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from lmgraft.errors import InputError
from lmgraft.files.lines import format_suffix, read_lines
from lmgraft.files.records import read_json, read_parquet
from lmgraft.files.tables import column_key, read_table
from lmgraft.text.bitexts import translation_units
from lmgraft.text.columns import described, text_columns
from lmgraft.text.corpus import Corpus, Paths, each_path
from lmgraft.text.entries import read_entries, without_spacing
from lmgraft.text.languages import ENGLISH, tag_of
from lmgraft.text.rows import one_line
from lmgraft.text.words import terms

Pair = tuple[str, str]  # in the known language, and in the new one

MOST_PAIRS = 2_000_000  # of a file

_HEAD = 200  # rows that show a file's shape
_ENGLISH_NAME = re.compile(r"(.*[ _.-])?(en|eng|english)([ _.-].*)?")
_LANGUAGE_NAME = re.compile(r"(?:(?:sentence|text)[ _.-])?(?!src|tgt|trg)([a-z]{2,3})(?:[_-]\w+)?")
_SOURCE_NAME = re.compile(r"(source|src|original)([ _-]?\w+)?")
_TARGET_NAME = re.compile(r"(target|tgt|trg|translation|other)([ _-]?\w+)?")
_COLUMN_NAME = re.compile(rf"{_SOURCE_NAME.pattern}|{_TARGET_NAME.pattern}|(sentence|text|id)([ _-]?\w+)?")
_NO_CODES = {
    "txt",
    "src",
    "tgt",
    "trg",
    "tok",
    "dev",
    "val",
    "ref",
    "hyp",
    "new",
    "old",
    "raw",
    "all",
    "out",
    "one",
    "two",
}
_ENGLISH_WORDS = re.compile(r"\b(?:the|and|you|that|with|this|what|they|not|are|it|she|his|from|be|to)\b", re.I)


@dataclass(frozen=True)
class Bitext:
    pairs: list[Pair]
    languages: tuple[str, ...]  # each side's tag, or "" where the file does not show it

    @property
    def known(self) -> str:
        """As the names of tasks have the first side."""
        return "english" if self.languages[0] == ENGLISH else self.languages[0] or "source"


def read_parallel(paths: Paths) -> list[Pair]:
    """The pairs of tables, TMX, XLIFF, JSON or Parquet files, and of text files that are given two by two."""
    return [pair for bitext in parallel_texts(paths).values() for pair in bitext.pairs]


def parallel_texts(paths: Paths) -> dict[str, Bitext]:
    """The same by file. Two aligned files go by the name of the second."""
    found, waiting = {}, None
    for path in map(Path, each_path(paths)):
        if (rows := _rows(path)) is not None:
            found[str(path)] = _bitext(path, rows)
        elif waiting is None:
            waiting = path
        else:
            found[str(path)], waiting = _bitext(path, _aligned(waiting, path)), None
    if waiting:
        raise InputError(
            f"{waiting} holds one language; name the file of its translations after it, "
            "or write English, a tab and the translation on each line."
        )
    return found


def facing(corpus: Corpus, pairs: list[Pair]) -> list[Pair]:
    """With the corpus's language second, whichever way the file has it."""
    known = set(terms(" ".join(line[:2_000] for line in islice(corpus.lines(), 2_000))))
    some = pairs[:: len(pairs) // 2_000 + 1]
    first, second = ({word for pair in some for word in terms(pair[side][:2_000])} for side in (0, 1))
    shares = [len(known & own) / max(20, len(own)) for own in (first - second, second - first)]
    return [(b, a) for a, b in pairs] if shares[0] > 3 * shares[1] + 0.05 else pairs


def _rows(path: Path) -> Iterator[Mapping[str, Any]] | None:
    """None for plain lines."""
    suffix = format_suffix(path)
    if suffix in (".tmx", ".xlf", ".xliff"):
        sides = (enumerate(unit.sides, 1) for unit in translation_units(path) if unit.sides)
        return ({language or str(at): text for at, (language, text) in each} for each in sides)
    if suffix in (".json", ".jsonl", ".ndjson", ".parquet"):
        records = (read_parquet if suffix == ".parquet" else read_json)(path)
        return (row["translation"] if isinstance(row.get("translation"), dict) else row for _, row in records)
    head = list(islice(filter(None, map(str.strip, read_lines(path))), _HEAD))
    if suffix in (".csv", ".tsv", ".tab") or 2 * sum("\t" in line for line in head) > len(head):
        return _table(path)
    return None


def _table(path: Path) -> Iterator[Mapping[str, Any]]:
    rows = (row for _, row in read_table(path, expected="english"))
    first = next(rows, {})
    is_header = any(_is(_ENGLISH_NAME, name) or _is(_COLUMN_NAME, name) for name in first)
    is_header = is_header or (len(first) == 2 and all(map(_tag, first)))
    if is_header or any(map(str.isdecimal, first)) or all(map(_language, first)):
        return chain([first], rows)
    # The first pair was so short that it was taken for the header.
    lines = chain([list(first)], (row.values() for row in chain([first], rows)))
    return ({str(at): cell for at, cell in enumerate(cells, 1)} for cells in lines)


def _aligned(*paths: Path) -> Iterator[Mapping[str, Any]]:
    files = [read_entries(path) for path in paths]
    if len(files[0]) != len(files[1]):
        sizes = f"{paths[0]} has {len(files[0]):,} lines and {paths[1]} {len(files[1]):,}"
        if not (files := without_spacing(paths, files) or []):
            raise InputError(f"{sizes}; put each translation on the line of its sentence.")
    codes = [next(filter(_is_code, reversed(re.split(r"[._]", path.name.lower()))), "") for path in paths]
    names = codes if all(codes) and len(set(codes)) == 2 else ["1", "2"]
    return (dict(zip(names, row, strict=True)) for row in zip(*files, strict=True))


def _is_code(part: str) -> bool:
    """Of a name such as train.fi or smn.txt."""
    return len(part) in (2, 3) and part not in _NO_CODES and bool(tag_of(part, names=False))


def _bitext(path: Path, rows: Iterator[Mapping[str, Any]]) -> Bitext:
    """A row that lacks either side is left out. The known language may change from row to row, and the new one not."""
    head = list(islice(rows, _HEAD))
    columns = dict.fromkeys(chain(*head), False)  # whether each is a side
    cells = {name: [row[name] for row in head if isinstance(row.get(name), str)] for name in columns}
    columns |= dict.fromkeys(_text_columns(cells), True)
    pairs, orders = list[Pair](), dict[frozenset[str], tuple[str, str]]()
    for row in chain(head, rows):
        texts = {name: text for name, cell in row.items() if isinstance(cell, str) and (text := one_line(cell))}
        for name in (name for name in texts if not cells.get(name)):  # a language that the head lacks
            cells[name] = [texts[name]]
            columns[name] = bool(_language(name) and text_columns({name: cells[name]}))
        if len(names := list(filter(columns.get, texts))) < 2:
            continue
        if (key := frozenset(names)) not in orders:
            orders[key] = _in_order(names[0], names[1], cells)
            if names[2:] or len({new for _, new in orders.values()}) > 1:
                choices = described(cells, list(filter(columns.get, columns)))
                raise InputError(f"{path} holds several languages or texts ({choices}); keep only the two to use.")
        pairs.append((texts[orders[key][0]], texts[orders[key][1]]))
        if len(pairs) > MOST_PAIRS:
            raise InputError(f"{path} holds more than {MOST_PAIRS:,} sentence pairs; use a part of it.")
    if not pairs:
        raise InputError(f"{path} holds no sentence pairs; write English, a tab and the translation on each line.")
    known = {_tag(name) or ENGLISH * _may_be_english(cells[name]) for name, _ in orders.values()}
    return Bitext(pairs, (known.pop() if len(known) == 1 else "", _tag(next(iter(orders.values()))[1])))


def _text_columns(cells: Mapping[str, list[str]]) -> list[str]:
    """Those that are named as languages, or as a source and its target, go before any others."""
    texts = [name for name in cells if text_columns({name: cells[name]})]
    languages = [name for name in texts if _language(name)]
    sides = [name for name in texts if _language(name) or _is(_SOURCE_NAME, name) or _is(_TARGET_NAME, name)]
    return next((each for each in (languages, sides) if each[1:]), None) or text_columns(cells)


def _in_order(first: str, second: str, cells: Mapping[str, Sequence[str]]) -> tuple[str, str]:
    """The known language is English by its name or by its words, or else the source, or else the first."""

    def claim(name: str, other: str) -> tuple[bool, bool, bool]:
        reads_so = not _language(name) and _english(cells[name]) > 2 * _english(cells[other]) + 0.03
        return _language(name) == "english", reads_so, _is(_SOURCE_NAME, name)

    return (second, first) if claim(second, first) > claim(first, second) else (first, second)


def _may_be_english(cells: Sequence[str]) -> bool:
    return len(" ".join(cells)) <= 500 or _english(cells) >= 0.01


def _tag(name: str) -> str:
    """Of a column that is named by a language's code, or in full."""
    if code := _language(name):
        return tag_of(name, names=False) or tag_of(code) or ""
    return (name[:1].isalpha() and not _is(_COLUMN_NAME, name) and tag_of(name)) or ""


def _language(name: str) -> str | None:
    found = _LANGUAGE_NAME.fullmatch(column_key(name))
    return "english" if _is(_ENGLISH_NAME, name) else found[1] if found else None


def _is(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.fullmatch(column_key(name)))


def _english(cells: Iterable[str]) -> float:
    text = " ".join(cells)
    return len(_ENGLISH_WORDS.findall(text)) / max(1, len(text.split()))
