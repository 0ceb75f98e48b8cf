"""Replay for an encoder, which has no predictions to keep: the states of English prose are held where they were."""

import random
import re
from collections.abc import Iterable

import torch
from torch import Tensor

from lmgraft.models.states import States

TOKENS, AT_ONCE = 24, 6  # of a text at most; texts in a step


class Anchor:
    def __init__(self, model: States, prose: Iterable[str], seed: int) -> None:
        texts = [sentence for line in prose for sentence in re.split(r"(?<=[.?!]) ", line.strip())]
        self.model, self.generator = model, random.Random(seed)
        self.sequences = model.ids(texts, longest=TOKENS)
        with torch.no_grad():
            self.states = model.tokens(self.sequences)
        self.variance = torch.cat(self.states).var(0).mean()

    def loss(self) -> Tensor:
        """The share of the states' variance by which a few texts have moved."""
        places = self.generator.sample(range(len(self.sequences)), AT_ONCE)
        now = torch.cat(self.model.tokens([self.sequences[at] for at in places]))
        return (now - torch.cat([self.states[at] for at in places])).square().mean() / self.variance
