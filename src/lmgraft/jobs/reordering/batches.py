"""Sentences of one length make a batch, so nothing is padded."""

import random
from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor

from lmgraft.jobs.reordering.examples import Example, Words
from lmgraft.jobs.reordering.lexicon import Lexicon


def by_length(sentences: Sequence[Words], words: int, generator: random.Random | None = None) -> list[list[int]]:
    """The sentences' indices, in batches of about so many words."""
    lengths = defaultdict(list)
    for at, sentence in enumerate(sentences):
        lengths[len(sentence)].append(at)
    batches = []
    for length, indices in lengths.items():
        if generator:
            generator.shuffle(indices)
        batch_size = max(words // length, 1)
        batches += [indices[start : start + batch_size] for start in range(0, len(indices), batch_size)]
    if generator:
        generator.shuffle(batches)
    return batches


class ExampleBatches:
    """Encoded words and their order. Any step's batch depends on the seed and the step alone."""

    def __init__(self, examples: Sequence[Example], lexicon: Lexicon, *, words: int, seed: int) -> None:
        self.examples, self.lexicon, self.words, self.seed = examples, lexicon, words, seed
        self._pass = 0, self._deal(0)

    def __len__(self) -> int:
        return len(self._pass[1])

    def __getitem__(self, step: int) -> tuple[Tensor, Tensor]:
        number, place = divmod(step, len(self))
        if self._pass[0] != number:
            self._pass = number, self._deal(number)
        chosen = [self.examples[at] for at in self._pass[1][place]]
        words = self.lexicon.encode([example.words for example in chosen])
        device = self.lexicon.vectors.device
        return words.to(device), torch.tensor([example.order for example in chosen], device=device)

    def _deal(self, number: int) -> list[list[int]]:
        generator = random.Random(f"{self.seed} {number}")
        return by_length([example.words for example in self.examples], self.words, generator)
