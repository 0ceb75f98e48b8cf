"""The table of target-language vectors, learned by a small LSTM that goes on to teach the large model."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from lmgraft.jobs.grafting.choice import Choice
from lmgraft.jobs.grafting.stored import Storable
from lmgraft.models.lstm import Recurrent
from lmgraft.text.stream import Stream
from lmgraft.training.recurrent import PACE, fit_recurrent, useful_steps
from lmgraft.training.run import Run

TEACHER = "Teacher"
RARE = 0  # the row that all rare tokens share
FEWEST_SIGHTINGS = 2  # for a token to have a row of its own


@dataclass(frozen=True, kw_only=True)
class Teacher(Storable):
    """Rare and unseen tokens share a row, so the cost follows the corpus and not the size of the vocabulary.

    What is learned of the tokens seen once then also holds for those never seen.
    """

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


def teacher_run(run: Run, tokens: int, choice: Choice) -> Run:
    """The teacher's part of the budget, for a text of this many tokens."""
    share = run.alone().share(choice.teacher_share, pace=PACE)
    return share if share.steps is None else replace(share, steps=min(share.steps, round(useful_steps(tokens))))


def fit_teacher(train: Stream, validation: Tensor, size: int, run: Run) -> Teacher:
    counts = np.bincount(train, minlength=size)
    known = counts >= FEWEST_SIGHTINGS
    slots = np.where(known, known.cumsum(), RARE).astype(np.int32)
    frequencies = np.where(known, counts, (counts[~known].sum() + 1) / max(1, (~known).sum()))
    token_slots = torch.from_numpy(slots).long()
    network = fit_recurrent(slots[train], token_slots[validation], known.sum().item() + 1, stage=TEACHER, run=run)
    return Teacher(
        weights={name: tensor.clone() for name, tensor in network.state_dict().items()},
        slots=token_slots.to(run.device),
        frequencies=torch.from_numpy(frequencies / frequencies.sum()).float().to(run.device),
    )
