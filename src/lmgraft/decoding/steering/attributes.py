"""What a text can be steered towards."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Protocol

import torch
from torch import Tensor

from lmgraft.decoding.steering.classifier import Classifier
from lmgraft.decoding.steering.space import TokenSpace

WORD_PULL, VECTOR_PULL, LABEL_PULL = 6.0, 8.0, 0.95  # nats
WORD_FADING, VECTOR_FADING = 0.8, 0.5  # of the pull, with each hit: a model that has a subject keeps to it
WORD_NEIGHBOURS, VECTOR_NEIGHBOURS = 1500, 400  # tokens that are attracted
MEMBER = 0.7  # of the pull, at least, for a word of the bag
OPENING = 0.5  # of the pull, for the first of several tokens, which begins other words too
FOLLOWING = 2.0  # and for each later one
STRONGEST_EVIDENCE = 3.0  # standard deviations


class Attribute(Protocol):
    """`written` holds the tokens since the prompt: (batch, length)."""

    def pull(self, written: Tensor) -> Tensor:
        """What is added to the log probability of each next token: (batch, vocabulary)."""

    def log_prob(self, written: Tensor, probs: Tensor, hidden: Callable[[], Tensor]) -> Tensor:
        """log p(attribute | H), from the next token's probabilities or the text's mean hidden state: (batch,)."""

    def hits(self, written: Tensor) -> Tensor:
        """How many tokens of its own the text has, some of which count in part: (batch,)."""


class Direction:
    """Any vector of the model's width (Garneau's equation 3.1): it is likely where the tokens near it are."""

    def __init__(self, space: TokenSpace, vector: Tensor) -> None:
        self.weights = space.near(vector, VECTOR_NEIGHBOURS) ** 1.5

    def pull(self, written: Tensor) -> Tensor:
        return VECTOR_PULL * VECTOR_FADING ** _hits(self.weights, written) * _unused(self.weights, written)

    def log_prob(self, written: Tensor, probs: Tensor, hidden: Callable[[], Tensor]) -> Tensor:
        return _log_mass(probs, self.weights)

    def hits(self, written: Tensor) -> Tensor:
        return self.weights[written].sum(1)


class Words:
    """A bag of words and phrases. Its pull also reaches the words that are near the bag's mean."""

    def __init__(self, space: TokenSpace, phrases: Sequence[str]) -> None:
        forms = dict.fromkeys([*phrases, *map(str.lower, phrases)])
        spellings = [tuple(ids) for ids in map(space.spell, forms) if ids]
        self.members = torch.zeros(len(space.rows))
        self.members[[ids[0] for ids in spellings]] = OPENING
        self.members[[ids[0] for ids in spellings if len(ids) == 1]] = 1
        self.weights = space.near(space.vector(phrases), WORD_NEIGHBOURS).maximum(MEMBER * self.members)
        self.spellings, self.longest = set(spellings), max(map(len, spellings))
        self.next: dict[tuple[int, ...], list[int]] = defaultdict(list)
        for ids in spellings:
            for size in range(1, len(ids)):
                self.next[ids[:size]].append(ids[size])

    def pull(self, written: Tensor) -> Tensor:
        return WORD_PULL * self._followed(
            WORD_FADING ** _hits(self.weights, written) * _unused(self.weights, written), written
        )

    def log_prob(self, written: Tensor, probs: Tensor, hidden: Callable[[], Tensor]) -> Tensor:
        return _log_mass(probs, self._followed(self.members.repeat(len(written), 1), written))

    def hits(self, written: Tensor) -> Tensor:
        """Only whole words and phrases count, or one would be dropped for another once it has begun."""
        sizes = range(1, self.longest + 1)
        rows = ({tuple(row[at : at + size]) for at in range(len(row)) for size in sizes} for row in written.tolist())
        return torch.tensor([float(len(runs & self.spellings)) for runs in rows])

    def _followed(self, weights: Tensor, written: Tensor) -> Tensor:
        """With the tokens that go on with a phrase which has begun."""
        for row, tail in enumerate(written[:, -self.longest :].tolist()):
            for start in range(len(tail)):
                if tokens := self.next.get(tuple(tail[start:])):
                    weights[row, tokens] = FOLLOWING
        return weights


class Label:
    """One label of a classifier. Tokens that speak against it are pushed away."""

    def __init__(self, space: TokenSpace, classifier: Classifier, label: int) -> None:
        self.classifier, self.label = classifier, label
        evidence = space.rows @ classifier.tokens[label]
        evidence = (evidence - evidence.median()) / evidence.std().clamp(min=1e-9)
        self.evidence = evidence.clamp(-STRONGEST_EVIDENCE, STRONGEST_EVIDENCE)

    def pull(self, written: Tensor) -> Tensor:
        return LABEL_PULL * (_unused(self.evidence.clamp(min=0), written) + self.evidence.clamp(max=0))

    def log_prob(self, written: Tensor, probs: Tensor, hidden: Callable[[], Tensor]) -> Tensor:
        return self.classifier.log_probs(hidden())[:, self.label]

    def hits(self, written: Tensor) -> Tensor:
        return (self.evidence[written] / STRONGEST_EVIDENCE).sum(1).clamp(min=0)


def _hits(weights: Tensor, written: Tensor) -> Tensor:
    return weights[written].sum(1, keepdim=True)


def _unused(weights: Tensor, written: Tensor) -> Tensor:
    """A token that was written attracts no more, or the text would repeat it."""
    return weights.repeat(len(written), 1).scatter_(1, written, 0)


def _log_mass(probs: Tensor, weights: Tensor) -> Tensor:
    return (probs * weights.to(probs.device)).sum(-1).clamp(min=1e-30).log()
