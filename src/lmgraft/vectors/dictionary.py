"""Bilingual word lists as people keep them, and how much of one can be used."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from lmgraft.errors import InputError
from lmgraft.files.lines import more_than, read_lines
from lmgraft.files.tables import split_rows
from lmgraft.text.columns import are_word_classes, described, text_columns

Pair = tuple[str, str]  # source, target
Known = Callable[[str], bool]

FEWEST_PAIRS = 20
MOST_LINES = 5_000_000

_HEAD_LINES = 500
_TITLE_ROWS = 5
_SEPARATORS = "\t;|,"  # of two that fit equally well, the first
_TYPED_SEPARATOR = re.compile(r" +(?:[-–—=:→]|->|=>) +|(?<=\w): +| {2,}")
_SPACED_CELL = re.compile(r'"([^"]+)"(?!\S)|(\S+)')
_BETWEEN_TRANSLATIONS = re.compile(r"[;|]|,(?!\d)| / ")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?(e[-+]?\d+)?%?")
_SOURCE_LABEL = re.compile(r"(source|src|english|word|headword|term|lemma)([ _-]?(words?|terms?|lang\w*|text|1))?")
_TARGET_LABEL = re.compile(r"(target|tgt|trg|translations?)([ _-]?(words?|terms?|lang\w*|text|\d+))?")
_LANGUAGE_CODES = re.compile(r"eng?([-_]\w\w)? [a-z]{2,3}([-_]\w+)?")


def read_dictionary(path: Path) -> list[Pair]:
    """The distinct (source, target) pairs, in the file's order. Either side may be a phrase."""
    if more_than(MOST_LINES, filter(str.strip, read_lines(path))):
        raise InputError(f"{path} has more than {MOST_LINES:,} lines; keep those of the most frequent words.")
    rows = list(_filled_rows(path))
    at = next((at for at, row in enumerate(rows[:_TITLE_ROWS]) if _is_header(row, first=at == 0)), None)
    header = [] if at is None else rows[at]
    rows = [row for row in rows[0 if at is None else at + 1 :] if row != header]
    columns = _word_columns(path, rows, header)
    pairs: dict[Pair, None] = {}
    for row in rows:
        source, *cells = [row[column] for column in columns if column < len(row)] or [""]
        if source:
            pairs.update({(source, target): None for cell in cells for target in _translations(source, cell)})
    if not pairs:
        raise InputError(f"{path} holds no word pairs; write a source word, a tab and its translation on each line.")
    return list(pairs)


def usable_pairs(
    pairs: Sequence[Pair], known_source: Known, known_target: Known, *, name: str, fewest: int = FEWEST_PAIRS
) -> list[Pair]:
    """The pairs whose two sides are known. Raises where they are too few, or the columns of `name` are swapped."""
    straight = [known_source(source) and known_target(target) for source, target in pairs]
    swapped = [known_source(target) and known_target(source) for source, target in pairs]
    usable = [pair for pair, fits in zip(pairs, straight, strict=True) if fits]
    # Names and loan words fit either way round, and so say nothing of the order.
    either = sum(a and b for a, b in zip(straight, swapped, strict=True))
    if sum(swapped) - either > 2 * (len(usable) - either) and sum(swapped) >= max(fewest, 1.1 * len(usable)):
        raise InputError(
            f"{name} seems to have its columns swapped: {len(usable):,} of {len(pairs):,} pairs are usable, and "
            f"{sum(swapped):,} would be the other way round; put the source language first, in it and in the command."
        )
    if len(usable) < fewest:
        sources = sum(known_source(source) for source, _ in pairs)
        targets = sum(known_target(target) for _, target in pairs)
        raise InputError(
            f"{name} has too few usable pairs: {len(usable):,} of {len(pairs):,}, where at least {fewest} are needed "
            f"({sources:,} have a known source word and {targets:,} a known target word); "
            "check its languages, or add pairs of common words."
        )
    return usable


def _filled_rows(path: Path) -> Iterator[list[str]]:
    """The rows with two cells or more. The others are titles, or words that await a translation."""
    head = [line.strip(" \n") for line in islice(read_lines(path), _HEAD_LINES) if any(map(str.isalnum, line))]
    separator = max(_SEPARATORS, key=lambda separator: sum(separator in line for line in head))
    separated = sum(separator in line for line in head)
    typed = sum(bool(_TYPED_SEPARATOR.search(line)) for line in head)
    rows: Iterable[list[str]]
    if 2 * separated >= len(head) and (separated >= typed or separator == "\t"):
        rows = (cells for _, cells in split_rows(path, read_lines(path), separator))
    elif 2 * typed >= len(head):
        rows = (_TYPED_SEPARATOR.split(line.strip()) for line in read_lines(path))
    else:
        rows = _spaced_rows(path)
    for cells in rows:
        row = [" ".join(normalize("NFC", cell).split()) for cell in cells]
        if sum(map(bool, row)) >= 2 and not row[0].startswith("# "):
            yield row


def _spaced_rows(path: Path) -> Iterator[list[str]]:
    begun = False
    for number, line in enumerate(read_lines(path), 1):
        cells = line.split("\t") if "\t" in line.strip() else [a or b for a, b in _SPACED_CELL.findall(line)]
        if sum(not _NUMBER.fullmatch(cell) for cell in cells) <= 2:
            begun = begun or len(cells) >= 2
            yield cells
        elif (begun or number > _TITLE_ROWS) and not line.startswith("#"):
            raise InputError(
                f"{path}, line {number}: spaces alone do not show where the source phrase ends; "
                "separate the two languages with a tab, or put quotes around phrases."
            )


def _is_header(row: list[str], *, first: bool) -> bool:
    """Words look like column names, so only the usual names count. A mistake either way costs one pair."""
    cells = [cell.casefold() for cell in row if cell]
    source, target = (any(map(label.fullmatch, cells)) for label in (_SOURCE_LABEL, _TARGET_LABEL))
    codes = bool(_LANGUAGE_CODES.fullmatch(" ".join(cells[:2])))
    return (source and target) or codes or ((source or target) and (first or all(cell[:1].isupper() for cell in row)))


def _word_columns(path: Path, rows: list[list[str]], header: list[str]) -> list[int]:
    """The source's column, then those of translations: not row numbers, scores, parts of speech or notes."""
    names = [name.casefold() for name in header]
    values: dict[int, list[str]] = {}
    for row in rows:
        for column, cell in enumerate(row):
            if cell:
                values.setdefault(column, []).append(cell)
    worded = [c for c in sorted(values) if sum(bool(_NUMBER.fullmatch(v)) for v in values[c]) < 0.9 * len(values[c])]
    worded = [column for column in worded if not are_word_classes(values[column])]
    sources, targets = (
        [column for column in worded if column < len(names) and label.fullmatch(names[column])]
        for label in (_SOURCE_LABEL, _TARGET_LABEL)
    )
    sources += [column for column in worded if column not in targets]
    if sources and targets:
        return [sources[0], *targets, *(column for column in worded[2:] if column >= len(names))]
    columns = {"".join(names[c : c + 1]) or str(c + 1): c for c in worded}
    cells = {name: values[c][:: len(values[c]) // _HEAD_LINES + 1] for name, c in columns.items()}
    texts = text_columns(cells) if worded[2:] else list(columns)
    if sum(not name.isdecimal() for name in texts) > 2:
        raise InputError(
            f"{path} has several columns of words ({described(cells, texts)}); "
            "name two of them source and target, or keep only those."
        )
    return [columns[name] for name in texts] if texts[1:] else worded[:2]


def _translations(source: str, cell: str) -> list[str]:
    """A cell may list several, unless its commas belong to a saying, which is long or has its own in the source."""
    saying = _BETWEEN_TRANSLATIONS.search(source) or source.count(" ") > 2
    parts = [cell] if saying else _BETWEEN_TRANSLATIONS.split(cell)
    return [part.strip() for part in parts if part.strip()]
