"""Steering without gradients: the attribute's pull is added to the log probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from lmgraft.decoding.steering.attributes import Attribute
from lmgraft.decoding.steering.choice import choice_probs
from lmgraft.models.interface import Decoder, State
from lmgraft.text.tokenizer import Tokenizer


@dataclass(frozen=True)
class _Written:
    inner: State
    ids: Tensor  # since the prompt

    def select(self, indices: Tensor) -> "_Written":
        return _Written(self.inner.select(indices), self.ids[indices])


@dataclass(frozen=True)
class Tilted:
    model: Decoder
    attributes: Sequence[Attribute]
    strength: float = 1.0

    @property
    def tokenizer(self) -> Tokenizer:
        return self.model.tokenizer

    def step(self, ids: Tensor, state: State | None) -> tuple[Tensor, State]:
        inner, written = None, ids[:, :0]
        if isinstance(state, _Written):
            inner, written = state.inner, torch.cat([state.ids, ids], dim=1)
        log_probs, inner = self.model.step(ids, inner)
        chosen = choice_probs(self.attributes, log_probs, written).argmax(1).tolist()
        pull = torch.cat([self.attributes[each].pull(row[None]) for each, row in zip(chosen, written, strict=True)])
        return (log_probs + self.strength * pull).log_softmax(-1), _Written(inner, written)
