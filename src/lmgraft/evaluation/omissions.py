"""Numbers and names that a translation has lost."""

import unicodedata

import regex

from lmgraft.models.phrase_table import bare, folded, words_of
from lmgraft.models.translator import Direction

STEM = 4  # characters of a name that must stay, as its ending may change
_NUMBER = regex.compile(r"\d{1,3}(?:[ \u00a0\u202f']\d{3})+(?!\d)|\d+(?:[.,:]\d+)*")
_CAPITAL_NOUNS = {"de", "lb", "gsw", "nds", "bar"}


def lost_numbers(text: str, translation: str) -> list[str]:
    """One may change its separators and its script."""

    def digits(number: str) -> str:
        return "".join(str(unicodedata.digit(each)) for each in number if each.isdecimal())

    found = set(map(digits, _NUMBER.findall(translation))) | set(map(digits, regex.findall(r"\d+", translation)))
    return [number for number in dict.fromkeys(_NUMBER.findall(text)) if digits(number) not in found]


def lost_names(direction: Direction, text: str, translation: str) -> list[str]:
    """A name is one that a draft would copy, or whose usual translation has a capital too, as a country's has."""
    table, written, words, lost = direction.table, bare(folded(translation)), words_of(text), []
    copied = set() if direction.source in _CAPITAL_NOUNS else table.names(words)
    for word in dict.fromkeys(word for word in words if word[0].isupper() and len(word) > 2):
        others = list(filter(None, table.phrases.get(folded(word), ())))[:2]
        is_known = bool(others) and others[0] in table.spellings and direction.target not in _CAPITAL_NOUNS
        stems = (bare(each.partition("'")[0])[:STEM] for each in (folded(word), *others * is_known))
        if (is_known or word in copied) and not any(stem in written for stem in stems):
            lost.append(word)
    return lost
