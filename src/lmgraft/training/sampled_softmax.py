"""Sampled softmax (Jean et al. 2015): each step scores a few of the vocabulary's tokens in place of all."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lmgraft.text.stream import Stream

# On a CPU, PyTorch compiles and keeps a bf16 kernel for each shape that it meets, which costs time and gigabytes.
# So a list is padded to a multiple of this, with copies of its last token that weigh nothing.
LENGTH_STEP = 64
WEIGHTLESS = -1e4


@dataclass(frozen=True)
class Candidates:
    tokens: Tensor  # (listed,), in order
    log_weights: Tensor  # (listed,): each stands for this many tokens like it; add it to the token's logit
    targets: Tensor  # the place of each target in `tokens`


class SampledSoftmax:
    def __init__(self, frequencies: Tensor, size: int) -> None:
        """About `size` tokens are drawn, the frequent ones mostly. `frequencies` are positive and sum to 1."""
        flattened = frequencies**0.75
        self.frequencies = frequencies
        self.chances = (size * flattened / flattened.sum()).clamp(max=1)
        if len(frequencies) <= size:
            self.chances = torch.ones_like(frequencies)

    @classmethod
    def of_stream(cls, stream: Stream, vocabulary: int, size: int, device: torch.device) -> Self:
        counts = torch.from_numpy(np.bincount(stream, minlength=vocabulary)).float().to(device) + 0.5
        return cls(counts / counts.sum(), size)

    def draw(self, targets: Tensor, generator: torch.Generator | None = None) -> Candidates:
        listed = torch.rand(len(self.chances), generator=generator).to(self.chances.device) < self.chances
        listed[targets] = True
        tokens = listed.nonzero()[:, 0]
        # A token is listed if it is drawn, or if it is any of the batch's targets.
        missed = (1 - self.chances[tokens]) * (1 - self.frequencies[tokens]) ** targets.numel()
        padding = -len(tokens) % LENGTH_STEP
        return Candidates(
            torch.cat([tokens, tokens[-1:].expand(padding)]),
            functional.pad(-torch.log1p(-missed), (0, padding), value=WEIGHTLESS),
            torch.searchsorted(tokens, targets.contiguous()),
        )
