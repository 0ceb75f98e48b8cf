"""From counts to probabilities: modified Kneser-Ney, linear interpolation and Laplace."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lmgraft.models.counts import Counts, Ids, count
from lmgraft.models.smoothed import Floats, Level, Smoothed

EM_ROUNDS = 40


def estimate(tokens: NDArray[np.integer], size: int, order: int = 5) -> Smoothed:
    """Kneser-Ney estimates from a stream of tokens."""
    return kneser_ney(count(tokens, size, order))


def kneser_ney(counts: Counts) -> Smoothed:
    """Interpolated, with three discounts a level (Chen and Goodman 1998)."""
    levels = []
    for level, (grams, longest) in enumerate(zip(counts.levels, counts.longest(), strict=True)):
        adjusted = grams.counts
        if not longest.all():  # an n-gram then counts once for each distinct token that it has followed
            preceded = np.bincount(counts.levels[level + 1].suffixes, minlength=len(adjusted)).astype(np.int32)
            adjusted = np.where(longest, adjusted, preceded)
        discounts = _discounts(adjusted)[adjusted.clip(max=3)]
        levels.append(_level(counts, level, adjusted - discounts, discounts))
    return Smoothed(levels, counts.size)


def interpolation(counts: Counts, weights: Sequence[float]) -> Smoothed:
    """Jelinek and Mercer's: each order has its weight of what the longer ones leave, where its history was seen."""
    levels = [
        _level(counts, level, weight * grams.counts, (1 - weight) * grams.counts)
        for level, (grams, weight) in enumerate(zip(counts.levels, weights, strict=True))
    ]
    return Smoothed(levels, counts.size)


def fit_weights(counts: Counts, validation: Ids) -> list[float]:
    """The weights of `interpolation` under which `validation` is likeliest, by expectation maximisation."""
    terms = interpolation(counts, [1] * len(counts.levels)).terms(validation)
    frequencies, unseen = map(np.array, zip(*terms, strict=True))  # (orders, tokens)
    weights = np.full(len(frequencies), 0.5)
    for _ in range(EM_ROUNDS):
        mixed = [np.full(len(validation), 1 / counts.size)]
        for weight, frequency, skipped in zip(weights, frequencies, unseen, strict=True):
            mixed.append(weight * frequency + np.where(skipped, 1, 1 - weight) * mixed[-1])
        reached = np.ones(len(validation))  # the chance that no longer history wrote the token
        for level in reversed(range(len(weights))):
            wrote = reached * weights[level] * frequencies[level] / mixed[level + 1]
            weights[level] = (wrote.sum() + 0.5) / (reached @ (1 - unseen[level]) + 1)
            reached = reached - wrote
    return weights.tolist()


def laplace(counts: Counts) -> Smoothed:
    """One more of every token after the longest history; shorter ones have no say."""
    levels = [
        _level(counts, level, (grams.counts * longest).astype(float), np.zeros(len(longest)), added=counts.size)
        for level, (grams, longest) in enumerate(zip(counts.levels, counts.longest(), strict=True))
    ]
    return Smoothed(levels, counts.size)


def _level(counts: Counts, level: int, kept: Floats, given: Floats, added: float = 0) -> Level:
    """Each n-gram keeps a part of its count and gives a part to the level below, as each history gives `added`."""
    keys, histories = counts.levels[level].keys, counts.histories(level) + 1
    history = keys // counts.size
    freed = np.bincount(history, given, histories) + added
    totals = np.bincount(history, kept, histories) + freed
    freed[totals == 0] = 1
    totals[totals == 0] = 1
    return Level(keys, (kept / totals[history]).astype(np.float32), (freed / totals).astype(np.float32))


def _discounts(counts: NDArray[np.int32]) -> Floats:
    """What is taken from a count of 0, 1, 2, and 3 or more."""
    n = np.bincount(counts.clip(max=5), minlength=6)  # n[k] n-grams have the count k
    k = np.arange(1, 4)
    if n[1:5].all():
        discounts = k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k]
        if (discounts > 0).all():
            return np.concatenate([[0], discounts])
    return np.array([0, 0.5, 1, 1.5])  # too few counts for the estimate
