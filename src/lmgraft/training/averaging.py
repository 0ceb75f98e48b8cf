"""A running mean of the weights, which is steadier than any one step's."""

import torch
from torch import Tensor

RECENCY = 9  # the mean is mostly of the last tenth of the steps so far (Shamir and Zhang 2013)


class Average:
    """It needs no moment to begin at, as NT-ASGD does, so it suits a budget of minutes."""

    def __init__(self, parameters: list[Tensor]) -> None:
        self.pairs = [(parameter.detach(), parameter.detach().clone()) for parameter in parameters]
        self.steps = 0

    @torch.no_grad()
    def update(self) -> None:
        self.steps += 1
        for weights, mean in self.pairs:
            mean.lerp_(weights, (RECENCY + 1) / (self.steps + RECENCY))

    @torch.no_grad()
    def swap(self) -> None:
        """Put the means in the module, or its own weights back."""
        for weights, mean in self.pairs:
            held = weights.clone()
            weights.copy_(mean)
            mean.copy_(held)
