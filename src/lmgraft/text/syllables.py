"""Cutting text into written syllables: Italian by rule, and other languages by their hyphenation patterns."""

from collections.abc import Callable
from functools import cache, lru_cache
from unicodedata import normalize

import regex

from lmgraft.errors import InputError, require_extra

ITALIAN = "it"
APOSTROPHES = "’'‘`´ʼ′"

_PLAIN = "aeiouyàáèéìíòóùúâêîô"
_VOWEL = f"[{_PLAIN}äëïöü]"
_OTHER = rf"(?:(?!{_VOWEL})[\p{{L}}\p{{M}}{APOSTROPHES}])"
_ONSET = rf"(?:s(?!s))?(?:[bcfgp][lr]|[dtv]r|[cgpt]hr?|gn|(?!{_VOWEL})\p{{L}})[{APOSTROPHES}]?h?"
# An i or u joins the vowel after it, and the one before unless another follows. A diaeresis stands alone.
_NUCLEUS = rf"(?:u?[äëïöü]|[iu]{{0,2}}[{_PLAIN}](?:[iu](?!{_VOWEL}))?)"
_CODA = rf"{_OTHER}{{0,8}}?(?=(?:{_ONSET})?{_VOWEL}|(?!{_OTHER}))"
# A space belongs to what follows it. The `tokenizers` package reads this pattern as `regex` does.
ITALIAN_SYLLABLE = rf"(?i) ?(?:{_OTHER}{{0,8}}{_NUCLEUS}(?:{_CODA})?|{_OTHER}{{1,8}}|\S)|\s"

_WORD_OR_MARK = regex.compile(rf"( ?)([\p{{L}}\p{{M}}{APOSTROPHES}]{{1,64}})| ?\S|\s")
_SOUNDED = regex.compile(r"(?i)[aeiouyæøœıαεηιουωаеиоуыэюяіє]")


@cache
def syllabifier(language: str) -> Callable[[str], list[str]]:
    """Its pieces, joined, are the text again. Each mark of punctuation is a piece."""
    if is_italian(language):
        return regex.compile(ITALIAN_SYLLABLE).findall
    require_extra("pyphen", extra="poem")
    import pyphen

    if (known := pyphen.language_fallback("en_US" if language.lower() == "en" else language)) is None:
        raise InputError(f"--language is {language!r}, which has no hyphenation patterns; use a code such as it or en.")
    patterns = pyphen.Pyphen(lang=known, left=1, right=1)

    @lru_cache(2**16)
    def of_word(word: str) -> list[str]:
        pieces, start = [], 0
        for cut in map(int, patterns.positions(word)):  # patterns also cut between two consonants at a word's edge
            if has_vowel(word[start:cut]) and has_vowel(word[cut:]):
                pieces.append(word[start:cut])
                start = cut
        return [*pieces, word[start:]]

    def cut(text: str) -> list[str]:
        pieces = []
        for found in _WORD_OR_MARK.finditer(text):
            first, *rest = of_word(found[2]) if found[2] else [found[0]]
            pieces += [(found[1] or "") + first, *rest]
        return pieces

    return cut


def is_italian(language: str) -> bool:
    return regex.split("[-_]", language.lower())[0] == ITALIAN


def has_vowel(text: str) -> bool:
    return bool(_SOUNDED.search(normalize("NFD", text)))
