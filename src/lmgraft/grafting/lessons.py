"""Training a graft on the corpus and on the pilot's predictions."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from lmgraft.grafting.graft import Graft, WhiteHead
from lmgraft.grafting.pilot import RARE, Pilot
from lmgraft.models.windows import windows
from lmgraft.training.batches import Batch
from lmgraft.training.loop import Group
from lmgraft.training.shortlist import Shortlists

SHORTLIST = 2000
ROW_RATE = 0.012  # of the size of a typical entry
HEAD_RATE = 1.5e-3
BIAS_RATE = 1e-2
UNGUIDED_RATE = 0.6  # of the rates above: such a graft has more to lose, and single tokens are noisier targets


class Lessons:
    """The loss and the validation of a graft.

    A whole distribution teaches more than the one token that came next, as long as the pilot knows more than
    the graft. Each validation measures how far it still does, and weighs its targets accordingly.
    """

    def __init__(
        self, graft: Graft, pilot: Pilot, validation: Tensor, *, validation_bytes: int, context: int, guided: bool
    ) -> None:
        self.graft, self.pilot, self.context = graft, pilot, context
        self.device = pilot.slots.device
        self.validation, self.validation_bytes = validation.to(self.device), validation_bytes
        self.shortlists = Shortlists(pilot.frequencies, SHORTLIST)
        self.pilot_log_probs = pilot.network.log_probs(pilot.slots[self.validation]).to(self.device)
        self.guided = guided
        self.trust = 0.0  # the pilot's share of the targets

    def loss(self, module: nn.Module, batch: Batch) -> Tensor:
        inputs = batch.inputs.to(self.device)
        listed = self.shortlists.draw(batch.targets.flatten().to(self.device))
        logits = module(inputs, tokens=listed.tokens).flatten(0, 1) + listed.log_weights
        if not self.guided:
            return functional.cross_entropy(logits, listed.targets)
        with torch.no_grad():
            targets = self.trust * self.pilot.soft_targets(inputs, listed.tokens, listed.log_weights, logits)
            targets[torch.arange(len(targets), device=self.device), listed.targets] += 1 - self.trust
        return functional.cross_entropy(logits, targets)

    def validate(self) -> float:
        """Bits per byte, over the whole vocabulary."""
        rows, rare = self.graft.output_rows(), self.pilot.slots == RARE
        exact, coarse = [], []  # the log probability of each token, and of its slot
        for inputs, targets in windows(self.validation, self.context, overlap=False):
            log_probs = self.graft.logits(inputs, rows)[:, -targets.shape[1] :].flatten(0, 1).log_softmax(-1)
            exact.append(log_probs.gather(1, targets.reshape(-1, 1))[:, 0])
            coarse.append(exact[-1].clone())
            where = rare[targets.flatten()]
            coarse[-1][where] = log_probs[where][:, rare].logsumexp(-1)
        self.trust = mixture_weight(self.pilot_log_probs, torch.cat(coarse)) ** 0.5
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
