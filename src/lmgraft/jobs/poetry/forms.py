"""A poem's rhyme scheme, and the fixed form that it follows."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import fmean

from lmgraft.jobs.poetry.reading import HENDECASYLLABLE

SETTENARIO, SONNET, SESTINA = 7, 14, 36  # syllables; verses; verses before the envoy
LEAST_KEPT = 0.75  # of the rhymes that a form calls for; some are Sicilian, or misread
MOST_CHANCE = 0.25  # of unrhymed verses end like one nearby
NEAR = 6  # verses on either side, within which a rhyme is heard
STANZAS = {"ottava rima": ["ABABABCC"], "sesta rima": ["ABABCC"], "quartine": ["ABAB", "ABBA", "AABB", "ABCB"]}
OCTAVES = ["ABBAABBA", "ABABABAB", "ABABBABA", "ABABBAAB", "ABABCDCD", "ABBACDDC"]

Letters = Sequence[str | None]


def scheme_of(letters: Letters, lengths: Sequence[int], sizes: Sequence[int], metres: Sequence[int]) -> str:
    """Spaces part stanzas. Among hendecasyllables a shorter verse is in lower case, as is usual."""
    marks = [
        (letter or "-").lower() if HENDECASYLLABLE in metres and length < HENDECASYLLABLE - 1 else letter or "-"
        for letter, length in zip(letters, lengths, strict=True)
    ]
    gap = "." * any(len(mark) > 1 for mark in marks)
    return " ".join(gap.join(marks[first:last]) for first, last in pairwise([0, *accumulate(sizes)]))


def form_of(letters: Letters, sizes: Sequence[int], metres: Sequence[int]) -> str | None:
    """By the rhymes, so that a poem typed without empty lines is known too. `sizes` are those of its stanzas."""
    count = len(letters)
    if count < 3 or len(set(letters)) < 2:
        return None
    rhymed = [letters[max(at - NEAR, 0) : at + NEAR + 1].count(letter) > 1 for at, letter in enumerate(letters)]
    octave = count == SONNET and (list(sizes) == [4, 4, 3, 3] or _kept(letters[:8], OCTAVES) >= LEAST_KEPT)
    if octave and sum(rhymed[8:]) >= 4 and len(metres) < 2:
        return "sonetto"
    chained = fmean(letters[at] == letters[at + 2] for at in range(count - 2) if at % 3 < 2)
    if chained >= LEAST_KEPT and count % 3 < 2 and (count > 7 or set(sizes) <= {1, 3, 7}):  # ABAB is a quatrain
        return "terza rima" if count > 3 else "terzina"
    if count >= SESTINA and len(ends := set(letters[:6])) >= 5 and fmean(e in ends for e in letters[6:]) > LEAST_KEPT:
        return "sestina"
    if count % 2 == 0 and _kept(letters, ["AA"]) >= LEAST_KEPT and set(sizes) != {4}:
        return "distici"
    for name, patterns in STANZAS.items():
        size = len(patterns[0])
        if all(each % size == 0 for each in sizes) and _kept(letters, patterns) >= LEAST_KEPT:
            return name
    if set(metres) == {SETTENARIO, HENDECASYLLABLE} and fmean(rhymed) >= LEAST_KEPT:
        return "canzone"
    if metres and count >= 8 and fmean(rhymed) <= MOST_CHANCE:
        return "versi sciolti"
    return "strofe" if metres and len(sizes) > 1 and len(set(sizes)) == 1 else None


def _kept(letters: Letters, patterns: Sequence[str]) -> float:
    """The share of its rhymes that each run of verses keeps, of the pattern that suits it best."""
    size = len(patterns[0])
    pairs = [[(at, each.index(a, at + 1)) for at, a in enumerate(each) if a in each[at + 1 :]] for each in patterns]
    return fmean(
        max(fmean(letters[first + one] == letters[first + other] for one, other in own) for own in pairs)
        for first in range(0, len(letters), size)
    )
