"""The ways to say an Italian word in verse: its stress, and which of its vowels share a syllable."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import pairwise
from unicodedata import combining, normalize

from lmgraft.jobs.poetry.reading import Reading
from lmgraft.jobs.poetry.stress import ACCENTED, stress_costs, third_last, vowel_groups

MOST_COST = 6.0
MOST_READINGS = 8

# fmt: off
_LEANING = frozenset([
    "a", "ad", "ai", "al", "agli", "alla", "alle", "allo", "che", "ché", "ched", "chi", "ci", "co", "coi", "col", "con",
    "da", "dai", "dal", "dagli", "dalla", "dalle", "de", "dei", "del", "degli", "della", "delle", "dello", "di", "e",
    "ed", "et", "fra", "gli", "i", "il", "in", "la", "le", "li", "lo", "ma", "mi", "ne", "né", "nei", "nel", "negli",
    "nella", "nelle", "nello", "non", "nol", "o", "od", "pel", "per", "se", "sen", "si", "sul", "sulla", "su", "ti",
    "tra", "un", "una", "uno", "vi", "dell", "all", "nell", "dall", "sull", "mel", "tel", "men", "ten", "cui",
])
_SLIGHT = frozenset([
    "mio", "mia", "miei", "mie", "tuo", "tua", "tuoi", "tue", "suo", "sua", "suoi", "sue", "io", "tu", "ei", "el", "è",
    "ha", "ho", "hai", "fu", "son", "sì", "più", "quel", "tal", "qual", "gran", "lor", "ben", "già", "fa", "me", "te",
    "com", "come", "pur", "ciò", "due", "no", "oh", "ahi", "deh", "or", "là", "qui", "sia", "fui", "han", "può", "far",
    "noi", "voi", "mal", "fé", "qua", "tre", "buon", "fia", "va", "fuor", "quei", "tai", "san", "bel", "sanza", "ogne",
])
# fmt: on
_GLIDE = re.compile(r"(?:[cg]h?|gl|[pfb])i$")  # hardly ever a syllable of its own


def is_slight(word: str) -> bool:
    """It has a stress, which yields to any beside it."""
    return word.strip("’") in _SLIGHT or (word.endswith("’") and len(vowel_groups(word.strip("’"))) == 1)


class Lexicon:
    """`third_last` says whether a word whose spelling leaves it open is stressed on its third-last syllable."""

    def __init__(self, third_last: Callable[[str], bool] = third_last) -> None:
        self.readings = lru_cache(2**16)(partial(_readings, third_last))


def _readings(third_last: Callable[[str], bool], written: str) -> tuple[Reading, ...]:
    """Of a word in lower case, which may begin or end with ’. The likeliest comes first."""
    word, offset = written.strip("’"), written.startswith("’")
    if not (groups := vowel_groups(word)):
        return (Reading(0, 0, tonic=False),)
    found = []
    for stressed, cost in stress_costs(word, groups, elided=written.endswith("’"), third_last=third_last).items():
        shapes: list[tuple[float, tuple[int, ...]]] = [(cost, ())]
        for previous, at in pairwise(place for group in groups for place in group):
            ways = _between(word, previous, at, stressed)
            shapes = sorted((sum_ + more, cuts + cut) for sum_, cuts in shapes for more, cut in ways)[:MOST_READINGS]
        for total, cuts in shapes:
            found.append(
                Reading(
                    syllables=len(cuts) + 1,
                    stress=1 + sum(cut <= stressed for cut in cuts),
                    cost=total,
                    tonic=word not in _LEANING or written == "se’",
                    opens=not offset and bool(re.match(f"h?(?:io$|(?!i[aeou])[aeiouyäëïöü{ACCENTED}])", word)),
                    joining=_joining(written, word, groups[-1], stressed, cuts),
                    rhyme=_rhyme(word[stressed:]),
                    cuts=tuple(cut + offset for cut in cuts),
                )
            )
    found.sort(key=lambda reading: reading.cost)
    return tuple(each for each in found[:MOST_READINGS] if each.cost <= max(MOST_COST, found[0].cost))


def _between(word: str, first: int, second: int, stressed: int) -> list[tuple[float, tuple[int, ...]]]:
    """The cost of each way from one vowel to the next, and where it starts a syllable."""
    if (consonants := word[first + 1 : second]) and word[first + 1 : second + 1] != "hi":  # ahi is one syllable
        onset = re.search(r"(?:s(?!s))?(?:[bcfgp][lr]|[dtv]r|[cg]h|gn|[qg]u|.)$", consonants)
        apart: list[tuple[float, tuple[int, ...]]] = [(0.0, (first + 1 + (onset.start() if onset else 0),))]
        return [*apart, (3.5, ())] if consonants == "i" and second == len(word) - 1 else apart  # gioia
    left, right = word[first], word[second]
    if left in "äëïöü" or right in "äëïöü":
        return [(0, (second,))]
    if first == stressed:  # mio, avea, causa
        together, parted = 0.0, 3.0
    elif second == stressed and re.search("[bcdfgpt][lr](?:i[aou]|u[aei])$", word[: second + 1]):  # trionfo, cruento
        together, parted = 1, 0
    elif left in "iu":  # fiore, and glorioso with an unmarked diaeresis
        together, parted = 0, 6 if _GLIDE.search(word[:second]) or left + right == "uo" else 3.5
    elif second == stressed:  # paura, maestro
        together, parted = 3, 0
    elif right in "iu":
        together, parted = 0, 2.5
    else:  # Beatrice, poesia
        together, parted = 0.5, 0.5
    return [(together, ()), (parted, (second,))]


def _joining(written: str, word: str, last: list[int], stressed: int, cuts: tuple[int, ...]) -> float | None:
    """Synalepha is the rule after an unstressed vowel, and dialepha after a stressed one."""
    if last[-1] < len(word) - 1:
        return None
    if word in ("e", "o", "a", "ma", "chi", "né", "ché", "da", "fra", "tra", "è", "ho", "ha", "tu"):
        return 1.5
    if word in ("che", "se") or written == "i’":
        return 0.3
    if written in _LEANING and len(last) == 1:
        return -3
    if stressed == last[-1]:
        return 1.5
    if stressed in last and last[-1] not in cuts:
        return 2 if word[-1] == "i" else 0.3
    return -4


def _rhyme(ending: str) -> str:
    """Open and closed vowels rhyme with each other, and spellings of one sound are made alike."""
    plain = "".join(letter for letter in normalize("NFD", ending) if not combining(letter))
    for spelling, sound in (
        ("[jy]", "i"),
        ("(?<![cg])h", ""),
        ("cq", "qq"),
        ("(?<=.[cg])ie", "e"),
        ("(?<=..)ii$", "i"),
    ):
        plain = re.sub(spelling, sound, plain)
    return plain
