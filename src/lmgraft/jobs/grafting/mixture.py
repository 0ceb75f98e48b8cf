"""The data mixture: which sequences each step reads, and how they are divided among processes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
import torch
from torch import Tensor

from lmgraft.jobs.grafting.losses.prediction import Loss
from lmgraft.jobs.grafting.recipe import LAST_STAGE, Recipe
from lmgraft.jobs.grafting.setup import Prepared
from lmgraft.training.distributed import World
from lmgraft.training.run import Run
from lmgraft.training.sampled_softmax import SampledSoftmax

CROWDING = 2.5  # times its share, for a loss that tunes, in that stage


@dataclass(frozen=True, kw_only=True)
class Batch:
    """Sequences that go through the backbone together, those of each loss side by side. It lies with the host."""

    numbers: list[list[int]]  # for each loss, those of its sequences
    inputs: Tensor  # (sequences, length), as are the next two
    targets: Tensor  # places in `tokens`
    weights: Tensor  # of each target in the step's loss
    tokens: Tensor  # (listed,): the step's sampled softmax
    log_weights: Tensor  # (listed,)

    @property
    def slices(self) -> list[slice]:
        """Of each loss's sequences."""
        return [slice(*ends) for ends in pairwise(accumulate(map(len, self.numbers), initial=0))]


@dataclass(frozen=True, kw_only=True)
class Mixture:
    """A step depends on the seed and its number alone, however many processes and micro-batches it is divided among."""

    losses: Sequence[Loss]  # the first is the corpus's, and gets the sequences that the others leave
    softmax: SampledSoftmax
    batch_size: int
    accumulation: int
    begin: int | None  # the token that must open every sequence, if one must
    seed: int
    world: World

    def __len__(self) -> int:
        """Steps in one epoch."""
        return math.ceil(len(self.losses[0]) / self.batch_size / (1 - sum(loss.share for loss in self.losses[1:])))

    def __getitem__(self, step: int) -> list[Batch]:
        """This process's micro-batches of the step."""
        drawn = sorted(map(self._draw, range(step * self.batch_size, (step + 1) * self.batch_size)))
        marked = torch.from_numpy(np.stack([self.losses[kind].sequence(number) for kind, number in drawn])).long()
        if self.begin is not None:  # it stands in for the token before the first target, which is then no target
            cut = torch.maximum(marked[:, 0], ~marked[:, 0]) != self.begin
            marked[cut, 0], marked[cut, 1] = self.begin, torch.minimum(marked[cut, 1], ~marked[cut, 1])
        ids, learned = torch.maximum(marked, ~marked), marked[:, 1:] >= 0
        seed = np.random.default_rng([self.seed, step]).integers(2**32)
        listed = self.softmax.draw(ids[:, 1:], torch.Generator().manual_seed(int(seed)))
        # The processes' losses are averaged, and must come to the mean over all targets.
        weights = learned * (self.world.size / learned.sum().clamp(min=1))
        pieces = torch.arange(self.batch_size).tensor_split(self.world.size * self.accumulation)
        return [
            Batch(
                numbers=[
                    [drawn[at][1] for at in piece.tolist() if drawn[at][0] == kind] for kind in range(len(self.losses))
                ],
                inputs=ids[piece, :-1],
                targets=listed.targets[piece],
                weights=weights[piece],
                tokens=listed.tokens,
                log_weights=listed.log_weights,
            )
            for piece in pieces[self.world.rank :: self.world.size]
        ]

    def _draw(self, number: int) -> tuple[int, int]:
        """A loss and its own number for a sequence. Each takes its share at even intervals, of what is left."""
        left = 1.0
        for kind, loss in enumerate(self.losses[1:], 1):
            taken = math.floor(number * (loss.share / left))
            if math.floor((number + 1) * (loss.share / left)) > taken:
                return kind, taken
            number, left = number - taken, left - loss.share
        return 0, number


def mixture_of(prepared: Prepared, recipe: Recipe, begin: int | None, run: Run) -> Mixture:
    return Mixture(
        losses=prepared.losses,
        softmax=SampledSoftmax(prepared.frequencies.cpu(), recipe.softmax_samples),
        batch_size=recipe.batch_size,
        accumulation=recipe.gradient_accumulation,
        begin=begin,
        seed=run.seed,
        world=run.world,
    )


class Stages:
    """Plain text first, and then instruction tuning and synthetic text. Each loss has its share of the whole."""

    def __init__(self, whole: Mixture, make: Callable[[int, Loss], Loss] = lambda number, loss: loss) -> None:
        """`make` gives a late loss its text."""
        self.whole, self.make, self.done = whole, make, 0.0
        self.late = sum(loss.share for loss in whole.losses if loss.late)
        share = sum(loss.share for loss in whole.losses[1:] if loss.tunes)
        self.crowding = min(CROWDING, 1 + 0.8 * whole.losses[0].share / share) if share else 1
        self.text = self._stage(whole.losses, (1 - LAST_STAGE * self.crowding) / (1 - LAST_STAGE) if share else 1, 0)
        self.tuned = share + self.late > 0 or whole.losses[0].in_last_stage() is not whole.losses[0]

    def __len__(self) -> int:
        return len(self.whole)

    def __getitem__(self, step: int) -> list[Batch]:
        # The second stage counts its sequences from further on, so as not to read again those that were just read.
        return self.tuning[step + 10**6] if self.tuned and self.done >= 1 - LAST_STAGE else self.text[step]

    def advance(self, done: float) -> None:
        self.done = done

    @cached_property
    def tuning(self) -> Mixture:
        losses = [
            self.make(number, loss) if loss.late else loss.in_last_stage()
            for number, loss in enumerate(self.whole.losses)
        ]
        return self._stage(losses, self.crowding, min(1 / LAST_STAGE, 0.8 / max(self.late, 1e-9)))

    def _stage(self, losses: Sequence[Loss], tuning: float, late: float) -> Mixture:
        """With so many times their shares for the losses that tune, and for the late ones."""
        rest = (1 - late * sum(loss.share for loss in losses if loss.late)) / (1 - self.late)
        factors = [late if loss.late else rest * (tuning if loss.tunes else 1) for loss in losses]
        others = (
            replace(loss, share=loss.share * factor) for loss, factor in zip(losses[1:], factors[1:], strict=True)
        )
        return replace(self.whole, losses=[losses[0], *others])
