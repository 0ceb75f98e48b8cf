"""Beam search for the best permutation."""

import torch
from torch import Tensor

from lmgraft.jobs.reordering.network import Pointer, select

DOUBT = 0.2  # the weight of the incoming order


@torch.no_grad()
def beam_search(network: Pointer, words: Tensor, zones: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """Orders (sentences, beams, n) and their log-probabilities, best first; a beam that is not needed has -inf.

    `zones` (sentences, n) rise from left to right, and no word leaves its zone.
    """
    encoded, (count, n), device = network.encode(words), zones.shape, words.device
    history = torch.zeros(count, 1, 2, dtype=torch.long, device=device)
    remaining = torch.ones(count, 1, n, dtype=torch.bool, device=device)
    totals, memory = torch.zeros(count, 1, device=device), None
    for step in range(n):
        previous, before = history[..., -1], history[..., -2]
        states, memory = network.decoder(select(encoded.inputs, previous).flatten(0, 1)[:, None], memory)
        scores = network.point(encoded, states.view(*previous.shape, -1), previous, before, remaining)
        scores = scores.masked_fill((zones != zones[:, step, None])[:, None], -torch.inf)
        totals, best = (totals[..., None] + scores).flatten(1).topk(min(width, scores[0].numel()))
        best = best.where(totals.isfinite(), best[:, :1])  # so that a beam without a chance is still a permutation
        beams, chosen = best // n, best % n
        history = torch.cat([select(history, beams), chosen[..., None] + 1], dim=-1)
        remaining = select(remaining, beams).scatter(2, chosen[..., None], False)
        memory = tuple(select(part.view(*previous.shape, -1), beams).flatten(0, 1)[None] for part in memory)
    return history[..., 2:] - 1, totals


def consensus(orders: Tensor, totals: Tensor) -> Tensor:
    """Of each sentence's beams, the one with the highest expected Kendall's tau against them all.

    The incoming order has a vote too, because the beams share most of their mistakes.
    """
    places = orders.argsort(-1)
    precedes = (places[..., None] < places[..., None, :]).flatten(2).float()  # (sentences, beams, n * n)
    incoming = precedes.new_ones(orders.shape[-1], orders.shape[-1]).triu(1).flatten()
    expected = (totals.softmax(-1)[:, None] @ precedes).lerp(incoming, DOUBT)
    return select(orders, (precedes * expected).sum(-1).argmax(-1, keepdim=True))[:, 0]
