"""Running text whose states are held where they were, so that grounding costs other tasks little."""

import random
import re
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from lmgraft.jobs.grounding.facts import Facts
from lmgraft.models.states import States

LISTS, LABELS = 150, 6  # lists of labels stand in for sentences in the other languages; labels in each
TOKENS, AT_ONCE = 24, 6  # of a text at most; texts in a step


def anchor_texts(prose: Iterable[str], facts: Facts, languages: Sequence[str]) -> list[str]:
    generator, entities = random.Random(0), list(facts.entities.values())
    lists = [
        " ".join(each.labels[languages[at % len(languages)]] for each in generator.choices(entities, k=LABELS)) + "."
        for at in range(LISTS)
    ]
    return [sentence for line in prose for sentence in re.split(r"(?<=[.?!]) ", line.strip())] + lists


class Anchor:
    def __init__(self, model: States, texts: Sequence[str], seed: int) -> None:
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
