"""Numbers and names that a translation has lost."""

import unicodedata

import regex

from lmgraft.models.phrase_table import bare, folded, words_of
from lmgraft.models.translator import Direction

STEM = 4  # characters of a name that must stay, as its ending may change
_NUMBER = regex.compile(r"\d{1,3}(?:[ \u00a0\u202f']\d{3})+(?!\d)|\d+(?:[.,:]\d+)*")
_CAPITAL_NOUNS = {"de", "lb", "gsw", "nds", "bar"}


def lost_numbers(direction: Direction, text: str, translation: str) -> list[str]:
    """One may change its separators and its script, or become the word that the pairs have for it."""

    def digits(number: str) -> str:
        return "".join(str(unicodedata.digit(each)) for each in number if each.isdecimal())

    found = set(map(digits, _NUMBER.findall(translation))) | set(map(digits, regex.findall(r"\d+", translation)))
    words = {folded(word) for word in words_of(translation) if word.isalpha()}
    return [
        number
        for number in dict.fromkeys(_NUMBER.findall(text))
        if digits(number) not in found and words.isdisjoint(_translations(direction, number))
    ]


def lost_names(direction: Direction, text: str, translation: str) -> list[str]:
    """A name has a capital inside a sentence, or the pairs show it with one in the other language."""
    table, written, lost, opens = direction.table, bare(folded(translation)), list[str](), True
    for word in words_of(text):
        others = _translations(direction, folded(word))
        is_known = bool(others) and others[0] in table.spellings and direction.target not in _CAPITAL_NOUNS
        is_new = not (others or opens or direction.source in _CAPITAL_NOUNS)
        if word[0].isupper() and len(word) > 2 and (is_known or is_new):
            stems = (bare(each.partition("'")[0])[:STEM] for each in (folded(word), *others))
            lost += [word] * (word not in lost and not any(stem in written for stem in stems))
        opens = word in '.!?:"“„«' or (opens and not word[0].isalnum())
    return lost


def _translations(direction: Direction, word: str) -> list[str]:
    """The usual ones."""
    found = {each: count for each, count in direction.table.phrases.get(word, {}).items() if each}
    return [each for each, count in found.items() if 5 * count >= max(found.values())]
