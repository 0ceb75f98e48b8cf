"""Word-aligned sentence pairs, and the target's words as the source language would order them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, dropwhile, islice
from pathlib import Path
from statistics import fmean

from lmgraft.errors import InputError
from lmgraft.files.lines import read_lines
from lmgraft.files.tables import by_column_key, read_table
from lmgraft.jobs.reordering.examples import LONGEST, Example, Words, folded

MOST_PAIRS = 200_000

_LINK = re.compile(r"(\d{1,9})([-p?])(\d{1,9})", re.IGNORECASE)
_BARS = " ||| "  # as aligners separate the sentences
_COLUMNS = "source", "target", "links"
_HEAD_LINES = 10
_LAYOUT = "each row needs a source sentence, a target sentence and links such as 0-0 1-2, in that order"


@dataclass(frozen=True, slots=True)
class Pair:
    target: Words  # as spelled
    example: Example


def read_pairs(path: Path) -> list[Pair]:
    """The pairs whose target has 2 to LONGEST words, from a table of three columns or three lines a pair."""
    if len(rows := list(islice(_rows(path), MOST_PAIRS + 1))) > MOST_PAIRS:
        raise InputError(f"{path} holds more than {MOST_PAIRS:,} pairs; use a part of it.")
    pairs = []
    for number, cells in rows:
        if len(cells) == 2 and not _are_links(cells[1]):  # an aligner may find no link at all
            continue
        at = next((at for at in range(2, len(cells)) if _are_links(cells[at])), None)
        if at is None:
            raise InputError(f"{path}, line {number}: {_LAYOUT}.")
        sources, target = len(cells[at - 2].split()), tuple(cells[at - 1].split())
        links = [(int(i), int(j), kind == "-") for i, kind, j in _LINK.findall(cells[at])]
        for i, j, _ in links:
            if i >= sources or j >= len(target):
                raise InputError(
                    f"{path}, line {number}: the link {i}-{j} points past sentences of {sources} and {len(target)} "
                    "words; links count from 0, source first, over words with spaces between them."
                )
        if 1 < len(target) <= LONGEST:
            pairs.append(Pair(target, in_source_order(folded(target), links)))
    if not pairs:
        raise InputError(f"{path} holds no aligned pair with 2 to {LONGEST} target words; {_LAYOUT}.")
    return pairs


def in_source_order(target: Words, links: Sequence[tuple[int, int, bool]]) -> Example:
    """Each word goes where its source words stand on average; sure links overrule possible ones.

    A word without a link is mostly an article or a preposition, so it goes with the next word.
    """
    sure: dict[int, list[int]] = defaultdict(list)
    possible: dict[int, list[int]] = defaultdict(list)
    for i, j, is_sure in links:
        (sure if is_sure else possible)[j].append(i)
    places, place = [], float("inf")
    for j in reversed(range(len(target))):
        if sources := sure[j] or possible[j]:
            place = fmean(sources)
        places.append((place, j))
    taken = [j for _, j in sorted(places)]
    return Example(tuple(target[j] for j in taken), sorted(range(len(taken)), key=taken.__getitem__))


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each pair's line number, and its cells that are not empty."""
    lines = ((number, line.strip()) for number, line in enumerate(read_lines(path), 1) if not line.isspace())
    head = list(islice(lines, _HEAD_LINES))
    if any(_BARS in line for _, line in head):
        yield from ((number, line.replace("\t", _BARS).split(_BARS)) for number, line in chain(head, lines))
    elif any(_are_links(line) and "\t" not in line for _, line in head[2:]):
        yield from _three_line_rows(chain(head, lines))
    else:
        rows = ((number, _cells(row)) for number, row in read_table(path, expected=_COLUMNS[0]))
        yield from dropwhile(lambda row: len(row[1]) == 1, rows)  # a title


def _cells(row: Mapping[str, str]) -> list[str]:
    """Columns that have their names may stand in any order."""
    named = by_column_key(row)
    cells = [named[name] for name in _COLUMNS] if named.keys() >= set(_COLUMNS) else row.values()
    return [cell for cell in cells if cell.strip()]


def _three_line_rows(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, list[str]]]:
    """A pair without links has only two lines. So an odd number of lines before the links is a fault, or a title."""
    waiting: list[str] = []
    first = True
    for number, line in lines:
        if len(waiting) >= 2 and _are_links(line):
            yield number, [*waiting[-2:], line] if first or len(waiting) % 2 == 0 else []
            waiting, first = [], False
        else:
            waiting.append(line)
    if waiting:
        yield number, waiting


def _are_links(cell: str) -> bool:
    return bool(cell.strip()) and all(map(_LINK.fullmatch, cell.split()))
