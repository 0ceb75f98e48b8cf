"""What a new token means in the base model's own tokens, from a dictionary and from parallel text."""

import numpy as np
import torch
from torch import Tensor

from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.tokenised import Tokenised

ROUNDS = 6
MOST_LINKS = 20_000_000  # between a token and each of those in its translation
LONGEST_SENTENCE = 96  # tokens
UNTRANSLATED = 0.3  # the prior weight of no token at all, where one at the same place in the sentence has 1
DIAGONAL = 3.0  # how strongly that place is preferred
FAINTEST = 0.05  # probability of a translation that counts


def translated_embeddings(setup: Setup, text: Tokenised, first_new: int) -> Tensor:
    """(new tokens, hidden size): the expected translation of each, less the average token. Empty without such text."""
    embeddings, material = setup.backbone.base_inputs, setup.material
    count = text.tokenizer.size - first_new
    words = [(f" {english}", f" {other}") for english, other in material.dictionary]
    if not (pairs := [*words, *material.parallel]):
        return torch.zeros(count, 0, device=embeddings.device)
    english, other = zip(*pairs[: MOST_LINKS // 100], strict=True)
    tokens, meanings, weights = translation_table(
        setup.base.tokenizer.encode_all(english), text.tokenizer.encode_all(other), text.tokenizer.size
    )
    tokens, meanings, weights = (
        each[tokens >= first_new].to(embeddings.device) for each in (tokens, meanings, weights)
    )
    parts = (embeddings[meanings] - embeddings.mean(0)).float() * weights[:, None]
    return parts.new_zeros(count, parts.shape[1]).index_add_(0, tokens - first_new, parts)


def translation_table(english: list[list[int]], other: list[list[int]], size: int) -> tuple[Tensor, Tensor, Tensor]:
    """Tokens, their English translations, and the probability of each: IBM Model 1, with a pull to the diagonal.

    All ids are below `size`. One is added to each total, so that a single sighting does not make a translation sure.
    """
    keys, priors, widths, links = [], [], [], 0
    for left, right in ((a[:LONGEST_SENTENCE], b[:LONGEST_SENTENCE]) for a, b in zip(english, other, strict=True)):
        if (links := links + (len(left) + 1) * len(right)) > MOST_LINKS:
            break
        keys.append((np.array(right, np.int64)[:, None] * (size + 1) + [size, *left]).ravel())
        gaps = (np.arange(len(right))[:, None] + 0.5) / len(right) - (np.arange(len(left)) + 0.5) / len(left)
        priors.append(np.hstack([np.full((len(right), 1), UNTRANSLATED), np.exp(-DIAGONAL * abs(gaps))]).ravel())
        widths += [len(left) + 1] * len(right)
    distinct, link = np.unique(np.concatenate(keys), return_inverse=True)
    (tokens, meanings), prior = np.divmod(distinct, size + 1), np.concatenate(priors)
    sighting, chances = np.repeat(np.arange(len(widths)), widths), np.ones(len(distinct))
    for _ in range(ROUNDS):
        weights = chances[link] * prior
        counts = np.bincount(link, weights / np.bincount(sighting, weights)[sighting])
        chances = counts / (np.bincount(meanings, counts)[meanings] + 1)
    weights = counts / (np.bincount(tokens, counts)[tokens] + 1)
    kept = (meanings < size) & (weights > FAINTEST)
    return torch.from_numpy(tokens[kept]), torch.from_numpy(meanings[kept]), torch.from_numpy(weights[kept]).float()
