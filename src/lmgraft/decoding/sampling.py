"""Sampling text from any language model."""

from collections.abc import Sequence
from itertools import takewhile

import torch
from torch import Tensor

from lmgraft.decoding.options import GenerateOptions
from lmgraft.models.interface import LanguageModel

SAMPLES_AT_ONCE = 16


def continue_text(model: LanguageModel, prompt: str, options: GenerateOptions) -> list[str]:
    """Each sample is the prompt and what the model writes after it, up to an end token."""
    tokenizer = model.tokenizer
    ids = tokenizer.encode(prompt)
    # Decoded alone, a continuation would lose its first space in a SentencePiece vocabulary.
    return [tokenizer.decode(ids + written) for written in sample(model, [tokenizer.start, *ids], options)]


def sample(model: LanguageModel, prompt: Sequence[int], options: GenerateOptions) -> list[list[int]]:
    """The ids written after the prompt, without the end token. One shorter than `max_tokens` ended by itself."""
    generator = torch.Generator().manual_seed(options.seed)
    ends = torch.tensor(model.tokenizer.ends)
    samples = []
    for batch in torch.tensor([prompt]).expand(options.samples, -1).split(SAMPLES_AT_ONCE):
        ids, state = batch, None
        columns: list[Tensor] = []
        ended = torch.zeros(len(batch), dtype=torch.bool)
        while len(columns) < options.max_tokens and not ended.all():
            log_probs, state = model.step(ids, state)
            ids = draw(log_probs, options, generator)
            columns.append(ids)
            ended |= torch.isin(ids[:, 0], ends)
        samples += torch.cat(columns, dim=1).tolist()
    return [list(takewhile(lambda token: token not in model.tokenizer.ends, row)) for row in samples]


def draw(log_probs: Tensor, options: GenerateOptions, generator: torch.Generator) -> Tensor:
    """One token a row, from the nucleus (Holtzman et al. 2020): (rows, vocabulary) -> (rows, 1)."""
    if options.temperature == 0:
        return log_probs.argmax(-1, keepdim=True)
    probs = (log_probs.double() / options.temperature).softmax(-1)
    # Sorting is slow, and tokens that together hold less than the tail cannot be in the nucleus.
    candidates = (probs >= (1 - options.top_p) / probs.shape[1]).sum(1).max()
    probs, tokens = probs.topk(max(1, int(candidates)))
    probs[probs.cumsum(-1) - probs >= options.top_p] = 0
    return tokens.gather(1, torch.multinomial(probs, 1, generator=generator))
