"""What the feed-forward and the recurrent model share: one table for input and output, and a state to carry on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from lmgraft.models.interface import State
from lmgraft.text.tokenizer import Subwords

SCORED_AT_ONCE = 512  # tokens; bounds the logits in memory


class TiedNetwork(nn.Module):
    """`forward` takes ids (batch, length) and a state, and gives features (batch, length, width) and a new state."""

    dropout: float

    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.table = nn.Parameter(0.05 * torch.randn(size, width))
        self.bias = nn.Parameter(torch.zeros(size))

    def embed(self, ids: Tensor) -> Tensor:
        """Rows of a size that suits the output are too small as input."""
        return 4 * functional.embedding(ids, self.table)

    def logits(self, hidden: Tensor, tokens: Tensor | None = None) -> Tensor:
        """The scores of `tokens`, or of all."""
        if tokens is None:
            return functional.linear(hidden, self.table, self.bias).float()
        return functional.linear(hidden, self.table.index_select(0, tokens), self.bias.index_select(0, tokens)).float()

    def log_probs(self, stream: Tensor) -> Tensor:
        """Of every token but the first, with the state carried through."""
        return self.score(stream, None)[0]

    @torch.no_grad()
    def score(self, stream: Tensor, state: State | None) -> tuple[Tensor, State | None]:
        stream = stream.to(self.table.device)
        scores = torch.empty(len(stream) - 1, device=stream.device)
        for first in range(0, len(scores), SCORED_AT_ONCE):
            ids = stream[first : first + SCORED_AT_ONCE + 1]
            hidden, state = self(ids[None, :-1], state)
            losses = functional.cross_entropy(self.logits(hidden[0]), ids[1:], reduction="none")
            scores[first : first + len(losses)] = -losses
        return scores.cpu(), state


@dataclass(frozen=True)
class Neural:
    tokenizer: Subwords
    network: TiedNetwork

    def log_probs(self, ids: Tensor) -> Tensor:
        return self.network.log_probs(functional.pad(ids, (1, 0), value=self.tokenizer.start))

    def stream_log_probs(self, pieces: Iterable[Tensor]) -> Iterator[Tensor]:
        stream, state = torch.tensor([self.tokenizer.start]), None
        for ids in pieces:
            stream = torch.cat([stream[-1:], ids])
            scores, state = self.network.score(stream, state)
            yield scores

    @torch.no_grad()
    def step(self, ids: Tensor, state: State | None) -> tuple[Tensor, State]:
        hidden, after = self.network(ids.to(self.network.table.device), state)
        return self.network.logits(hidden[:, -1]).log_softmax(-1).cpu(), after


def locked_dropout(values: Tensor, rate: float, training: bool) -> Tensor:
    """Dropout with one mask for a whole row (Gal and Ghahramani 2016)."""
    return values * functional.dropout(torch.ones_like(values[:, :1]), rate) if training else values
