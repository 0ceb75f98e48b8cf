"""N-gram probabilities as every smoothing has them: a weight of their own, plus a share of the shorter n-gram's."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lmgraft.models.counts import ABSENT, Ids

Floats = NDArray[np.floating]


@dataclass(frozen=True)
class Level:
    keys: Ids  # as in `Grams`
    weights: Floats  # the discounted probability of each n-gram
    backoffs: Floats  # the mass that each history leaves to the level below, then a 1 that ABSENT indexes


@dataclass(frozen=True)
class Smoothed:
    levels: list[Level]  # unigrams first; below them lies the uniform distribution
    size: int  # of the vocabulary

    def probabilities(self, ids: Ids) -> Floats:
        """P(ids[i] | ids[:i]) for each i."""
        result = np.full(len(ids), 1 / self.size)
        for weights, backoffs in self.terms(ids):
            result = result * backoffs + weights
        return result

    def terms(self, ids: Ids) -> Iterator[tuple[Floats, Floats]]:
        """For each level, the weight of each token and the backoff of its history."""
        for level, histories, found in self._walk(ids):
            yield np.where(found == ABSENT, 0, level.weights[found]), level.backoffs[histories[:-1]]

    def next_probabilities(self, ids: Ids) -> Floats:
        """The distribution of the token after `ids`."""
        result = np.full(self.size, 1 / self.size)
        for level, histories, _ in self._walk(ids):
            history = histories[-1]
            followers = slice(*np.searchsorted(level.keys, [history * self.size, (history + 1) * self.size]))
            result *= level.backoffs[history]
            result[level.keys[followers] % self.size] += level.weights[followers]
        return result

    def share_of(self, chosen: Floats) -> Callable[[Ids], Floats]:
        """What gives the probability that one of the `chosen` tokens (1, else 0) follows ids[:i], up to all of ids."""
        masses = [
            np.bincount(level.keys // self.size, level.weights * chosen[level.keys % self.size], len(level.backoffs))
            for level in self.levels
        ]

        def shares(ids: Ids) -> Floats:
            result = np.full(len(ids) + 1, chosen.mean())
            for (level, histories, _), mass in zip(self._walk(ids), masses, strict=True):
                result = result * level.backoffs[histories] + mass[histories]
            return result

        return shares

    def _walk(self, ids: Ids) -> Iterator[tuple[Level, Ids, Ids]]:
        """Each level, the history before each position and after the last, and the n-gram ending at each."""
        histories = np.zeros(len(ids) + 1, dtype=np.int64)
        for level in self.levels:
            keys = histories[:-1] * self.size + ids
            places = np.searchsorted(level.keys, keys).clip(max=len(level.keys) - 1)
            found = np.where(level.keys[places] == keys, places, ABSENT)
            yield level, histories, found
            histories = np.concatenate([[ABSENT], found])
