"""One model's pass through the report's tasks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lmgraft.decoding.options import GenerateOptions
from lmgraft.decoding.writing import continue_text
from lmgraft.evaluation.replies import Exchange, chats
from lmgraft.evaluation.task import Done, Score
from lmgraft.jobs.grafting.report.budget import Budget, Pace, affordable, cost, step_seconds
from lmgraft.jobs.grafting.report.chat import Group, affordable_groups, exchanges, writing_cost
from lmgraft.jobs.grafting.report.trials import Trial
from lmgraft.models.pretrained import Pretrained
from lmgraft.training.run import Run

SAMPLE_TOKENS = 40
CHAT_WEIGHT = 10  # writing is slow, and replies are what a chat model is for


@dataclass(frozen=True, kw_only=True)
class Agenda:
    trials: Sequence[Trial]
    groups: Sequence[Group]  # of prompts, for a chat model
    openings: Sequence[str]  # of the samples
    skipped: Sequence[Trial] = ()  # for want of time


@dataclass(frozen=True, kw_only=True)
class Measured:
    scores: list[Score | None]  # of each trial
    exchanges: list[list[Exchange]]  # of each group
    samples: list[str]
    step_seconds: float
    parameters: int
    chats: bool


def measure_within(model: Pretrained, agenda: Agenda, budget: Budget, run: Run) -> tuple[Agenda, Measured]:
    """As much of the agenda as the budget pays for. What the cheap tasks leave of their share goes to the others."""
    run.announce("Report: timing the untouched model")
    pace = Pace.timed(model) if budget.timed else Pace.nominal(model)
    samples, groups = _samples(model, agenda, run), agenda.groups if chats(model) else []
    budget.spend(pace.writing(len(samples), SAMPLE_TOKENS))
    weights = sum(trial.weight for trial in agenda.trials)
    if groups:
        groups = affordable_groups(groups, pace, budget.left * CHAT_WEIGHT / (CHAT_WEIGHT + weights))
    written = exchanges(groups, model, _shown(run, "untouched", "replies"))
    budget.spend(writing_cost(groups, pace))
    done: dict[int, tuple[Trial, Score | None]] = {}
    for at, trial in sorted(enumerate(agenda.trials), key=lambda e: cost(e[1].task, model, pace) / e[1].weight):
        if task := affordable(trial.task, model, pace, budget.left * trial.weight / weights):
            done[at] = replace(trial, task=task), task.score(model, _shown(run, "untouched", trial.label))
            budget.spend(cost(task, model, pace))
        weights -= trial.weight
    skipped = [trial for at, trial in enumerate(agenda.trials) if at not in done]
    agenda = replace(agenda, trials=[done[at][0] for at in sorted(done)], groups=groups, skipped=skipped)
    return agenda, _measured(model, [done[at][1] for at in sorted(done)], written, samples)


def measure(model: Pretrained, agenda: Agenda, run: Run) -> Measured:
    samples, written = (
        _samples(model, agenda, run),
        exchanges(agenda.groups, model, _shown(run, "transferred", "replies")),
    )
    scores = [trial.task.score(model, _shown(run, "transferred", trial.label)) for trial in agenda.trials]
    return _measured(model, scores, written, samples)


def _measured(
    model: Pretrained, scores: list[Score | None], written: list[list[Exchange]], samples: list[str]
) -> Measured:
    return Measured(
        scores=scores,
        exchanges=written,
        samples=samples,
        step_seconds=step_seconds(model),
        parameters=model.network.num_parameters(),
        chats=chats(model),
    )


def _samples(model: Pretrained, agenda: Agenda, run: Run) -> list[str]:
    return continue_text(model, agenda.openings, GenerateOptions(max_tokens=SAMPLE_TOKENS, seed=run.seed))


def _shown(run: Run, model: str, what: str) -> Done:
    return lambda share: run.progress(f"Report, {model} model: {what}", share, "")
