"""What every loss is, and what it is given in a step."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from lmgraft.jobs.grafting.graft import Graft
from lmgraft.jobs.grafting.stored import Storable
from lmgraft.text.stream import Stream, excerpt

LOGITS_AT_ONCE = 2**24  # on a CPU; a GPU takes four times as many


def positions_at_once(embeddings: Tensor) -> int:
    return LOGITS_AT_ONCE * (1 if embeddings.device.type == "cpu" else 4) // len(embeddings)


def unmarked(ids: Stream) -> Stream:
    return np.maximum(ids, ~ids)


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """What the graft makes of some sequences of one kind, over the step's sampled softmax."""

    graft: Graft
    numbers: list[int]  # of the sequences, as their loss counts them
    inputs: Tensor  # (sequences, length)
    hidden: Tensor | None  # (sequences, length, hidden size): what their loss `reads`
    features: Tensor  # (sequences, length, hidden size)
    targets: Tensor  # (sequences, length): places in `tokens`
    weights: Tensor  # (sequences, length): of each target in the step's loss
    tokens: Tensor  # (listed,)
    log_weights: Tensor  # (listed,)
    embeddings: Tensor  # (listed, hidden size)

    def cross_entropy(self, soften: Callable[..., Tensor] | None = None, *columns: Tensor) -> Tensor:
        """With the true tokens, or with the distributions that `soften(targets, *columns)` gives."""

        def loss(features: Tensor, weights: Tensor, targets: Tensor, *columns: Tensor) -> Tensor:
            logits = self.graft.logits(features, self.embeddings) + self.log_weights
            if soften:
                with torch.no_grad():
                    targets = soften(targets, *columns)
            return (functional.cross_entropy(logits, targets, reduction="none") * weights).sum()

        every = self.features, self.weights, self.targets, *columns
        chunks = list(
            zip(*(each.flatten(0, 1).split(positions_at_once(self.embeddings)) for each in every), strict=True)
        )
        if len(chunks) == 1:
            return loss(*chunks[0])
        # Each chunk's logits are dropped at once, and computed again for the backward pass.
        return torch.stack([checkpoint(loss, *chunk, use_reentrant=False) for chunk in chunks]).sum()


@dataclass(frozen=True, kw_only=True, eq=False)
class Loss(Storable):
    """A kind of training text, and what is learned from it: by default, its next token."""

    reads: ClassVar[str] = ""  # hidden states: the graft's in the "middle", or the "base" model's last
    tunes: ClassVar[bool] = False  # whether most of it is read in the last stage
    late: ClassVar[bool] = False  # whether all of it is, as it is only made then
    share: float  # of the sequences

    def __len__(self) -> int:
        """Sequences in one epoch."""
        raise NotImplementedError

    def sequence(self, number: int) -> Stream:
        """(length + 1,), for any number from 0 on. ~id marks a token that is read and not learned."""
        raise NotImplementedError

    def __call__(self, prediction: Prediction) -> Tensor:
        return prediction.cross_entropy()

    def in_last_stage(self) -> "Loss":
        return self

    def excerpt(self, tokens: int) -> Stream:
        """At most about so many of its tokens."""
        raise NotImplementedError

    def penalty(self, graft: Graft, embeddings: Tensor) -> float:
        """The log of the factor by which a validation counts as worse, for how the graft does on this kind of text."""
        return 0.0


@dataclass(frozen=True, kw_only=True, eq=False)
class Sequences(Loss):
    """Of sequences that were all made beforehand, and are read in their order."""

    sequences: Stream  # (sequences, length + 1)
    held_out: int = 0  # the last sequences, which are not trained on

    def __len__(self) -> int:
        return len(self.sequences) - self.held_out

    def sequence(self, number: int) -> Stream:
        return self.sequences[number % len(self)]

    def excerpt(self, tokens: int) -> Stream:
        return excerpt(unmarked(self.sequences[: len(self)].ravel()), tokens)
