"""What the preparation of a transfer leaves for its training."""

from dataclasses import dataclass
from typing import Any

from torch import Tensor

from lmgraft.jobs.grafting.choice import Choice
from lmgraft.jobs.grafting.graft import Embeddings, WhitenedHead
from lmgraft.jobs.grafting.losses.prediction import Loss
from lmgraft.jobs.grafting.stored import Storable
from lmgraft.jobs.grafting.vocabulary import Vocabulary


@dataclass(frozen=True, kw_only=True)
class Prepared(Storable):
    """One process stores it. Every process, and a resumed run, trains from what was stored."""

    choice: Choice
    vocabulary: Vocabulary
    inputs: Embeddings
    head: Embeddings | WhitenedHead  # `inputs` itself, if the two are tied
    losses: list[Loss]  # the corpus's first, or without one the conversations'
    frequencies: Tensor  # (vocabulary,): of the tokens in the mixture; positive, and summing to 1
    validation: Tensor
    validation_bytes: int
    words: dict[str, Any] | None  # the fields of WordFacts

    @property
    def plain(self) -> bool:
        """Whether the graft starts as the source, and has only text to learn: no turns and no translations."""
        return not (self.choice.guided or self.words or self.share_of("chat") or self.share_of("parallel"))

    def share_of(self, kind: str) -> float:
        return sum(loss.share for loss in self.losses if loss.kind == kind)
