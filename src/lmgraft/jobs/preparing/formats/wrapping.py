"""Where sentences end, and undoing the line breaks of a page or a screen."""

import regex

from lmgraft.text.words import UNSPACED

# A bar is typed for the danda.
_STOP = r"(?:[\p{Sentence_Terminal}…།]|(?<=[\u0900-\u0dff] ?)\|\|?)[\p{Pf}\p{Pi}\p{Pe}\"']*"
SENTENCE_END = regex.compile(rf"(?r){_STOP}$")

_AFTER_A_SENTENCE = regex.compile(rf"{_STOP}\s++\K(?<!\.\s(?=[\p{{Ll}}\d]))|[。！？][」』”）]*\K")
_IDEOGRAPH = r"[\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\uff00-\uff65ー]"
_NO_SPACE = regex.compile(rf"(?:{UNSPACED}|{_IDEOGRAPH}){{2}}|[\p{{L}}\p{{M}}][-‐]\p{{L}}")
_BREAK_AMONG_IDEOGRAPHS = regex.compile(rf"(?<={_IDEOGRAPH})[ \t\r]*\n\s*(?={_IDEOGRAPH})")


def sentences(line: str) -> list[str]:
    """Joined, they are the line."""
    ends = [found.end() for found in _AFTER_A_SENTENCE.finditer(line)]
    return [line[start:end] for start, end in zip([0, *ends], [*ends, len(line)], strict=True) if start < end]


def joined(first: str, second: str) -> str:
    tight = _NO_SPACE.fullmatch(first[-1:] + second[:1]) or _NO_SPACE.fullmatch(first[-2:] + second[:1])
    return first + " " * (not tight) + second


def unwrapped(source: str) -> str:
    """A line end in a document's source is a space, but not in Chinese or Japanese."""
    return _BREAK_AMONG_IDEOGRAPHS.sub("", source) if "。" in source else source


def single_spaced(text: str) -> str:
    """But for the narrow no-break space, which is spelling in Mongolian."""
    if "\u202f" not in text:
        return " ".join(text.split())
    return regex.sub(r"[^\S\u202f]+", " ", text).strip(" ")
