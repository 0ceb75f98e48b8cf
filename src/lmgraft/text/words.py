"""What counts as a word, in any script."""

from typing import Literal

import regex

Unit = Literal["word", "char", "syllable", "bpe", "wordpiece"]

# A character of a script that puts no spaces between words.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"

_LETTER = r"[\p{L}\p{M}\p{N}]"
_TERM = regex.compile(rf"[{_LETTER}--{UNSPACED}]+|{_LETTER}\p{{M}}*", regex.VERSION1)
_JOINING = regex.compile(rf"(?!{UNSPACED})[\w\ufffd]")


def terms(text: str) -> list[str]:
    """Runs of letters and digits in lower case, without punctuation. In an unspaced script each character is one."""
    return _TERM.findall(text.casefold())


def joins_a_word(character: str) -> bool:
    """Whether a word next to it would not be whole. Part of a character, which decodes as U+FFFD, may be a letter."""
    return bool(_JOINING.match(character))


def holds_whole(text: str, phrase: str) -> bool:
    before = rf"(?<!{_JOINING.pattern})" * joins_a_word(phrase[0])
    after = rf"(?!{_JOINING.pattern})" * joins_a_word(phrase[-1])
    return bool(regex.search(before + regex.escape(phrase) + after, text))
