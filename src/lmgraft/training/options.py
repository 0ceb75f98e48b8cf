"""The options of every command that trains."""

from dataclasses import dataclass
from typing import Literal

from lmgraft.options import Device, Options, Seed, option

Precision = Literal["auto", "bf16", "fp32"]


@dataclass(frozen=True, kw_only=True)
class TrainingOptions(Options):
    """Training stops at whichever limit comes first; with neither, when validation stops improving."""

    minutes: float | None = option(
        None, "Wall time up to the saved model. Default: until validation stops improving.", above=0, group="Budget"
    )
    steps: int | None = option(None, "Training steps; such a run repeats exactly.", least=0, group="Budget")
    seed: Seed = 0
    device: Device = "auto"
    precision: Precision = option("auto", "Of training; auto takes the faster.", group="Hardware")
