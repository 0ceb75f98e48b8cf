"""Meaning: how often a sentence's states are nearest to those of its English translation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from torch.nn.functional import normalize

from lmgraft.evaluation.batched import sentence_vectors
from lmgraft.evaluation.task import Done, Scorable, Share, unwatched
from lmgraft.text.parallel import Pair

CANDIDATES = 500  # the first of a file


@dataclass(frozen=True)
class Retrieval:
    name: ClassVar[str] = "retrieval"
    file: str
    pairs: Sequence[Pair]

    @property
    def size(self) -> int:
        return min(CANDIDATES, len(self.pairs))

    def sample(self, size: int) -> Self:
        return replace(self, pairs=self.pairs[: max(2, size)])

    def score(self, model: Scorable, done: Done = unwatched) -> Share | None:
        english, other = zip(*self.pairs[:CANDIDATES], strict=True)
        offered = sentence_vectors(model, english, lambda share: done(share / 2))
        asked = sentence_vectors(model, other, lambda share: done((1 + share) / 2))
        if offered is None or asked is None:
            return None
        nearest = (normalize(asked) @ normalize(offered).T).argmax(1).tolist()
        hits = [english[found] == right for found, right in zip(nearest, english, strict=True)]
        return Share.of(hits, chance=sum(map(english.count, english)) / len(english) ** 2)
