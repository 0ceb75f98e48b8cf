"""What `prepare` kept and dropped."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePath

from lmgraft.jobs.preparing.documents import Reason, Unread

_PARTICULARS = re.compile(r"\([^()]*\)|'[^']*'|[\d,]+|\s")  # in which two messages of one kind differ


@dataclass(kw_only=True)
class Counts:
    documents: int = 0  # that were written
    kept_bytes: int = 0
    dropped_bytes: dict[Reason, int] = field(default_factory=dict)

    @property
    def read_bytes(self) -> int:
        return self.kept_bytes + sum(self.dropped_bytes.values())


@dataclass(frozen=True, kw_only=True)
class UnreadKind:
    """The files that were passed over for one cause."""

    files: int
    suffixes: dict[str, int]
    example: str

    def __str__(self) -> str:
        counts = ", ".join(f"{count:,} {suffix}" for suffix, count in list(self.suffixes.items())[:6])
        more = ", ..." * (len(self.suffixes) > 6)
        files = f"{self.files:,} files ({counts}{more})" if len(self.suffixes) > 1 else counts
        return self.example if self.files == 1 else f"{files}, as in: {self.example}"


def by_kind(unread: Iterable[Unread]) -> list[UnreadKind]:
    """Faults first, and the commonest of them first."""
    kinds = defaultdict(list)
    for each in unread:
        kinds[each.on_purpose, _PARTICULARS.sub("", each.cause.replace(each.source, ""))].append(each)
    groups = sorted(kinds.values(), key=lambda group: (group[0].on_purpose, -len(group)))
    suffixes = (
        Counter(PurePath(each.source).suffix.lower() or "without a suffix" for each in group) for group in groups
    )
    return [
        UnreadKind(files=len(group), suffixes=dict(own.most_common()), example=group[0].cause)
        for group, own in zip(groups, suffixes, strict=True)
    ]


@dataclass(frozen=True, kw_only=True)
class PrepareResult:
    out: str
    dropped: str
    report: str
    parallel: str | None  # the sentence pairs of files in two languages
    total: Counts
    sources: dict[str, Counts]  # by file
    pairs: int
    repaired_lines: int
    masked: int  # mail addresses and phone numbers
    unread: list[str]  # a sentence for each file that was passed over, wholly or in part
    unread_kinds: list[UnreadKind]
    warnings: list[str]
