"""Where a training stands, and how it got there."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Stop = Literal["budget", "passes", "plateau", "interrupted"]


class Validation(NamedTuple):
    loss: float
    penalty: float = 0.0  # it counts in the choice of the best weights, and is no part of the curve


@dataclass(frozen=True)
class Point:
    step: int
    seconds: float  # since the command began
    validation: float
    penalty: float = 0.0


@dataclass
class History:
    """With the tensors, this is all that a training needs to go on."""

    points: list[Point] = field(default_factory=list)
    stop: Stop = "budget"
    step: int = 0
    checked: float = 0.0  # the share of the budget that was spent at the last validation
    validation_seconds: float = 0.0  # that one takes
    budget_seconds: float | None = None  # that were left for training when it began

    @property
    def best(self) -> Point:
        return min(self.points, key=lambda point: point.validation + point.penalty)

    @property
    def since_best(self) -> int:
        """Validations in a row that brought no improvement."""
        return len(self.points) - 1 - self.points.index(self.best)
