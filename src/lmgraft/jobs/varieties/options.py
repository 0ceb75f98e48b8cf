"""The options and results of `varieties`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from lmgraft.errors import require, require_choice
from lmgraft.files.tables import column_key
from lmgraft.training.options import TrainingOptions

Model = Literal["ngram", "lstm"]
Matrix = list[list[float]]

UNKNOWN = "unknown"


@dataclass(frozen=True, kw_only=True)
class CompareVarietiesOptions(TrainingOptions):
    model: Model = "ngram"
    order: int = 7  # of the n-gram
    condition: str | Sequence[str] = ()  # fields that the LSTM is told; commas part them, too
    equal: bool = True  # every model trains on as much text as the smallest variety has

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("--model", self.model, get_args(Model))
        require(1 <= self.order <= 9, "--order", self.order, "from 1 to 9")
        require(not self.fields or self.model == "lstm", "--condition", self.condition, "given with --model lstm")

    @property
    def fields(self) -> list[str]:
        listed = self.condition if isinstance(self.condition, str) else ",".join(self.condition)
        return list(dict.fromkeys(filter(None, map(column_key, listed.split(",")))))


@dataclass(frozen=True, kw_only=True)
class Interval:
    low: Matrix
    high: Matrix


@dataclass(frozen=True, kw_only=True)
class Intervals:
    """95%, from drawing the scored documents again."""

    perplexity: Interval
    pld: Interval
    plr: Interval


@dataclass(frozen=True, kw_only=True)
class VarietyStatistics:
    documents: int
    words: int
    share: float  # of all words
    distinct_words: int
    repeated_lines: int  # which were left out
    train_characters: int
    test_characters: int
    markers: list[str]  # the character sequences that most set it apart


@dataclass(frozen=True, kw_only=True)
class CompareVarietiesResult:
    varieties: list[str]
    perplexity: Matrix  # per character, of the column's text under the row's model
    pld: Matrix
    plr: Matrix
    intervals: Intervals
    statistics: list[VarietyStatistics]
    model: Model
    conditions: list[str]
    out: str | None
    seconds: float
    warnings: list[str]


@dataclass(frozen=True, kw_only=True)
class TrainIdentifierOptions:
    minutes: float | None = None  # the text is cut to what fits
    steps: int | None = None  # the solver's most passes; with this, no choice depends on a timing
    seed: int = 0

    def __post_init__(self) -> None:
        require(self.minutes is None or 0 < self.minutes < math.inf, "--minutes", self.minutes, "above 0")
        require(self.steps is None or self.steps >= 1, "--steps", self.steps, "at least 1")
        require(0 <= self.seed < 2**32, "--seed", self.seed, "from 0 to 4,294,967,295")


@dataclass(frozen=True, kw_only=True)
class TrainIdentifierResult:
    out: str
    varieties: list[str]
    lines: list[int]  # of each, that were trained on
    validation_accuracy: float  # on a fifth of the lines, before those joined the training
    seconds: float
    warnings: list[str]


@dataclass(frozen=True, kw_only=True)
class IdentifyResult:
    """One entry for each line that is not empty."""

    labels: list[str]  # a variety, or "unknown"
    confidences: list[float]  # that the nearest variety is right, if any is
    nearest: list[str]
    texts: list[str]
