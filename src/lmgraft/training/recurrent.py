"""Fitting a recurrent model to a token stream, quickly."""

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from lmgraft.models.lstm import Recurrent
from lmgraft.text.stream import Stream
from lmgraft.training.batches import Batch, Windows
from lmgraft.training.loop import Group, Schedule, fit
from lmgraft.training.run import Run
from lmgraft.training.sampled_softmax import SampledSoftmax

WIDTH = 256
LEARNING_RATE = 6e-3
SOFTMAX_SAMPLES = 600
LENGTH = 32
MOST_TOKENS = 30_000_000  # that are read in all
PACE = 16  # steps for the cost of one step of a small pretrained model


def fit_recurrent(train: Stream, validation: Tensor, size: int, *, stage: str, run: Run) -> Recurrent:
    """Both streams begin with a start token, and hold ids below `size`."""
    softmax = SampledSoftmax.of_stream(train, size, SOFTMAX_SAMPLES, run.device)
    # A short stream is read many times, and would be learned by heart.
    dropout = np.interp(np.log10(len(train)), [4.5, 6], [0.35, 0.1])
    network = Recurrent(size, width=WIDTH, dropout=float(dropout)).to(run.device)
    network.bias.data = softmax.frequencies.log()

    def loss(module: nn.Module, batch: Batch) -> Tensor:
        listed = softmax.draw(batch.targets.flatten().to(run.device))
        hidden, _ = module(batch.inputs.to(run.device))
        logits = network.logits(hidden.flatten(0, 1), listed.tokens) + listed.log_weights
        return functional.cross_entropy(logits, listed.targets)

    fit(
        network,
        Windows(train, batch_size=_batch_size(len(train)), length=LENGTH, seed=run.seed),
        loss,
        validate=lambda: -network.log_probs(validation).mean().item(),
        schedule=Schedule(
            stage=stage,
            groups=[Group(list(network.parameters()), LEARNING_RATE, 0.1)],
            epochs=_epochs(len(train)),
            decay=0.5,
            checks=3,
        ),
        run=run,
    )
    return network.requires_grad_(False)


def _batch_size(tokens: int) -> int:
    return 32 if tokens > 100_000 else 16


def _epochs(tokens: int) -> float:
    return min(12, MOST_TOKENS / tokens)
