"""A line as the tf-idf weights of its sequences of characters, or of words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import regex
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from lmgraft.jobs.varieties.characters import Hashes, code_points, rolling_hashes, word_codes

LONGEST = {"characters": 6, "words": 2}  # sequence
FEWEST_LINES = {"characters": 2, "words": 1}  # that a sequence must stand in
MOST_FEATURES, MOST_WEIGHTS = 1_200_000, 20_000_000
ROW_BITS = 12  # the low bits of a hash make room for the number of its line
LINES_AT_ONCE, CHARACTERS_AT_ONCE = 2**ROW_BITS, 500_000

_WORD = regex.compile(r"\w+|\S")


@dataclass(frozen=True)
class Features:
    unit: str
    keys: Hashes  # in order
    idf: NDArray[np.float32]

    @classmethod
    def learn(cls, unit: str, lines: list[str], most: int) -> Self:
        keys, counts = np.unique(
            np.concatenate([_sequences(unit, part)[0] for part in batches(lines)]), return_counts=True
        )
        kept = np.sort(np.argsort(-counts, kind="stable")[: min(most, (counts >= FEWEST_LINES[unit]).sum())])
        return cls(unit, keys[kept], (np.log((1 + len(lines)) / (1 + counts[kept])) + 1).astype(np.float32))

    def of(self, lines: list[str]) -> csr_array:
        """(lines, features), with rows of length 1."""
        return vstack([self._of_batch(part) for part in batches(lines)], format="csr")

    def find(self, keys: Hashes) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
        """Each key's column, and whether it has one."""
        columns = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1).astype(np.int32)
        return columns, self.keys[columns] == keys

    def _of_batch(self, lines: list[str]) -> csr_array:
        keys, rows, counts = _sequences(self.unit, lines)
        columns, known = self.find(keys)
        rows, columns = rows[known], columns[known]
        weights = (1 + np.log(counts[known])) * self.idf[columns]
        weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
        return csr_array((weights.astype(np.float32), (rows, columns)), shape=(len(lines), len(self.keys)))


@dataclass(frozen=True)
class Counted:
    """In how many of each variety's training lines each sequence stands, had all as many lines."""

    features: Features
    counts: csr_array  # (features, varieties)

    def of(self, keys: Hashes) -> NDArray[np.float32]:
        """(keys, varieties)."""
        columns, known = self.features.find(keys)
        return self.counts[columns].toarray() * known[:, None]

    def under(self, keys: Hashes, varieties: NDArray[np.int64]) -> NDArray[np.float32]:
        """Of each key in its own variety."""
        columns, known = self.features.find(keys)
        return self.counts[columns, varieties] * known


def most_features(varieties: int) -> int:
    return min(MOST_FEATURES, MOST_WEIGHTS // varieties)


def word_keys(words: list[str]) -> Hashes:
    return rolling_hashes(word_codes(words), 1) & np.uint64(2 ** (64 - ROW_BITS) - 1)


def batches(lines: list[str]) -> Iterator[list[str]]:
    start = held = 0
    for at, line in enumerate(lines, 1):
        held += len(line)
        if held >= CHARACTERS_AT_ONCE or at - start == LINES_AT_ONCE or at == len(lines):
            yield lines[start:at]
            start, held = at, 0


def _sequences(unit: str, lines: list[str]) -> tuple[Hashes, NDArray[np.int32], NDArray[np.int64]]:
    """Each distinct pair of a sequence and a line, in the order of the sequences, and how often it occurs."""
    symbols = [
        word_codes(_WORD.findall(line.lower())) if unit == "words" else code_points(f" {line} ") for line in lines
    ]
    joined, owners = np.concatenate(symbols), np.repeat(np.arange(len(lines), dtype=np.uint64), list(map(len, symbols)))
    pairs = []
    for length in range(1, LONGEST[unit] + 1):
        hashes = rolling_hashes(joined, length)
        rows = owners[: len(hashes)]
        pairs.append((hashes << ROW_BITS | rows)[rows == owners[length - 1 :]])
    distinct, counts = np.unique(np.concatenate(pairs), return_counts=True)
    return distinct >> ROW_BITS, (distinct % LINES_AT_ONCE).astype(np.int32), counts
