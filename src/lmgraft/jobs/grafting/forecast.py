"""How long a transfer will take and how much memory, from a short trial of each of its stages."""

import math
import time
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from statistics import median

from lmgraft.jobs.grafting.core import find_core
from lmgraft.jobs.grafting.export import export_seconds
from lmgraft.jobs.grafting.footprint import Ends, Layout, Shape, memory_needed
from lmgraft.jobs.grafting.material import Material
from lmgraft.jobs.grafting.options import TransferOptions
from lmgraft.jobs.grafting.outcome import Plan
from lmgraft.jobs.grafting.prepared import Setup
from lmgraft.jobs.grafting.recipe import TEACHER_SAMPLE, TOKENISING, VOCABULARY_SAMPLE, gather_evidence, prepare
from lmgraft.jobs.grafting.teacher import TEACHER, teacher_run
from lmgraft.jobs.grafting.training import TRAINING, mixture_of, train
from lmgraft.models.pretrained import Pretrained
from lmgraft.training import recurrent
from lmgraft.training.checkpoints import TIME_SHARE
from lmgraft.training.loop import Schedule, steps_between_checks
from lmgraft.training.run import Progress, Run

TRIAL_BUDGET = 40  # steps, of which the teacher takes its usual share
TRIAL_STEPS = 6


@dataclass(frozen=True, kw_only=True)
class Forecast:
    plan: Plan
    steps: int
    seconds: float
    memory_bytes: int


def forecast(
    source: Pretrained,
    material: Material,
    shape: Shape,
    layout: Layout,
    options: TransferOptions,
    run: Run,
    folder: Path,
) -> Forecast:
    core, saving = find_core(source, layout.context), export_seconds(source)
    evidence = gather_evidence(source, material, layout, run)
    text = material.split.train
    sample = text.sample(VOCABULARY_SAMPLE, seed=run.seed)
    material, scale = replace(material, split=replace(material.split, train=sample)), text.size / sample.size

    watch = _Stopwatch(run.progress)
    trial = replace(run, deadline=None, steps=TRIAL_BUDGET, progress=watch)
    prepared = prepare(
        Setup(source=source, core=core, material=material, options=options, layout=layout, folder=folder),
        evidence,
        trial,
    )
    prepared = replace(prepared, validation=prepared.validation.to(run.device))
    choice, pace = prepared.choice, watch.pace(TEACHER)
    spent = run.seconds_used + (scale - 1) * watch.seconds(TOKENISING) - pace * len(watch.times[TEACHER])
    budget = math.inf if options.minutes is None else 60 * options.minutes
    tokens = min(TEACHER_SAMPLE, round(scale * len(prepared.losses[0]) * layout.context))
    teacher = teacher_run(replace(run, deadline=None), tokens, choice)
    teacher_steps = recurrent.useful_steps(tokens) if teacher.steps is None else teacher.steps
    spent += min(teacher_steps * pace, choice.teacher_share * max(0, budget - spent))

    trial = replace(trial, steps=TRIAL_STEPS)
    plan, history = train(source, core, prepared, layout, trial, learning_rate=options.learning_rate, checks=1)
    pace, a_pass = watch.pace(TRAINING) * (1 + TIME_SHARE), scale * len(mixture_of(prepared, layout, run))
    steps = choice.passes * a_pass if options.steps is None else options.steps
    steps = min(steps, max(0, budget - spent - saving) / pace)
    unchecked = steps_between_checks(a_pass, bounded=bool(run.steps or run.deadline))
    spent += saving + history.validation_seconds * (1 + max(min(steps, Schedule.checks), steps / unchecked))
    steps = min(steps, max(0, budget - spent) / pace)

    ends = Ends(
        vocabulary=plan.vocabulary_size, trained=len(prepared.inputs.own), tied=prepared.head is prepared.inputs
    )
    memory = memory_needed(shape, ends, layout, run)
    return Forecast(plan=plan, steps=round(steps), seconds=spent + steps * pace, memory_bytes=memory)


class _Stopwatch:
    """A progress display that notes when each stage reports, which one that trains does after every step."""

    def __init__(self, show: Progress) -> None:
        self.show = show
        self.times: dict[str, list[float]] = defaultdict(list)

    def __call__(self, stage: str, done: float | None, note: str) -> None:
        self.times[stage].append(time.monotonic())
        self.show(f"Trial: {stage.lower()}", done, note)

    def pace(self, stage: str) -> float:
        """Seconds a step."""
        return median(later - earlier for earlier, later in pairwise(self.times[stage]))

    def seconds(self, stage: str) -> float:
        """Until the next stage reported."""
        began = self.times[stage][0]
        return min(times[0] for times in self.times.values() if times[0] > began) - began
