"""Scanning an Italian verse: the cheapest path through its words' readings and the joins between them."""

import regex

from lmgraft.jobs.poetry.italian_words import is_slight, readings
from lmgraft.jobs.poetry.reading import HENDECASYLLABLE, Reading, Said, Scansion, one_apostrophe

LICENCE = 3.6  # the cost that is allowed for fitting the meter, beyond that of the most natural reading
NO_CAESURA = 1.5  # of a hendecasyllable with no stress on its fourth or sixth syllable
LEANING_END = 3.0  # of a verse that ends in an article or the like
OTHER_RHYME = 2.6  # a reading this much dearer still gives a rhyme
BEFORE_STRESS = 1.0  # a stressed vowel joins the one before less readily
CAESURAS = (4, 6)
WIDEST_SEARCH = 6  # syllables between the lengths that are kept in view

_WORD = regex.compile(r"(?:(?<![\p{L}’])’)?\p{L}{1,40}’?")

Path = tuple[float, tuple[Said, ...]]
State = tuple[int, float | None, bool]  # syllables so far, the last word's `joining`, and whether it has a caesura


class Italian:
    stressed = True

    def scan(self, verse: str, meter: int = HENDECASYLLABLE) -> Scansion:
        text = one_apostrophe(verse)
        words = [(found.start(), found[0].lower()) for found in _WORD.finditer(text)]
        while words and not readings(words[-1][1])[0].syllables:
            words.pop()
        if not words:
            return Scansion(0, [], [], [])
        paths: dict[State, Path] = {(0, None, False): (0.0, ())}
        for start, word in words[:-1]:
            paths = _extend(paths, start, readings(word))
        ends = _endings(paths, *words[-1])
        natural = min(ends, key=lambda end: end[0])
        fitting = [end for end in ends if end[1] == meter and end[0] + end[2] <= natural[0] + LICENCE]
        # A verse that does not fit is not said to have the length, even if it lacks only the caesura.
        chosen = sorted(fitting or [end for end in ends if end[1] == natural[1]], key=lambda end: end[0] + end[2])
        cost, length, _, said = chosen[0]
        rhymes = dict.fromkeys(end[3][-1].reading.rhyme for end in chosen if end[0] <= cost + OTHER_RHYME)
        return Scansion(length, _stresses(said, [word for _, word in words]), list(rhymes), list(said))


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
        if path[0] <= least + 2 * LICENCE and abs(state[0] - centre) <= WIDEST_SEARCH
    }


def _endings(paths: dict[State, Path], start: int, word: str) -> list[tuple[float, int, float, tuple[Said, ...]]]:
    """Each whole reading's cost, length and metrical fault. One syllable counts after the last stress, however many."""
    ends = []
    for (length, joining, caesura), (cost, said) in paths.items():
        for reading in readings(word):
            for joined, more in join_costs(joining, reading):
                metrical = length - joined + reading.stress + 1
                fault = NO_CAESURA * (metrical == HENDECASYLLABLE and not caesura) + LEANING_END * (not reading.tonic)
                ends.append((cost + reading.cost + more, metrical, fault, (*said, Said(start, reading, joined))))
    return ends


def _stresses(said: tuple[Said, ...], words: list[str]) -> list[int]:
    firm, slight, length = set(), [], 0
    for number, ((_, reading, joined), word) in enumerate(zip(said, words, strict=True), 1):
        at = length - joined + reading.stress
        if number == len(words) or (reading.tonic and not is_slight(word)):
            firm.add(at)
        elif reading.tonic:
            slight.append(at)
        length += reading.syllables - joined
    if firm.isdisjoint(CAESURAS):
        firm.update([at for at in slight if at in CAESURAS][-1:])
    for at in sorted(slight, key=lambda at: at % 2):
        if at > 1 and firm.isdisjoint((at - 1, at + 1)):
            firm.add(at)
    return sorted(firm)
