from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from lmgraft.models.counts import _distinct, count, merge
from lmgraft.models.smoothing import estimate, fit_weights, interpolation, kneser_ney, laplace


def textbook(train, size, order):
    """Equation 17 and those after it in Chen and Goodman (1998), in dictionaries."""
    grams = {n: Counter(zip(*(train[i:] for i in range(n)), strict=False)) for n in range(1, order + 1)}
    counts = {n: Counter(gram[1:] for gram in grams[n + 1]) for n in range(1, order)} | {order: grams[order]}

    def probability(token, history):
        lower = probability(token, history[1:]) if history else 1 / size
        table = counts[len(history) + 1]
        n = Counter(table.values())
        y = n[1] / (n[1] + 2 * n[2])
        discount = [0, 1 - 2 * y * n[2] / n[1], 2 - 3 * y * n[3] / n[2], 3 - 4 * y * n[4] / n[3]]
        followers = {gram[-1]: count for gram, count in table.items() if gram[:-1] == history}
        if not followers:
            return lower
        count = followers.get(token, 0)
        freed = sum(discount[min(each, 3)] for each in followers.values())
        return (count - discount[min(count, 3)] + freed * lower) / sum(followers.values())

    return probability


def test_probabilities_equal_the_textbook_formula():
    tokens = (np.random.default_rng(0).zipf(1.4, 4100) % 400).tolist()
    train, test = tokens[:4000], tokens[4000:]
    probability = textbook(train, 400, 3)
    expected = [probability(token, tuple(test[max(0, i - 2) : i])) for i, token in enumerate(test)]
    assert estimate(np.array(train), 400, 3).probabilities(np.array(test)) == pytest.approx(expected)


SMOOTHINGS = [kneser_ney, laplace, lambda counts: interpolation(counts, np.linspace(0.9, 0.3, len(counts.levels)))]
STREAMS = st.lists(st.integers(0, 5), min_size=1, max_size=60)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    train=STREAMS,
    history=st.lists(st.integers(0, 7), min_size=1, max_size=10),
    order=st.integers(1, 9),
    smooth=st.sampled_from(SMOOTHINGS),
    boundary=st.sampled_from([None, 0]),
    seen=st.integers(0, 60),
)
def test_any_history_gives_a_distribution_that_agrees_with_scoring(train, history, order, smooth, boundary, seen):
    model = smooth(count(np.array(train), 8, order, boundary))
    for before in (history, history + train[:seen]):
        scored = [model.probabilities(np.array([*before, token]))[-1] for token in range(8)]
        assert sum(scored) == pytest.approx(1)
        assert min(scored) > 0
        assert model.next_probabilities(np.array(before)) == pytest.approx(scored)


def test_laplace_adds_one_after_the_longest_history_within_a_line():
    model = laplace(count(np.array([0, 1, 2, 3, 0, 1, 2, 2, 0, 2, 0]), 5, 3, boundary=0))
    expected = [(2 + 1) / (3 + 5), (2 + 1) / (2 + 5), (1 + 1) / (2 + 5), 1 / (1 + 5), 1 / 5, (1 + 1) / (3 + 5)]
    assert model.probabilities(np.array([0, 1, 2, 3, 4, 0, 2]))[1:] == pytest.approx(expected)


def test_interpolation_mixes_the_relative_frequencies():
    model = interpolation(count(np.array([1, 2, 1, 3, 1, 2]), 4, 2), [0.8, 0.6])
    assert model.probabilities(np.array([1, 2]))[1] == pytest.approx(0.6 * 2 / 3 + 0.4 * (0.8 * 2 / 6 + 0.2 / 4))


def test_fitted_weights_beat_those_beside_them():
    tokens = np.cumsum(np.random.default_rng(0).zipf(1.5, 3000) % 50) % 60
    counts, validation = count(tokens[:2000], 80, 3), tokens[2000:]
    weights = np.array(fit_weights(counts, validation))

    def likelihood(weights):
        return np.log(interpolation(counts, weights.clip(0, 1)).probabilities(validation)).sum()

    assert all(likelihood(weights) > likelihood(weights + step) for step in [*np.eye(3)[1:] / 20, *-np.eye(3)[1:] / 20])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(first=STREAMS, second=STREAMS, order=st.integers(1, 5))
def test_merged_counts_are_those_of_both_texts(first, second, order):
    first, second = [0, *first, 0], [*(token + 2 for token in second), 0]
    merged = merge(count(np.array(first), 6, order, 0), count(np.array([0, *second]), 8, order, 0))
    merged.levels[0].counts[0] -= 1  # the line end at which they meet is in both
    for ours, whole in zip(merged.levels, count(np.array(first + second), 8, order, 0).levels, strict=True):
        assert {name: list(array) for name, array in vars(ours).items()} == {k: list(v) for k, v in vars(whole).items()}


@pytest.mark.parametrize("scale", [1, 2**58])
def test_distinct_keys_are_numpys(scale):
    keys = np.random.default_rng(0).integers(20, size=300) * scale
    expected = np.unique(keys, return_inverse=True, return_counts=True)
    assert all(map(np.array_equal, _distinct(keys), expected))
