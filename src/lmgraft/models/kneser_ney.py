"""Interpolated modified Kneser-Ney estimates (Chen and Goodman 1998), counted in arrays."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Floats = NDArray[np.float64]

ABSENT = -1  # in place of the index of an n-gram that was never seen


@dataclass(frozen=True)
class Level:
    """All n-grams of one length. An n-gram is known by its index here, and its history by its index a level down."""

    keys: Ids  # history * vocabulary size + token, sorted, so that the followers of a history are contiguous
    weights: Floats  # the discounted probability of each n-gram
    backoffs: Floats  # the mass that each history leaves to the level below, then a 1 that ABSENT indexes


@dataclass(frozen=True)
class KneserNey:
    levels: list[Level]  # unigrams first
    size: int  # of the vocabulary

    def probabilities(self, ids: Ids) -> Floats:
        """P(ids[i] | ids[:i]) for each i."""
        result = np.full(len(ids), 1 / self.size)
        for level, histories, found in self._walk(ids):
            result = result * level.backoffs[histories[:-1]] + np.where(found == ABSENT, 0, level.weights[found])
        return result

    def next_probabilities(self, ids: Ids) -> Floats:
        """The distribution of the token after `ids`."""
        result = np.full(self.size, 1 / self.size)
        for level, histories, _ in self._walk(ids):
            history = histories[-1]
            followers = slice(*np.searchsorted(level.keys, [history * self.size, (history + 1) * self.size]))
            result *= level.backoffs[history]
            result[level.keys[followers] % self.size] += level.weights[followers]
        return result

    def _walk(self, ids: Ids) -> Iterator[tuple[Level, Ids, Ids]]:
        """Each level, the history before each position and after the last, and the n-gram ending at each."""
        histories = np.zeros(len(ids) + 1, dtype=np.int64)
        for level in self.levels:
            keys = histories[:-1] * self.size + ids
            places = np.searchsorted(level.keys, keys).clip(max=len(level.keys) - 1)
            found = np.where(level.keys[places] == keys, places, ABSENT)
            yield level, histories, found
            histories = np.concatenate([[ABSENT], found])


def estimate(tokens: NDArray[np.integer], size: int, order: int = 5) -> KneserNey:
    """Count a stream of tokens. The order is cut to the length of the stream."""
    ids = np.asarray(tokens, dtype=np.int64)
    keys, ending, raw = np.unique(ids, return_inverse=True, return_counts=True)
    all_keys, counts = [keys], []
    for length in range(2, min(order, len(ids)) + 1):
        keys, longer, raw = np.unique(ending[:-1] * size + ids[length - 1 :], return_inverse=True, return_counts=True)
        suffixes = np.empty(len(keys), dtype=np.int64)
        suffixes[longer] = ending[1:]
        # Below the top level, an n-gram counts once for each distinct token that it has followed.
        counts.append(np.bincount(suffixes, minlength=len(all_keys[-1])))
        all_keys.append(keys)
        ending = longer
    counts.append(raw)
    histories = [1, *(len(keys) for keys in all_keys[:-1])]
    return KneserNey([_level(*parts, size) for parts in zip(all_keys, counts, histories, strict=True)], size)


def _level(keys: Ids, counts: Ids, histories: int, size: int) -> Level:
    history = keys // size
    discounts = _discounts(counts)[counts.clip(max=3)]
    totals = np.bincount(history, counts, histories + 1)
    freed = np.bincount(history, discounts, histories + 1)
    backoffs = np.where(totals > 0, freed / totals.clip(min=1), 1)
    return Level(keys, (counts - discounts) / totals[history].clip(min=1), backoffs)


def _discounts(counts: Ids) -> Floats:
    """What is taken from a count of 0, 1, 2, and 3 or more."""
    n = np.bincount(counts.clip(max=5), minlength=6)  # n[k] n-grams have the count k
    k = np.arange(1, 4)
    if n[1:5].all():
        discounts = k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k]
        if (discounts > 0).all():
            return np.concatenate([[0], discounts])
    return np.array([0, 0.5, 1, 1.5])  # too few counts for the estimate
