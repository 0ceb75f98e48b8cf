"""Documents, and the one way in which text is cleaned."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from unicodedata import normalize

PIECE_CHARACTERS = 250_000


@dataclass(frozen=True)
class Document:
    """Clean text (NFC, lines stripped, none empty, each ended by LF) and the other columns of its record."""

    text: str
    fields: Mapping[str, Any] = field(default_factory=dict)
    file: str = field(default="", compare=False)

    def lines(self) -> list[str]:
        """Without their LF. Unlike str.splitlines, this leaves form feeds and U+2028 inside their line."""
        return self.text.split("\n")[:-1]


def raw_lines(text: str) -> list[str]:
    return text.replace("\r", "\n").split("\n")


def clean(lines: Iterable[str], fields: Mapping[str, Any], file: str = "") -> Iterator[Document]:
    """The document that these lines make: none if they are blank, several pieces if it is very long."""
    kept: list[str] = []
    length = 0
    for line in lines:
        if line := normalize("NFC", line).strip():
            kept.append(line)
            length += len(line)
            if length >= PIECE_CHARACTERS:
                yield Document("\n".join([*kept, ""]), fields, file)
                kept, length = [], 0
    if kept:
        yield Document("\n".join([*kept, ""]), fields, file)
