"""Where the training loop reports its curves, for `track` to pass on. Nothing here imports PyTorch."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Literal

# Takes what was measured, the step and the value.
Curve = Callable[[Literal["loss", "validation"], int, float], None]
# Begins the curve of a stage with this name.
Tracker = Callable[[str], Curve]


def untracked(stage: str) -> Curve:
    return lambda measure, step, value: None


TRACKER: ContextVar[Tracker] = ContextVar("tracker", default=untracked)
