"""Sampling tokens from any language model, greedily or at random."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import count

import torch
from torch import Tensor

from lmgraft.decoding.drafts import Draft, Page, constrained
from lmgraft.decoding.options import GenerateOptions
from lmgraft.models.interface import Decoder, State
from lmgraft.models.pretrained import ROWS_AT_ONCE, Pretrained

SHORTEST_SHARED = 8  # tokens that prompts begin with; fewer are not worth a pass of their own
Step = Callable[[Tensor, State | None], tuple[Tensor, State]]


def sample(
    model: Decoder,
    pages: Sequence[Page],
    blanks: Sequence[Draft],
    options: GenerateOptions,
    watch: Callable[[int, Draft], None] | None = None,
) -> Iterator[tuple[int, Draft]]:
    """Each blank written out on its page, with its number: a batch at a time, and the shortest prompts first.

    `watch` is shown the first of each batch as it grows.
    """
    generator = torch.Generator().manual_seed(options.seed)
    for batch in _batches(model, [len(page.prompt) for page in pages], options.max_tokens):
        own_pages, own_blanks = [pages[at] for at in batch], [blanks[at] for at in batch]
        shown = partial(watch, batch[0]) if watch else None
        yield from zip(batch, continue_drafts(model, own_pages, own_blanks, options, generator, shown), strict=True)


def _batches(model: Decoder, lengths: Sequence[int], room: int) -> list[list[int]]:
    """A batch takes a step more for each token by which its prompts differ in length, so that is kept within `room`."""
    fitting = cache(model.rows_at_once) if isinstance(model, Pretrained) else lambda length: ROWS_AT_ONCE // 2
    batches: list[list[int]] = []
    for at in sorted(range(len(lengths)), key=lengths.__getitem__):
        if (
            not batches
            or len(batches[-1]) >= fitting(lengths[at] + room)
            or lengths[at] > lengths[batches[-1][0]] + room
        ):
            batches.append([])
        batches[-1].append(at)
    return batches


def continue_drafts(
    model: Decoder,
    pages: Sequence[Page],
    blanks: Sequence[Draft],
    options: GenerateOptions,
    generator: torch.Generator,
    watch: Callable[[Draft], None] | None = None,
) -> list[Draft]:
    """One batch, with no padding, which recurrent layers and sliding windows would read.

    All rows stand at the same position: those with short prompts write while the others still read theirs.
    """
    step: Step = model.step
    free = not any(blank.constraint for blank in blanks)
    if free and isinstance(model, Pretrained) and model.network.device.type == "cuda":  # only tokens leave it
        seed = int(torch.randint(2**62, (), generator=generator))
        step, generator = model.step_on_device, torch.Generator(model.network.device).manual_seed(seed)
    shortest = min(len(page.prompt) for page in pages)
    log_probs, state, rows = _read(step, [tuple(page.prompt[:shortest]) for page in pages])
    drafts, going, held, log_probs = list(blanks), list(range(len(blanks))), len(log_probs), log_probs[rows]
    for position in count(shortest):
        tokens = {at: pages[at].prompt[position] for at in going if position < len(pages[at].prompt)}
        if writing := [at for at in going if at not in tokens]:
            scores = log_probs[[row for row, at in enumerate(going) if at not in tokens]] if tokens else log_probs
            scores = constrained(scores, [drafts[at] for at in writing], options.max_tokens)
            for at, token in zip(writing, draw(scores, options, generator)[:, 0].tolist(), strict=True):
                drafts[at], tokens[at] = pages[at].extend(drafts[at], token), token
        if watch and going[0] == 0:
            watch(drafts[0])
        kept = [
            row for row, at in enumerate(going) if not drafts[at].ended and len(drafts[at].ids) < options.max_tokens
        ]
        if not kept:
            break
        if (chosen := [rows[row] for row in kept]) != list(range(held)):
            state = state.select(torch.tensor(chosen))
        going, rows, held = [going[row] for row in kept], list(range(len(kept))), len(kept)
        log_probs, state = step(torch.tensor([[tokens[at]] for at in going]), state)
    return drafts


def _read(step: Step, prompts: Sequence[tuple[int, ...]]) -> tuple[Tensor, State, list[int]]:
    """The step on prompts of one length, and the row of each. What they have in common is read once."""
    places = {prompt: row for row, prompt in enumerate(dict.fromkeys(prompts))}
    ids, state = torch.tensor(list(places)), None
    if len(ids) > 1 and (shared := int((ids == ids[0]).all(0).int().argmin())) >= SHORTEST_SHARED:
        state = step(ids[:1, :shared], None)[1].select(torch.zeros(len(ids), dtype=torch.long))
        ids = ids[:, shared:]
    return *step(ids, state), [places[prompt] for prompt in prompts]


def draw(log_probs: Tensor, options: GenerateOptions, generator: torch.Generator) -> Tensor:
    """One token a row, from the nucleus (Holtzman et al. 2020) of the top k: (batch, vocabulary) -> (batch, 1)."""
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
    probs.masked_fill_(probs.cumsum(-1) - probs >= options.top_p, 0)
    return tokens.gather(1, torch.multinomial(probs, 1, generator=generator))


def draw_from(weights: Tensor, generator: torch.Generator, count: int = 1) -> Tensor:
    """(batch, choices) -> (batch, count). `torch.multinomial` draws a random number for every choice, and is slow."""
    cumulative = weights.double().cumsum(-1)
    marks = torch.rand(len(weights), count, generator=generator, dtype=torch.double, device=weights.device)
    return torch.searchsorted(cumulative, marks * cumulative[:, -1:], right=True).clamp(max=weights.shape[1] - 1)
