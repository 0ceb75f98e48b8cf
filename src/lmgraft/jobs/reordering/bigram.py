"""The baseline: ordering words greedily with a Kneser-Ney bigram model."""

from collections.abc import Sequence

import numpy as np

from lmgraft.jobs.reordering.examples import Words
from lmgraft.jobs.reordering.lexicon import START, UNKNOWN, Lexicon, id_stream
from lmgraft.models.smoothed import Floats, Smoothed
from lmgraft.models.smoothing import estimate


def fit_bigram(sentences: Sequence[Words], lexicon: Lexicon) -> Smoothed:
    return estimate(id_stream(sentences, lexicon.ids).numpy(), lexicon.size, order=2)


def transitions(model: Smoothed, lexicon: Lexicon, words: Words) -> Floats:
    """P(column | row) for the words and, in the last place, the edge of the sentence."""
    ids = np.array([*(lexicon.ids.get(word, UNKNOWN) for word in words), START])
    stream = np.stack(np.meshgrid(ids, ids, indexing="ij"), axis=-1).ravel()
    return model.probabilities(stream)[1::2].reshape(len(ids), len(ids))


def greedy_order(model: Smoothed, lexicon: Lexicon, words: Words) -> list[int]:
    table, order = transitions(model, lexicon, words)[:, :-1], [-1]
    for _ in words:
        order.append(int(table[order[-1]].argmax()))
        table[:, order[-1]] = -1
    return order[1:]
