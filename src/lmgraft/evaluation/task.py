"""What every measure is, what it gives, and how two models are compared on it."""

import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Protocol, Self, TypeVar

import numpy as np

from lmgraft.models.interface import LanguageModel
from lmgraft.models.masked import Masked

T = TypeVar("T")
Scorable = LanguageModel | Masked
Done = Callable[[float], None]  # is told the share of a task that is done
Mark = Literal["better", "tie", "worse"]

RESAMPLES = 1000
FEWEST_DIFFERENCES = 6  # items; five that all lean one way do so by chance one time in 16


def unwatched(share: float) -> None:
    """Show no progress."""


def ratio(sums: np.ndarray) -> float:
    return float(sums[0] / sums[1])


@dataclass(frozen=True, kw_only=True, eq=False)
class Score:
    counts: np.ndarray  # (items, counts); the value is the `statistic` of their sums
    size: int  # sentences, questions or bytes
    statistic: Callable[[np.ndarray], float] = ratio
    chance: float | None = None  # what guessing or copying scores
    lower_is_better: bool = False
    kinds: Mapping[str, "Score"] = field(default_factory=dict)

    @property
    def value(self) -> float:
        return self.statistic(self.counts.sum(0))

    @cached_property
    def interval(self) -> tuple[float, float]:
        """Of 95%."""
        low, high = np.quantile(self.resampled, [0.025, 0.975])
        return float(low), float(high)

    @cached_property
    def resampled(self) -> np.ndarray:
        """The value on each bootstrap sample. Scores of as many items have the same samples, and so are paired."""
        return np.array([self.statistic(weights @ self.counts) for weights in _resamples(len(self.counts))])


class Share(Score):
    """Of items that are right or wrong."""

    @classmethod
    def of(cls, hits: Sequence[bool], **facts: object) -> Self:
        counts = np.array([(hit, 1) for hit in hits], dtype=float)
        return cls(counts=counts, size=len(hits), **facts)  # type: ignore[arg-type]

    @cached_property
    def interval(self) -> tuple[float, float]:
        """Wilson's, which unlike the bootstrap's does not shrink to a point at 0 and 1."""
        share, spread = self.value, 1.959964**2 / self.size
        centre, reach = share + spread / 2, math.sqrt(spread * share * (1 - share) + spread**2 / 4)
        return min(share, max(0.0, (centre - reach) / (1 + spread))), max(
            share, min(1.0, (centre + reach) / (1 + spread))
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Mean(Score):
    """Over seeds and tests. Its bootstrap draws seeds as well as items (Sellam et al. 2022)."""

    table: Sequence[Sequence[Score]]  # (seeds, tests)

    @classmethod
    def of(cls, table: Sequence[Sequence[Score]]) -> Self:
        counts = np.concatenate([each.counts for row in table for each in row])
        return cls(counts=counts, size=sum(each.size for each in table[0]), table=table)

    @property
    def value(self) -> float:
        return float(np.mean([each.value for row in self.table for each in row]))

    @cached_property
    def resampled(self) -> np.ndarray:
        by_seed = np.array([[each.resampled for each in row] for row in self.table]).mean(1)
        drawn = np.random.default_rng(1).integers(len(by_seed), size=by_seed.shape)
        return np.take_along_axis(by_seed, drawn, 0).mean(0)


class Task(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def file(self) -> str: ...

    @property
    def size(self) -> int: ...

    def sample(self, size: int) -> Self:
        """The task on at most so many items, the same for every model."""

    def score(self, model: Scorable, done: Done = unwatched) -> Score | None:
        """None if the model cannot do it, as an n-gram has no states."""


def compare(score: Score, baseline: Score) -> Mark:
    """By the paired bootstrap (Koehn 2004): a gap whose 95% interval holds 0 is a tie."""
    if (~np.isclose(score.counts, baseline.counts, rtol=1e-5)).any(1).sum() < FEWEST_DIFFERENCES:
        return "tie"
    gains = (score.resampled - baseline.resampled) * (-1 if score.lower_is_better else 1)
    low, high = np.quantile(gains, [0.025, 0.975])
    return "better" if low > 0 else "worse" if high < 0 else "tie"


def some(items: Sequence[T], size: int) -> list[T]:
    """A fixed sample, in order. A larger one holds a smaller."""
    order = list(range(len(items)))
    random.Random(0).shuffle(order)
    return [items[at] for at in sorted(order[:size])]


def _resamples(items: int) -> Iterator[np.ndarray]:
    generator = np.random.default_rng(0)
    return (np.bincount(generator.integers(items, size=items), minlength=items) for _ in range(RESAMPLES))
