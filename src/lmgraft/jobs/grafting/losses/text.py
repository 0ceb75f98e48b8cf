"""Running text: the corpus, and any text in the source language that the user gave."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from lmgraft.jobs.grafting.losses.prediction import Loss
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.tokenised import Tokenised
from lmgraft.text.stream import Stream, excerpt, write_stream
from lmgraft.training.batches import Windows
from lmgraft.training.run import Run


@dataclass(frozen=True, kw_only=True, eq=False)
class TextLoss(Loss):
    kind: ClassVar[str] = "corpus"
    stream: Stream
    length: int
    seed: int

    def __len__(self) -> int:
        return len(self._windows)

    def sequence(self, number: int) -> Stream:
        return self._windows[number].ids[0].numpy()

    def excerpt(self, tokens: int) -> Stream:
        return excerpt(self.stream, tokens)

    @cached_property
    def _windows(self) -> Windows:
        enough = self.stream if len(self.stream) > self.length else np.resize(self.stream, self.length + 1)
        return Windows(enough, batch_size=1, length=self.length, seed=self.seed)


@dataclass(frozen=True, kw_only=True, eq=False)
class KeptTextLoss(TextLoss):
    kind: ClassVar[str] = "kept"


def kept_text_loss(setup: Setup, text: Tokenised, run: Run) -> list[KeptTextLoss]:
    if not (kept := setup.material.kept):
        return []
    stream = write_stream(kept.train, text.tokenizer, setup.folder / "kept.tokens")
    return [KeptTextLoss(share=setup.options.keep_share, stream=stream, length=text.length, seed=run.seed)]
