"""What each training step reads: rows of the corpus, with kept text and conversations among them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from lmgraft.training.batches import Windows
from lmgraft.training.distributed import World
from lmgraft.training.shortlist import Shortlists


@dataclass(frozen=True, kw_only=True)
class Lesson:
    tokens: Tensor  # (listed,): the step's shortlist
    log_weights: Tensor  # (listed,)
    inputs: Tensor  # (rows, length), as are the rest
    targets: Tensor  # places in `tokens`
    weights: Tensor  # of each target in the loss
    of_corpus: Tensor


@dataclass(frozen=True)
class Aside:
    """Rows that are mixed in with the corpus's."""

    row: Callable[[int], Tensor]  # by their number, without end; ~id marks a token that is not learned
    share: float  # of all rows


class Syllabus:
    """A step's lesson depends on the seed and the step alone, however many processes and parts it is divided among."""

    def __init__(
        self, corpus: Windows, asides: Sequence[Aside], shortlists: Shortlists, *, rows: int, parts: int, world: World
    ) -> None:
        """`corpus` deals one row at a time."""
        self.corpus, self.asides, self.shortlists = corpus, asides, shortlists
        self.rows, self.parts, self.world = rows, parts, world

    def __len__(self) -> int:
        """Steps in one pass over the corpus."""
        return math.ceil(len(self.corpus) / self.rows / (1 - sum(aside.share for aside in self.asides)))

    def __getitem__(self, step: int) -> list[Lesson]:
        """This process's parts of the step."""
        rows, of_corpus = zip(*map(self._row, range(step * self.rows, (step + 1) * self.rows)), strict=True)
        marked = torch.stack(rows).to(self.shortlists.frequencies.device)
        ids, learned = torch.maximum(marked, ~marked), marked[:, 1:] >= 0
        seed = np.random.default_rng([self.corpus.seed, step]).integers(2**32)
        listed = self.shortlists.draw(ids[:, 1:], torch.Generator().manual_seed(int(seed)))
        # The processes' losses are averaged, and must come to the mean over all targets.
        weights = learned * (self.world.size / learned.sum())
        kinds = torch.tensor(of_corpus, device=ids.device)[:, None].expand_as(learned)
        pieces = torch.arange(self.rows).tensor_split(self.world.size * self.parts)
        return [
            Lesson(
                tokens=listed.tokens,
                log_weights=listed.log_weights,
                inputs=ids[piece, :-1],
                targets=listed.targets[piece],
                weights=weights[piece],
                of_corpus=kinds[piece],
            )
            for piece in pieces[self.world.rank :: self.world.size]
        ]

    def _row(self, number: int) -> tuple[Tensor, bool]:
        """Each aside takes its share at even intervals, of the rows that those before it have left."""
        left = 1.0
        for aside in self.asides:
            taken = math.floor(number * (aside.share / left))
            if math.floor((number + 1) * (aside.share / left)) > taken:
                return aside.row(taken), False
            number, left = number - taken, left - aside.share
        return self.corpus[number].ids[0], True
