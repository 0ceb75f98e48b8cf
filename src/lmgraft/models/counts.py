"""The n-grams of a token stream, counted in arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]

ABSENT = -1  # in place of the index of an n-gram that was never seen


@dataclass(frozen=True)
class Grams:
    """All n-grams of one length. An n-gram is known by its index here, and its history by its index a level down."""

    keys: Ids  # history * vocabulary size + token, sorted, so that the followers of a history are contiguous
    counts: NDArray[np.int32]
    suffixes: NDArray[np.int32]  # the index, a level down, of the n-gram without its first token


@dataclass(frozen=True)
class Counts:
    levels: list[Grams]  # unigrams first
    size: int  # of the vocabulary
    boundary: int | None  # a token, such as the line end, past which no history reaches back

    def histories(self, level: int) -> int:
        """How many there can be for the n-grams of `levels[level]`."""
        return len(self.levels[level - 1].keys) if level else 1

    def longest(self) -> Iterator[NDArray[np.bool_]]:
        """For each level, the n-grams that are the end of no longer one: those of the top, and at a boundary."""
        opening = self.levels[0].keys == self.boundary
        for level, grams in enumerate(self.levels):
            if level == len(self.levels) - 1:
                yield np.ones(len(grams.keys), bool)
            elif level == 0:
                yield np.zeros(len(grams.keys), bool)
            else:
                yield (opening := opening[grams.keys // self.size])


def count(tokens: NDArray[np.integer], size: int, order: int, boundary: int | None = None) -> Counts:
    """The order is cut to the longest n-gram that there is."""
    levels: list[Grams] = []
    places = np.arange(len(tokens), dtype=np.int32)  # where the n-grams of the level end
    histories, shorter = np.zeros((2, len(tokens)), np.int32)  # the second is by place
    while len(levels) < order and len(places):
        keys, found, counts = _distinct(histories.astype(np.int64) * size + tokens[places])
        suffixes = np.empty(len(keys), np.int32)
        suffixes[found] = shorter[places]
        shorter[places] = found
        going = places < len(tokens) - 1
        if levels and boundary is not None:
            going &= tokens[places] != boundary
        levels.append(Grams(keys, counts, suffixes))
        places, histories = places[going] + 1, found[going]
    return Counts(levels, size, boundary)


def merge(old: Counts, new: Counts) -> Counts:
    """The sums of both. The vocabulary of `new` begins with that of `old`."""
    nothing = Grams(np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros(0, np.int32))
    levels, moved = [], [np.zeros(1, np.int64)] * 2  # for each of the two, the merged indices of the level below
    for pair in zip_longest(old.levels, new.levels, fillvalue=nothing):
        both = list(zip(pair, (old.size, new.size), moved, strict=True))
        keys, found, _ = _distinct(np.concatenate([to[g.keys // n] * new.size + g.keys % n for g, n, to in both]))
        counts = np.bincount(found, np.concatenate([grams.counts for grams in pair])).astype(np.int32)
        suffixes = np.empty(len(keys), np.int32)
        suffixes[found] = np.concatenate([to[grams.suffixes] for grams, _, to in both])
        levels.append(Grams(keys, counts, suffixes))
        moved = np.split(found.astype(np.int64), [len(pair[0].keys)])
    return Counts(levels, new.size, new.boundary)


def _distinct(keys: Ids) -> tuple[Ids, NDArray[np.int32], NDArray[np.int32]]:
    """np.unique with the inverse and the counts, in a third of the time and memory. `keys` is overwritten."""
    bits = len(keys).bit_length()
    if int(keys.max()).bit_length() + bits < 64:  # sorting values is far quicker than sorting indices
        keys <<= bits
        keys |= np.arange(len(keys))
        keys.sort()
        order = keys & (2**bits - 1)
        keys >>= bits
    else:
        order = keys.argsort()
        keys = keys[order]
    first = np.concatenate([[True], keys[1:] != keys[:-1]])
    found = np.empty(len(keys), np.int32)
    found[order] = first.cumsum(dtype=np.int32) - 1
    return keys[first], found, np.diff(np.flatnonzero(first), append=len(keys)).astype(np.int32)
