"""Sampling tokens from any language model, greedily or at random."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import torch
from torch import Tensor

from lmgraft.decoding.drafts import Draft, Page, constrained
from lmgraft.decoding.options import GenerateOptions
from lmgraft.models.interface import LanguageModel, State

SAMPLES_AT_ONCE = 32


def sample(
    model: LanguageModel,
    page: Page,
    blank: Draft,
    options: GenerateOptions,
    watch: Callable[[int, Draft], None] | None = None,
) -> Iterator[Draft]:
    """The samples, a batch at a time. `watch` is shown the first of each batch, with its number, as it grows."""
    generator = torch.Generator().manual_seed(options.seed)
    for first in range(0, options.samples, SAMPLES_AT_ONCE):
        count = min(SAMPLES_AT_ONCE, options.samples - first)
        begun, shown = model.step(torch.tensor([page.prompt]), None), partial(watch, first) if watch else None
        yield from continue_drafts(model, page, [blank] * count, begun, [0] * count, options, generator, shown)


def continue_drafts(
    model: LanguageModel,
    page: Page,
    blanks: Sequence[Draft],
    begun: tuple[Tensor, State],
    rows: list[int],
    options: GenerateOptions,
    generator: torch.Generator,
    watch: Callable[[Draft], None] | None = None,
) -> list[Draft]:
    """`begun` is the model's step on the prompts, each read once, and `rows` has each draft's prompt."""
    (log_probs, state), drafts, going = begun, list(blanks), list(range(len(blanks)))
    held, log_probs = len(log_probs), log_probs[rows]
    for room in range(options.max_tokens, 0, -1):
        tokens = draw(constrained(log_probs, [drafts[at] for at in going], room), options, generator)
        for at, token in zip(going, tokens[:, 0].tolist(), strict=True):
            drafts[at] = page.extend(drafts[at], token)
        if watch and going[0] == 0:
            watch(drafts[0])
        kept = [row for row, at in enumerate(going) if not drafts[at].ended]
        if not kept or room == 1:
            break
        if (chosen := [rows[row] for row in kept]) != list(range(held)):
            state = state.select(torch.tensor(chosen))
        going, rows, held = [going[row] for row in kept], list(range(len(kept))), len(kept)
        log_probs, state = model.step(tokens[kept], state)
    return drafts


def draw(log_probs: Tensor, options: GenerateOptions, generator: torch.Generator) -> Tensor:
    """One token a row, from the nucleus (Holtzman et al. 2020) of the top k: (rows, vocabulary) -> (rows, 1)."""
    if options.temperature == 0:
        return log_probs.argmax(-1, keepdim=True)
    gaps = (log_probs - log_probs.amax(-1, keepdim=True)).double()
    probs = torch.where(gaps.isfinite(), gaps / options.temperature, gaps).softmax(-1)
    if options.top_p == 1 and not options.top_k:
        return draw_from(probs, generator)
    if options.top_k:
        probs, tokens = probs.topk(min(options.top_k, probs.shape[1]))
        probs /= probs.sum(-1, keepdim=True)
    else:  # sorting is slow, and tokens that together hold less than the tail cannot be in the nucleus
        candidates = (probs >= (1 - options.top_p) / probs.shape[1]).sum(1).max()
        probs, tokens = probs.topk(max(1, int(candidates)))
    probs[probs.cumsum(-1) - probs >= options.top_p] = 0
    return tokens.gather(1, torch.multinomial(probs, 1, generator=generator))


def draw_from(weights: Tensor, generator: torch.Generator, count: int = 1) -> Tensor:
    """(rows, choices) -> (rows, count). `torch.multinomial` draws a random number for every choice, and is slow."""
    cumulative = weights.double().cumsum(-1)
    marks = torch.rand(len(weights), count, generator=generator, dtype=torch.double) * cumulative[:, -1:]
    return torch.searchsorted(cumulative, marks, right=True).clamp(max=weights.shape[1] - 1)
