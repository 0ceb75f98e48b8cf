"""An n-gram language model."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from lmgraft.models.interface import Recent, State
from lmgraft.models.smoothed import Smoothed
from lmgraft.text.tokenizer import Subwords


@dataclass(frozen=True)
class NGram:
    tokenizer: Subwords
    smoothed: Smoothed
    opening: int  # the history of a text's first token: the start token, or the line end if lines were counted apart

    def log_probs(self, ids: Tensor) -> Tensor:
        stream = np.concatenate([[self.opening], ids.numpy()])
        return torch.from_numpy(self.smoothed.probabilities(stream)[1:]).log()

    def step(self, ids: Tensor, state: State | None) -> tuple[Tensor, Recent]:
        ids = ids.masked_fill(ids == self.tokenizer.start, self.opening)
        if isinstance(state, Recent):
            ids = torch.cat([state.ids, ids], dim=1)
        ids = ids[:, -len(self.smoothed.levels) :]
        probabilities = np.stack([self.smoothed.next_probabilities(row) for row in ids.numpy()])
        return torch.from_numpy(probabilities).log().float(), Recent(ids)
