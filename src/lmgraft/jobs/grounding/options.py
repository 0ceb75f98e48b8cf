"""The options and results of `lmgraft analogies`."""

import re
from dataclasses import dataclass
from typing import Literal

from lmgraft.errors import require
from lmgraft.options import Device, Options, Seed, listed, option
from lmgraft.training.options import TrainingOptions, minutes_option

Wording = Literal["bare", "alias", "description"]
Loss = Literal["softmax", "labels", "contrastive", "explicit"]
Negatives = Literal["random", "type"]
Part = Literal["train", "validation", "test"]

LANGUAGES = ("da", "de", "en", "es", "fi", "fr", "it", "nl", "pl", "pt", "sv")


def _codes(typed: str) -> tuple[str, ...]:
    return listed(typed.lower())


@dataclass(frozen=True, kw_only=True)
class ExtractAnalogiesOptions(Options):
    languages: tuple[str, ...] = option(LANGUAGES, "An entity needs a label in each.", parse=_codes)
    properties: tuple[str, ...] = option(
        (),
        "Ids such as P17,P36. Default: all of a facts file, and T-REx's 41 of a dump.",
        parse=lambda ids: listed(ids.upper()),
    )
    pairs: int = option(2_000, "The most that are kept of a property.", least=2)
    seed: Seed = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        require(bool(self.languages), "--languages", "", "codes such as da,de,en")
        for name in self.properties:
            require(bool(re.fullmatch(r"P\d+", name)), "--properties", name, "ids such as P17,P36")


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
class EvaluateAnalogiesOptions(Options):
    languages: tuple[str, ...] = option((), "Codes parted by commas. Default: all those of the data.", parse=_codes)
    entities: Wording | None = option(None, "Default: as the model was grounded, or else bare.")
    part: Part = option("test", "To score.")
    examples: int = option(10, "Analogies for each pair.", least=1, most=1000)
    seed: Seed = 0
    device: Device = "auto"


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
    macro_p_at_1: float  # each property counts the same
    macro_most_common_p_at_1: float
    balanced_p_at_1: float  # and so does each of its objects
    balanced_most_common_p_at_1: float
    unseen_p_at_1: float | None  # where neither subject nor object is in a training fact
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

    minutes: float | None = minutes_option("three passes at most")
    loss: Loss = option("softmax", "softmax learns analogies and translated labels, and labels only the latter.")
    negatives: Negatives = option("random", "Of the contrastive loss: any, or of the answer's type.")
    entities: Wording = option("bare", "What follows an entity's label.")
    languages: tuple[str, ...] = option((), "Codes parted by commas. Default: all those of the data.", parse=_codes)
    layers: int | None = option(None, "How many of the top layers learn. Default: a third.", least=1)
    learning_rate: float = option(1e-4, "At its peak.", above=0, most=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        fits = self.negatives == "random" or self.loss == "contrastive"
        require(fits, "--negatives", self.negatives, "random unless --loss is contrastive")


@dataclass(frozen=True, kw_only=True)
class ValidationScores:
    """On a sample of validation analogies among fewer candidates, so above the figures of `evaluate`."""

    p_at_1: float
    mrr: float
    translation_mrr: float | None  # of finding a label's translation
    similarity: float  # the mean cosine of two entities; near 1, the space has collapsed


@dataclass(frozen=True, kw_only=True)
class GroundResult:
    out: str
    steps: int
    analogies: int
    seconds: float
    before: ValidationScores
    after: ValidationScores  # of the saved model
    last: ValidationScores  # at the last step
    collapsed: bool
    warnings: list[str]
