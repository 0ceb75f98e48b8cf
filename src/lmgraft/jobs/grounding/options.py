"""The options and results of `lmgraft analogies`."""

import re
from dataclasses import dataclass
from typing import Literal, get_args

from lmgraft.errors import require, require_choice
from lmgraft.training.options import TrainingOptions

Wording = Literal["bare", "alias", "description"]
Loss = Literal["softmax", "contrastive", "explicit"]
Negatives = Literal["random", "type"]
Part = Literal["train", "validation", "test"]

LANGUAGES = ("da", "de", "en", "es", "fi", "fr", "it", "nl", "pl", "pt", "sv")


@dataclass(frozen=True, kw_only=True)
class ExtractAnalogiesOptions:
    languages: tuple[str, ...] = LANGUAGES
    properties: tuple[str, ...] = ()  # none: all those of a facts file, and the 41 of T-REx in a dump
    pairs: int = 2_000  # at most, for each property
    seed: int = 0

    def __post_init__(self) -> None:
        require(bool(self.languages), "--languages", "", "codes such as da,de,en")
        for name in self.properties:
            require(bool(re.fullmatch(r"P\d+", name)), "--properties", name, "ids such as P17,P36")
        require(self.pairs >= 2, "--pairs", self.pairs, "at least 2")
        require(0 <= self.seed < 2**32, "--seed", self.seed, "from 0 to 4,294,967,295")


@dataclass(frozen=True, kw_only=True)
class ExtractAnalogiesResult:
    out: str
    languages: list[str]
    entities: int
    properties: int
    pairs: dict[str, int]  # by part
    same_as_english: float | None  # the share of the other languages' labels
    warnings: list[str]


@dataclass(frozen=True, kw_only=True)
class EvaluateAnalogiesOptions:
    languages: tuple[str, ...] = ()  # none: all those of the data
    entities: Wording | None = None  # None: as the model was grounded, or else bare
    part: Part = "test"
    examples: int = 10  # other pairs that each pair forms an analogy with
    seed: int = 0
    device: str = "auto"

    def __post_init__(self) -> None:
        require_choice("--entities", self.entities or "bare", get_args(Wording))
        require_choice("--part", self.part, get_args(Part))
        require(1 <= self.examples <= 1000, "--examples", self.examples, "from 1 to 1,000")
        require(0 <= self.seed < 2**32, "--seed", self.seed, "from 0 to 4,294,967,295")


@dataclass(frozen=True, kw_only=True)
class AnalogyScores:
    """Of finding the object, unless the name says otherwise. Filtered figures pass over the other right answers."""

    analogies: int
    p_at_1: float
    p_at_10: float
    mrr: float
    filtered_p_at_1: float
    subject_p_at_1: float
    subject_p_at_10: float
    subject_mrr: float
    subject_filtered_p_at_1: float
    overlap_p_at_1: float  # of answering with the label that is spelt most like the subject's
    most_common_p_at_1: float  # of answering with the property's most common object
    translated_p_at_1: float | None  # where the labels of subject and object both differ from the English ones
    coverage: float  # the share whose four entities all have a vector; the rest count as wrong


@dataclass(frozen=True, kw_only=True)
class Hypothesis:
    """Do distant pairs suffer most in languages with a small Wikipedia?"""

    near_p_at_1: dict[str, float]  # by language, for the third of its pairs that lie closest
    far_p_at_1: dict[str, float]
    correlation: float | None  # Spearman's, of a Wikipedia's size with the share of near P@1 that far pairs keep
    p_value: float | None
    verdict: str


@dataclass(frozen=True, kw_only=True)
class EvaluateAnalogiesResult(AnalogyScores):
    """The figures at the top are over all analogies. Each language has the same ones."""

    model: str
    entities: Wording
    candidates: int
    languages: dict[str, AnalogyScores]
    properties: dict[str, AnalogyScores]
    distances: dict[str, AnalogyScores]  # near, middle and far
    distance_model: str
    hypothesis: Hypothesis
    encoding_seconds: float
    scoring_seconds: float
    report: str | None = None
    warnings: list[str]


@dataclass(frozen=True, kw_only=True)
class GroundOptions(TrainingOptions):
    """Without a limit, training ends after three passes in each language or when validation stops improving."""

    loss: Loss = "softmax"
    negatives: Negatives = "random"  # of the contrastive loss
    entities: Wording = "bare"
    languages: tuple[str, ...] = ()  # none: all those of the data
    layers: int | None = None  # that learn, counted from the top; None: a third of them
    learning_rate: float = 1e-4

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("--loss", self.loss, get_args(Loss))
        require_choice("--negatives", self.negatives, get_args(Negatives))
        require_choice("--entities", self.entities, get_args(Wording))
        fits = self.negatives == "random" or self.loss == "contrastive"
        require(fits, "--negatives", self.negatives, "random unless --loss is contrastive")
        require(self.layers is None or self.layers >= 1, "--layers", self.layers, "at least 1")
        require(0 < self.learning_rate < 1, "--learning-rate", self.learning_rate, "between 0 and 1")


@dataclass(frozen=True, kw_only=True)
class Standing:
    """On a sample of validation analogies among fewer candidates, so above the figures of `evaluate`."""

    p_at_1: float
    mrr: float
    similarity: float  # the mean cosine of two entities; near 1, the space has collapsed


@dataclass(frozen=True, kw_only=True)
class GroundResult:
    out: str
    steps: int
    analogies: int
    seconds: float
    before: Standing
    after: Standing  # of the saved model
    last: Standing  # at the last step
    collapsed: bool
    warnings: list[str]
