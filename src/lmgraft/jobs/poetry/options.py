"""The options and results of `poem`."""

import re
from dataclasses import dataclass
from typing import Literal

from lmgraft.errors import require, require_utf8
from lmgraft.options import Device, Options, Seed, option
from lmgraft.training.history import Stop
from lmgraft.training.options import TrainingOptions

Method = Literal["constrain", "select"]

LONGEST_VERSE = 1_000  # characters
SELECT_SAMPLES = 500


@dataclass(frozen=True)
class Licence:
    kind: Literal["dialefe", "sinalefe", "dieresi", "sineresi", "diastole", "sistole"]
    text: str  # the word, or the two


@dataclass(frozen=True, kw_only=True)
class ScannedVerse:
    text: str
    syllables: int  # metrical: up to the last stress, and one more
    division: list[str]  # as they are said; joined, they are the text
    stresses: list[int]  # from 1
    rhyme: str | None  # None for a line without words, and for a title
    hendecasyllable: bool
    metre: str | None  # the one of its poem's that it was read in
    title: bool
    licences: list[Licence]  # where this reading departs from the usual way to say the words
    guessed: list[str]  # words whose stress neither the spelling nor the dictionary settles


@dataclass(frozen=True, kw_only=True)
class ScannedPoem:
    title: str | None
    lines: int  # so many of the verses, in order, are its own; titles included
    verse: bool | None  # whether it has a regular metre; None for other languages than Italian
    metres: list[str]  # the commonest first
    scheme: str  # such as "ABBA ABBA CDE CDE"
    form: str | None  # such as sonetto or terza rima


@dataclass(frozen=True, kw_only=True)
class ScanResult:
    verses: list[ScannedVerse]
    poems: list[ScannedPoem]


@dataclass(frozen=True, kw_only=True)
class TrainPoetOptions(TrainingOptions):
    language: str | None = option(None, "it, en, de, ... Default: that of --from, or it.")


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
class WritePoemsOptions(Options):
    method: Method = option("constrain", "constrain enforces meter and rhyme; select only ranks by them.")
    tercets: int = option(1, "How often to go through the scheme; a chain gets a closing verse.", least=1, most=10_000)
    scheme: str = option("ABA", "ABA makes terza rima.")
    samples: int | None = option(None, "Poems to draw. Default: as --keep, or 500 for select.", least=1, most=10**5)
    keep: int | None = option(None, "The best so many are kept. Default: all, or 1 for select.", least=1, most=10**5)
    first_line: str | None = option(None, "The verse to begin with.", metavar="TEXT")
    subject: str | None = option(None, "A few words, which head the prompt and must all be used.", metavar="TEXT")
    temperature: float = option(1.0, "Lower is plainer.", least=0.1, most=10)
    seed: Seed = 0
    device: Device = "auto"

    def __post_init__(self) -> None:
        super().__post_init__()
        letters = re.fullmatch(r" *[A-Za-z][A-Za-z ]{0,99}", self.scheme)
        require(bool(letters), "--scheme", self.scheme, "up to 100 letters, such as ABA or 'ABBA ABBA CDE CDE'")
        require(self.kept <= self.drawn, "--keep", self.keep, "at most --samples")
        if (line := self.first_line) is not None:
            require_utf8("--first-line", line)
            one = len(line) <= LONGEST_VERSE and len(line.strip().splitlines()) == 1 and any(map(str.isalpha, line))
            require(one, "--first-line", line[:80], "one verse")
        if (subject := self.subject) is not None:
            require_utf8("--subject", subject)
            require(
                len(subject) <= LONGEST_VERSE and any(map(str.isalpha, subject)), "--subject", subject[:80], "words"
            )
            require(self.method == "constrain", "--method", self.method, "constrain, if --subject is given")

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
