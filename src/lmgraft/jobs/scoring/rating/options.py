"""The options and results of `rate`."""

from collections.abc import Sequence
from dataclasses import dataclass

from lmgraft.errors import require, require_utf8
from lmgraft.files.tables import column_key
from lmgraft.options import Options, Seed, option

MOST_CRITERIA = 20


@dataclass(frozen=True, kw_only=True)
class RatingSheetOptions(Options):
    criteria: str | Sequence[str] = option(
        ("fluency", "coherence"), "What to mark. Default: fluency,coherence.", metavar="NAMES"
    )
    scale: int = option(5, "Marks go from 1 to this.", least=2, most=100)
    texts: int | None = option(None, "How many of each system, drawn at random. Default: all.", least=1)
    seed: Seed = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        names = self.names
        require_utf8("--criteria", "".join(names))
        require(1 <= len(names) <= MOST_CRITERIA, "--criteria", self.criteria, f"1 to {MOST_CRITERIA} names")
        distinct = {"id", "text", *map(column_key, names)}
        require(len(distinct) == len(names) + 2, "--criteria", self.criteria, "distinct, and neither id nor text")

    @property
    def names(self) -> list[str]:
        listed = self.criteria if isinstance(self.criteria, str) else ",".join(self.criteria)
        return [" ".join(name.split()) for name in listed.split(",") if name.strip()]


@dataclass(frozen=True, kw_only=True)
class RatingSheetResult:
    sheet: str
    key: str
    texts: dict[str, int]  # by system
    criteria: list[str]


@dataclass(frozen=True, kw_only=True)
class Rating:
    system: str
    criterion: str
    texts: int  # that have a mark
    marks: int
    mean: float | None  # of the texts' mean marks
    low: float | None  # the 95% interval; None for fewer than two texts
    high: float | None


@dataclass(frozen=True, kw_only=True)
class ScoreRatingsResult:
    raters: int
    scale: int
    ratings: list[Rating]
    agreement: dict[str, float | None]  # Krippendorff's alpha by criterion; None unless raters share texts that differ
    unmarked: int  # cells left empty
