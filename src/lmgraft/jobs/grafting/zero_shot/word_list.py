"""The target language as a file of vectors shows it: its words, and from their order how often each comes."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from lmgraft.jobs.grafting.zero_shot.spelling import follows_elision, is_elided, is_word
from lmgraft.vectors.alignment import standardise
from lmgraft.vectors.table import WordVectors

ZIPF_OFFSET = 1.0
ZIPF_BEND = 20_000  # the rank from which frequency falls with its square


@dataclass(frozen=True, kw_only=True, eq=False)
class WordList:
    words: list[str]  # in lower case, frequent first
    table: Tensor  # (words, dimensions): E, the standardised vector of each one's commonest spelling
    shares: Tensor  # (words,): of running text
    spellings: dict[str, float]  # the share of each word as the list spells it
    marks: dict[str, float]  # and of each entry without letters: punctuation and numbers
    unknown: float  # the share of all that the list lacks

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def usual(self) -> dict[str, str]:
        """Each word's commonest spelling."""
        return {word.lower(): word for word in reversed(self.spellings)}

    @cached_property
    def in_full(self) -> dict[str, str]:
        """For an elided word such as "l'", the commonest word that has a vowel in place of its apostrophe."""
        whole = {word[:-1]: word for word in reversed(self.words) if follows_elision(word[-1])}
        return {word: whole[word[:-1]] for word in self.words if is_elided(word) and word[:-1] in whole}


def zipf_shares(length: int) -> np.ndarray:
    """Each rank's share of running text. They leave room for the words that a list of this length lacks."""
    ranks = np.arange(1, length + 1) + ZIPF_OFFSET
    total = np.log1p(ZIPF_BEND / (ZIPF_OFFSET + 0.5))  # the integral over all ranks
    return 1 / (ranks * (1 + ranks / ZIPF_BEND) * total)


def list_words(vectors: WordVectors) -> WordList:
    zipf = zipf_shares(len(vectors.words)).tolist()
    spellings, marks = {}, {}
    rows: dict[str, int] = {}
    shares = Counter[str]()
    for row, (entry, share) in enumerate(zip(vectors.words, zipf, strict=True)):
        if is_word(entry):
            spellings[entry] = share
            rows.setdefault(entry.lower(), row)
            shares[entry.lower()] += share
        elif not any(map(str.isalpha, entry)):
            marks[entry] = share
    return WordList(
        words=list(rows),
        table=standardise(vectors.matrix[list(rows.values())]),
        shares=torch.tensor([shares[word] for word in rows]),
        spellings=spellings,
        marks=marks,
        unknown=1 - sum(zipf),
    )
