"""Validation text, cut from a corpus so that no line or near copy of one stands on both sides."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import compress, groupby

import numpy as np

from lmgraft.text.blocks import Blocks
from lmgraft.text.document import Document, clean
from lmgraft.text.sequences import Sequences, Sought, in_batches, passages

VALIDATION_SHARE = 0.05
MIN_VALIDATION_BYTES = 1_000
MAX_VALIDATION_BYTES = 24_000
VALIDATION_BLOCKS = 8
SPARED_SHARE, MOST_SPARED_BYTES = 0.15, 500_000  # of the training text, as near copies of validation text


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
        return remaining(documents, self.remains)


def hold_out(documents: Iterable[Document], census: Census, *, seed: int, limit: int) -> HeldOut:
    rare = census.fewest_copies()
    distinct = census.size // rare
    wanted = max(int(VALIDATION_SHARE * distinct), MIN_VALIDATION_BYTES)
    wanted = min(wanted, limit, distinct // 2)
    blocks = Blocks(total=census.size, wanted=wanted, limit=limit, count=VALIDATION_BLOCKS, seed=seed)
    sizes = census.document_sizes
    whole_documents = sizes.sum(where=sizes <= blocks.largest) >= census.size / 2

    remains: dict[str, list[str]] = {}
    origins: dict[str, str] = {}  # of the parts of lines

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
                    origins.update(dict.fromkeys(inside, line))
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
            chosen += [(lines, document)] if lines else []

    left = {part for parts in remains.values() for part in parts}
    chosen = [([line for line in lines if line not in left], whole) for lines, whole in chosen]

    def training() -> Iterator[str]:
        return (line for document in remaining(documents, remains) for line in document.lines())

    held = [line for lines, _ in chosen for line in lines]
    returned, spared = _near_copies(held, training(), min(SPARED_SHARE * census.size, MOST_SPARED_BYTES))
    for line in held:
        remains[origins.get(line, line)] += _parted(line, returned)[0]
    if spared:
        copies = {
            part
            for batch in in_batches(part for line in training() for part in passages(line))
            for part in compress(batch.lines, batch.covered(spared.among(batch)) > 0)
        }
        remains |= {
            line: [kept for part in parts for kept in _parted(part, copies)[1]]
            for document in documents
            for line in document.lines()
            for parts in [remains.get(line, [line])]
            if any(not copies.isdisjoint(passages(part)) for part in parts)
        }

    validation = [
        document
        for lines, whole in chosen
        for document in clean((part for line in lines for part in _parted(line, returned)[1]), whole.fields, whole.file)
    ]
    given = sum(census.copies(line) * (_size([line]) - _size(parts)) for line, parts in remains.items())
    return HeldOut(validation, remains, census.size - given)


def _near_copies(validation: list[str], training: Iterable[str], spare: float) -> tuple[set[str], Sought | None]:
    """The passages that go back to training, and the sequences of any whose near copies must leave it instead.

    The second is for a corpus in which most text has near copies, and costs it about `spare` bytes at most.
    """
    held = Sequences([part for line in validation for part in passages(line)])
    sought = Sought(held.hashes)
    sought.count_in(training)
    counts, owners = sought.counts(held), held.owners
    copied, sizes = held.copied(counts > 0), np.array([len(part.encode()) for part in held.lines])
    if 2 * sizes[copied].sum() <= sizes.sum():
        return set(compress(held.lines, copied)), None

    copies = np.zeros(len(sizes))
    for at in np.flatnonzero(copied):
        found = counts[(owners == at) & (counts > 0)]
        copies[at] = np.median(found) if len(found) else 1
    order = np.argsort(copies, kind="stable")
    too_costly = order[np.cumsum((copies * sizes)[order]) > spare]
    if sizes.sum() - sizes[too_costly].sum() < min(MIN_VALIDATION_BYTES, sizes.sum()) / 4:
        return set(), None  # all of the corpus follows one template, and so will any further text of its kind
    copies[too_costly] = 0
    # A sequence that is much more common than its passage is a stock phrase.
    return {held.lines[at] for at in too_costly}, Sought(held.hashes[(counts > 0) & (counts <= 2 * copies[owners])])


def _parted(line: str, chosen: set[str]) -> tuple[list[str], list[str]]:
    """The stretches of a line that consist of chosen passages, and the others."""
    sides: dict[bool, list[str]] = {True: [], False: []}
    for side, stretch in groupby(passages(line), chosen.__contains__):
        sides[side] += filter(None, ["".join(stretch).strip()])
    return sides[True], sides[False]


def remaining(documents: Iterable[Document], remains: Mapping[str, list[str]]) -> Iterator[Document]:
    for document in documents:
        lines = document.lines()
        if remains.keys().isdisjoint(lines):
            yield document
        else:
            yield from clean(
                (part for line in lines for part in remains.get(line, [line])), document.fields, document.file
            )


def _size(lines: list[str]) -> int:
    return sum(len(line.encode()) + 1 for line in lines)
