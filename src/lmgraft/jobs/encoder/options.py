"""The options and results of `lmgraft encoder`."""

from dataclasses import dataclass
from typing import Literal, get_args

from lmgraft.errors import require
from lmgraft.options import listed, option
from lmgraft.training.options import TrainingOptions, minutes_option

Size = Literal["small", "paper"]
Kind = Literal["word", "context", "contextual"]
FEATURES = (*get_args(Kind), "pos")


@dataclass(frozen=True, kw_only=True)
class TrainEncoderOptions(TrainingOptions):
    """Without a limit, training ends after five passes or when validation stops improving."""

    minutes: float | None = minutes_option("five passes at most")
    size: Size = option("small", "small suits a laptop.")
    tokenized: bool = option(False, "Part words at spaces only, here and wherever the encoder is used.")


@dataclass(frozen=True, kw_only=True)
class TrainEncoderResult:
    out: str
    parameters: int
    corpus_words: int
    trained_words: int
    steps: int
    seconds: float
    validation_loss: float  # of a word against ten others; knowing nothing gives 3.35


@dataclass(frozen=True, kw_only=True)
class Near:
    word: str
    score: float  # the cosine of a neighbour; the share of a gap's probability


@dataclass(frozen=True, kw_only=True)
class EmbedResult:
    out: str | None
    rows: int
    dimensions: int
    neighbours: list[Near]
    fill: list[Near]
    warnings: list[str]


@dataclass(frozen=True, kw_only=True)
class TagOptions(TrainingOptions):
    """Without a limit, training ends after twelve passes or when validation stops improving."""

    minutes: float | None = minutes_option("twelve passes at most")
    features: tuple[str, ...] = option(
        ("word", "context"), "Of word, context, contextual, pos.", parse=lambda names: listed(names.lower())
    )
    crf: bool = option(True, "End the tagger with a CRF.")
    tune: bool = option(False, "Train the encoder on the task too.")
    column: int | None = option(
        None, "The tags' column, from 1. Default: the last; the third if words are numbered; UPOS.", least=1
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        fine = bool(set(self.features) - {"pos"}) and set(self.features) <= set(FEATURES)
        require(fine, "--features", ",".join(self.features), "some of word, context and contextual, and perhaps pos")


@dataclass(frozen=True, kw_only=True)
class TaggedSentence:
    words: list[str]
    tags: list[str]


@dataclass(frozen=True, kw_only=True)
class TagResult:
    """The scores are those of the test file. Where tags mark no spans, all four are the share of right tags."""

    out: str | None
    features: list[str]
    f1: float | None = None
    precision: float | None = None
    recall: float | None = None
    accuracy: float | None = None
    sentences: list[TaggedSentence]  # of the file that the tagger was applied to
    seconds: float
    warnings: list[str]


@dataclass(frozen=True, kw_only=True)
class SenseScores:
    instances: int
    f1: float
    most_frequent_f1: float  # of the training data's most frequent sense, with the same back-off


@dataclass(frozen=True, kw_only=True)
class SensesResult:
    out: str | None
    instances: int
    backed_off: int  # instances of a lemma that the training data lacks, given WordNet's first sense
    unanswered: int
    f1: float | None
    most_frequent_f1: float | None
    sets: dict[str, SenseScores]  # by the first part of the ids, where that names a data set
    warnings: list[str]
