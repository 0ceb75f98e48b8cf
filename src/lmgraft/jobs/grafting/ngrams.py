"""Kneser-Ney estimates from the whole corpus: what a graft would learn from the text that it has no time to read."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn import functional

from lmgraft.models.counts import ABSENT
from lmgraft.models.smoothing import estimate
from lmgraft.text.stream import Stream

ORDER = 3


@dataclass(frozen=True, kw_only=True)
class Ngrams:
    """The levels of a `Smoothed` model, on the device that trains."""

    keys: list[Tensor]
    weights: list[Tensor]
    backoffs: list[Tensor]
    size: int  # of the vocabulary

    @classmethod
    def of(cls, stream: Stream, size: int, device: torch.device) -> Self:
        levels = estimate(stream, size, ORDER).levels
        parts = "keys", "weights", "backoffs"
        return cls(size=size, **{p: [torch.from_numpy(getattr(each, p)).to(device) for each in levels] for p in parts})

    def histories(self, ids: Tensor) -> Tensor:
        """(sequences, length) -> (sequences, length, order): for each level, the history after each id."""
        histories = [torch.zeros_like(ids)]
        for level in range(len(self.keys) - 1):
            before = functional.pad(histories[-1][:, :-1], (1, 0), value=ABSENT if level else 0)
            places, found = self._find(level, before, ids)
            histories.append(places.where(found, ABSENT))
        return torch.stack(histories, -1)

    def probabilities(self, histories: Tensor, tokens: Tensor, unseen: Tensor, scales: Tensor) -> Tensor:
        """(positions, listed): of `tokens`, after (positions, order) `histories`.

        What is left for tokens that the corpus lacks is divided as `unseen` has it. All else is times `scales`.
        """
        columns = torch.full((self.size,), len(tokens), device=tokens.device)  # a spare one, for the unlisted
        columns.scatter_reduce_(0, tokens, torch.arange(len(tokens), device=tokens.device), "amin")
        found, left = unseen.new_zeros(len(histories), len(tokens) + 1), unseen.new_ones(len(histories))
        for level in range(len(self.keys) - 1, 0, -1):  # the n-grams of a history lie side by side
            history, keys = histories[:, level], self.keys[level]
            firsts, ends = (torch.searchsorted(keys, each * self.size) for each in (history, history + 1))
            owners = torch.repeat_interleave(counts := ends - firsts)
            places = torch.arange(len(owners), device=keys.device) + (ends - counts.cumsum(0))[owners]
            cells = owners * found.shape[1] + columns[keys[places] % self.size]
            found.view(-1).index_add_(0, cells, (left[owners] * self.weights[level][places]).float())
            left = left * self.backoffs[level][history].float()
        places, seen = self._find(0, histories[0, 0], tokens)
        found = found[:, :-1].addr_(left, (self.weights[0][places] * seen).float()).mul_(scales)
        return found.addcmul_(unseen, left[:, None] * self.backoffs[0][0])

    def _find(self, level: int, histories: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor]:
        keys, wanted = self.keys[level], histories * self.size + tokens
        places = torch.searchsorted(keys, wanted).clamp_(max=len(keys) - 1)
        return places, keys[places] == wanted


def mixture_weight(first: Tensor, second: Tensor) -> float:
    """The first model's share of the best mixture of two, from their log probabilities of the same tokens (by EM)."""
    weight = torch.tensor(0.5, device=first.device)
    for _ in range(50):
        weight = torch.sigmoid(first - second + torch.logit(weight, eps=1e-6)).mean()
    return weight.item()
