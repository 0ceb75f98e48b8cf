"""The options and results of `complete`, `correct` and `wordlist`."""

from dataclasses import dataclass
from typing import Annotated

from lmgraft.models.any_kind import InferencePrecision
from lmgraft.options import Device, Option, Options, option
from lmgraft.text.corpus import Paths

Words = Annotated[Paths, Option("A corpus, a word list or a dictionary. Repeatable.", metavar="FILE")]


@dataclass(frozen=True, kw_only=True)
class CompleteOptions(Options):
    count: int = option(3, "Words to suggest.", least=1, most=100)
    device: Device = "auto"
    precision: InferencePrecision = "auto"


@dataclass(frozen=True, kw_only=True)
class CorrectOptions(Options):
    marks_only: bool = option(False, "Put back marks and special letters, and fix no slips.")
    confidence: float = option(0.4, "Change a word only with at least this.", least=0, most=1)
    device: Device = "auto"
    precision: InferencePrecision = "auto"


@dataclass(frozen=True, kw_only=True)
class CompleteResult:
    typed: str  # the end of the text, which a suggestion replaces
    suggestions: list[str]
    probabilities: list[float]
    warnings: list[str]


@dataclass(frozen=True)
class Change:
    line: int
    column: int  # in characters of the line as it was typed; both count from 1
    typed: str
    corrected: str
    confidence: float


@dataclass(frozen=True, kw_only=True)
class CorrectResult:
    lines: list[str]  # without their line ends
    changes: list[Change]
    warnings: list[str]


@dataclass(frozen=True, kw_only=True)
class WordListResult:
    out: str
    words: int
    warnings: list[str]
