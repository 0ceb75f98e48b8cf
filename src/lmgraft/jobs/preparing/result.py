"""What `prepare` kept and dropped."""

from dataclasses import dataclass, field

from lmgraft.jobs.preparing.documents import Reason


@dataclass(kw_only=True)
class Counts:
    documents: int = 0  # that were written
    kept_bytes: int = 0
    dropped_bytes: dict[Reason, int] = field(default_factory=dict)

    @property
    def read_bytes(self) -> int:
        return self.kept_bytes + sum(self.dropped_bytes.values())


@dataclass(frozen=True, kw_only=True)
class PrepareResult:
    out: str
    dropped: str
    report: str
    parallel: str | None  # the sentence pairs of translation memories
    total: Counts
    sources: dict[str, Counts]  # by file
    pairs: int
    repaired_lines: int
    masked: int  # mail addresses and phone numbers
    unread: list[str]  # a sentence for each file that was passed over
    warnings: list[str]
