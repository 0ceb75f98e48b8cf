"""Sampling under a strict constraint, by sequential Monte Carlo.

A draft that is only masked goes on blindly, and has its ending forced upon it. Here each draft is weighed by how much
of the model's probability the constraint has left it, and heavy drafts take the place of light ones.
"""

import math

import torch

from lmgraft.decoding.drafts import Draft, Page
from lmgraft.decoding.sampling import draw_from
from lmgraft.models.interface import Decoder


def weighed_drafts(
    model: Decoder,
    page: Page,
    blank: Draft,
    *,
    count: int,
    room: int,
    temperature: float,
    generator: torch.Generator,
) -> list[Draft]:
    """The drafts that came to an end, in an order that is drawn by their weights. There may be none."""
    log_probs, state = model.step(torch.tensor([page.prompt]), None)
    drafts, rows, weights = [blank] * count, torch.zeros(count, dtype=torch.long), torch.zeros(count)
    log_probs, finished = log_probs[rows], []
    for left in range(room, 0, -1):
        tempered = (log_probs / temperature).log_softmax(-1)
        shaped = [
            d.constraint.shape(row, left) if d.constraint else row for d, row in zip(drafts, tempered, strict=True)
        ]
        scores = torch.stack(shaped)
        kept = scores.logsumexp(-1)
        weights, going = weights + kept, kept.isfinite().nonzero()[:, 0]
        if not len(going):
            break
        if 2 / weights.softmax(0).square().sum() < len(drafts):  # under half of them count for anything
            going = draw_from(weights.softmax(0)[None], generator, len(drafts))[0]
            weights = torch.full_like(weights, weights.logsumexp(0).item() - math.log(len(drafts)))
        tokens, weights = draw_from(scores[going].softmax(-1), generator), weights[going]
        drafts = [
            page.extend(drafts[at], token) for at, token in zip(going.tolist(), tokens[:, 0].tolist(), strict=True)
        ]
        finished += [(weight, draft) for weight, draft in zip(weights.tolist(), drafts, strict=True) if draft.ended]
        unfinished = [at for at, draft in enumerate(drafts) if not draft.ended]
        if not unfinished:
            break
        log_probs, state = model.step(tokens[unfinished], state.select(rows[going[unfinished]]))
        drafts, weights, rows = [drafts[at] for at in unfinished], weights[unfinished], torch.arange(len(unfinished))
    gumbel = -torch.empty(len(finished)).exponential_(generator=generator).log()
    order = (torch.tensor([weight for weight, _ in finished]) + gumbel).argsort(descending=True)
    return [finished[at][1] for at in order.tolist()]
