"""What a word is, and how its letters are typed on a keyboard that lacks them."""

import unicodedata
from collections import Counter
from functools import cache
from itertools import combinations
from unicodedata import normalize

import regex

Omission = tuple[str, str]  # an accent or a special letter, and what was typed for it

APOSTROPHES = "'’"
LONGEST_WORD = 60  # characters

_RUN = r"\p{L}[\p{L}\p{M}]*(?:[\u200c\u200d\xad·][\p{L}\p{M}]+)*"  # joiners, a soft hyphen and Catalan's dot are inside
WORD = regex.compile(rf"{_RUN}(?:[{APOSTROPHES}]{_RUN})*")
# In a run of characters without a space: an address, a file name, code, or something with a digit.
NO_PROSE = regex.compile(r"[\d_@#\\=]|\w\.\w|/\w*/|&\w+;")

# Accents, tone marks and the vowel points of Arabic and Hebrew. The vowel signs of Indic scripts are letters here.
_MARK = r"[\p{Mn}&&[\p{Inherited}\p{Hebrew}]]"
_LETTER = regex.compile(rf".{_MARK}*", regex.VERSION1 | regex.DOTALL)
_NAMED_AFTER = regex.compile(r"LATIN SMALL (?:\w+ )*?([A-Z]{1,2})(?: |$)")  # as in OPEN E, O WITH STROKE, LIGATURE OE
# Where the name does not tell, or habits differ: the plain spelling, the longer one, and the shorter.
_SPELLINGS = (
    "å a aa,ä a ae,ö o oe,ü u ue,ø o oe,æ ae ae a,ß ss ss s,ŋ n ng,đ d dj,ð d dh,þ th th t,ə e,ɣ g,ʒ z,ʃ s,ɩ i,ʊ u"
)
_HABITS = {letter: (spellings * 3)[:3] for letter, *spellings in map(str.split, _SPELLINGS.split(","))}


def folded(word: str) -> str:
    """In lower case and NFC, with one kind of apostrophe."""
    return normalize("NFC", normalize("NFC", word).replace("İ", "i").lower()).replace("’", "'")


def usual_spellings(written: Counter[str]) -> dict[str, str]:
    """By folded word. A capital may only show that it often opens a sentence, so a small letter goes before it."""
    ranked = sorted(written, key=lambda word: written[word] * (20 if word.islower() else 1))
    return {folded(word): word for word in ranked}


def letters(word: str) -> tuple[str, ...]:
    """Each with its marks, decomposed."""
    return tuple(word if word.isascii() else _LETTER.findall(normalize("NFD", word)))


def keys(word: str) -> list[str]:
    """A folded word without its marks and special letters, by each habit. The plain one is first."""
    if word.isascii():
        return [word]
    return list(dict.fromkeys(map("".join, zip(*map(_habits, letters(word)), strict=True))))


def bare(text: str) -> str:
    """Any text as it is typed without marks and special letters."""
    return normalize("NFC", "".join(map(_bare_letter, letters(text))))


def marks_of(word: str) -> list[Omission]:
    """What `bare` takes from a folded word."""
    return [] if word.isascii() else [mark for each in letters(word) for mark in typings(each)[_habits(each)[0]]]


def omissions(typed: str, meant: tuple[str, ...], *, whole: bool = True) -> tuple[Omission, ...] | None:
    """What was left out of the letters `meant`, or of their start, to give `typed` (NFD). None if more differs."""
    if not typed or not meant:
        return None if typed or (whole and meant) else ()
    for typing, own in typings(meant[0]).items():
        if typed.startswith(typing) and (rest := omissions(typed[len(typing) :], meant[1:], whole=whole)) is not None:
            return own + rest
    return None


@cache
def typings(letter: str) -> dict[str, tuple[Omission, ...]]:
    """Each way to type a letter, with what that leaves out."""
    base, marks = letter[0], letter[1:5]
    found: dict[str, tuple[Omission, ...]] = {letter: ()}
    for plain in (base, *_habits(base)):
        for kept in (each for size in range(len(marks) + 1) for each in combinations(marks, size)):
            lost = [(base, plain)] * (plain != base) + [(mark, "") for mark in marks if mark not in kept]
            found.setdefault(plain + "".join(kept), tuple(lost))
    return {spelling: ((letter[-1], spelling),) for spelling in _habits(letter)} | found


def cased_like(typed: str, word: str) -> str:
    """A word with the capitals and the apostrophe of what was typed."""
    own = {folded(letter): letter for letter in normalize("NFC", typed) if not letter.islower()}  # Turkish has İ for i
    word = word.replace("'", own.get("'", "'")).replace("’", own.get("'", "’"))
    if typed.isupper() and len(letters(typed)) > 1:
        return normalize("NFC", "".join(own.get(letter, letter.upper()) for letter in word))
    return normalize("NFC", own.get(word[0], word[0].title()) + word[1:]) if typed[:1].isupper() else word


@cache
def _habits(letter: str) -> list[str]:
    named = _NAMED_AFTER.match(unicodedata.name(letter[0], ""))
    plain = named[1].lower() if named else letter[0]
    return _HABITS.get(normalize("NFC", letter)) or _HABITS.get(letter[0]) or [plain] * 3


@cache
def _bare_letter(letter: str) -> str:
    if not letter[0].isalpha():
        return letter
    return _habits(letter.lower())[0].title() if letter[0].isupper() else _habits(letter)[0]
