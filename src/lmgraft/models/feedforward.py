"""A network over a fixed window of tokens (Bengio et al. 2003)."""

import torch
from torch import Tensor, nn

from lmgraft.models.interface import Recent
from lmgraft.models.tied import TiedNetwork, locked_dropout

HIDDEN_WIDTHS = 2  # the size of a hidden layer, in widths of the table


class FeedForward(TiedNetwork):
    """The window's rows, side by side, reach the output through tanh layers and also directly."""

    def __init__(self, size: int, *, width: int, context: int, layers: int = 1, dropout: float = 0.0) -> None:
        super().__init__(size, width)
        self.context, self.dropout = context, dropout
        sizes = [context * width, *[HIDDEN_WIDTHS * width] * layers]
        self.hidden = nn.ModuleList(map(nn.Linear, sizes, sizes[1:]))
        self.output = nn.Linear(sizes[-1], width)
        self.direct = nn.Linear(sizes[0], width, bias=False)
        self.norm = nn.LayerNorm(width)

    def forward(self, ids: Tensor, recent: Recent | None = None) -> tuple[Tensor, Recent]:
        """Before a text's beginning, the window holds token 0, which is the start token."""
        before = ids.new_zeros(len(ids), self.context - 1) if recent is None else recent.ids
        seen = torch.cat([before, ids], dim=1)
        rows = locked_dropout(self.embed(seen), self.dropout, self.training)
        hidden = windows = torch.cat([rows[:, at : at + ids.shape[1]] for at in range(self.context)], dim=2)
        for layer in self.hidden:
            hidden = layer(hidden).tanh()
        features = self.norm((self.output(hidden) + self.direct(windows)).float())
        return locked_dropout(features, self.dropout, self.training), Recent(seen[:, ids.shape[1] :])
