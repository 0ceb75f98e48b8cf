"""Contiguous blocks of text, spread over a corpus and picked in one pass."""

import random
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from lmgraft.text.document import Document, clean

_PHRASE = re.compile(r".{1,60}(?:\s+|$)|.{60}")  # ends between words where the script has spaces


class Blocks:
    """Says, as `total` bytes go by, which to take: about `wanted`, never more than `limit`, in `count` blocks."""

    def __init__(self, *, total: int, wanted: int, limit: int, count: int, seed: int) -> None:
        uniform = random.Random(seed).random
        self._starts = [(total * block + (total - wanted) * uniform()) / count for block in range(count)]
        self._block = wanted / count
        self._limit = limit - count  # a block that ends inside a line gains a line end
        self._passed = self._taken = 0
        self.largest = min(max(wanted // 2, 500), limit // 2)  # bytes in a line or document that is taken whole

    def due(self, ahead: int = 0) -> bool:
        """Whether a block wants text, now or in the next `ahead` bytes. One that ran over shortens the next."""
        return self._taken < self._block * bisect_left(self._starts, self._passed + ahead)

    def skip(self, size: int) -> None:
        self._passed += size

    def take(self, size: int) -> bool:
        """Go past `size` bytes, and say whether they belong to a block."""
        self.skip(size)
        if self._taken + size > self._limit and self.due():
            self._starts = []
        if not self.due():
            return False
        self._taken += size
        return True

    def cut(self, line: str) -> tuple[list[str], list[str]]:
        """Go past a line, and give its parts inside and outside the blocks. Only a very long line has several."""
        size = len(line.encode()) + 1
        if size <= self.largest or not self.due(size):
            return ([line], []) if self.take(size) else ([], [line])
        inside: list[str] = []
        outside: list[str] = []
        previous = None
        for phrase in _PHRASE.findall(line):
            side = inside if self.take(len(phrase.encode())) else outside
            side += [phrase] if side is previous else ["\n", phrase]
            previous = side
        self.take(1)  # the line end
        return _stripped_lines(inside), _stripped_lines(outside)


def _stripped_lines(phrases: list[str]) -> list[str]:
    return [line.strip() for line in "".join(phrases).split("\n") if line.strip()]


def sample(documents: Iterable[Document], *, total: int, max_bytes: int, seed: int) -> Iterator[Document]:
    count = min(max(max_bytes // 8000, 8), 256)
    blocks = Blocks(total=total, wanted=max_bytes, limit=max_bytes, count=count, seed=seed)
    for document in documents:
        size = len(document.text.encode())
        if blocks.due(size):
            parts = (part for line in document.lines() for part in blocks.cut(line)[0])
            yield from clean(parts, document.fields, document.file)
        else:
            blocks.skip(size)
