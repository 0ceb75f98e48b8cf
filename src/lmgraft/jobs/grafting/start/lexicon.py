"""What a new token means in the base model's own tokens, from a dictionary and from parallel text."""

from collections import Counter, defaultdict

import numpy as np
import torch
from torch import Tensor

from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.tokenised import Tokenised
from lmgraft.jobs.grafting.word_alignment import alignments

LONGEST_SENTENCE, MOST_PAIRS = 96, 20_000  # the first in tokens
FAINTEST = 0.05  # probability of a translation that counts


def translated_embeddings(setup: Setup, text: Tokenised, first_new: int) -> Tensor:
    """(new tokens, hidden size): the expected translation of each, less the average token. Empty without such text."""
    embeddings, material, count = setup.backbone.base_inputs, setup.material, text.tokenizer.size - first_new
    words = [(f" {known}", f" {new}") for known, new in material.dictionary]
    if not (pairs := [*words, *material.parallel[:MOST_PAIRS]]):
        return torch.zeros(count, 0, device=embeddings.device)
    known, new = zip(*pairs, strict=True)
    table = translation_table(setup.base.tokenizer.encode_all(known), text.tokenizer.encode_all(new))
    tokens, meanings, weights = (each[table[0] >= first_new].to(embeddings.device) for each in table)
    parts = (embeddings[meanings] - embeddings.mean(0)).float() * weights[:, None]
    return parts.new_zeros(count, parts.shape[1]).index_add_(0, tokens - first_new, parts)


def translation_table(known: list[list[int]], new: list[list[int]]) -> tuple[Tensor, Tensor, Tensor]:
    """Tokens of the new language, their translations, and the probability of each."""
    pairs = [(a[:LONGEST_SENTENCE], b[:LONGEST_SENTENCE]) for a, b in zip(known, new, strict=True)]
    counts, totals = defaultdict[tuple[int, int], float](float), Counter[int]()
    for (first, second), cells in zip(pairs, alignments(pairs), strict=False):
        totals.update(second)
        for left, right in np.argwhere(cells > FAINTEST).tolist():
            counts[second[right], first[left]] += cells[left, right] / max(1, cells[:, right].sum())
    # One is added to each total, so that a single sighting does not make a translation sure.
    weights = torch.tensor([count / (totals[token] + 1) for (token, _), count in counts.items()]).float()
    tokens, meanings = torch.tensor(list(counts), dtype=torch.long).view(-1, 2)[weights > FAINTEST].T
    return tokens, meanings, weights[weights > FAINTEST]
