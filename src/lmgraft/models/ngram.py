"""An n-gram language model."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from lmgraft.models.interface import State
from lmgraft.models.kneser_ney import KneserNey
from lmgraft.text.tokenizer import Tokenizer


@dataclass(frozen=True)
class Recent:
    ids: Tensor  # (rows, at most the order)

    def select(self, rows: Tensor) -> "Recent":
        return Recent(self.ids[rows])


@dataclass(frozen=True)
class NGram:
    tokenizer: Tokenizer
    counts: KneserNey

    @property
    def order(self) -> int:
        return len(self.counts.levels)

    def log_probs(self, ids: Tensor) -> Tensor:
        stream = np.concatenate([[self.tokenizer.start], ids.numpy()])
        return torch.from_numpy(self.counts.probabilities(stream)[1:]).log()

    def step(self, ids: Tensor, state: State | None) -> tuple[Tensor, Recent]:
        if isinstance(state, Recent):
            ids = torch.cat([state.ids, ids], dim=1)
        ids = ids[:, -self.order :]
        probabilities = np.stack([self.counts.next_probabilities(row) for row in ids.numpy()])
        return torch.from_numpy(probabilities).log().float(), Recent(ids)
