"""One way to say a word, and one way to say a verse."""

from typing import NamedTuple, Protocol

import regex

from lmgraft.text.syllables import APOSTROPHES

HENDECASYLLABLE = 11
LICENCE = 4.6  # the cost that is allowed for fitting a metre, beyond that of the most natural reading

_APOSTROPHE = str.maketrans(dict.fromkeys(APOSTROPHES, "’"))
_EDGES = regex.compile(r"^[^\p{L}’]+|[^\p{L}\p{M}’]+$")


class Reading(NamedTuple):
    """A cost is 0 for what is usual, and grows with the licence that is taken."""

    syllables: int
    stress: int  # the stressed syllable, from 1
    cost: float = 0
    tonic: bool = True  # False for a word that leans on its neighbour
    opens: bool = False  # it begins with a vowel that can join the one before
    joining: float | None = None  # the cost of joining a next vowel, less that of a hiatus; None after a consonant
    rhyme: str = ""
    cuts: tuple[int, ...] = ()  # where its later syllables begin, in characters


class Said(NamedTuple):
    start: int  # in the verse, in characters
    reading: Reading
    joined: bool  # its first syllable is the last of the word before


class Scansion(NamedTuple):
    length: int  # in metrical syllables
    stresses: list[int]
    rhymes: list[str]  # what it can rhyme on, the likeliest first
    words: list[Said]


class Prosody(Protocol):
    stressed: bool  # whether stresses are known; without them a word's last syllable stands in

    def scan(self, verse: str, meter: int | None = HENDECASYLLABLE) -> Scansion:
        """The most natural reading, or one with `meter` syllables if that takes little licence."""


def one_apostrophe(text: str) -> str:
    return text.translate(_APOSTROPHE)


def bare_words(verse: str) -> list[str]:
    """What stands between spaces, without the punctuation round it."""
    return [word for chunk in one_apostrophe(verse).split() if (word := _EDGES.sub("", chunk)).strip("’")]
