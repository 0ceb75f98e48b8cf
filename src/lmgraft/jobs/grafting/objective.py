"""What training lowers: the sum of the mixture's losses, and bits per byte on validation text."""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from lmgraft.jobs.grafting.graft import Graft
from lmgraft.jobs.grafting.losses.prediction import Prediction, positions_at_once
from lmgraft.jobs.grafting.mixture import Batch
from lmgraft.jobs.grafting.setup import Prepared
from lmgraft.models.hardware import to_device
from lmgraft.models.windows import TOKENS_AT_ONCE, windows
from lmgraft.training.history import Validation
from lmgraft.training.run import Run


class Reading(NamedTuple):
    """The backbone's part of a step."""

    features: Tensor
    hidden: list[Tensor | None]  # for each loss, what it `reads` of its own sequences


class Objective(nn.Module):
    def __init__(
        self,
        graft: Graft,
        base: Callable[[Tensor, Tensor], Tensor],
        prepared: Prepared,
        context: int,
        begin: int | None,
        run: Run,
    ) -> None:
        """`base` is the forward pass of the backbone as it was before training."""
        super().__init__()
        self.graft, self.base, self.prepared = graft, base, prepared
        self.context, self.begin, self.run = context, begin, run

    def forward(self, batch: Batch) -> Tensor:
        return self.loss(batch, self.read(batch))

    def read(self, batch: Batch) -> Reading:
        ids, losses, hidden = to_device(batch.inputs, self.run.device), self.prepared.losses, list[Tensor | None]()
        with self.graft.backbone.middle_hidden(any(loss.reads == "middle" for loss in losses)) as middle:
            features = self.graft.features(ids)
        for loss, own in zip(losses, batch.slices, strict=True):
            if loss.reads == "base" and len(ids[own]):
                with torch.no_grad():
                    hidden.append(self.base(self.graft.inputs.initial[ids[own]], ids[own]))
            else:
                hidden.append(middle[0][own] if loss.reads == "middle" else None)
        return Reading(features, hidden)

    def loss(self, batch: Batch, reading: Reading) -> Tensor:
        columns = batch.inputs, batch.targets, batch.weights, batch.tokens, batch.log_weights
        inputs, targets, weights, tokens, log_weights = (to_device(each, self.run.device) for each in columns)
        embeddings, losses = self.graft.output_embeddings(tokens), []
        each_loss = zip(self.prepared.losses, batch.numbers, batch.slices, reading.hidden, strict=True)
        for loss, numbers, own, hidden in each_loss:
            if numbers:
                prediction = Prediction(
                    graft=self.graft,
                    numbers=numbers,
                    inputs=inputs[own],
                    hidden=hidden,
                    features=reading.features[own].float(),
                    targets=targets[own],
                    weights=weights[own],
                    tokens=tokens,
                    log_weights=log_weights,
                    embeddings=embeddings,
                )
                losses.append(loss(prediction))
        return torch.stack(losses).sum()

    def validate(self) -> Validation:
        """Bits per byte over the whole vocabulary, and a penalty for how the graft does on other kinds of text."""
        graft, validation = self.graft, self.prepared.validation.to(self.run.device)
        embeddings, nats = graft.output_embeddings(), 0.0
        at_once = TOKENS_AT_ONCE * (1 if self.run.device.type == "cpu" else 4)
        for inputs, ends in windows(validation, self.context, overlap=False, begin=self.begin, at_once=at_once):
            columns = graft.features(inputs)[:, -ends.shape[1] :].flatten(0, 1), ends.flatten()
            for features, targets in zip(*(each.split(positions_at_once(embeddings)) for each in columns), strict=True):
                nats += functional.cross_entropy(graft.logits(features, embeddings), targets, reduction="sum").item()
        bits = nats / math.log(2) / self.prepared.validation_bytes
        return Validation(
            bits, bits * math.expm1(sum(loss.penalty(graft, embeddings) for loss in self.prepared.losses))
        )
