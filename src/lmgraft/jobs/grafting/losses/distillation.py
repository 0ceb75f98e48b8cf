"""The corpus, with a teacher's predictions beside its true tokens."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from lmgraft.jobs.grafting.choice import Choice
from lmgraft.jobs.grafting.losses.prediction import Loss, Prediction
from lmgraft.jobs.grafting.losses.text import TextLoss
from lmgraft.jobs.grafting.ngrams import Ngrams, mixture_weight
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.teacher import Teacher
from lmgraft.jobs.grafting.tokenised import Tokenised
from lmgraft.training.run import Run

ANCHOR, ANCHORED_TOKENS, SLACKENING = 0.55, 20_000, 0.35  # the share up to so many tokens, and the power of its fall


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

    def observe(self, validation: Tensor, slot_log_probs: Tensor, run: Run) -> None:
        taught = self.teacher.network.log_probs(self.teacher.slots[validation]).to(slot_log_probs.device)
        self.weight.fill_(run.world.broadcast(mixture_weight(taught, slot_log_probs) ** 0.5))


@dataclass(frozen=True, kw_only=True, eq=False)
class AnchoredLoss(TextLoss):
    """The targets mix the true token with what the source's own output rows predict.

    Those bring what no narrow corpus has: names, figures, other subjects. Without them a graft learns that these do
    not occur.
    """

    anchor: float  # the share of the source's rows
    ngrams: Ngrams | None = None  # whose predictions then stand for the true token

    def __call__(self, prediction: Prediction) -> Tensor:
        graft, tokens, log_weights = prediction.graft, prediction.tokens, prediction.log_weights
        untrained = graft.untrained_embeddings(tokens)

        def soften(logits: Tensor, targets: Tensor, features: Tensor, *histories: Tensor) -> Tensor:
            source = (graft.logits(features, untrained) + log_weights).softmax(-1)
            if self.ngrams:
                seen = self.ngrams.probabilities(histories[0], tokens, source, log_weights.exp())
                seen /= seen.sum(1, keepdim=True)
            else:
                seen = torch.zeros_like(source).scatter_(1, targets[:, None], 1)
            return seen.lerp_(source, self.anchor)

        histories = [self.ngrams.histories(prediction.inputs)] if self.ngrams else []
        return prediction.cross_entropy(soften, prediction.features.detach(), *histories)


def corpus_loss(
    setup: Setup, text: Tokenised, others: Sequence[Loss], teacher: Teacher | None, choice: Choice, run: Run
) -> list[TextLoss]:
    """It has the sequences that the `others` leave."""
    if setup.material.tuning_only:
        return []
    plain = TextLoss(
        share=1 - sum(loss.share for loss in others), stream=text.corpus, length=text.length, seed=run.seed
    )
    if teacher:
        return [DistillationLoss(**vars(plain), teacher=teacher, weight=torch.zeros((), device=run.device))]
    anchor = ANCHOR / max(1, min(choice.tokens, len(text.corpus)) / ANCHORED_TOKENS) ** SLACKENING
    return [AnchoredLoss(**vars(plain), anchor=anchor)]
