"""A token stream, cut into full windows with no padding and dealt out in a seeded order."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from lmgraft.text.stream import Stream


@dataclass(frozen=True)
class Batch:
    ids: Tensor  # (rows, length + 1)

    @property
    def inputs(self) -> Tensor:
        return self.ids[:, :-1]

    @property
    def targets(self) -> Tensor:
        return self.ids[:, 1:]


class Windows:
    """Any step's batch depends on the seed and the step alone. Each pass cuts the stream at other places."""

    def __init__(self, stream: Stream, *, rows: int, length: int, seed: int) -> None:
        self.stream = stream
        self.seed = seed
        self.length = min(length, len(stream) - 1)
        self.count = (len(stream) - 1) // self.length
        self.rows = min(rows, self.count)
        self._pass: tuple[int, np.ndarray] | None = None

    def __len__(self) -> int:
        """Steps in one pass over the stream."""
        return self.count // self.rows

    def __getitem__(self, step: int) -> Batch:
        number, place = divmod(step, len(self))
        if self._pass is None or self._pass[0] != number:
            random = np.random.default_rng([self.seed, number])
            starts = random.permutation(self.count) * self.length + random.integers(self.length) * (number > 0)
            self._pass = number, starts.clip(max=len(self.stream) - 1 - self.length)
        starts = self._pass[1][place * self.rows : (place + 1) * self.rows]
        ids = self.stream[starts[:, None] + np.arange(self.length + 1)]
        return Batch(torch.from_numpy(ids).long())
