from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmgraft.models.kneser_ney import estimate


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


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    train=st.lists(st.integers(0, 5), min_size=1, max_size=60),
    history=st.lists(st.integers(0, 7), min_size=1, max_size=8),
    order=st.integers(1, 6),
)
def test_any_history_gives_a_distribution_that_agrees_with_scoring(train, history, order):
    model = estimate(np.array(train), 8, order)
    scored = [model.probabilities(np.array([*history, token]))[-1] for token in range(8)]
    assert sum(scored) == pytest.approx(1)
    assert min(scored) > 0
    assert model.next_probabilities(np.array(history)) == pytest.approx(scored)
