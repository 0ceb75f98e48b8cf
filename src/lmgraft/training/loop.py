"""The training loop: schedule, precision, several processes, validation and checkpoints."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from lmgraft.errors import InputError
from lmgraft.training.averaging import Average
from lmgraft.training.checkpoints import Checkpoints
from lmgraft.training.curves import Curve
from lmgraft.training.history import History, Point, Validation
from lmgraft.training.run import Run
from lmgraft.training.sharding import local
from lmgraft.training.signals import caught_interrupt

B = TypeVar("B")
P = TypeVar("P")
B_co = TypeVar("B_co", covariant=True)

WARMUP_STEPS, LONGEST_WARMUP = 10, 500
SHORT_WARMUP = 0.3  # of a run in which WARMUP_STEPS would be more
UNWATCHED_STEPS = 10  # on a GPU, which would fall idle each time that the loss is read
LONGEST_UNCHECKED = 500  # steps, where there is no budget to divide


class Batches(Protocol[B_co]):
    def __len__(self) -> int:
        """Steps in one epoch."""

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
    epochs: float  # the most that are of use; a number of steps overrides it
    warm_up: float | None = None  # the first share of training, in which the learning rate rises; else ten steps
    decay: float = 0.7  # the last share of training, in which the learning rate falls to zero
    checks: int = 6  # validations after the first, at least
    # Validations in a row without improvement, each of which halves the rate, before training stops. With None, the
    # schedule runs to its end, with no more than `checks` validations.
    patience: int | None = 3
    averaged: bool = False  # validate and keep a running mean of the weights; not for use with checkpoints
    largest_gradient: float | None = None  # a longer one is scaled down to this norm


def _whole(batch: Any) -> list[Any]:
    return [batch]


def fit(
    module: nn.Module,
    batches: Batches[B],
    loss: Callable[[nn.Module, P], Tensor],
    *,
    validate: Callable[[], float | Validation],
    schedule: Schedule,
    run: Run,
    micro_batches: Callable[[B], Sequence[P]] = _whole,
    checkpoints: Checkpoints | None = None,
    interruptible: bool = False,
    before_step: Callable[[float], None] | None = None,
) -> History:
    """Train `module`, and leave it in evaluation mode with the weights that validated lowest.

    `micro_batches` gives this process's share of a batch. Their losses are added, and the processes' averaged.
    With `checkpoints`, training goes on from the last one, and Ctrl-C writes one. Then, or if `interruptible`, Ctrl-C
    ends training in good order. SIGTERM does the same. `before_step` is told the share of the budget that is spent.
    """
    groups = [
        {"params": list(group.parameters), "lr": group.learning_rate, "weight_decay": group.weight_decay}
        for group in schedule.groups
    ]
    optimizer, scaler = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True), run.loss_scaler()
    trained = [parameter for group in schedule.groups for parameter in group.parameters]
    mean = Average(trained if schedule.averaged else [])
    curve = run.tracker(schedule.stage)
    replica, judge = run.world.replicate(module, run.device), _Judge(module, trained, mean, validate, curve, run)
    if checkpoints:
        checkpoints.tensors |= _state(trained, judge.best, optimizer)

    with caught_interrupt(interruptible or checkpoints is not None) as interrupt:
        if not (history := checkpoints and checkpoints.restore()):
            judge.check(history := History())
            history.budget_seconds = run.reserve(history.validation_seconds).seconds_left
        module.train()
        budget = _Budget(run.reserve(history.validation_seconds), schedule.epochs * len(batches), history)
        longest_unchecked = max(20, len(batches) if budget.bounded else min(len(batches), LONGEST_UNCHECKED))
        average, latest = None, 0.0
        while (done := run.world.broadcast(budget.done(step := history.step))) < 1:
            unchecked = step - history.points[-1].step
            overdue = schedule.patience and unchecked >= longest_unchecked
            if unchecked and (done - history.checked >= 1 / schedule.checks or overdue):
                judge.check(history)
                history.checked = done
                if schedule.patience and history.since_best >= schedule.patience and run.steps is None:
                    history.stop = "plateau"
                    break
            if before_step:
                before_step(done)
            value = _backward(replica, micro_batches(batches[step]), loss, scaler, run)
            due = checkpoints is not None and run.world.is_main and checkpoints.due()
            interrupted, saving = run.world.mean(interrupt.is_set(), due)
            if watched := run.device.type == "cpu" or saving or interrupted or step % UNWATCHED_STEPS == 0:
                (latest,) = run.world.mean(value.item())
            if not math.isfinite(latest):
                way_on = ", and add --resume to go on from the last good checkpoint" if checkpoints else ""
                raise InputError(
                    f"{schedule.stage}: the loss became {latest} at step {step}; lower --learning-rate{way_on}."
                )
            # Saved before the update, the weights are known to give a finite loss.
            if checkpoints and (saving or interrupted):
                checkpoints.save(history)
            if interrupted:
                history.stop = "interrupted"
                break
            rate = min(budget.warmth(step, done, schedule.warm_up), 1, (1 - done) / schedule.decay)
            rate /= 2**history.since_best if schedule.patience else 1
            for settings, group in zip(optimizer.param_groups, schedule.groups, strict=True):
                settings["lr"] = group.learning_rate * rate
            run.world.average_gradients(trained)
            scaler.unscale_(optimizer)
            if schedule.largest_gradient:
                _clip(trained, schedule.largest_gradient)
            scaler.step(optimizer)
            scaler.update()
            mean.update()
            optimizer.zero_grad()
            history.step += 1
            if watched:
                curve("loss", history.step, latest)
            average = latest if average is None else 0.9 * average + 0.1 * latest
            run.progress(schedule.stage, done, f"loss {average:.2f}")
        else:
            history.stop = "passes" if history.step >= budget.steps and run.steps is None else "budget"
            if budget.steps and not history.step:
                run.starved.set()

        optimizer.zero_grad()
        if history.step > history.points[-1].step:
            judge.check(history)
    judge.restore()
    return history


def _backward(
    module: nn.Module,
    micro_batches: Sequence[P],
    loss: Callable[[nn.Module, P], Tensor],
    scaler: torch.amp.GradScaler,
    run: Run,
) -> Tensor:
    total = torch.zeros((), device=run.device)
    for number, batch in enumerate(micro_batches, 1):
        last = number == len(micro_batches)
        with module.no_sync() if isinstance(module, DistributedDataParallel) and not last else nullcontext():
            with run.autocast():
                value = loss(module, batch)
            scaler.scale(value).backward()
        total += value.detach()
    return total


@torch.no_grad()
def _clip(trained: list[Tensor], largest: float) -> None:
    """PyTorch takes no norm of sharded gradients together with whole ones, so each kind has its own first."""
    whole, shards = ([each for each in trained if hasattr(each, "to_local") == kind] for kind in (False, True))
    norm = nn.utils.get_total_norm([each.grad for each in whole if each.grad is not None])
    if gradients := [each.grad for each in shards if each.grad is not None]:
        norm = norm.hypot(nn.utils.get_total_norm(gradients).full_tensor())  # type: ignore[attr-defined]
    for parameters in filter(None, (whole, shards)):
        nn.utils.clip_grads_with_norm_(parameters, largest, norm)


def _state(trained: list[Tensor], best: list[Tensor], optimizer: torch.optim.Optimizer) -> dict[str, Tensor]:
    """Every tensor that training changes. Adam makes its own at the first step, too late for a checkpoint to fill."""
    tensors: dict[str, Tensor] = {}
    for number, (parameter, kept) in enumerate(zip(trained, best, strict=True)):
        moments = {name: torch.zeros_like(parameter) for name in ("exp_avg", "exp_avg_sq")}
        optimizer.state[parameter] = {"step": torch.zeros((), device=parameter.device), **moments}
        named = {"weights": parameter, "best": kept, **optimizer.state[parameter]}
        tensors |= {f"{number}.{name}": tensor for name, tensor in named.items()}
    return tensors


class _Budget:
    def __init__(self, run: Run, useful_steps: float, history: History) -> None:
        self.run = run
        self.steps = useful_steps if run.steps is None else run.steps
        self.seconds = history.budget_seconds
        self.bounded = run.steps is not None or self.seconds is not None

    def warmth(self, step: int, done: float, share: float | None) -> float:
        """The learning rate's factor while it rises. Adam's first steps are its largest, so they stay small."""
        if share is None:
            return (step + 1) / WARMUP_STEPS
        by_share = max(done / share, (step + 1) / min(max(share * self.steps, 2), LONGEST_WARMUP))
        return min(by_share, max((step + 1) / WARMUP_STEPS, done / SHORT_WARMUP))

    def done(self, step: int) -> float:
        """The share that is spent, of the steps or of the time."""
        if step >= self.steps or (left := self.run.seconds_left) == 0:
            return 1.0
        # Given steps, the clock may end training, but has no say in the learning rate before that.
        if left is None or not self.seconds or self.run.steps is not None:
            return step / self.steps
        return max(step / self.steps, 1 - left / self.seconds)


class _Judge:
    """Validates, and remembers the best weights."""

    @torch.no_grad()
    def __init__(
        self,
        module: nn.Module,
        trained: list[Tensor],
        mean: Average,
        validate: Callable[[], float | Validation],
        curve: Curve,
        run: Run,
    ) -> None:
        self.module, self.trained, self.mean, self.validate, self.run = module, trained, mean, validate, run
        self.curve = curve
        self.best = [local(parameter).to("cpu", copy=True) for parameter in trained]

    @torch.no_grad()
    def check(self, history: History) -> None:
        start = time.monotonic()
        self.module.eval()
        self.mean.swap()
        with self.run.autocast():
            found = self.run.world.broadcast(self.validate())
        value, penalty = found if isinstance(found, Validation) else Validation(found)
        self.module.train()
        if not history.points or value + penalty < history.best.validation + history.best.penalty:
            for kept, parameter in zip(self.best, self.trained, strict=True):
                kept.copy_(local(parameter))
        self.mean.swap()
        history.points.append(Point(history.step, self.run.seconds_used, value, penalty))
        self.curve("validation", history.step, value)
        history.validation_seconds = time.monotonic() - start

    @torch.no_grad()
    def restore(self) -> None:
        for kept, parameter in zip(self.best, self.trained, strict=True):
            local(parameter).copy_(kept)
        self.module.eval()
