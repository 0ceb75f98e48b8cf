"""The options and results of `reorder`."""

from dataclasses import dataclass
from typing import Literal

from lmgraft.options import option
from lmgraft.training.options import Precision, TrainingOptions, minutes_option

Mode = Literal["shuffled", "aligned"]


@dataclass(frozen=True, kw_only=True)
class TrainReordererOptions(TrainingOptions):
    """Without a limit, training ends after six passes or when validation stops improving."""

    minutes: float | None = minutes_option("six passes at most")
    precision: Precision = option("auto", "Of training; auto is fp32.", group="Hardware")


@dataclass(frozen=True, kw_only=True)
class TrainReordererResult:
    out: str
    mode: Mode
    sentences: int  # distinct ones of the corpus that were trained on
    pairs: int  # likewise, of the aligned file
    steps: int
    seconds: float
    validation_bits_per_word: float  # that the true order costs


@dataclass(frozen=True, kw_only=True)
class Reordered:
    text: str
    words: list[str]  # and punctuation marks, as they came
    permutation: list[int]  # words[permutation[0]] now stands first


@dataclass(frozen=True, kw_only=True)
class ReorderResult:
    sentences: list[Reordered]


@dataclass(frozen=True, kw_only=True)
class OrderScore:
    kendall_tau: float  # from -1 to 1; the mean over sentences
    bleu: float
    exact: float  # the share of sentences


@dataclass(frozen=True, kw_only=True)
class EvaluateReordererResult:
    text: str
    mode: Mode
    sentences: int
    model: OrderScore
    unchanged: OrderScore
    bigram: OrderScore
