"""What one command's stages share: the budget, the seed, the device, the progress display and the tracker."""

import threading
import time
from dataclasses import dataclass, field, replace
from typing import Self

import torch

from lmgraft.errors import InputError
from lmgraft.models.hardware import choose_device, choose_precision
from lmgraft.training.curves import TRACKER, Tracker
from lmgraft.training.distributed import World, join_world
from lmgraft.training.launcher import launched_with_others
from lmgraft.training.options import TrainingOptions
from lmgraft.training.progress import Progress, silent

FIRST_LOSS_SCALE = 2.0**12  # PyTorch's own is so high that a short run would skip its first steps


@dataclass(frozen=True, kw_only=True)
class Run:
    """Training stops at whichever limit comes first; with neither, when validation stops improving."""

    seed: int = 0
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    precision: torch.dtype = torch.float32
    deadline: float | None = None  # on the clock of time.monotonic
    steps: int | None = None
    started: float = field(default_factory=time.monotonic)
    progress: Progress = silent
    tracker: Tracker = field(default_factory=TRACKER.get)
    world: World = field(default_factory=World)
    starved: threading.Event = field(default_factory=threading.Event)  # time ran out before a stage's first step

    @property
    def seconds_used(self) -> float:
        return time.monotonic() - self.started

    @property
    def seconds_left(self) -> float | None:
        return None if self.deadline is None else max(0.0, self.deadline - time.monotonic())

    def share(self, fraction: float, *, pace: float = 1) -> Self:
        """The run of a stage that may use this fraction of the budget, and takes `pace` steps for the cost of one."""
        left = self.seconds_left
        return replace(
            self,
            deadline=None if left is None else time.monotonic() + fraction * left,
            steps=None if self.steps is None else round(fraction * pace * self.steps),
        )

    def reserve(self, seconds: float) -> Self:
        """The run of a stage that must leave this much time for what follows it."""
        return self if self.deadline is None else replace(self, deadline=self.deadline - seconds)

    def postponed(self, seconds: float) -> Self:
        """The run with this much time not counted, such as that of a download."""
        return replace(self.reserve(-seconds), started=self.started + seconds)

    def alone(self) -> Self:
        """The run of a stage that one process does without the others."""
        return replace(self, world=World())

    def autocast(self) -> torch.autocast:
        half = self.precision != torch.float32
        return torch.autocast(self.device.type, self.precision if half else None, enabled=half)

    def loss_scaler(self) -> torch.amp.GradScaler:
        """Small gradients would be zero in fp16. In other precisions it does nothing."""
        scaled = self.precision == torch.float16
        return torch.amp.GradScaler(self.device.type, FIRST_LOSS_SCALE, growth_interval=200, enabled=scaled)

    def announce(self, stage: str) -> None:
        self.progress(stage, None, "")


def start_run(options: TrainingOptions, *, started: float, progress: Progress, together: bool = False) -> Run:
    """`together` is for a job that can share its work with the other processes of a launch."""
    world, device = World(), choose_device(options.device)
    if together and launched_with_others():
        world, device = join_world(device)
    precision = world.broadcast(choose_precision(options.precision, device, timed=options.timed))
    if precision == torch.float16 and world.shards:
        raise InputError("FSDP cannot train in fp16; add --precision fp32, or choose multi-GPU in Accelerate's config.")
    return Run(
        seed=options.seed,
        device=device,
        precision=precision,
        deadline=None if options.minutes is None else started + 60 * options.minutes,
        steps=options.steps,
        started=started,
        progress=progress,
        world=world,
    )
