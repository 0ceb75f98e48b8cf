"""What counts as a word, in any script."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Literal

import regex

Unit = Literal["word", "char", "syllable", "bpe", "wordpiece"]

# A character of a script that puts no spaces between words.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"

_TERM = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_JOINING = regex.compile(rf"(?!{UNSPACED})[\w\ufffd]")
# The standard library's \w leaves out combining marks, and so would cut Yoruba and Hindi words apart.
# Between letters, an apostrophe is part of the word (Tetun ha'u), as are Catalan's dot and Hebrew's geresh.
_WORD = regex.compile(r"\w+(?:(?<=[\p{L}\p{M}])['’‘´·׳״](?=\p{L})\w+)*|[^\s\x1c-\x1f]")
_APOSTROPHE = regex.compile("(['’‘´])")
FEWEST_ELISIONS = 10  # different words after an l' or a qu'

_IN_DICTIONARIES = rf"[[{UNSPACED}ーｰﾞﾟ]&&[\p{{L}}\p{{M}}]]"  # ICU has the words of these scripts
_SCRIPTS = "Balinese Buginese Javanese New_Tai_Lue Tai_Le Tai_Tham Tai_Viet Yi"  # and not of these
_BY_SYLLABLE = "[[" + "".join(rf"\p{{{script}}}" for script in _SCRIPTS.split()) + r"]&&\p{L}]"
WITHOUT_SPACES = regex.compile(rf"{UNSPACED}|{_BY_SYLLABLE}", regex.VERSION1)
_RUN = regex.compile(rf"({_IN_DICTIONARIES}[{_IN_DICTIONARIES}\p{{M}}]*)|(?={_BY_SYLLABLE})\X", regex.VERSION1)
_DIVIDER = regex.compile(r"\u200b|(?<=[་፡])(?=\w)")  # the invisible space, and those of Tibetan and Ethiopic
_MAY_BE_UNSPACED = re.compile("[\u0e00-\u1dff\u200b\u2e80-\U0003ffff]")  # a quick look, which spares most text the rest


def spaced(text: str) -> str:
    """The text with a space between any two words, also in a script that writes none."""
    if text.isascii() or not _MAY_BE_UNSPACED.search(text):
        return text
    return _RUN.sub(_parted, _DIVIDER.sub(" ", text))


def _parted(run: "regex.Match[str]") -> str:
    from icu4py.breakers import WordBreaker

    before, after = run.string[run.start() - 1 : run.start()], run.string[run.end() : run.end() + 1]
    words = " ".join(WordBreaker(run[0], "und")) if run[1] else run[0]
    return " " * bool(before.strip()) + words + " " * (after.isalnum() and not _RUN.match(after))


def count_words(text: str) -> int:
    """Punctuation belongs to the word that it touches."""
    return len(spaced(text).split())


def split_words(line: str) -> list[str]:
    """Words in their own case. Each punctuation mark stands alone."""
    return _WORD.findall(spaced(line))


def word_splitter(lines: Iterable[str]) -> Callable[[str], list[str]]:
    """`split_words`, but for elisions, as in l'été: short words that, in these lines, lean on many other words."""
    words = {word.casefold() for line in lines for word in split_words(line)}
    stands_alone = defaultdict[str, list[bool]](list)
    for first, _, rest in (_APOSTROPHE.split(word, 1) for word in words if _APOSTROPHE.search(word)):
        stands_alone[first] += [rest in words] * (len(rest) > 3)
    elided = {first for first, own in stands_alone.items() if sum(own) >= max(FEWEST_ELISIONS, len(own) / 2)}

    def parts(word: str) -> list[str]:
        found = [word] if word.isalnum() else _APOSTROPHE.split(word, 1)
        return found if found[0].casefold() in elided else [word]

    return (lambda line: [part for word in split_words(line) for part in parts(word)]) if elided else split_words


def known_words(line: str, knows: Callable[[str], bool]) -> list[str]:
    """`split_words` for a vocabulary, which may have a word with an apostrophe whole, or only its parts."""
    return [part for word in split_words(line) for part in ([word] if knows(word) else _APOSTROPHE.split(word)) if part]


def terms(text: str) -> list[str]:
    """Words in lower case, without punctuation."""
    return _TERM.findall(spaced(text).casefold())


def joins_a_word(character: str) -> bool:
    """Whether a word next to it would not be whole. Part of a character, which decodes as U+FFFD, may be a letter."""
    return bool(_JOINING.match(character))


def holds_whole(text: str, phrase: str) -> bool:
    before = rf"(?<!{_JOINING.pattern})" * joins_a_word(phrase[0])
    after = rf"(?!{_JOINING.pattern})" * joins_a_word(phrase[-1])
    return bool(regex.search(before + regex.escape(phrase) + after, text))
