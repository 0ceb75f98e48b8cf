"""Training a graft on the corpus and on the pilot's predictions."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from lmgraft.jobs.grafting.graft import Graft, WhiteHead
from lmgraft.jobs.grafting.pilot import RARE, Pilot
from lmgraft.jobs.grafting.syllabus import Lesson
from lmgraft.models.windows import windows
from lmgraft.training.distributed import World
from lmgraft.training.loop import Group

SHORTLIST = 2000
LOGITS_AT_ONCE = 2**24
ROW_RATE = 0.012  # of the size of a typical entry
HEAD_RATE = 1.5e-3
BIAS_RATE = 1e-2
UNGUIDED_RATE = 0.6  # of the rates above: such a graft has more to lose, and single tokens are noisier targets


class Lessons(nn.Module):
    """The loss and the validation of a graft.

    A whole distribution teaches more than the one token that came next, as long as the pilot knows more than
    the graft. Each validation measures how far it still does, and weighs its targets accordingly.
    """

    def __init__(
        self,
        graft: Graft,
        pilot: Pilot,
        validation: Tensor,
        *,
        validation_bytes: int,
        context: int,
        guided: bool,
        world: World,
    ) -> None:
        super().__init__()
        device = pilot.slots.device
        self.graft, self.pilot, self.context, self.guided, self.world = graft, pilot, context, guided, world
        self.validation, self.validation_bytes = validation.to(device), validation_bytes
        self.pilot_log_probs = pilot.network.log_probs(pilot.slots[self.validation]).to(device)
        self.trust = torch.zeros((), device=device)  # the pilot's share of the targets

    def forward(self, lesson: Lesson) -> Tensor:
        rows = self.graft.output_rows(lesson.tokens)
        columns = [self.graft.features(lesson.inputs), lesson.targets, lesson.weights]
        if self.guided:  # the source language and conversations are not the pilot's subject
            columns += [self.pilot.hidden(lesson.inputs), self.trust * lesson.of_corpus]
        chunks = list(
            zip(*(column.flatten(0, 1).split(LOGITS_AT_ONCE // len(rows)) for column in columns), strict=True)
        )
        if len(chunks) == 1:
            return self._loss(lesson, rows, *chunks[0])
        # Each chunk's logits are dropped at once, and computed again for the backward pass.
        return torch.stack([checkpoint(self._loss, lesson, rows, *each, use_reentrant=False) for each in chunks]).sum()

    def _loss(
        self, lesson: Lesson, rows: Tensor, features: Tensor, targets: Tensor, weights: Tensor, *teaching: Tensor
    ) -> Tensor:
        logits = self.graft.logits(features, rows) + lesson.log_weights
        if teaching:
            hidden, trust = teaching
            with torch.no_grad():
                soft = trust[:, None] * self.pilot.soft_targets(hidden, lesson.tokens, lesson.log_weights, logits)
                targets = soft.scatter_add_(1, targets[:, None], 1 - trust[:, None])
        return (functional.cross_entropy(logits, targets, reduction="none") * weights).sum()

    def validate(self) -> float:
        """Bits per byte, over the whole vocabulary."""
        rows, rare = self.graft.output_rows(), self.pilot.slots == RARE
        exact, coarse = [], []  # the log probability of each token, and of its slot
        for inputs, ends in windows(self.validation, self.context, overlap=False):
            columns = self.graft.features(inputs)[:, -ends.shape[1] :].flatten(0, 1), ends.flatten()
            for features, targets in zip(*(each.split(LOGITS_AT_ONCE // len(rows)) for each in columns), strict=True):
                log_probs = self.graft.logits(features, rows).log_softmax(-1)
                exact.append(log_probs.gather(1, targets[:, None])[:, 0])
                coarse.append(exact[-1].clone())
                coarse[-1][rare[targets]] = log_probs[rare[targets]][:, rare].logsumexp(-1)
        self.trust.fill_(self.world.broadcast(mixture_weight(self.pilot_log_probs, torch.cat(coarse)) ** 0.5))
        return -torch.cat(exact).sum().item() / math.log(2) / self.validation_bytes


def mixture_weight(first: Tensor, second: Tensor) -> float:
    """The first model's share of the best mixture of two, from their log probabilities of the same tokens (by EM)."""
    weight = torch.tensor(0.5, device=first.device)
    for _ in range(50):
        weight = torch.sigmoid(first - second + torch.logit(weight, eps=1e-6)).mean()
    return weight.item()


def parameter_groups(graft: Graft, core_rate: float, *, guided: bool, chosen_rate: float | None) -> list[Group]:
    """A rate for each part. One that the user chose is the core's, or else the input rows'; the rest keep in step."""
    core = [parameter for parameter in graft.core.parameters() if parameter.requires_grad]
    rates = [(core, core_rate)] if core else []
    for part in dict.fromkeys([graft.inputs, graft.head]):
        if isinstance(part, WhiteHead):
            rates += [([part.rows.own], HEAD_RATE), ([part.rows.translation], HEAD_RATE / 2), ([part.bias], BIAS_RATE)]
        else:
            rate = ROW_RATE * part.base.std().item()
            rates += [([part.own], rate), ([part.translation], 2 * rate)]
    factor = (1 if guided else UNGUIDED_RATE) if chosen_rate is None else chosen_rate / rates[0][1]
    return [Group(parameters, factor * rate) for parameters, rate in rates]
