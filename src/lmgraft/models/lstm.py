"""A recurrent language model with one table for its input and output."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from lmgraft.models.interface import State
from lmgraft.text.tokenizer import Tokenizer

SCORED_AT_ONCE = 512  # tokens; bounds the logits in memory


@dataclass(frozen=True)
class Memory:
    hidden: Tensor  # (1, rows, width)
    cell: Tensor

    def select(self, rows: Tensor) -> "Memory":
        return Memory(self.hidden[:, rows], self.cell[:, rows])


class Recurrent(nn.Module):
    def __init__(self, size: int, *, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.dropout = dropout
        self.table = nn.Parameter(0.05 * torch.randn(size, width))
        self.bias = nn.Parameter(torch.zeros(size))
        self.lstm = nn.LSTM(width, width, batch_first=True)
        self.norm = nn.LayerNorm(width)

    def forward(self, ids: Tensor, memory: Memory | None = None) -> tuple[Tensor, Memory]:
        """The hidden state after each token: (rows, length) -> (rows, length, width)."""
        # Rows of a size that suits the output are too small to drive the gates.
        inputs = self._drop(4 * functional.embedding(ids, self.table))
        outputs, last = self.lstm(inputs, None if memory is None else (memory.hidden, memory.cell))
        return self._drop(self.norm(outputs.float())), Memory(*last)

    def logits(self, hidden: Tensor, tokens: Tensor | None = None) -> Tensor:
        """The scores of `tokens`, or of all."""
        if tokens is None:
            return functional.linear(hidden, self.table, self.bias).float()
        return functional.linear(hidden, self.table.index_select(0, tokens), self.bias.index_select(0, tokens)).float()

    @torch.no_grad()
    def log_probs(self, stream: Tensor) -> Tensor:
        """Of every token but the first, with the state carried through."""
        stream = stream.to(self.table.device)
        memory, scores = None, []
        for inputs, targets in zip(stream[:-1].split(SCORED_AT_ONCE), stream[1:].split(SCORED_AT_ONCE), strict=True):
            hidden, memory = self(inputs[None], memory)
            scores.append(-functional.cross_entropy(self.logits(hidden[0]), targets, reduction="none"))
        return torch.cat(scores).cpu()

    def _drop(self, values: Tensor) -> Tensor:
        """Dropout with one mask for a whole row (Gal and Ghahramani 2016)."""
        if not self.training:
            return values
        return values * functional.dropout(torch.ones_like(values[:, :1]), self.dropout)


@dataclass(frozen=True)
class Lstm:
    tokenizer: Tokenizer
    network: Recurrent

    def log_probs(self, ids: Tensor) -> Tensor:
        return self.network.log_probs(functional.pad(ids, (1, 0), value=self.tokenizer.start))

    @torch.no_grad()
    def step(self, ids: Tensor, state: State | None) -> tuple[Tensor, Memory]:
        hidden, memory = self.network(ids.to(self.network.table.device), state)
        return self.network.logits(hidden[:, -1]).log_softmax(-1).cpu(), memory
