"""Batches in a seeded order: full windows of a token stream with no padding, or examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import Tensor

from lmgraft.text.stream import Stream

T = TypeVar("T")


@dataclass(frozen=True)
class Batch:
    ids: Tensor  # (batch, length + 1)
    continues: bool = False  # each row follows that of the batch before

    @property
    def inputs(self) -> Tensor:
        return self.ids[:, :-1]

    @property
    def targets(self) -> Tensor:
        return self.ids[:, 1:]


class Windows:
    """Any step's batch depends on the seed and the step alone. Each pass cuts the stream at other places."""

    def __init__(self, stream: Stream, *, batch_size: int, length: int, seed: int) -> None:
        self.stream = stream
        self.seed = seed
        self.length = min(length, len(stream) - 1)
        self.count = (len(stream) - 1) // self.length
        self.batch_size = min(batch_size, self.count)
        self._pass: tuple[int, np.ndarray] | None = None

    def __len__(self) -> int:
        """Steps in one pass over the stream."""
        return self.count // self.batch_size

    def __getitem__(self, step: int) -> Batch:
        number, place = divmod(step, len(self))
        if self._pass is None or self._pass[0] != number:
            random = np.random.default_rng([self.seed, number])
            starts = random.permutation(self.count) * self.length + random.integers(self.length) * (number > 0)
            self._pass = number, starts.clip(max=len(self.stream) - 1 - self.length)
        starts = self._pass[1][place * self.batch_size : (place + 1) * self.batch_size]
        ids = self.stream[starts[:, None] + np.arange(self.length + 1)]
        return Batch(torch.from_numpy(ids).long())


class ContiguousBatches:
    """Each sequence goes on where it stopped in the step before, so a state can be carried. Windows vary in length."""

    def __init__(self, stream: Stream, *, batch_size: int, lengths: Sequence[int], seed: int) -> None:
        self.stream, self.seed = stream, seed
        self.batch_size = max(1, min(batch_size, len(stream) // sum(lengths)))
        self.stretch = len(stream) // self.batch_size
        self.lengths = np.tile(lengths, max(1, self.stretch // sum(lengths)))
        self._pass: tuple[int, np.ndarray] | None = None

    def __len__(self) -> int:
        """Steps in one pass over the stream."""
        return len(self.lengths)

    def __getitem__(self, step: int) -> Batch:
        number, place = divmod(step, len(self))
        if self._pass is None or self._pass[0] != number:  # each pass starts elsewhere, and wraps around
            random = np.random.default_rng([self.seed, number])
            self._pass = number, np.cumsum([random.integers(self.stretch), *random.permutation(self.lengths)])
        first, last = self._pass[1][place : place + 2]
        places = np.arange(self.batch_size)[:, None] * self.stretch + np.arange(first, last + 1)
        return Batch(torch.from_numpy(self.stream[places % len(self.stream)]).long(), continues=place > 0)


class Shuffled(Generic[T]):
    """Examples that stand alone, in a new order for each pass."""

    def __init__(self, examples: Sequence[T], *, size: int, seed: int) -> None:
        self.examples, self.size = examples, size
        self._order = lru_cache(1)(lambda number: np.random.default_rng([seed, number]).permutation(len(examples)))

    def __len__(self) -> int:
        """Steps in one pass over the examples."""
        return -(-len(self.examples) // self.size)

    def __getitem__(self, step: int) -> list[T]:
        number, place = divmod(step, len(self))
        return [self.examples[at] for at in self._order(number)[place * self.size : (place + 1) * self.size]]
