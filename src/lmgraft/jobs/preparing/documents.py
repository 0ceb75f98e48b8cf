"""A document on its way: as it was found, and as lines of which some are dropped."""

from dataclasses import dataclass, field
from typing import Literal

from lmgraft.text.markup import Markup

Reason = Literal["boilerplate", "damaged", "foreign", "excluded", "duplicate"]

LARGEST_DOCUMENT = 200_000_000  # bytes of one that is converted as a whole


@dataclass(frozen=True, kw_only=True)
class Origin:
    file: str  # the one on disk
    source: str  # down to the member of an archive, the page's address or its title


@dataclass(frozen=True)
class Raw:
    origin: Origin
    content: bytes | str
    markup: Markup | None = None
    charset: str | None = None  # as a server stated it
    english: str | None = None  # what this is a translation of


@dataclass(frozen=True)
class Unread:
    origin: Origin
    cause: str


@dataclass(kw_only=True)
class Text:
    origin: Origin
    lines: list[str]
    dropped: dict[Reason, list[str]] = field(default_factory=dict)
    english: str | None = None
    repaired: int = 0  # lines that held mojibake
    masked: int = 0  # addresses and numbers

    def drop(self, reason: Reason, chosen: list[bool]) -> None:
        if any(chosen):
            pairs = list(zip(self.lines, chosen, strict=True))
            self.dropped.setdefault(reason, []).extend(line for line, goes in pairs if goes)
            self.lines = [line for line, goes in pairs if not goes]
