"""The results of `vectors`. Its options are in `lmgraft.vectors`, as `transfer` uses them too."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class TrainVectorsResult:
    out: str
    kind: str
    words: int
    dimensions: int
    passes: float  # over the corpus
    seconds: float
    warnings: list[str]


@dataclass(frozen=True, kw_only=True)
class AlignResult:
    out: str
    source_words: int
    target_words: int
    pairs: int  # in the dictionary; without one, the identically spelled words
    usable_pairs: int  # with a vector on both sides
    fitted_pairs: int  # those and the ones that refinement found
    warnings: list[str]


@dataclass(frozen=True, kw_only=True)
class Candidate:
    word: str
    score: float


@dataclass(frozen=True, kw_only=True)
class Translation:
    word: str
    candidates: list[Candidate]  # best first; none if the word has no vector


@dataclass(frozen=True, kw_only=True)
class TranslateResult:
    retrieval: str
    translations: list[Translation]


@dataclass(frozen=True, kw_only=True)
class EvaluateAlignmentResult:
    retrieval: str
    p_at_1: float
    p_at_5: float
    coverage: float  # the share of the dictionary's source words that were scored
    words: int  # scored: source words that have a vector, and a translation with one
    seen_words: int  # scored words that the alignment was given a right translation of
    pairs: int
    usable_pairs: int
    warnings: list[str]
