"""The options and results of `varieties`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from lmgraft.errors import require
from lmgraft.files.tables import column_key
from lmgraft.options import Options, Seed, option
from lmgraft.training.options import TrainingOptions

Model = Literal["ngram", "lstm"]
Matrix = list[list[float]]

UNKNOWN = "unknown"


@dataclass(frozen=True, kw_only=True)
class CompareVarietiesOptions(TrainingOptions):
    model: Model = option("ngram", "Of characters.")
    order: int = option(7, "Of the n-gram.", least=1, most=9)
    condition: str | Sequence[str] = option((), "Columns that the LSTM is told, such as author,kind.", metavar="FIELDS")
    equal: bool = option(True, "Train every model on the same amount.")

    def __post_init__(self) -> None:
        super().__post_init__()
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
class TrainIdentifierOptions(Options):
    minutes: float | None = option(None, "Use no more text than fits in this time.", above=0)
    steps: int | None = option(None, "The solver's most passes over the text; such a run repeats exactly.", least=1)
    seed: Seed = 0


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
