"""Meaning: how often a sentence's states are nearest to those of its English translation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from torch import Tensor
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
        return None if offered is None or asked is None else translations_found(asked, offered, english)


def translations_found(asked: Tensor, offered: Tensor, translations: Sequence[str]) -> Share:
    """By cosine. `offered` has the vectors of `translations`, of which some may be the same text."""
    offered = normalize(offered)
    nearest = [at for block in asked.split(1000) for at in (block @ offered.T).argmax(1).tolist()]
    hits = [translations[found] == right for found, right in zip(nearest, translations, strict=True)]
    return Share.of(hits, chance=sum(count**2 for count in Counter(translations).values()) / len(hits) ** 2)
