"""Cutting a long text into the windows that a transformer scores."""

from collections.abc import Iterator
from itertools import groupby

import torch
from torch import Tensor

TOKENS_AT_ONCE = 512


def windows(stream: Tensor, length: int, *, overlap: bool) -> Iterator[tuple[Tensor, Tensor]]:
    """Batches of inputs, and the tokens that the end of each predicts. Every token but the first is a target once."""
    stride = length // 2 if overlap else length
    bounds = [(first, min(first + stride, len(stream))) for first in range(1, len(stream), stride)]
    pairs = [(stream[max(0, end - 1 - length) : end - 1], stream[first:end]) for first, end in bounds]
    rows = max(1, TOKENS_AT_ONCE // stride)
    for _, alike in groupby(pairs, key=lambda pair: (len(pair[0]), len(pair[1]))):
        inputs, targets = (torch.stack(column) for column in zip(*alike, strict=True))
        yield from zip(inputs.split(rows), targets.split(rows), strict=True)
