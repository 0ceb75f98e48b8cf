"""A bidirectional LSTM over padded sequences."""

import torch
from torch import Tensor, nn


class BothWays(nn.Module):
    """Two LSTMs, as a CPU runs padded sequences several times as fast as the packed ones that one module would need."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.ahead = nn.LSTM(inputs, width, batch_first=True)
        self.back = nn.LSTM(inputs, width, batch_first=True)

    def forward(self, sequences: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """The states that have read up to each place, and back to it. Both are (sequences, places, width)."""
        count, places = sequences.shape[:2]
        at, last = torch.arange(places, device=sequences.device), lengths.to(sequences.device)[:, None] - 1
        mirror = torch.where(at <= last, last - at, at) + places * torch.arange(count, device=sequences.device)[:, None]

        def mirrored(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirror.flatten()).unflatten(0, (count, places))

        return self.ahead(sequences)[0], mirrored(self.back(mirrored(sequences))[0])
