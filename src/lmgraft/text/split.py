"""Validation text, cut from a corpus in two passes so that no line stands on both sides."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from lmgraft.text.blocks import Blocks
from lmgraft.text.document import Document, clean

VALIDATION_SHARE = 0.05
MIN_VALIDATION_BYTES = 1_000
MAX_VALIDATION_BYTES = 24_000
VALIDATION_BLOCKS = 8


class Census:
    """What the first pass learns, in eight bytes a line and eight a document."""

    def __init__(self, documents: Iterable[Document]) -> None:
        # Python salts its hashes anew in each process, but they are only compared, so the split is the same.
        self._hashes, sizes = array("q"), array("q")
        for document in documents:
            self._hashes.extend(map(hash, document.lines()))
            sizes.append(len(document.text.encode()))
        hashes = np.asarray(self._hashes)
        hashes.sort()  # in place: the two share their memory
        self.document_sizes = np.asarray(sizes)
        self.size = sum(sizes)
        self.lines = len(hashes)
        self.repeated_lines = int(np.count_nonzero(hashes[1:] == hashes[:-1]))

    def copies(self, line: str) -> int:
        return bisect_right(self._hashes, hash(line)) - bisect_left(self._hashes, hash(line))

    def fewest_copies(self) -> int:
        """How often the rarest tenth of the lines stand in the corpus: once, unless it was pasted in twice."""
        if self.repeated_lines < 0.9 * (self.lines - self.repeated_lines) or not self.lines:
            return 1
        return int(np.quantile(np.unique(self._hashes, return_counts=True)[1], 0.1, method="lower"))


@dataclass(frozen=True)
class HeldOut:
    validation: list[Document]
    remains: Mapping[str, list[str]]  # for each line that gave text to validation, the parts left for training
    train_size: int

    def train(self, documents: Iterable[Document]) -> Iterator[Document]:
        for document in documents:
            lines = document.lines()
            if self.remains.keys().isdisjoint(lines):
                yield document
            else:
                yield from clean((part for line in lines for part in self.remains.get(line, [line])), document.fields)


def hold_out(documents: Iterable[Document], census: Census, *, seed: int, limit: int) -> HeldOut:
    rare = census.fewest_copies()
    distinct = census.size // rare
    wanted = max(int(VALIDATION_SHARE * distinct), MIN_VALIDATION_BYTES)
    wanted = min(wanted, limit, distinct // 2)
    blocks = Blocks(total=census.size, wanted=wanted, limit=limit, count=VALIDATION_BLOCKS, seed=seed)
    sizes = census.document_sizes
    whole_documents = sizes.sum(where=sizes <= blocks.largest) >= census.size / 2

    remains: dict[str, list[str]] = {}

    def free(line: str) -> bool:
        return line not in remains and census.copies(line) <= rare

    def from_whole(document: Document, size: int) -> list[str]:
        lines = list(filter(free, dict.fromkeys(document.lines())))
        blocks.skip(size - _size(lines))
        if not blocks.take(_size(lines)):
            return []
        remains.update({line: [] for line in lines})
        return lines

    def from_blocks(document: Document) -> Iterator[str]:
        for line in document.lines():
            size = _size([line])
            if blocks.due(size) and free(line):
                inside, outside = blocks.cut(line)
                if inside:
                    remains[line] = outside
                # A part of a long line may happen to be a line of its own elsewhere.
                yield from (part for part in inside if part == line or not census.copies(part))
            else:
                blocks.skip(size)

    chosen = []
    for document, size in zip(documents, map(int, sizes), strict=False):
        if not blocks.due(size) or (whole_documents and size > blocks.largest):
            blocks.skip(size)
        else:
            lines = from_whole(document, size) if whole_documents else list(from_blocks(document))
            chosen += [(lines, document.fields)] if lines else []

    left = {part for parts in remains.values() for part in parts}
    validation = [d for lines, fields in chosen for d in clean((x for x in lines if x not in left), fields)]
    given = sum(census.copies(line) * (_size([line]) - _size(parts)) for line, parts in remains.items())
    return HeldOut(validation, remains, census.size - given)


def _size(lines: list[str]) -> int:
    return sum(len(line.encode()) + 1 for line in lines)
