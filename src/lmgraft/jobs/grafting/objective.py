"""What training lowers: the sum of the mixture's losses, and bits per byte on validation text."""

import math

import torch
from torch import Tensor, nn

from lmgraft.jobs.grafting.graft import Graft
from lmgraft.jobs.grafting.losses.prediction import Prediction, positions_at_once
from lmgraft.jobs.grafting.mixture import Batch
from lmgraft.jobs.grafting.prepared import Prepared
from lmgraft.jobs.grafting.tokenised import RARE
from lmgraft.models.hardware import to_device
from lmgraft.models.windows import TOKENS_AT_ONCE, windows
from lmgraft.training.history import Validation
from lmgraft.training.run import Run


class Objective(nn.Module):
    def __init__(self, graft: Graft, prepared: Prepared, context: int, begin: int | None, run: Run) -> None:
        super().__init__()
        self.graft, self.prepared, self.context, self.begin, self.run = graft, prepared, context, begin, run

    def forward(self, batch: Batch) -> Tensor:
        return self.loss(batch, *self.read(batch))

    def read(self, batch: Batch) -> tuple[Tensor, Tensor | None]:
        """The core's part of a step: the features, and the middle states if a loss reads them."""
        with self.graft.core.middle_states(any(loss.reads_middle for loss in self.prepared.losses)) as middle:
            features = self.graft.features(to_device(batch.inputs, self.run.device))
        return features, middle[0] if middle else None

    def loss(self, batch: Batch, features: Tensor, middle: Tensor | None) -> Tensor:
        columns = batch.inputs, batch.targets, batch.weights, batch.tokens, batch.log_weights
        inputs, targets, weights, tokens, log_weights = (to_device(each, self.run.device) for each in columns)
        embeddings = self.graft.output_embeddings(tokens)
        losses, first = [], 0
        for loss, numbers in zip(self.prepared.losses, batch.numbers, strict=True):
            own = slice(first, first := first + len(numbers))
            if numbers:
                prediction = Prediction(
                    graft=self.graft,
                    numbers=numbers,
                    inputs=inputs[own],
                    middle=None if middle is None else middle[own],
                    features=features[own],
                    targets=targets[own],
                    weights=weights[own],
                    tokens=tokens,
                    log_weights=log_weights,
                    embeddings=embeddings,
                )
                losses.append(loss(prediction))
        return torch.stack(losses).sum()

    def validate(self) -> Validation:
        """Bits per byte over the whole vocabulary, and a penalty for what was lost of the source."""
        graft, validation = self.graft, self.prepared.validation.to(self.run.device)
        embeddings, rare = graft.output_embeddings(), graft.inputs.slots == RARE
        at_once = TOKENS_AT_ONCE * (1 if self.run.device.type == "cpu" else 4)
        exact, coarse = [], []  # the log probability of each token, and of its slot
        for inputs, ends in windows(validation, self.context, overlap=False, begin=self.begin, at_once=at_once):
            columns = graft.features(inputs)[:, -ends.shape[1] :].flatten(0, 1), ends.flatten()
            for features, targets in zip(*(each.split(positions_at_once(embeddings)) for each in columns), strict=True):
                log_probs = graft.logits(features, embeddings).log_softmax(-1)
                exact.append(log_probs.gather(1, targets[:, None])[:, 0])
                coarse.append(exact[-1].clone())
                coarse[-1][rare[targets]] = log_probs[rare[targets]][:, rare].logsumexp(-1)
        for loss in self.prepared.losses:
            loss.observe(validation, torch.cat(coarse), self.run)
        bits = -torch.cat(exact).sum().item() / math.log(2) / self.prepared.validation_bytes
        drift = sum(loss.drift(graft, embeddings) for loss in self.prepared.losses)
        return Validation(bits, bits * math.expm1(min(9, drift)))
