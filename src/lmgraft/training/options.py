"""The options of every command that trains."""

from dataclasses import dataclass
from typing import Any, Literal

from lmgraft.options import Device, Options, Seed, option

Precision = Literal["auto", "bf16", "fp16", "fp32"]


def minutes_option(default: str) -> Any:
    return option(None, f"Wall time up to the saved result. Default: {default}.", above=0, group="Budget")


@dataclass(frozen=True, kw_only=True)
class TrainingOptions(Options):
    """Training stops at whichever limit comes first; with neither, when validation stops improving."""

    minutes: float | None = minutes_option("until validation stops improving")
    steps: int | None = option(None, "Training steps; such a run repeats exactly.", least=0, group="Budget")
    seed: Seed = 0
    device: Device = "auto"
    precision: Precision = option("auto", "Of training; auto takes the fastest.", group="Hardware")

    @property
    def timed(self) -> bool:
        """Whether a choice may depend on a timing."""
        return self.steps is None
