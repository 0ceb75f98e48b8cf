"""Noised copies of a scarce corpus, so that more epochs teach the language and not the text (after Xie et al. 2017).

From its second epoch on, a model meets no word that it has not seen, while new text is full of them. So rare words
are respelt, and other words give way to ones that might have stood there.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import regex

from lmgraft.text.corpus import Corpus, Document

JOINT = 2  # characters that two words share where they are joined, and of the word before a swapped one
PASSAGE = 150  # words, within which a respelt one stays the same, as a name or a topic's term would
RARITY = 0.7  # a word's chance of being respelt falls as this power of its count
INDEXED = 4_000_000  # bytes
_WORD = regex.compile(r"([\p{L}\p{M}]{1,24})")


class Noise:
    def __init__(self, corpus: Corpus, seed: int) -> None:
        self.corpus, self.chance = corpus, random.Random(seed)
        self.counts = Counter(word for line in corpus.lines() for word in _WORD.findall(line))
        self.followers, self.joints = defaultdict[str, list[str]](list), defaultdict[str, list[tuple[str, int]]](list)
        for document in corpus.sample(INDEXED, seed=seed):
            parts = _WORD.split(document.text)
            for at in range(1, len(parts), 2):
                self.followers[_before(parts, at)].append(parts[at])
        for word in dict.fromkeys(word for words in self.followers.values() for word in words):
            for at in range(JOINT, len(word)):
                self.joints[word[at - JOINT : at]].append((word, at))

    def copies(self, count: int, *, swapped: float, respelt: float) -> Corpus:
        """`swapped` is a share of all words, and `respelt` one of those that the corpus has once. Read it once."""

        def documents() -> Iterator[Document]:
            seen, words = dict[str, str](), 0
            for document in (each for _ in range(count) for each in self.corpus):
                noised = list(parts := _WORD.split(document.text))
                for at in range(1, len(parts), 2):
                    word, seen, words = parts[at], seen if words % PASSAGE else {}, words + 1
                    if self.chance.random() < swapped:
                        word = self.chance.choice(self.followers.get(_before(parts, at), [word]))
                    if word not in seen:
                        is_new = self.chance.random() * max(1, self.counts[word]) ** RARITY < respelt
                        seen[word] = self._respelt(word) if is_new else word
                    noised[at] = seen[word]
                yield replace(document, text="".join(noised))

        return Corpus(documents, self.corpus.name)

    def _respelt(self, word: str) -> str:
        """With the beginning or the end of another word, so that it still looks like one of the language."""
        if len(word) <= JOINT + 1:
            return word
        at = self.chance.randrange(JOINT, len(word))
        other, place = self.chance.choice(self.joints.get(word[at - JOINT : at], [(word, at)]))
        keeps_beginning = self.chance.random() < 0.5 or word[0].isupper()
        return word[:at] + other[place:] if keeps_beginning else other[:place].lower() + word[at:]


def _before(parts: list[str], at: int) -> str:
    """The end of the last word, and what stands between."""
    return parts[at - 2][-JOINT:] * (at > 1) + parts[at - 1]
