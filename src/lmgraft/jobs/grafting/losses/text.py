"""Running text: the corpus, and any text in the source language that the user gave."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lmgraft.jobs.grafting.losses.prediction import Loss
from lmgraft.text.stream import Stream
from lmgraft.training.batches import Windows


@dataclass(frozen=True, kw_only=True, eq=False)
class TextLoss(Loss):
    stream: Stream
    length: int
    seed: int

    def __len__(self) -> int:
        return len(self._windows)

    def sequence(self, number: int) -> Stream:
        return self._windows[number].ids[0].numpy()

    @cached_property
    def _windows(self) -> Windows:
        enough = self.stream if len(self.stream) > self.length else np.resize(self.stream, self.length + 1)
        return Windows(enough, batch_size=1, length=self.length, seed=self.seed)
