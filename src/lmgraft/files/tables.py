"""CSV and TSV as people save them: any separator, with or without a header, perhaps under a title."""

import csv
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from statistics import mode
from typing import Any
from unicodedata import normalize

from lmgraft.errors import InputError
from lmgraft.files.lines import MAX_LINE_CHARACTERS, read_lines
from lmgraft.files.records import Record

_SEPARATORS = "\t;|,"  # of two that fit equally well, the one that is rarer in prose comes first
_HEAD_LINES = 500
_TITLE_ROWS = 20
_QUOTES_AHEAD = 4_000_000  # characters; a sentence that is quoted whole fits either kind of TSV, so look well past it
_STRAY_QUOTE = 'a quote is not closed at the end of its cell; close it, and write a quote inside a cell as ""'
_QUOTED = re.compile(r'"(?:[^"]|"")+"')
_NAME = re.compile(r"(?!\d)[^\s,;|]{1,40}( [^\s,;|]{1,40}){0,2}(?<![.!?…。])|")  # up to three words, not a sentence


def column_key(name: str) -> str:
    """What is left of a column's name when case, stray spaces and the spelling of accents are ignored."""
    return normalize("NFC", name).strip().casefold()


def by_column_key(record: Mapping[str, Any]) -> dict[str, Any]:
    return {column_key(name): value for name, value in record.items()}


def label_key(label: str) -> str:
    """Likewise for a label, which may also be typed in full-width letters or with a full stop."""
    return column_key(normalize("NFKC", label)).removesuffix(".")


def read_table(
    path: Path, *, expected: str | Sequence[str], key: Callable[[str], str] = column_key
) -> Iterator[Record]:
    """The rows under the header, which an `expected` column helps to find. Unnamed columns are "1", "2" and so on."""
    wanted = {key(name) for name in ([expected] if isinstance(expected, str) else expected)}
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    lines = (line.removeprefix("\ufeff") for line in read_lines(path))  # joined files keep their byte-order marks
    first_lines = list(islice(lines, _HEAD_LINES))
    separator = max(_SEPARATORS, key=lambda separator: _fit(first_lines, separator, wanted, key))
    rows = (row for row in split_rows(path, chain(first_lines, lines), separator) if any(map(str.strip, row[1])))
    first_rows = list(islice(rows, _HEAD_LINES))
    if not first_rows:
        return
    head = [cells for _, cells in first_rows]
    at = _named_header(head, wanted, key)
    if at is None:
        at = _likely_header(head)
        if (
            at is not None
            and all(map(str.isdecimal, wanted))
            and all(key(cell) not in ("", *wanted) for cell in head[at])
        ):
            at = None  # whoever counts the columns sees no header, and the first pair of a word list looks like one
    header = [""] * mode(map(len, head)) if at is None else head[at]
    names: list[str] = []
    for number, cell in enumerate(header, 1):
        names.append(cell.strip() if cell.strip() not in ("", *names) else str(number))
    label = _label_side(head) if separator == "\t" and len(names) == 2 else None
    for number, cells in chain(first_rows[0 if at is None else at + 1 :], rows):
        if label is not None and cells[2:] and len(filled := list(filter(str.strip, cells))) > 1:
            # Beside a label, a tab too many is in the text.
            cells = [" ".join(filled[:-1]), filled[-1]] if label else [filled[0], " ".join(filled[1:])]
        if any(map(str.strip, cells[len(names) :])):
            raise InputError(
                f"{path}, line {number}: {len(cells)} cells in a table of {len(names)} columns; "
                f"put quotes around text that holds {separator!r}."
            )
        if at is None or cells != header:  # tables joined end to end repeat their header
            yield number, dict(zip(names, cells + [""] * (len(names) - len(cells)), strict=False))


def _label_side(rows: list[list[str]]) -> int | None:
    """0 if the first cells are labels, which recur, and -1 if the last are. None between two texts."""
    sides = [side for side in (0, -1) if 2 * len({cells[side] for cells in rows}) <= len(rows)]
    return min(sides, key=lambda side: sum(len(cells[side]) for cells in rows), default=None)


def _fit(lines: list[str], separator: str, wanted: set[str], key: Callable[[str], str]) -> tuple[bool, bool, float]:
    """How much the lines look like a table with this separator. csv.Sniffer is misled by the commas of prose."""
    rows = [row for row in csv.reader(lines, delimiter=separator, skipinitialspace=True) if any(row)] or [[]]
    at = _named_header(rows, wanted, key)
    width = mode(map(len, rows)) if at is None else len(rows[at])
    return at is not None, width > 1, sum(len(row) == width for row in rows) / len(rows)


def _named_header(rows: list[list[str]], wanted: set[str], key: Callable[[str], str]) -> int | None:
    names = {name for name in wanted if not name.isdecimal()}
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        # Further down, the name may be a mere label beside a sentence.
        if names.intersection(map(key, row)) and (_all_names(row) or (at == 0 and not _recurs(row, rows[1:]))):
            return at
    return None


def _likely_header(rows: list[list[str]]) -> int | None:
    """The first full row, if it is made of names that do not come back as values."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    full = min(2, mode(filled))
    at = next(at for at, count in enumerate(filled) if count >= full)
    return at if at < _TITLE_ROWS and _all_names(rows[at]) and not _recurs(rows[at], rows[at + 1 :]) else None


def _all_names(row: list[str]) -> bool:
    return all(_NAME.fullmatch(cell.strip()) for cell in row)


def _recurs(row: list[str], below: list[list[str]]) -> bool:
    return any(a and a == b for other in below if other != row for a, b in zip(row, other, strict=False))


def split_line(line: str, separator: str | None) -> list[str]:
    """The stripped cells of a row that cannot go on in the next line, so that a lone quote among tabs is a word."""
    if '"' not in line or separator is None:
        cells = line.split(separator)
    elif separator == "\t":
        cells = [
            cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell
            for cell in map(str.strip, line.split("\t"))
        ]
    else:
        csv.field_size_limit(MAX_LINE_CHARACTERS)
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def split_rows(path: Path, lines: Iterator[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line number and its cells."""
    done, quoted, tabs = 0, True, 0
    if separator == "\t":
        # Spreadsheets quote TSV as they do CSV; in most other TSV a quote is just text. The first ones tell which.
        for line in lines:
            if line.startswith('"') or '\t"' in line:
                ahead, held = [line], 0
                while held < _QUOTES_AHEAD and (more := list(islice(lines, _HEAD_LINES))):
                    ahead, held = ahead + more, held + sum(map(len, more))
                tabs = max(tabs, mode(each.count("\t") for each in ahead if each.strip()))
                quoted, lines = _quotes_are_syntax(ahead, tabs), chain(ahead, lines)
                break
            done, tabs = done + 1, line.count("\t") or tabs
            yield done, line.removesuffix("\n").split("\t")
    reader = csv.reader(
        lines, delimiter=separator, quotechar='"' if quoted else None, skipinitialspace=True, strict=True
    )
    number = done + 1
    try:
        for cells in reader:
            if done + reader.line_num > number and _swallows_rows(cells, tabs):  # too far down to be seen ahead
                raise InputError(f"{path}, line {number}: {_STRAY_QUOTE}.")
            yield number, cells
            number = done + reader.line_num + 1
    except csv.Error as error:
        unclosed = "a quote is never closed, so the file may be cut off; close it, or copy the file again"
        raise InputError(f"{path}, line {number}: {_STRAY_QUOTE if _is_stray_quote(error) else unclosed}.") from error


def _quotes_are_syntax(lines: list[str], tabs: int) -> bool:
    reader, start = csv.reader(lines, delimiter="\t", strict=True), 0
    try:
        for cells in reader:
            if _swallows_rows(cells, tabs):
                return False
            start = reader.line_num
    except csv.Error as error:
        return not (_is_stray_quote(error) or _swallows_rows(["".join(lines[start:])], tabs))
    return True


def _swallows_rows(cells: list[str], tabs: int) -> bool:
    """Whether a quote joins lines that are rows by themselves, with as many tabs as the others."""
    counts = [line.count("\t") for line in "\t".join(cells).split("\n") if line.strip()]
    joined = len(cells) != tabs + 1 or any("\t" in cell for cell in cells)
    return tabs > 0 and joined and len(counts) > 1 and 4 * counts.count(tabs) > 3 * len(counts)


def _is_stray_quote(error: csv.Error) -> bool:
    return "expected after" in str(error)
