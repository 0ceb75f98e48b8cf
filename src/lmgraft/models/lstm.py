"""A recurrent network with the regularisers of the AWD-LSTM (Merity et al. 2018)."""

import warnings
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from lmgraft.models.tied import TiedNetwork, locked_dropout


@dataclass(frozen=True)
class Memory:
    hidden: Tensor  # (layers, batch, width)
    cell: Tensor

    def select(self, indices: Tensor) -> "Memory":
        return Memory(self.hidden[:, indices], self.cell[:, indices])


class Recurrent(TiedNetwork):
    def __init__(
        self,
        size: int,
        *,
        width: int,
        layers: int = 1,
        dropout: float = 0.0,  # locked, before, between and after the layers
        weight_dropout: float = 0.0,  # of the weights from one hidden state to the next
        token_dropout: float = 0.0,  # of whole rows of the table, as input
    ) -> None:
        super().__init__(size, width)
        self.dropout, self.weight_dropout, self.token_dropout = dropout, weight_dropout, token_dropout
        self.lstm = nn.LSTM(width, width, batch_first=True)
        self.norm = nn.LayerNorm(width)
        self.deeper = nn.ModuleList(nn.LSTM(width, width, batch_first=True) for _ in range(layers - 1))

    def forward(self, ids: Tensor, memory: Memory | None = None) -> tuple[Tensor, Memory]:
        outputs, memory = self.read(ids, memory)
        return self.features(outputs), memory

    def read(self, ids: Tensor, memory: Memory | None) -> tuple[Tensor, Memory]:
        """The last layer's outputs, (batch, length, width), and a memory that no gradient passes through."""
        values, layers = self.embed(ids), [self.lstm, *self.deeper]
        if self.training and self.token_dropout:
            values = values * functional.dropout(torch.ones_like(self.bias), self.token_dropout)[ids, None]
        if memory is None:
            memory = Memory(*values.new_zeros(2, len(layers), len(ids), self.lstm.hidden_size))
        states = []
        for layer, hidden, cell in zip(layers, memory.hidden.split(1), memory.cell.split(1), strict=True):
            with _supported_precision(values.device):
                outputs, state = self._layer(layer, locked_dropout(values, self.dropout, self.training), (hidden, cell))
            values = outputs.float() if layer is self.lstm else values + outputs  # a plain stack learns slowly
            states.append(state)
        return values, Memory(*(torch.cat(part).detach().float() for part in zip(*states, strict=True)))

    def features(self, outputs: Tensor) -> Tensor:
        return locked_dropout(self.norm(outputs), self.dropout, self.training)

    def _layer(self, layer: nn.Module, inputs: Tensor, state: tuple[Tensor, Tensor]) -> tuple[Tensor, tuple]:
        if not (self.training and self.weight_dropout):
            return layer(inputs, state)
        entering, recurring, *biases = layer.parameters()
        # On a CPU this is several times as fast as `dropout`.
        kept = (torch.rand_like(recurring) >= self.weight_dropout) / (1 - self.weight_dropout)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "RNN module weights")  # cuDNN has to pack new weights at every step
            outputs, *after = torch.lstm(
                inputs, state, [entering, recurring * kept, *biases], True, 1, 0.0, True, False, True
            )
        return outputs, tuple(after)


def _supported_precision(device: torch.device) -> AbstractContextManager:
    """Other layers emulate bf16 on a processor that lacks it, and oneDNN's LSTM raises an error. So for fp16."""
    if (
        device.type == "cpu"
        and torch.backends.mkldnn.is_available()
        and (torch.get_autocast_dtype("cpu") == torch.float16 or not torch.ops.mkldnn._is_mkldnn_bf16_supported())
    ):
        return torch.autocast("cpu", enabled=False)
    return nullcontext()
