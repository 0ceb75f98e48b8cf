"""A bidirectional LSTM over padded rows."""

import torch
from torch import Tensor, nn


class BothWays(nn.Module):
    """Two LSTMs, as a CPU runs padded rows several times as fast as the packed ones that one module would need."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.ahead = nn.LSTM(inputs, width, batch_first=True)
        self.back = nn.LSTM(inputs, width, batch_first=True)

    def forward(self, rows: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """The states that have read up to each place, and back to it. Both are (rows, places, width)."""
        count, places = rows.shape[:2]
        at, last = torch.arange(places, device=rows.device), lengths.to(rows.device)[:, None] - 1
        mirror = torch.where(at <= last, last - at, at) + places * torch.arange(count, device=rows.device)[:, None]

        def mirrored(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirror.flatten()).unflatten(0, (count, places))

        return self.ahead(rows)[0], mirrored(self.back(mirrored(rows))[0])
