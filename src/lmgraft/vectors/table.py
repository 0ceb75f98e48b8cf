"""A table of word vectors."""

from dataclasses import dataclass
from functools import cached_property

from torch import Tensor


@dataclass(frozen=True, eq=False)
class WordVectors:
    words: list[str]  # distinct, in NFC, frequent first
    matrix: Tensor  # (words, dimensions), float32

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def _caseless(self) -> dict[str, int]:
        return {word.casefold(): row for word, row in reversed(self.index.items())}

    def find(self, word: str) -> int | None:
        """The word's row, or else that of its most frequent spelling in another letter case."""
        row = self.index.get(word)
        return self._caseless.get(word.casefold()) if row is None else row

    def knows(self, word: str) -> bool:
        return self.find(word) is not None
