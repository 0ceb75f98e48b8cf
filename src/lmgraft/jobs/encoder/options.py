"""The options and results of `lmgraft encoder`."""

from dataclasses import dataclass
from typing import Literal, get_args

from lmgraft.errors import require, require_choice
from lmgraft.training.options import TrainingOptions

Size = Literal["small", "paper"]
Kind = Literal["word", "context", "contextual"]
FEATURES = (*get_args(Kind), "pos")


@dataclass(frozen=True, kw_only=True)
class TrainEncoderOptions(TrainingOptions):
    """Without a limit, training ends after five passes or when validation stops improving."""

    size: Size = "small"
    tokenized: bool = False  # the text has spaces between its words and punctuation marks already

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("--size", self.size, get_args(Size))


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

    features: tuple[str, ...] = ("word", "context")
    crf: bool = True
    tune: bool = False  # train the encoder on the task too
    column: int | None = None  # of the tags, from 1

    def __post_init__(self) -> None:
        super().__post_init__()
        fine = bool(set(self.features) - {"pos"}) and set(self.features) <= set(FEATURES)
        require(fine, "--features", ",".join(self.features), "some of word, context and contextual, and perhaps pos")
        require(self.column is None or self.column >= 1, "--column", self.column, "1 or more")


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
