"""For a replaced vocabulary: a small LSTM that learns the table of its vectors, and goes on to teach the graft."""

from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Tensor

from lmgraft.jobs.grafting.stored import Storable
from lmgraft.jobs.grafting.tokenised import RARE, Counts
from lmgraft.models.lstm import Recurrent
from lmgraft.training.recurrent import PACE, fit_recurrent, useful_steps
from lmgraft.training.run import Run

TEACHER = "Teacher"
TEACHER_SHARE = 0.15  # of the budget; it reads text many times faster than the core, and thrice the share loses 0.6%


@dataclass(frozen=True, kw_only=True)
class Teacher(Storable):
    weights: dict[str, Tensor]
    slots: Tensor  # (vocabulary,): each token's row in the table
    frequencies: Tensor  # (vocabulary,): positive, and summing to 1

    @cached_property
    def network(self) -> Recurrent:
        with torch.random.fork_rng([]):
            network = Recurrent(len(self.weights["table"]), width=self.weights["table"].shape[1])
        network.load_state_dict(self.weights)
        return network.to(self.slots.device).eval().requires_grad_(False)

    @property
    def table(self) -> Tensor:
        """(slots, width): centred on the average token, with rows of length 1 on average."""
        table = self.network.table - self.frequencies @ self.network.table[self.slots]
        return table / table.norm(dim=1).mean()

    def hidden(self, ids: Tensor) -> Tensor:
        return self.network(self.slots[ids])[0]

    def soft_targets(self, hidden: Tensor, tokens: Tensor, log_weights: Tensor, student: Tensor) -> Tensor:
        """The teacher's distribution over listed `tokens` from each of its `hidden` states: (positions, listed).

        The teacher cannot tell rare tokens apart, so their share is divided as the `student`'s logits divide it.
        """
        rare = self.slots[tokens] == RARE
        logits = self.network.logits(hidden, self.slots[tokens])
        logits += log_weights.masked_fill(rare, 0)
        logits[:, rare] += student[:, rare].log_softmax(-1)
        return logits.softmax(-1)


def teacher_run(run: Run, tokens: int) -> Run:
    """The teacher's part of the budget, for a text of this many tokens."""
    share = run.alone().share(TEACHER_SHARE, pace=PACE)
    return share if share.steps is None else replace(share, steps=min(share.steps, round(useful_steps(tokens))))


def fit_teacher(counts: Counts, validation: Tensor, run: Run) -> Teacher:
    train, size = counts.slots.int().numpy()[counts.sample], int(counts.slots.max()) + 1
    network = fit_recurrent(train, counts.slots[validation], size, stage=TEACHER, run=teacher_run(run, len(train)))
    return Teacher(
        weights={name: tensor.clone() for name, tensor in network.state_dict().items()},
        slots=counts.slots.to(run.device),
        frequencies=counts.frequencies.to(run.device),
    )
