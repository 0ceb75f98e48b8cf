"""How the three kinds of network are fitted alike."""

import math
from collections.abc import Callable

import numpy as np
from torch import Tensor, nn

from lmgraft.jobs.classic.material import Material
from lmgraft.training.batches import Batch
from lmgraft.training.history import History
from lmgraft.training.loop import Batches, Group, Schedule, fit
from lmgraft.training.run import Run

SOFTMAX_SAMPLES = 600
WEIGHT_DECAY = 0.1
MOST_EPOCHS = 30
MOST_TOKENS = 100_000_000  # that are read in all, unless one pass has more
LATER_RATE = 0.5  # of the learning rate, for a model that goes on from an earlier one


def suitable_dropout(tokens: int) -> float:
    """A short stream is read many times, and would be learned by heart."""
    return float(np.interp(np.log10(tokens), [4.5, 6, 7], [0.4, 0.15, 0.03]))


def step_scale(material: Material, run: Run) -> int:
    """A GPU takes several times the sequences in the same time, where the corpus is long enough to spare the steps."""
    return 1 if run.device.type == "cpu" else int(np.clip(len(material.train) // 500_000, 1, 8))


def fit_network(
    network: nn.Module,
    batches: Batches[Batch],
    loss: Callable[[nn.Module, Batch], Tensor],
    log_probs: Callable[[Tensor], Tensor],
    material: Material,
    run: Run,
    *,
    usual_rate: float,
    chosen_rate: float | None,
    before_step: Callable[[float], None] | None = None,
) -> History:
    """`log_probs` is of each token of a text. Validation is in bits per byte."""
    rate = chosen_rate or usual_rate * (LATER_RATE if material.earlier else 1)
    matrices, vectors = ([each for each in network.parameters() if (each.ndim > 1) == wide] for wide in (True, False))
    schedule = Schedule(
        stage="Training",
        groups=[Group(matrices, rate, WEIGHT_DECAY), Group(vectors, rate)],
        epochs=float(np.clip(MOST_TOKENS / len(material.train), 1, MOST_EPOCHS)),
        decay=0.5,
        averaged=True,
        largest_gradient=1.0,
    )

    def validate() -> float:
        return -log_probs(material.validation[1:]).sum().item() / math.log(2) / material.validation_bytes

    return fit(
        network,
        batches,
        loss,
        validate=validate,
        schedule=schedule,
        run=run,
        interruptible=True,
        before_step=before_step,
    )
