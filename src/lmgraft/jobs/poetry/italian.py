"""Scanning an Italian verse: the cheapest path through its words' readings and the joins between them."""

from functools import lru_cache
from typing import NamedTuple

import regex

from lmgraft.jobs.poetry.ictus import stresses
from lmgraft.jobs.poetry.italian_words import Lexicon
from lmgraft.jobs.poetry.options import Licence
from lmgraft.jobs.poetry.reading import HENDECASYLLABLE, LICENCE, Reading, Said, Scansion, one_apostrophe
from lmgraft.jobs.poetry.stress import is_guess

NO_CAESURA = 1.5  # of a hendecasyllable with no stress on its fourth or sixth syllable
LEANING_END = 3.0  # of a verse that ends in an article or the like
OTHER_RHYME = 2.6  # a reading this much dearer still gives a rhyme
BEFORE_STRESS = 1.0  # a stressed vowel joins the one before less readily
CAESURAS = (4, 6)
WIDEST_SEARCH = 6  # syllables between the lengths that are kept in view

_WORD = regex.compile(r"(?:(?<![\p{L}’])’)?\p{L}{1,40}’?")

Path = tuple[float, tuple[Said, ...]]
State = tuple[int, float | None, bool]  # syllables so far, the last word's `joining`, and whether it has a caesura


class Ending(NamedTuple):
    """A reading of a whole verse."""

    cost: float
    length: int
    fault: float  # which counts only against fitting a metre
    said: tuple[Said, ...]


class Italian:
    stressed = True

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._read = lru_cache(2_000)(self._read_anew)

    def lengths(self, verse: str) -> dict[int, float]:
        """Those that the verse can be read in, and the licence that each takes."""
        ends = self._read(verse)[1]
        fits = ((end.cost + end.fault - ends[0].cost, end.length) for end in ends)
        return {length: cost for cost, length in sorted(fits, reverse=True) if cost <= LICENCE}

    def ends_leaning(self, verse: str) -> bool:
        """On an article or the like, with no punctuation after it."""
        words, ends = self._read(verse)
        return bool(ends) and not ends[0].said[-1].reading.tonic and one_apostrophe(verse).lower().endswith(words[-1])

    def scan(self, verse: str, meter: int | None = HENDECASYLLABLE) -> Scansion:
        if not (words := self.words(verse)):
            return Scansion(0, [], [], [])
        chosen = self.fitted(verse, meter)
        best = chosen[0]
        rhymes = dict.fromkeys(end.said[-1].reading.rhyme for end in chosen if end.cost <= best.cost + OTHER_RHYME)
        heard = stresses(one_apostrophe(verse), best.said, words, self.lexicon, best.length)
        return Scansion(best.length, heard, list(rhymes), list(best.said))

    def fitted(self, verse: str, meter: int | None) -> list[Ending]:
        """The readings in `meter`, or failing those, of the most natural length. The best comes first."""
        ends = self._read(verse)[1]
        fitting = [end for end in ends if end.length == meter and end.cost + end.fault <= ends[0].cost + LICENCE]
        natural = [end for end in ends if end.length == ends[0].length]
        return sorted(fitting or natural, key=lambda end: end.cost + end.fault)

    def licences(self, verse: str, scansion: Scansion) -> list[Licence]:
        found, before = [], Said(0, Reading(0, 0), False)
        for (start, reading, joined), word in zip(scansion.words, self.words(verse), strict=True):
            usual, end = self.lexicon.readings(word)[0], start + len(word)
            # Dante mostly parts "e il", but to join it is no licence.
            if dict(join_costs(before.reading.joining, reading))[joined] and (before.reading.tonic or not joined):
                found.append(Licence("sinalefe" if joined else "dialefe", verse[before.start : end]))
            if reading.cost > usual.cost and reading.rhyme == usual.rhyme and reading.syllables != usual.syllables:
                found.append(
                    Licence("dieresi" if reading.syllables > usual.syllables else "sineresi", verse[start:end])
                )
            elif reading.cost > usual.cost and reading.rhyme != usual.rhyme and not is_guess(word):
                found.append(
                    Licence("sistole" if len(reading.rhyme) > len(usual.rhyme) else "diastole", verse[start:end])
                )
            before = Said(start, reading, joined)
        return found

    def guessed(self, verse: str, scansion: Scansion) -> list[str]:
        words = zip(scansion.words, self.words(verse), strict=True)
        return [verse[at : at + len(word)] for (at, reading, _), word in words if reading.tonic and is_guess(word)]

    def words(self, verse: str) -> list[str]:
        return self._read(verse)[0]

    def _read_anew(self, verse: str) -> tuple[list[str], list[Ending]]:
        readings = self.lexicon.readings
        words = [(found.start(), found[0].lower()) for found in _WORD.finditer(one_apostrophe(verse))]
        while words and not readings(words[-1][1])[0].syllables:
            words.pop()
        if not words:
            return [], []
        paths: dict[State, Path] = {(0, None, False): (0.0, ())}
        for start, word in words[:-1]:
            paths = _extend(paths, start, readings(word))
        ends = _endings(paths, words[-1][0], readings(words[-1][1]))
        return [word for _, word in words], sorted(ends, key=lambda end: end.cost)


def join_costs(joining: float | None, reading: Reading) -> tuple[tuple[bool, float], ...]:
    """Whether the word's first vowel joins the one before, and what each choice costs."""
    if joining is None or not reading.opens:
        return ((False, 0.0),)
    balance = joining + BEFORE_STRESS * (reading.tonic and reading.stress == 1)
    return (True, max(balance, 0.0)), (False, max(-balance, 0.0))


def joins_by_default(joining: float | None, reading: Reading) -> bool:
    return min(join_costs(joining, reading), key=lambda way: way[1])[0]


def _extend(paths: dict[State, Path], start: int, ways: tuple[Reading, ...]) -> dict[State, Path]:
    longer: dict[State, Path] = {}
    for (length, joining, caesura), (cost, said) in paths.items():
        for reading in ways:
            for joined, more in join_costs(joining, reading):
                before, total = length - joined, cost + reading.cost + more
                divided = caesura or (reading.tonic and before + reading.stress in CAESURAS)
                state = (before + reading.syllables, reading.joining, divided)
                if state not in longer or total < longer[state][0]:
                    longer[state] = total, (*said, Said(start, reading, joined))
    least, centre = min((cost, state[0]) for state, (cost, _) in longer.items())
    return {
        state: path
        for state, path in longer.items()
        if path[0] <= least + LICENCE + 2.5 and abs(state[0] - centre) <= WIDEST_SEARCH
    }


def _endings(paths: dict[State, Path], start: int, ways: tuple[Reading, ...]) -> list[Ending]:
    """One syllable counts after the last stress, however many there are."""
    ends = []
    for (length, joining, caesura), (cost, said) in paths.items():
        for reading in ways:
            for joined, more in join_costs(joining, reading):
                metrical = length - joined + reading.stress + 1
                fault = NO_CAESURA * (metrical == HENDECASYLLABLE and not caesura) + LEANING_END * (not reading.tonic)
                ends.append(Ending(cost + reading.cost + more, metrical, fault, (*said, Said(start, reading, joined))))
    return ends
