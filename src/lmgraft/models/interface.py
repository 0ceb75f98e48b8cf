"""The interface that n-gram, recurrent and pretrained models share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol, Self

from torch import Tensor

from lmgraft.text.tokenizer import Tokenizer


class State(Protocol):
    """What a model remembers of each row of a batch. Using a state may change it, so use each one once."""

    def select(self, indices: Tensor) -> Self:
        """The state of these sequences, in this order; one may be named twice."""


@dataclass(frozen=True)
class Recent:
    """The state of a model that sees a fixed number of tokens."""

    ids: Tensor  # (batch, at most that number)

    def select(self, indices: Tensor) -> "Recent":
        return Recent(self.ids[indices])


class Decoder(Protocol):
    """What writing needs of a model."""

    @property
    def tokenizer(self) -> Tokenizer: ...

    def step(self, ids: Tensor, state: State | None) -> tuple[Tensor, State]:
        """Read more tokens, and give the log probabilities of the next: (batch, length) -> (batch, vocabulary)."""


class LanguageModel(Decoder, Protocol):
    def stream_log_probs(self, pieces: Iterable[Tensor]) -> Iterator[Tensor]:
        """`log_probs` of a text that comes in pieces, in pieces of the model's own, and in constant memory."""

    def log_probs(self, ids: Tensor) -> Tensor:
        """The natural log probability of each token of a text of any length: (tokens,) -> (tokens,).

        The model puts its start token before the first.
        """
