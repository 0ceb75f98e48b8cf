"""A corpus as numbered words, read once and kept in four bytes a word."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

LONGEST_SENTENCE = 1_000  # words; gensim drops what lies past 10,000


@dataclass(frozen=True, eq=False)
class Sentences:
    words: list[str]  # frequent first
    counts: np.ndarray  # one a word
    ids: np.ndarray  # the whole text
    bounds: np.ndarray  # where each sentence starts in `ids`, and where the last one ends

    def __len__(self) -> int:
        return len(self.bounds) - 1


def number_words(lines: Iterable[list[str]], *, min_count: int) -> Sentences:
    """Words seen less often than `min_count` are left out of the text, as word2vec and GloVe do."""
    numbers: dict[str, int] = {}
    text, starts = array("i"), array("q")
    for line in lines:
        starts.extend(range(len(text), len(text) + len(line), LONGEST_SENTENCE))
        text.extend([numbers.setdefault(word, len(numbers)) for word in line])
    ids = np.frombuffer(text, np.int32)
    counts = np.bincount(ids, minlength=len(numbers))
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
    ranks = np.full(len(numbers), -1, np.int32)
    ranks[order] = np.arange(len(order))
    ids = ranks[ids]
    bounds = np.array([*starts, len(ids)])
    bounds -= np.searchsorted(np.flatnonzero(ids < 0), bounds)
    words = list(numbers)
    return Sentences([words[number] for number in order], counts[order], ids[ids >= 0], np.unique(bounds))
