"""An n-gram language model."""

from collections.abc import Iterable, Iterator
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
        return next(self.stream_log_probs([ids]))

    def stream_log_probs(self, pieces: Iterable[Tensor]) -> Iterator[Tensor]:
        history = np.array([self.opening])
        for ids in pieces:
            stream = np.concatenate([history, ids.numpy()])
            yield torch.from_numpy(self.smoothed.probabilities(stream)[len(history) :]).log()
            history = stream[-len(self.smoothed.levels) :]

    def step(self, ids: Tensor, state: State | None) -> tuple[Tensor, Recent]:
        ids = ids.masked_fill(ids == self.tokenizer.start, self.opening)
        if isinstance(state, Recent):
            ids = torch.cat([state.ids, ids], dim=1)
        ids = ids[:, -len(self.smoothed.levels) :]
        probabilities = np.stack([self.smoothed.next_probabilities(row) for row in ids.numpy()])
        return torch.from_numpy(probabilities).log().float(), Recent(ids)
