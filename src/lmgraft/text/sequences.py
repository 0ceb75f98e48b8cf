"""Finding copies of a text by its word sequences, whatever their case, punctuation and line ends.

A sequence (a shingle, in Broder's word) runs from the start of a word for a fixed number of letters. That needs no
segmenter, which would cut a text differently when it is wrapped differently, and NumPy hashes many lines at once.
"""

import re
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import pairwise

import numpy as np
import regex
from numpy.typing import NDArray

from lmgraft.text.words import WITHOUT_SPACES

LETTERS = 32  # in a sequence: about six words
_BATCH = 100_000  # characters; the arrays then fit the processor's cache
_PASSAGE = re.compile(r".{1,300}(?:\s+|$)|.{300}")
_MIX = np.random.default_rng(0).integers(2**63, size=LETTERS // 8, dtype=np.uint64) * np.uint64(2) + np.uint64(1)

# What is known of each code point, filled in as they turn up: a byte for its letter, and above it these.
_KNOWN, _BEGINS, _WEIGHT = 1 << 8, 1 << 9, 10
_TRAITS = np.zeros(0x110000, np.uint16)


def passages(line: str) -> list[str]:
    """A line in parts short enough to be a copy or not as a whole. Joined, they are the line."""
    return [line] if len(line) <= 300 else _PASSAGE.findall(line)


class Sequences:
    """Those of some consecutive lines. Each line as a whole counts as one too, as it may be too short for any other."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        letters, words, self._bounds = _letters(lines)
        words = words[words <= len(letters) - LETTERS]
        spelt = letters.tobytes()
        eights = np.ndarray(max(len(spelt) - 7, 0), "<u8", spelt, strides=(1,))  # the letters from each place on
        hashes = np.zeros(len(words), np.uint64)
        for part, factor in enumerate(_MIX):
            hashes = (hashes ^ (hashes >> np.uint64(32)) ^ eights[words + 8 * part]) * factor
        spans = zip(lines, pairwise(self._bounds.tolist()), strict=True)
        texts = (spelt[start:end] or line.encode(errors="replace") for line, (start, end) in spans)
        whole = b"".join(blake2b(text, digest_size=8).digest() for text in texts)  # the same in every process
        self.hashes = np.concatenate([hashes, np.frombuffer(whole, np.uint64)])
        self._words = words

    @property
    def owners(self) -> NDArray[np.intp]:
        """The line in which each sequence begins."""
        return np.concatenate([np.searchsorted(self._bounds, self._words, "right") - 1, np.arange(len(self.lines))])

    def covered(self, chosen: NDArray[np.bool_]) -> NDArray[np.float64]:
        """For each line, the share of its letters that lie in the chosen sequences."""
        starts, whole = self._words[chosen[: len(self._words)]], chosen[len(self._words) :]
        edges = np.zeros(self._bounds[-1] + 1, np.int8)
        edges[starts] += 1
        edges[starts + LETTERS] -= 1
        before = np.concatenate([[0], np.cumsum(np.cumsum(edges) > 0)])[self._bounds]
        return np.where(whole, 1, np.diff(before) / np.maximum(np.diff(self._bounds), 1))

    def copied(self, found: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Which lines are near copies. A stock phrase alone makes none."""
        return self.covered(found) > 0.5


def in_batches(lines: Iterable[str]) -> Iterator[Sequences]:
    batch: list[str] = []
    size = 0
    for line in lines:
        for part in [line] if len(line) <= _BATCH else passages(line):
            batch.append(part)
            if (size := size + len(part)) >= _BATCH:
                yield Sequences(batch)
                batch, size = [], 0
    if batch:
        yield Sequences(batch)


class Sought:
    """Sequences to look for in a corpus. Memory grows with them, and not with the corpus."""

    def __init__(self, hashes: NDArray[np.uint64]) -> None:
        self._hashes = np.sort(hashes)
        self._counts = np.zeros(len(hashes) + 1, np.uint32)  # the last is of all that are not sought
        # A sieve of the hashes' first bits spares most sequences the binary search.
        bits = min(len(hashes).bit_length() + 5, 27)
        self._shift, self._sieve = np.uint64(64 - bits), np.zeros(2**bits, bool)
        self._sieve[hashes >> self._shift] = True

    def among(self, sequences: Sequences) -> NDArray[np.bool_]:
        return self._places(sequences) >= 0

    def count_in(self, lines: Iterable[str]) -> None:
        for batch in in_batches(lines):
            self.count(batch)

    def count(self, sequences: Sequences) -> int:
        """Adds them to the counts, and says how many were sought."""
        places = self._places(sequences)
        np.add.at(self._counts, found := places[places >= 0], np.uint32(1))
        return len(found)

    def counts(self, sequences: Sequences) -> NDArray[np.uint32]:
        return self._counts[self._places(sequences)]

    def _places(self, sequences: Sequences) -> NDArray[np.intp]:
        hashes = sequences.hashes
        likely = np.flatnonzero(self._sieve[(hashes >> self._shift).view(np.int64)])
        at = np.minimum(np.searchsorted(self._hashes, hashes[likely]), len(self._hashes) - 1)
        places = np.full(len(hashes), -1, np.intp)
        places[likely] = np.where(self._hashes[at] == hashes[likely], at, -1)
        return places


def _letters(lines: list[str]) -> tuple[NDArray[np.uint8], NDArray[np.intp], NDArray[np.intp]]:
    """A byte for each letter or digit, where words begin among them, and the bounds of the lines."""
    points = np.frombuffer("\n".join([*lines, ""]).encode("utf-32-le", "surrogatepass"), np.uint32)
    if not (traits := _TRAITS.take(points)).all():
        for point in np.unique(points[traits == 0]):
            _TRAITS[point] = _traits(chr(point))
        traits = _TRAITS.take(points)
    weights = traits >> _WEIGHT
    places = np.flatnonzero(weights > 0)
    if weights.max(initial=0) > 1:
        places = places.repeat(weights[places])
    steps, traits = np.diff(places, prepend=-2), traits.take(places)
    words = np.flatnonzero((steps > 1) | ((steps > 0) & (traits & _BEGINS > 0)))
    ends = np.cumsum([0, *(len(line) + 1 for line in lines)])
    return traits.astype(np.uint8), words, np.searchsorted(places, ends)


def _traits(character: str) -> int:
    if not regex.match(r"[\p{L}\p{M}\p{N}]", character):
        return _KNOWN
    # A character that writes a syllable counts for its letters.
    syllabic = regex.match(r"[\p{Hiragana}\p{Katakana}\p{Hangul}\p{Ethiopic}]", character)
    weight = 3 if regex.match(r"\p{Han}", character) else 2 if syllabic else 1
    begins = bool(WITHOUT_SPACES.match(character))
    return ord(character.casefold()[0]) % 251 | _KNOWN | _BEGINS * begins | weight << _WEIGHT
