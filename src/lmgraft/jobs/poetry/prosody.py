"""A language's prosody. Italian has rules; any other is counted by its hyphenation patterns."""

from itertools import accumulate

import regex

from lmgraft.errors import require
from lmgraft.jobs.poetry.espeak import third_last_by_espeak
from lmgraft.jobs.poetry.italian import Italian
from lmgraft.jobs.poetry.italian_words import Lexicon
from lmgraft.jobs.poetry.reading import HENDECASYLLABLE, Prosody, Reading, Said, Scansion, one_apostrophe
from lmgraft.jobs.poetry.stress import third_last
from lmgraft.text.syllables import has_vowel, is_italian, syllabifier

_WORD = regex.compile(r"’?\p{L}[\p{L}\p{M}’]{0,62}")


class Hyphenated:
    """Stress is unknown, so a rhyme is the spelling from the last syllable's first vowel on."""

    stressed = False

    def __init__(self, language: str) -> None:
        self.cut = syllabifier(language)

    def scan(self, verse: str, meter: int | None = HENDECASYLLABLE) -> Scansion:
        words = [Said(found.start(), self._reading(found[0]), False) for found in _WORD.finditer(one_apostrophe(verse))]
        rhymes = [said.reading.rhyme for said in words if said.reading.rhyme][-1:]
        return Scansion(sum(said.reading.syllables for said in words), [], rhymes, words)

    def _reading(self, word: str) -> Reading:
        if not has_vowel(word):
            return Reading(0, 0, tonic=False)
        *earlier, last = self.cut(word.lower())
        rhyme = last[next(at for at, letter in enumerate(last) if has_vowel(letter)) :].replace("’", "")
        return Reading(len(earlier) + 1, len(earlier) + 1, rhyme=rhyme, cuts=tuple(accumulate(map(len, earlier))))


def prosody_of(language: str, *, espeak: bool = False) -> Prosody:
    require(is_italian(language) or not espeak, "--language", language, "it, if --espeak is given")
    return (
        Italian(Lexicon(third_last_by_espeak() if espeak else third_last))
        if is_italian(language)
        else Hyphenated(language)
    )


def division(verse: str, scansion: Scansion) -> list[str]:
    """The verse, cut into its syllables as they are said."""
    cuts, pending = [], None
    for start, reading, joined in scansion.words:
        if not reading.syllables:  # l’ goes with the next syllable, and ’l with the last
            pending = start if pending is None and one_apostrophe(verse[start]) != "’" else pending
            continue
        cuts += [start if pending is None else pending] * (not joined) + [start + cut for cut in reading.cuts]
        pending = None
    return [verse[first:last] for first, last in zip([0, *cuts[1:]], [*cuts[1:], len(verse)], strict=True)]
