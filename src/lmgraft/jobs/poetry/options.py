"""The options and results of `poem`."""

import re
from dataclasses import dataclass
from typing import Literal, get_args

from lmgraft.errors import require, require_choice, require_utf8
from lmgraft.text.syllables import ITALIAN
from lmgraft.training.history import Stop
from lmgraft.training.options import TrainingOptions

Method = Literal["constrain", "select"]

LONGEST_VERSE = 1_000  # characters
SELECT_SAMPLES = 500


@dataclass(frozen=True, kw_only=True)
class ScannedVerse:
    text: str
    syllables: int  # metrical: up to the last stress, and one more
    division: list[str]  # as they are said; joined, they are the text
    stresses: list[int]  # from 1
    rhyme: str | None  # None for a line without words
    hendecasyllable: bool


@dataclass(frozen=True, kw_only=True)
class ScanResult:
    verses: list[ScannedVerse]


@dataclass(frozen=True, kw_only=True)
class TrainPoetOptions(TrainingOptions):
    language: str | None = None  # by default that of the earlier model, or Italian

    @property
    def code(self) -> str:
        return self.language or ITALIAN


@dataclass(frozen=True, kw_only=True)
class PoetStage:
    corpus: str
    train_bytes: int
    steps: int
    stop: Stop
    validation_perplexity: float  # per syllable


@dataclass(frozen=True, kw_only=True)
class TrainPoetResult:
    out: str
    language: str
    stages: list[PoetStage]
    vocabulary_size: int
    words: int  # in the poet's lexicon
    meter: int  # the poet's commonest length of verse
    test_perplexity: float | None  # per syllable
    seconds: float
    warnings: list[str]


@dataclass(frozen=True, kw_only=True)
class WritePoemsOptions:
    method: Method = "constrain"
    tercets: int = 1  # how often the scheme is gone through
    scheme: str = "ABA"
    samples: int | None = None  # by default as many as are kept, or 500 to select from
    keep: int | None = None  # by default all samples, or the one best that is selected
    first_line: str | None = None
    temperature: float = 1.0
    seed: int = 0
    device: str = "auto"

    def __post_init__(self) -> None:
        require_choice("--method", self.method, get_args(Method))
        require(1 <= self.tercets <= 10_000, "--tercets", self.tercets, "from 1 to 10,000")
        letters = re.fullmatch(r" *[A-Za-z][A-Za-z ]{0,99}", self.scheme)
        require(bool(letters), "--scheme", self.scheme, "up to 100 letters, such as ABA or 'ABBA ABBA CDE CDE'")
        for flag, value in (("--samples", self.samples), ("--keep", self.keep)):
            require(value is None or 1 <= value <= 100_000, flag, value, "from 1 to 100,000")
        require(self.kept <= self.drawn, "--keep", self.keep, "at most --samples")
        require(0.1 <= self.temperature <= 10, "--temperature", self.temperature, "from 0.1 to 10")
        require(0 <= self.seed < 2**32, "--seed", self.seed, "from 0 to 4,294,967,295")
        if (line := self.first_line) is not None:
            require_utf8("--first-line", line)
            one = len(line) <= LONGEST_VERSE and len(line.strip().splitlines()) == 1 and any(map(str.isalpha, line))
            require(one, "--first-line", line[:80], "one verse")

    @property
    def drawn(self) -> int:
        return self.samples or max(self.keep or 1, SELECT_SAMPLES * (self.method == "select"))

    @property
    def kept(self) -> int:
        return self.keep or (1 if self.method == "select" else self.drawn)


@dataclass(frozen=True, kw_only=True)
class Poem:
    """With Zugarini's scores, each a mean over the stanzas. Higher is better."""

    text: str
    score: float  # the mean of the next four
    structure: float
    meter: float
    rhyme: float
    lexicon: float
    perplexity: float  # the model's, per syllable


@dataclass(frozen=True, kw_only=True)
class WritePoemsResult:
    poems: list[Poem]  # the best first
