"""Beam search with length normalisation, which keeps and ends its beams as transformers does."""

import math

import torch

from lmgraft.decoding.drafts import Draft, Page, constrained
from lmgraft.decoding.options import GenerateOptions
from lmgraft.models.interface import Decoder


def search(model: Decoder, page: Page, blank: Draft, options: GenerateOptions) -> list[Draft]:
    """The best `options.samples` texts, best first. A constraint may leave fewer."""
    width, beams, totals = options.beams, [blank], torch.zeros(1)
    finished: list[tuple[float, Draft]] = []
    log_probs, state = model.step(torch.tensor([page.prompt]), None)
    for length in range(1, options.max_tokens + 1):
        room, divisor = options.max_tokens - length + 1, length**options.length_penalty
        scores = (totals[:, None] + constrained(log_probs, beams, options.max_tokens)).flatten()
        best, places = scores.topk(min(len(scores), width * (1 + len(page.tokenizer.ends) + len(page.stops))))
        going: list[tuple[float, int, int, Draft]] = []
        for rank, (total, place) in enumerate(zip(best.tolist(), places.tolist(), strict=True)):
            if total == -math.inf or len(going) == width:
                break
            row, token = divmod(place, log_probs.shape[1])
            draft = page.extend(beams[row], token)
            if not draft.ended and room > 1:
                going.append((total, row, token, draft))
            elif rank < width:
                finished.append((total / divisor, draft))
        finished = sorted(finished, key=lambda each: -each[0])[:width]
        if not going or (len(finished) == width and going[0][0] / divisor <= finished[-1][0]):
            break
        sums, rows, tokens, drafts = zip(*going, strict=True)
        beams, totals = list(drafts), torch.tensor(sums)
        log_probs, state = model.step(torch.tensor(tokens)[:, None], state.select(torch.tensor(rows)))
    return [draft for _, draft in finished[: options.samples]]
