"""Cutting a long text into the windows that a transformer scores."""

from collections.abc import Iterator
from itertools import groupby

import torch
from torch import Tensor

TOKENS_AT_ONCE = 512


def windows(
    stream: Tensor,
    length: int,
    *,
    overlap: bool,
    begin: int | None = None,
    first: int = 1,
    at_once: int = TOKENS_AT_ONCE,
) -> Iterator[tuple[Tensor, Tensor]]:
    """Batches of inputs, and the tokens that the end of each predicts. Every token from `first` on is a target once.

    `begin` takes the first place of every window, for a model such as Gemma that never saw a text without it.
    """
    stride = stride_of(length, overlap=overlap, begun=begin is not None)
    bounds = [(start, min(start + stride, len(stream))) for start in range(first, len(stream), stride)]
    pairs = [(stream[max(0, end - 1 - length) : end - 1], stream[start:end]) for start, end in bounds]
    rows = max(1, at_once // stride)
    for _, alike in groupby(pairs, key=lambda pair: (len(pair[0]), len(pair[1]))):
        inputs, targets = (torch.stack(column) for column in zip(*alike, strict=True))
        if begin is not None:
            inputs[:, 0] = begin
        yield from zip(inputs.split(rows), targets.split(rows), strict=True)


def stride_of(length: int, *, overlap: bool, begun: bool) -> int:
    """The targets of a window. None is predicted from a begin token that stands in for the token before it."""
    return length // 2 if overlap else max(1, length - begun)
