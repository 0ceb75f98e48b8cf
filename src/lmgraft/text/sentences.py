"""Cutting a line into sentences, in any script that marks their ends."""

import regex

# A bar is typed for the danda.
_END = regex.compile(r"(?<=[\p{Sentence_Terminal}།]|[\u0900-\u0dff] ?\|\|?)\s+|(?<=[。！？])")


def sentences_of(line: str) -> list[str]:
    return [each for each in _END.split(line) if each]
