"""What a word looks like."""

import random
import unicodedata
from collections.abc import Collection, Iterable

APOSTROPHES = "'’"
JOINERS = APOSTROPHES + "-\u200c\u200d"
LONGEST_WORD = 40  # characters
HISTORY = 3  # characters


def is_word(text: str) -> bool:
    """Letters with their accents, and after the first of them apostrophes and hyphens too."""
    if not text[:1].isalpha() or len(text) > LONGEST_WORD:
        return False
    return text.isalpha() or all(each in JOINERS or unicodedata.category(each)[0] in "LM" for each in text)


def has_letters(token: str) -> bool:
    """Part of a character, which shows as "�", is most often part of a letter."""
    return any(each == "�" or unicodedata.category(each)[0] in "LM" for each in token)


def is_elided(word: str) -> bool:
    """Such as French "l'", which the next word follows without a space."""
    return word[-1] in APOSTROPHES


def follows_elision(word: str) -> bool:
    return unicodedata.normalize("NFD", word[0].lower())[0] in "aeiouyhœæαεηιουω"


def capitalise(word: str) -> str:
    return word[0].title() + word[1:]


def invent_words(examples: Iterable[str], attempts: int, *, known: Collection[str], seed: int) -> list[str]:
    """Words that an n-gram of characters spells like the `examples`, and that are not `known` in lower case."""
    followers: dict[str, list[str]] = {}
    for word in examples:
        padded = " " * HISTORY + word + " "
        for end in range(HISTORY, len(padded)):
            followers.setdefault(padded[end - HISTORY : end], []).append(padded[end])
    choose, words = random.Random(seed).choice, []
    for _ in range(attempts):
        padded = " " * HISTORY
        while (letter := choose(followers[padded[-HISTORY:]])) != " ":
            padded += letter
        # The n-gram has no sense of length, and strays to both extremes.
        if 4 <= len(word := padded.strip()) <= 16 and word.lower() not in known:
            words.append(word)
    return words
