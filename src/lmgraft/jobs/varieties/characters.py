"""Text as arrays of characters: n-gram models of them, and hashes of their sequences."""

import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lmgraft.models.smoothed import Floats, Smoothed
from lmgraft.models.smoothing import estimate

Hashes = NDArray[np.uint64]

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, so that multiplying by it loses nothing


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def word_codes(words: list[str]) -> NDArray[np.uint32]:
    return np.array([zlib.crc32(word.encode()) for word in words], np.uint32)


def rolling_hashes(symbols: NDArray[np.integer], length: int) -> Hashes:
    """Of each run of `length` symbols. It is the same on any machine, as saved models need."""
    hashes = np.full(max(0, len(symbols) - length + 1), length, np.uint64)
    for offset in range(length):
        hashes = (hashes ^ symbols[offset : offset + len(hashes)]) * _MIXER
        hashes ^= hashes >> np.uint64(29)
    return hashes


@dataclass(frozen=True)
class Alphabet:
    """Shared by the models that are compared, so that each has the same choices."""

    points: NDArray[np.uint32]  # in order; one more id stands for any other character

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(np.flatnonzero(np.bincount(code_points(text))).astype(np.uint32))

    def encode(self, text: str) -> NDArray[np.int64]:
        points = code_points(text)
        places = np.searchsorted(self.points, points).clip(max=len(self.points) - 1)
        return np.where(self.points[places] == points, places, len(self.points))

    def fit(self, text: str, order: int) -> Smoothed:
        """Modified Kneser-Ney."""
        return estimate(self.encode("\n" + text), len(self.points) + 1, order)

    def nats(self, model: Smoothed, texts: list[str], opening: str) -> Floats:
        """Of each character of the texts. Each text is read after `opening`, and depends on no other."""
        gap = "\0" + opening  # no model has seen the first, so no history reaches past it
        each = -np.log(model.probabilities(self.encode("".join(gap + text for text in texts))))
        starts = np.cumsum([0, *(len(gap) + len(text) for text in texts[:-1])])
        return np.delete(each, starts[:, None] + np.arange(len(gap)))


def sums(values: Floats, lengths: list[int]) -> Floats:
    """Of the runs of these lengths, none of which is 0."""
    return np.add.reduceat(values, np.cumsum([0, *lengths[:-1]]))
