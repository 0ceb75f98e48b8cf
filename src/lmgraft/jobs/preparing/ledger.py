"""Writing what is kept and what is dropped, and counting both."""

import heapq
import json
import zlib
from collections import Counter, defaultdict
from typing import TextIO

from lmgraft.jobs.preparing.documents import Reason, Text, Unread
from lmgraft.jobs.preparing.result import Counts

EXAMPLES, SAMPLED = 12, 3_000  # lines for each reason, and kept lines in which spellings are compared

_JSON = json.JSONEncoder(ensure_ascii=False)


class Sample:
    """The distinct lines with the lowest hashes: even over the material, and the same in any order."""

    def __init__(self, size: int) -> None:
        self._size, self._heap, self._lines = size, list[int](), dict[int, tuple[str, str]]()

    @property
    def limit(self) -> int:
        """No line with a higher hash can still get in."""
        return -self._heap[0] if len(self._heap) == self._size else 2**32

    def add(self, key: int, line: str, source: str = "") -> None:
        if key < self.limit and key not in self._lines:
            self._lines[key] = line, source
            heapq.heappush(self._heap, -key)
            if len(self._heap) > self._size:
                del self._lines[-heapq.heappop(self._heap)]

    def update(self, other: "Sample") -> None:
        for key, (line, source) in other._lines.items():
            self.add(key, line, source)

    def with_sources(self) -> list[tuple[str, str]]:
        return [self._lines[key] for key in sorted(self._lines)]

    def lines(self) -> list[str]:
        return [line for line, _ in self.with_sources()]


class Ledger:
    def __init__(self, kept: TextIO, dropped: TextIO, pairs: TextIO) -> None:
        self._kept, self._dropped, self._pairs = kept, dropped, pairs
        self.total, self.sources = Counts(), defaultdict[str, Counts](Counts)
        self.sample, self.examples = Sample(SAMPLED), defaultdict[Reason, Sample](lambda: Sample(EXAMPLES))
        self.pairs = Counter[tuple[str, str]]()  # by their languages
        self.repaired = self.masked = 0
        self.unread: list[Unread] = []

    def enter(self, text: Text) -> None:
        source, counts = text.origin.source, (self.total, self.sources[text.origin.file])
        self.repaired, self.masked = self.repaired + text.repaired, self.masked + text.masked
        if text.lines:
            _write(self._kept, text="\n".join(text.lines), source=source)
            size = _sampled(self.sample, text.lines, source)
            for each in counts:
                each.documents, each.kept_bytes = each.documents + 1, each.kept_bytes + size
        for reason, lines in text.dropped.items():
            _write(self._dropped, text="\n".join(lines), source=source, reason=reason)
            size = _sampled(self.examples[reason], lines, source)
            for each in counts:
                each.dropped_bytes[reason] = each.dropped_bytes.get(reason, 0) + size
        for translation, line in text.pairs:
            _write(self._pairs, **dict([translation, line]))
            self.pairs[translation[0], line[0]] += 1


def _write(file: TextIO, /, **record: str) -> None:
    file.write(_JSON.encode(record) + "\n")


def _sampled(sample: Sample, lines: list[str], source: str) -> int:
    """Offer the lines to the sample, and give their size."""
    size, limit = 0, sample.limit
    for line in lines:
        size += len(spelt := line.encode()) + 1
        if (key := zlib.crc32(spelt)) < limit:
            sample.add(key, line[:600], source)
    return size
