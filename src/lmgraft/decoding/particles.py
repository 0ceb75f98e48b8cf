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
    # Most drafts are copies of a heavy one, so only the distinct ones are kept, and `rows` says which each is.
    drafts, rows, weights = [blank], torch.zeros(count, dtype=torch.long), torch.zeros(count)
    finished = []
    for left in range(room, 0, -1):
        tempered = (log_probs / temperature).log_softmax(-1)
        shaped = [
            d.constraint.shape(row, left) if d.constraint else row for d, row in zip(drafts, tempered, strict=True)
        ]
        scores = torch.stack(shaped)
        kept = scores.logsumexp(-1)[rows]
        weights, going = weights + kept, kept.isfinite().nonzero()[:, 0]
        if not len(going):
            break
        if 2 / weights.softmax(0).square().sum() < len(rows):  # under half of them count for anything
            going = draw_from(weights.softmax(0)[None], generator, len(rows))[0]
            weights = torch.full_like(weights, weights.logsumexp(0).item() - math.log(len(rows)))
        tokens, weights = draw_from(scores.softmax(-1)[rows[going]], generator), weights[going]
        steps, rows = torch.cat([rows[going, None], tokens], 1).unique(dim=0, return_inverse=True)
        drafts = [page.extend(drafts[at], token) for at, token in steps.tolist()]
        unfinished = torch.tensor([not draft.ended for draft in drafts])
        finished += [(w, drafts[at]) for w, at in zip(weights.tolist(), rows.tolist(), strict=True) if drafts[at].ended]
        if not unfinished.any():
            break
        log_probs, state = model.step(steps[unfinished, 1:], state.select(steps[unfinished, 0]))
        drafts, weights = [draft for draft in drafts if not draft.ended], weights[unfinished[rows]]
        rows = (unfinished.cumsum(0) - 1)[rows[unfinished[rows]]]
    gumbel = -torch.empty(len(finished)).exponential_(generator=generator).log()
    order = (torch.tensor([weight for weight, _ in finished]) + gumbel).argsort(descending=True)
    return [finished[at][1] for at in order.tolist()]
