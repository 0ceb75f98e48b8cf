"""The corpus, with a teacher's predictions beside its true tokens."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from lmgraft.jobs.grafting.losses.prediction import Loss, Prediction
from lmgraft.jobs.grafting.losses.text import TextLoss
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.teacher import Teacher
from lmgraft.jobs.grafting.tokenised import Tokenised
from lmgraft.training.run import Run


@dataclass(frozen=True, kw_only=True, eq=False)
class DistillationLoss(TextLoss):
    """A whole distribution teaches more than the one token that came next, while the teacher knows more."""

    teacher: Teacher
    weight: Tensor  # the teacher's share of the targets; each validation sets it anew

    def __call__(self, prediction: Prediction) -> Tensor:
        def soften(logits: Tensor, targets: Tensor, hidden: Tensor) -> Tensor:
            soft = self.weight * self.teacher.soft_targets(hidden, prediction.tokens, prediction.log_weights, logits)
            return soft.scatter_add_(1, targets[:, None], (1 - self.weight).expand(len(soft), 1))

        return prediction.cross_entropy(soften, self.teacher.hidden(prediction.inputs))

    @property
    def state(self) -> dict[str, Tensor]:
        return {"trust": self.weight}  # its name in every checkpoint so far

    def observe(self, validation: Tensor, log_probs: Tensor, run: Run) -> None:
        taught = self.teacher.network.log_probs(self.teacher.slots[validation]).to(log_probs.device)
        self.weight.fill_(run.world.broadcast(mixture_weight(taught, log_probs) ** 0.5))


def corpus_loss(
    setup: Setup, text: Tokenised, others: Sequence[Loss], teacher: Teacher | None, run: Run
) -> list[TextLoss]:
    """It has the sequences that the `others` leave."""
    if setup.material.tuning_only:
        return []
    plain = TextLoss(
        share=1 - sum(loss.share for loss in others), stream=text.corpus, length=text.length, seed=run.seed
    )
    return [
        DistillationLoss(**vars(plain), teacher=teacher, weight=torch.zeros((), device=run.device))
        if teacher
        else plain
    ]


def mixture_weight(first: Tensor, second: Tensor) -> float:
    """The first model's share of the best mixture of two, from their log probabilities of the same tokens (by EM)."""
    weight = torch.tensor(0.5, device=first.device)
    for _ in range(50):
        weight = torch.sigmoid(first - second + torch.logit(weight, eps=1e-6)).mean()
    return weight.item()
