"""A document on its way: as it was found, as its format divides it, and as lines of which some are dropped."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from lmgraft.text.bitexts import Side
from lmgraft.text.markup import Markup

Reason = Literal[
    "markup", "aside", "boilerplate", "damaged", "translation", "foreign", "excluded", "duplicate", "templated"
]

LARGEST_DOCUMENT = 200_000_000  # bytes of one that is converted as a whole


@dataclass(frozen=True, kw_only=True)
class Origin:
    file: str  # the one on disk
    source: str  # down to the member of an archive, the page's address or its title


@dataclass
class Parts:
    """What a format's reader gives. Every letter of the document is in one of these."""

    lines: list[str] = field(default_factory=list)
    dropped: dict[Reason, list[str]] = field(default_factory=dict)
    units: list[list[Side]] = field(default_factory=list)  # each a sentence in several languages
    unread: list[str] = field(default_factory=list)  # a sentence for each part that could not be read

    def set_apart(self, reason: Reason, lines: Iterable[str]) -> None:
        if filled := [line for line in lines if line and not line.isspace()]:
            self.dropped.setdefault(reason, []).extend(filled)

    def drop(self, reason: Reason, chosen: list[bool]) -> None:
        if any(chosen):
            verdicts = list(zip(self.lines, chosen, strict=True))
            self.set_apart(reason, (line for line, goes in verdicts if goes))
            self.lines = [line for line, goes in verdicts if not goes]

    def add(self, other: "Parts", reason: Reason | None = None) -> None:
        """With a reason, its lines are dropped too."""
        if reason:
            self.set_apart(reason, other.lines)
        else:
            self.lines += other.lines
        for own, lines in other.dropped.items():
            self.set_apart(own, lines)


@dataclass(frozen=True)
class Raw:
    origin: Origin
    content: bytes | str
    markup: Markup | None = None
    charset: str | None = None  # as a server stated it
    known: Parts | None = None  # what was taken from around the content, such as a record's other columns
    namespaces: frozenset[str] = frozenset()  # those of its wiki for pictures and categories

    @property
    def size(self) -> int:
        if not self.known:
            return len(self.content)
        sides = sum(len(text) for unit in self.known.units for _, text in unit)
        return len(self.content) + sides + sum(len(line) for lines in self.known.dropped.values() for line in lines)


@dataclass(frozen=True)
class Unread:
    source: str
    cause: str  # a sentence that names the source
    on_purpose: bool = False


@dataclass(kw_only=True)
class Text(Parts):
    origin: Origin
    pairs: list[tuple[Side, Side]] = field(default_factory=list)  # a translation, and the line of the corpus
    repaired: int = 0  # lines that held mojibake
    masked: int = 0  # addresses and numbers
