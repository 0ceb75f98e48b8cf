"""The training loop: schedule, precision, validation and the best checkpoint."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol, TypeVar

import torch
from accelerate import Accelerator
from torch import Tensor, nn

from lmgraft.errors import InputError
from lmgraft.training.run import Run

B = TypeVar("B")
B_co = TypeVar("B_co", covariant=True)
Stop = Literal["budget", "passes", "plateau"]

WARMUP_STEPS = 10
SETBACKS = 3  # validations in a row that bring no improvement, before training stops
LONGEST_UNCHECKED = 500  # steps, where there is no budget to divide


class Batches(Protocol[B_co]):
    def __len__(self) -> int:
        """Steps in one pass over the data."""

    def __getitem__(self, step: int) -> B_co: ...


@dataclass(frozen=True)
class Group:
    parameters: Sequence[Tensor]
    learning_rate: float
    weight_decay: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Schedule:
    stage: str  # as the progress display names it
    groups: Sequence[Group]
    passes: float  # the most that are of use; a number of steps overrides it
    decay: float = 0.7  # the last share of training, in which the learning rate falls to zero
    checks: int = 6  # validations after the first, at least


@dataclass(frozen=True)
class Point:
    step: int
    seconds: float  # since the command began
    validation: float


@dataclass
class History:
    points: list[Point] = field(default_factory=list)
    stop: Stop = "budget"

    @property
    def best(self) -> Point:
        return min(self.points, key=lambda point: point.validation)


def fit(
    module: nn.Module,
    batches: Batches[B],
    loss: Callable[[nn.Module, B], Tensor],
    *,
    validate: Callable[[], float],
    schedule: Schedule,
    run: Run,
) -> History:
    """Train `module`, and leave it in evaluation mode with the weights that validated lowest."""
    groups = [
        {"params": list(group.parameters), "lr": group.learning_rate, "weight_decay": group.weight_decay}
        for group in schedule.groups
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    accelerator = Accelerator(cpu=run.device.type == "cpu", device_placement=False, mixed_precision="no")
    prepared = accelerator.prepare(module)
    judge = _Judge(module, validate, run)
    judge.check(0)
    budget = _Budget(run.reserve(judge.seconds), schedule.passes * len(batches))
    longest_unchecked = max(len(batches), 20) if budget.bounded else min(max(len(batches), 20), LONGEST_UNCHECKED)

    step, checked, average = 0, 0.0, None
    while (done := budget.done(step)) < 1:
        if done - checked >= 1 / schedule.checks or step - judge.history.points[-1].step >= longest_unchecked:
            judge.check(step)
            checked = done
            if judge.setbacks >= SETBACKS and run.steps is None:
                break
        rate = min((step + 1) / WARMUP_STEPS, 1, (1 - done) / schedule.decay) * judge.caution
        for settings, group in zip(optimizer.param_groups, schedule.groups, strict=True):
            settings["lr"] = group.learning_rate * rate
        with run.autocast():
            value = loss(prepared, batches[step])
        if not math.isfinite(latest := value.item()):
            raise InputError(f"{schedule.stage}: the loss became {latest} at step {step}; lower --learning-rate.")
        accelerator.backward(value)
        optimizer.step()
        optimizer.zero_grad()
        step += 1
        average = latest if average is None else 0.9 * average + 0.1 * latest
        run.progress(schedule.stage, done, f"loss {average:.2f}")

    if step > judge.history.points[-1].step:
        judge.check(step)
    judge.restore()
    judge.history.stop = "plateau" if done < 1 else "passes" if step >= budget.steps and run.steps is None else "budget"
    return judge.history


class _Budget:
    def __init__(self, run: Run, useful_steps: float) -> None:
        self.run = run
        self.steps = useful_steps if run.steps is None else run.steps
        self.seconds = run.seconds_left
        self.bounded = run.steps is not None or self.seconds is not None

    def done(self, step: int) -> float:
        """The share that is spent, of the steps or of the time."""
        if step >= self.steps or (left := self.run.seconds_left) == 0:
            return 1.0
        # Given steps, the clock may end training, but has no say in the learning rate before that.
        if left is None or self.seconds is None or self.run.steps is not None:
            return step / self.steps
        return max(step / self.steps, 1 - left / self.seconds)


class _Judge:
    """Validates, remembers the best weights, and halves the learning rate after each setback."""

    def __init__(self, module: nn.Module, validate: Callable[[], float], run: Run) -> None:
        self.module, self.validate, self.run = module, validate, run
        self.trained = [parameter for parameter in module.parameters() if parameter.requires_grad]
        self.best = [parameter.detach().to("cpu", copy=True) for parameter in self.trained]
        self.history = History()
        self.seconds = 0.0  # that one validation takes
        self.setbacks = 0
        self.caution = 1.0

    @torch.no_grad()
    def check(self, step: int) -> None:
        start = time.monotonic()
        self.module.eval()
        with self.run.autocast():
            value = self.validate()
        self.module.train()
        if not self.history.points or value < self.history.best.validation:
            self.setbacks = 0
            for kept, parameter in zip(self.best, self.trained, strict=True):
                kept.copy_(parameter)
        else:
            self.setbacks += 1
            self.caution /= 2
        self.history.points.append(Point(step, self.run.seconds_used, value))
        self.seconds = time.monotonic() - start

    @torch.no_grad()
    def restore(self) -> None:
        for kept, parameter in zip(self.best, self.trained, strict=True):
            parameter.copy_(kept)
        self.module.eval()
