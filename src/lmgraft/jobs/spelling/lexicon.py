"""The words of a language with their counts: where they stand in a text, and which are near a typed one."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
import regex
from rapidfuzz import process
from rapidfuzz.distance import OSA

from lmgraft.jobs.spelling.letters import APOSTROPHES, WORD, folded, keys, letters, typings, usual_spellings
from lmgraft.models.smoothed import Floats, Smoothed
from lmgraft.models.smoothing import estimate
from lmgraft.text.words import spaced

FEWEST_HOSTS = 10  # different words after an elided one, such as l'
COMMON_KEYS = 3_000
SPELLING_ORDER = 6

_HEAD = regex.compile(rf"[^{APOSTROPHES}]+[{APOSTROPHES}]")


class Lexicon:
    """Its words are `folded`. An elided word such as French l' is one of its own, and Tetun ha'u stays whole."""

    def __init__(self, written: Mapping[str, int]) -> None:
        hosts = defaultdict(list)
        for word in written:
            if head := _HEAD.match(word):
                hosts[folded(head[0])].append(word[head.end() :] in written)
        self.elided = {head for head, alone in hosts.items() if sum(alone) >= max(FEWEST_HOSTS, len(alone) / 3)}
        self.apostrophe = max(APOSTROPHES, key=lambda mark: sum(n for word, n in written.items() if mark in word))
        self.written, self.counts = Counter[str](), Counter[str]()
        for word, count in written.items():
            for part in self._parts(word):
                self.written[self.as_written(part)] += count
                self.counts[folded(part)] += count
        self.total = self.counts.total()
        self.usual = usual_spellings(self.written)
        self.by_key: dict[str, list[str]] = {}  # the commonest first, both of keys and of each one's words
        for word, _ in self.counts.most_common():
            for key in keys(word):
                self.by_key.setdefault(key, []).append(word)

    def as_written(self, text: str) -> str:
        """With the corpus's apostrophe, which is the one that its model knows."""
        return text.replace("’", "'").replace("'", self.apostrophe)

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        for found in WORD.finditer(text):
            parts = [part for word in spaced(found[0]).split() for part in self._parts(word)]
            bounds = list(accumulate(map(len, parts), initial=found.start()))
            yield from pairwise(bounds)

    def _parts(self, word: str) -> list[str]:
        head = None if word.isalpha() else _HEAD.match(word)
        return [head[0], word[head.end() :]] if head and folded(head[0]) in self.elided else [word]

    def near(self, key: str, edits: int, *, common: bool) -> Iterator[tuple[str, int]]:
        """Words with their distance from a key. Two neighbours that changed places are one edit."""
        for length in range(len(key) - edits, len(key) + edits + 1):
            choices = self._by_length[common].get(length, ())
            for other, distance, _ in process.extract(
                key, choices, scorer=OSA.distance, score_cutoff=edits, limit=None
            ):
                yield from ((word, int(distance)) for word in self.by_key[other])

    @cached_property
    def _by_length(self) -> list[dict[int, list[str]]]:
        """All keys, and the common ones."""
        tables: list[dict[int, list[str]]] = [{}, {}]
        for rank, key in enumerate(self.by_key):
            for table in tables[: 1 + (rank < COMMON_KEYS)]:
                table.setdefault(len(key), []).append(key)
        return tables

    @cached_property
    def capital_nouns(self) -> bool:
        """As in German, where a capital does not mark a name."""
        return sum(self.counts[word] for word, usual in self.usual.items() if usual[0].isupper()) > 0.15 * self.total

    @cached_property
    def meanings(self) -> dict[str, list[str]]:
        """The marked and special letters that each typing can stand for, but for those of stray foreign words."""
        found = defaultdict(list)
        for letter, count in self._alphabet.items():
            for typing, lost in typings(letter).items():
                if lost and count > len(self.counts) / 2000:
                    found[typing].append(letter)
        return found

    def log_frequency(self, word: str) -> float:
        return math.log(self.counts[word] / self.total)

    def log_spelling(self, words: Sequence[str]) -> Floats:
        """How likely each is as a new word, by an n-gram model of the letters of the known ones."""
        ids, model = self._spelling
        rows = [[0] * (SPELLING_ORDER - 1) + [ids.get(letter, 1) for letter in letters(word)] + [0] for word in words]
        ends = np.cumsum([len(row) for row in rows])
        sums = np.log(model.probabilities(np.concatenate(rows))).cumsum()
        return sums[ends - 1] - sums[np.append(0, ends[:-1]) + SPELLING_ORDER - 2]

    @cached_property
    def _alphabet(self) -> Counter[str]:
        return Counter(letter for word in self.counts for letter in letters(word))

    @cached_property
    def _spelling(self) -> tuple[dict[str, int], Smoothed]:
        ids = {letter: number for number, letter in enumerate(self._alphabet, 2)}  # after a word's edge, and any other
        edge = [0] * (SPELLING_ORDER - 1)
        stream = [number for word in self.counts for number in (*edge, *map(ids.__getitem__, letters(word)))]
        return ids, estimate(np.array([*stream, 0]), len(ids) + 2, SPELLING_ORDER)
