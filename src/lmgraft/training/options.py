"""The options of every command that trains."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from lmgraft.errors import require, require_choice

Precision = Literal["auto", "bf16", "fp32"]


@dataclass(frozen=True, kw_only=True)
class TrainingOptions:
    """Training stops at whichever limit comes first; with neither, when validation stops improving."""

    minutes: float | None = None  # wall time up to the saved result
    steps: int | None = None  # with this, no choice depends on a timing
    seed: int = 0
    device: str = "auto"
    precision: Precision = "auto"

    def __post_init__(self) -> None:
        require(self.minutes is None or 0 < self.minutes < math.inf, "--minutes", self.minutes, "above 0")
        require(self.steps is None or self.steps >= 0, "--steps", self.steps, "0 or more")
        require(0 <= self.seed < 2**32, "--seed", self.seed, "from 0 to 4,294,967,295")
        require_choice("--precision", self.precision, get_args(Precision))
