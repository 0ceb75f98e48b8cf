"""Embedding rows for tokens that a model lacks."""

from itertools import accumulate

import torch
from torch import Tensor
from torch.nn import functional


@torch.no_grad()
def mean_of_pieces(source: Tensor, pieces: list[list[int]]) -> Tensor:
    """For each token, the mean of the source's rows that spell it. A piece that has no row gets the average row."""
    rows = torch.cat([source, source.mean(0, keepdim=True)]).float()
    flat = torch.tensor([piece for token in pieces for piece in token], device=source.device).clamp(max=len(source))
    starts = torch.tensor([0, *accumulate(map(len, pieces[:-1]))], device=source.device)
    return functional.embedding_bag(flat, rows, starts, mode="mean")
