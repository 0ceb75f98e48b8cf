"""Undoing the line breaks of a page or a screen."""

import regex

from lmgraft.text.words import UNSPACED

SENTENCE_END = regex.compile(r"(?r)[\p{Sentence_Terminal}…][\p{Pf}\p{Pi}\p{Pe}\"']*$")

_NO_SPACE = regex.compile(rf"(?:{UNSPACED}|[\u3000-\u303f\uff00-\uff65ー]){{2}}|[\p{{L}}\p{{M}}][-‐]\p{{L}}")


def joined(first: str, second: str) -> str:
    tight = _NO_SPACE.fullmatch(first[-1:] + second[:1]) or _NO_SPACE.fullmatch(first[-2:] + second[:1])
    return first + " " * (not tight) + second
