"""What training lowers: the sum of the mixture's losses, and bits per byte on validation text."""

import math

import torch
from torch import Tensor, nn

from lmgraft.jobs.grafting.graft import Graft
from lmgraft.jobs.grafting.losses import prediction
from lmgraft.jobs.grafting.losses.distillation import DistillationLoss, mixture_weight
from lmgraft.jobs.grafting.losses.prediction import Prediction
from lmgraft.jobs.grafting.mixture import Batch
from lmgraft.jobs.grafting.prepared import Prepared
from lmgraft.jobs.grafting.teacher import RARE
from lmgraft.models.windows import windows
from lmgraft.training.run import Run


class Objective(nn.Module):
    def __init__(self, graft: Graft, prepared: Prepared, context: int, run: Run) -> None:
        super().__init__()
        self.graft, self.prepared, self.context, self.run = graft, prepared, context, run

    def forward(self, batch: Batch) -> Tensor:
        inputs, targets, weights, tokens, log_weights = (
            each.to(self.run.device)
            for each in (batch.inputs, batch.targets, batch.weights, batch.tokens, batch.log_weights)
        )
        embeddings, features = self.graft.output_embeddings(tokens), self.graft.features(inputs)
        losses, first = [], 0
        for loss, numbers in zip(self.prepared.losses, batch.numbers, strict=True):
            own = slice(first, first := first + len(numbers))
            if numbers:
                predicted = Prediction(
                    graft=self.graft,
                    numbers=numbers,
                    inputs=inputs[own],
                    features=features[own],
                    targets=targets[own],
                    weights=weights[own],
                    tokens=tokens,
                    log_weights=log_weights,
                    embeddings=embeddings,
                )
                losses.append(loss(predicted))
        return torch.stack(losses).sum()

    def validate(self) -> float:
        """Bits per byte, over the whole vocabulary."""
        slots, validation = self.graft.inputs.slots, self.prepared.validation
        embeddings, rare = self.graft.output_embeddings(), slots == RARE
        exact, coarse = [], []  # the log probability of each token, and of its slot
        for inputs, ends in windows(validation, self.context, overlap=False):
            columns = self.graft.features(inputs)[:, -ends.shape[1] :].flatten(0, 1), ends.flatten()
            at_once = prediction.LOGITS_AT_ONCE // len(embeddings)
            for features, targets in zip(*(each.split(at_once) for each in columns), strict=True):
                log_probs = self.graft.logits(features, embeddings).log_softmax(-1)
                exact.append(log_probs.gather(1, targets[:, None])[:, 0])
                coarse.append(exact[-1].clone())
                coarse[-1][rare[targets]] = log_probs[rare[targets]][:, rare].logsumexp(-1)
        if isinstance(loss := self.prepared.losses[0], DistillationLoss):
            taught = loss.teacher.network.log_probs(slots[validation]).to(slots.device)
            loss.weight.fill_(self.run.world.broadcast(mixture_weight(taught, torch.cat(coarse)) ** 0.5))
        return -torch.cat(exact).sum().item() / math.log(2) / self.prepared.validation_bytes
