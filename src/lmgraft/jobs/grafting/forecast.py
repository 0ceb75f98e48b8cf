"""How long a transfer will take and how much memory, from a short trial of each of its stages."""

import math
import time
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from lmgraft.jobs.grafting.choice import choose
from lmgraft.jobs.grafting.export import export_seconds
from lmgraft.jobs.grafting.footprint import Ends, Shape, memory_needed
from lmgraft.jobs.grafting.losses.replay import READINGS
from lmgraft.jobs.grafting.outcome import Plan
from lmgraft.jobs.grafting.recipe import prepare
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.start.warm_up import WARMING, warm_up_tokens
from lmgraft.jobs.grafting.teacher import TEACHER, TEACHER_SHARE, teacher_run
from lmgraft.jobs.grafting.tokenised import COUNTED_SAMPLE, TOKENISING, VOCABULARY_SAMPLE
from lmgraft.jobs.grafting.training import CHECKS, TRAINING, mixture_of, train
from lmgraft.training import recurrent
from lmgraft.training.checkpoints import TIME_SHARE
from lmgraft.training.loop import steps_between_checks
from lmgraft.training.run import Progress, Run

TRIAL_BUDGET = 40  # steps, of which the teacher takes its usual share
TRIAL_STEPS = 6


@dataclass(frozen=True, kw_only=True)
class Forecast:
    plan: Plan
    steps: int
    seconds: float
    memory_bytes: int


def forecast(setup: Setup, shape: Shape, run: Run) -> Forecast:
    source, material, layout, options = setup.source, setup.material, setup.layout, setup.options
    choice, saving, text = choose(setup, run), export_seconds(source), material.split.train
    sample = text.sample(VOCABULARY_SAMPLE, seed=run.seed)
    material, scale = replace(material, split=replace(material.split, train=sample)), text.size / sample.size

    watch, tried = _Stopwatch(run.progress), min(choice.tokens, TRIAL_BUDGET * layout.tokens)
    trial = replace(run, deadline=None, steps=TRIAL_BUDGET, progress=watch)
    prepared = prepare(replace(setup, material=material), trial, replace(choice, tokens=tried))
    spent = run.seconds_used + (scale - 1) * watch.seconds(TOKENISING)
    if tried:
        times = warm_up_tokens(prepared, choice.tokens) / warm_up_tokens(prepared, tried)
        spent += watch.seconds_of(*WARMING) * (times - 1)
    budget = math.inf if options.minutes is None else 60 * options.minutes
    if choice.guided:
        tokens, pace = min(COUNTED_SAMPLE, round(scale * len(prepared.losses[0]) * layout.context)), watch.pace(TEACHER)
        steps = teacher_run(replace(run, deadline=None), tokens).steps or recurrent.useful_steps(tokens)
        spent -= pace * len(watch.times[TEACHER])
        spent += min(steps * pace, TEACHER_SHARE * max(0, budget - spent))

    trial = replace(trial, steps=TRIAL_STEPS)
    plan, history = train(source, setup.core, prepared, layout, trial, learning_rate=options.learning_rate, checks=1)
    # Sampling a token and reading it again cost two thirds of training on it. The trial paid for the first of them.
    replaying = plan.replay_share / READINGS * 2 / 3 * (1 - tried / max(1, choice.tokens))
    pace, a_pass = watch.pace(TRAINING) * (1 + TIME_SHARE + replaying), scale * len(mixture_of(prepared, layout, run))
    steps = choice.passes * a_pass if options.steps is None else options.steps
    steps = min(steps, max(0, budget - spent - saving) / pace)
    unchecked = steps_between_checks(a_pass, bounded=bool(run.steps or run.deadline))
    spent += saving + history.validation_seconds * (1 + max(min(steps, CHECKS), steps / unchecked))
    steps = min(steps, max(0, budget - spent) / pace)

    inputs = prepared.inputs
    ends = Ends(vocabulary=plan.vocabulary_size, trained=len(inputs.own), tied=prepared.head is inputs)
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

    def seconds_of(self, *stages: str) -> float:
        """From the first report of each to its last."""
        return sum(times[-1] - times[0] for stage in stages if (times := self.times[stage]))

    def seconds(self, stage: str) -> float:
        """Until the next stage reported."""
        began = self.times[stage][0]
        later = (times[0] for times in self.times.values() if times and times[0] > began)
        return min(later, default=time.monotonic()) - began
