"""The likeliest whole words for the end of a text."""

from bisect import bisect_left
from collections import Counter, defaultdict
from functools import cache, lru_cache
from itertools import islice
from unicodedata import normalize

import numpy as np

from lmgraft.jobs.spelling.continuations import Continuations, Row, joint
from lmgraft.jobs.spelling.letters import APOSTROPHES, LONGEST_WORD, cased_like, folded, keys, letters, omissions
from lmgraft.jobs.spelling.lexicon import Lexicon
from lmgraft.models.counts import Ids
from lmgraft.models.smoothed import Floats

RECENT, MOST_RECENT = 5_000, 20  # characters whose words are likely to come again, and how many of these compete
BY_FREQUENCY, BY_RECENCY = 0.1, 0.15  # the shares of these beside the model's
UNMARKED = 0.5  # the chance that a start is typed without its marks
SHORTLIST = {True: 100, False: 7}  # words that a cheap model and a network score in full, beyond those asked for


class Prefixes:
    """The lexicon's words by how their start is typed. Each is there as usually written, and with a capital."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, usual = lexicon, list(lexicon.usual.values())
        capitals = {each for word in usual if (each := word[0].title() + word[1:]) != word}
        self.words = [*usual, *sorted(capitals)]
        self.numbers = {word: number for number, word in enumerate(self.words)}
        self._folded = list(map(folded, self.words))
        self._usual = np.arange(len(self.words)) < len(usual)
        self._capital = np.array([not word[0].islower() for word in self.words])
        counts = np.array([lexicon.counts[word] for word in self._folded])
        self._counts = counts * self._usual
        self.frequencies = (np.array([lexicon.written[word] for word in self.words]) + 0.05 * counts) / lexicon.total
        entries = sorted((key, number) for number, word in enumerate(self._folded) for key in keys(word))
        self._keys, self._numbers = [key for key, _ in entries], np.array([number for _, number in entries])
        self.starting = lru_cache(2_000)(self._starting)

    def _starting(self, typed: str) -> Ids:
        if not typed:
            return np.arange(len(self.words))
        key = keys(folded(typed))[0]
        found = np.unique(self._numbers[bisect_left(self._keys, key) : bisect_left(self._keys, key + "\U0010ffff")])
        found = found[(self._capital if typed[0].isupper() else self._usual)[found]]
        if key == folded(typed):
            return found
        fits = cache(lambda start: begins(start, typed))
        return found[[fits(self._folded[number][: len(key) + len(typed) + 1]) for number in found]]

    def commonest(self, typed: str, count: int) -> list[str]:
        found = self.starting(typed.lower())
        return [self._folded[at] for at in found[np.argsort(-self._counts[found], kind="stable")[:count]]]

    def split(self, text: str) -> tuple[str, str]:
        """What is written, and the word that is being typed."""
        tail = text[-LONGEST_WORD:]
        start, end = [(-1, -1), *self.lexicon.spans(tail)][-1]
        is_open = tail[end:] in ("", *APOSTROPHES) and end > 0 and folded(tail[start:]) not in self.lexicon.elided
        return (text[: start - len(tail)], tail[start:]) if is_open else (text, "")


def begins(word: str, typed: str) -> bool:
    """A mark may be left out, but one that is typed must be there."""
    return omissions(normalize("NFD", folded(typed)), letters(folded(word)), whole=False) is not None


class Completer:
    def __init__(self, continuations: Continuations, prefixes: Prefixes) -> None:
        self.continuations, self.prefixes, self.lexicon = continuations, prefixes, prefixes.lexicon
        self._tokens = cache(self._tokenise)
        self._words_of, self._counts = lru_cache(500)(self._line_words), lru_cache(1)(self._count)

    def suggest(self, text: str, count: int) -> dict[str, float]:
        """Each word with its share of the probability of those that were scored, the likeliest first."""
        before, typed = self.prefixes.split(self.lexicon.as_written(normalize("NFC", text)))
        gap = " " * before.endswith(" ")
        before = before.rstrip(" ")
        gap *= before[-1:] not in ("", "\n")
        found, words = self.prefixes.starting(typed), self.prefixes.words
        recent = self._recent(before, typed)
        chances = defaultdict(float, {word: BY_RECENCY * share for word, share in recent.items()})
        if len(found):
            context, (rows, firsts, shares) = self.continuations.context(before), self._tokens(joint(before, gap), gap)
            frequencies = BY_FREQUENCY * self.prefixes.frequencies
            # One step gives every first token, and the counts guess the rest. Only the best guesses are scored in full.
            guesses = np.exp(self.continuations.following(context)[firsts[found]]) * shares[found] + frequencies[found]
            size = min(len(found), count + SHORTLIST[self.continuations.is_cheap])
            chosen = found[np.argpartition(-guesses, size - 1)[:size]].tolist()
            if self.continuations.is_cheap:
                chosen = sorted({*chosen, *map(self.prefixes.numbers.get, recent)} - {None})
            scores = np.exp(self.continuations.score(context, [rows[at] for at in chosen], ending=True))
            for number, score in zip(chosen, scores, strict=True):
                chances[words[number]] += float(score + frequencies[number])
        for word in (word for word in chances if not folded(word).startswith(folded(typed))):
            chances[word] *= UNMARKED
        total, best = sum(chances.values()), dict[str, tuple[str, float]]()
        for word, chance in sorted(chances.items(), key=lambda each: -each[1])[: 2 * count]:
            best.setdefault(folded(word), (word, chance / total))
        own = next((mark for mark in reversed(text[-RECENT:]) if mark in APOSTROPHES), self.lexicon.apostrophe)
        shown = list(best.values())[:count]
        return {cased_like(typed, word).replace(self.lexicon.apostrophe, own): share for word, share in shown}

    def _tokenise(self, before: str, gap: str) -> tuple[list[Row], Ids, Floats]:
        """Each word's tokens, its first, and its share of the words that begin with that token."""
        # Another word follows an elided one at once, so its end is looked for before the apostrophe.
        rows = self.continuations.encode(before, [gap + word.rstrip(APOSTROPHES) for word in self.prefixes.words])
        firsts, frequencies = np.array([row[0] if row else 0 for row in rows]), self.prefixes.frequencies
        return rows, firsts, frequencies / np.bincount(firsts, frequencies)[firsts]

    def _recent(self, before: str, typed: str) -> dict[str, float]:
        """The words of the text that fit what is typed, with their shares of it."""
        start = keys(folded(typed))[0]
        counts = self._counts(before[-RECENT:].partition(" ")[2] if before[RECENT:] else before)
        fitting = (each for each in counts if each[0].startswith(start) and begins(each[1], typed))
        return {cased_like(typed[:1], word): share for _, word, share in islice(fitting, MOST_RECENT)}

    def _count(self, text: str) -> list[tuple[str, str, float]]:
        counts = Counter(entry for line in text.split("\n") for entry in self._words_of(line))
        total = counts.total() + 100  # a short text tells little
        return [(key, word, count / total) for (key, word), count in counts.most_common()]

    def _line_words(self, line: str) -> list[tuple[str, str]]:
        """With their keys. One that is a known word short of its marks is left out."""
        words = (line[start:end] for start, end in self.lexicon.spans(line) if end - start <= LONGEST_WORD)
        found = ((keys(folded(word))[0], word, self.lexicon.usual.get(folded(word))) for word in words)
        return [(key, usual or word) for key, word, usual in found if usual or key not in self.lexicon.by_key]
