"""Which of a poet's words can stand at each place in a verse, so that it can still come to its rhyme."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmgraft.jobs.poetry.italian import CAESURAS, joins_by_default
from lmgraft.jobs.poetry.poet import Poet
from lmgraft.jobs.poetry.reading import HENDECASYLLABLE, Reading
from lmgraft.text.tokenizer import Tokenizer

END, NOWHERE = -1, -2  # in place of the number of the next slot
JOININGS = (None, -4.0, 1.5)  # after a consonant, an unstressed vowel and a stressed one


class Slot(NamedTuple):
    """A place between two words."""

    syllables: int
    joining: float | None
    caesura: bool


class Measure:
    """The words are in the order of their tokens, so those that begin alike are neighbours.

    A word that is spelt in other tokens at the start of a line stands twice.
    """

    def __init__(self, poet: Poet, tokenizer: Tokenizer) -> None:
        self.poet = poet
        opening, inner = (
            {*zip(spellings(tokenizer, before, [gap + word for word in poet.words]), poet.words, strict=True)}
            for before, gap in (("a\n", ""), ("a", " "))
        )
        spelt = sorted(opening | inner)
        self.words = [word for _, word in spelt]
        self.tokens = np.full((len(spelt), max(len(ids) for ids, _ in spelt) + 1), END)  # (words, place)
        for row, (ids, _) in zip(self.tokens, spelt, strict=True):
            row[: len(ids)] = ids
        self.last_readings = [poet.endings.get(word, poet.words[word]) for word in self.words]
        self.attested = np.array([word in poet.endings for word in self.words])
        self.by_rhyme = defaultdict[str, list[int]](list)
        for number, reading in enumerate(self.last_readings):
            if reading.tonic and reading.syllables and not self.words[number].endswith("’"):
                self.by_rhyme[reading.rhyme].append(number)

        self.rich_rhymes = cache(self._rich_rhymes)

        self.needs_caesura = poet.prosody.stressed and poet.meter == HENDECASYLLABLE
        slots = [Slot(*each) for each in product(range(poet.meter + 1), JOININGS, (False, True))]
        self.numbers = {slot: number for number, slot in enumerate(slots)}
        inside = [poet.words[word]._replace(rhyme="") for word in self.words]
        last = [reading._replace(rhyme="") for reading in self.last_readings]
        moves = cache(lambda reading: [self._next(slot, reading) for slot in slots])
        closes = cache(lambda reading: [self._closes(slot, reading) for slot in slots])
        self.moves = np.array(list(map(moves, inside)), np.int16).T.copy()  # (slots, words)
        self.closes = np.array(list(map(closes, last))).T.copy()
        for places, allowed in ((slice(1), opening), (slice(1, None), inner)):
            misplaced = [each not in allowed for each in spelt]
            self.moves[places, misplaced], self.closes[places, misplaced] = NOWHERE, False
        self.leaning = [not poet.words[word].tonic for word in self.words]  # no punctuation follows these
        vowelless = np.array([not poet.words[word].syllables for word in self.words])
        self.moves[:, vowelless & [not word.startswith("’") for word in self.words]] = NOWHERE
        self.successors = [np.unique(row[row >= 0]) for row in self.moves]

    def rhyme_words(self, rhyme: str, used: Collection[str]) -> list[int]:
        """Those that the poet rhymed on, whose stress is sure; failing them, any."""
        free = [at for at in self.by_rhyme.get(rhyme, ()) if last_word(self.words[at]) not in used]
        return [at for at in free if self.attested[at]] or free

    def opening_words(self, uses: int, taken: Collection[str]) -> list[int]:
        """Those that leave some choice for the verses that must rhyme with them."""
        for wanted in (2 * uses - 1, uses):
            if found := [at for rhyme, words in self.rich_rhymes(wanted) if rhyme not in taken for at in words]:
                return found
        return []

    def plan(self, last_words: list[int], required: str | None) -> "Plan":
        closing = np.zeros_like(self.closes)
        closing[:, last_words] = self.closes[:, last_words]
        moves = np.where(closing, END, self._leading_to(closing.sum(1) > 0))
        if required is None:
            return Plan(self, moves, np.zeros(0, int))
        # Each slot stands twice: before the required word, and after it.
        wanted = np.flatnonzero([last_word(word) == last_word(required) for word in self.words])
        after = np.where(moves >= 0, moves + len(moves), moves)
        before = self._leading_to((after[:, wanted] != NOWHERE).any(1))
        before[:, wanted] = after[:, wanted]
        return Plan(self, np.vstack([before, after]), wanted)

    def _leading_to(self, goals: NDArray[np.bool_]) -> NDArray[np.int16]:
        """The moves that leave a way to one of these slots."""
        viable = np.append(goals, [False, False])  # what END and NOWHERE index
        for slot in [*reversed(range(len(goals)))] * 2:  # a word that adds no syllable can lead to an earlier slot
            viable[slot] |= viable[self.successors[slot]].any()
        return np.where(viable[self.moves], self.moves, NOWHERE)

    def _rich_rhymes(self, fewest: int) -> list[tuple[str, list[int]]]:
        rhymes = ((rhyme, self.rhyme_words(rhyme, ())) for rhyme in self.by_rhyme)
        sure = ((rhyme, words) for rhyme, words in rhymes if self.attested[words[0]] and len(words) >= fewest)
        return [(rhyme, words) for rhyme, words in sure if len({last_word(self.words[at]) for at in words}) >= fewest]

    def _next(self, slot: Slot, reading: Reading) -> int:
        before = slot.syllables - joins_by_default(slot.joining, reading)
        caesura = slot.caesura or (self.needs_caesura and reading.tonic and before + reading.stress in CAESURAS)
        joining = None if reading.joining is None else JOININGS[1 + (reading.joining > -1)]
        if not reading.syllables and slot.joining is None:  # ’l and ’n lean on a vowel, so no two follow each other
            return NOWHERE
        return self.numbers.get(Slot(before + reading.syllables, joining, caesura), NOWHERE)

    def _closes(self, slot: Slot, reading: Reading) -> bool:
        stress = slot.syllables - joins_by_default(slot.joining, reading) + reading.stress
        return stress + self.poet.prosody.stressed == self.poet.meter and slot.caesura == self.needs_caesura


@dataclass(frozen=True)
class Plan:
    measure: Measure
    moves: NDArray[np.int16]  # (slots, words): the slot that follows, END or NOWHERE. A verse begins in slot 0
    wanted: NDArray[np.intp]  # the words of which it must have one, if any


def spellings(tokenizer: Tokenizer, before: str, texts: list[str]) -> list[tuple[int, ...]]:
    """The tokens of each text where it follows `before`, which for most tokenizers are not those that it has alone."""
    context, joined = tokenizer.encode(before), tokenizer.encode_all([before + text for text in texts])
    return [
        tuple(ids[len(context) :] if ids[: len(context)] == context else tokenizer.encode(text))
        for text, ids in zip(texts, joined, strict=True)
    ]


def last_word(written: str) -> str:
    """What must not rhyme with itself: "amore" of "d’Amore"."""
    return written.lower().strip("’").rpartition("’")[2]
