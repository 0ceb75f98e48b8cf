"""Cutting a line into sentences, in any script that marks their ends."""

import regex

_END = regex.compile(r"(?<=\p{Sentence_Terminal})\s+|(?<=[。！？])")


def sentences_of(line: str) -> list[str]:
    return [each for each in _END.split(line) if each]
