"""One model's pass through the report's tasks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lmgraft.decoding.options import GenerateOptions
from lmgraft.decoding.writing import continue_text
from lmgraft.evaluation.bits import BitsPerByte
from lmgraft.evaluation.replies import Exchange, chats
from lmgraft.evaluation.task import Done, Score
from lmgraft.jobs.grafting.report.budget import Budget, Pace, affordable, cost, smallest, step_seconds
from lmgraft.jobs.grafting.report.chat import Group, affordable_groups, exchanges, writing_cost
from lmgraft.jobs.grafting.report.trials import Trial
from lmgraft.models.pretrained import Pretrained
from lmgraft.training.run import Run

FEWEST_SAMPLE_TOKENS, MOST_SAMPLE_TOKENS, SAMPLES_SHARE = 12, 50, 0.08
LEAST_SHARE = 0.8  # of the time may go to giving each task its smallest sample
CHAT_WEIGHT = 10  # writing is slow, and replies are what a chat model is for


@dataclass(frozen=True, kw_only=True)
class Agenda:
    trials: Sequence[Trial]
    groups: Sequence[Group]  # of prompts, for a chat model
    openings: Sequence[str]  # of the samples
    sample_tokens: int = MOST_SAMPLE_TOKENS
    skipped: Sequence[Trial] = ()  # for want of time


@dataclass(frozen=True, kw_only=True)
class Measured:
    scores: list[Score | None]  # of each trial
    exchanges: list[list[Exchange]]  # of each group
    samples: list[str]
    step_seconds: float
    parameters: int  # that a step multiplies
    chats: bool


def measure_within(model: Pretrained, agenda: Agenda, budget: Budget, run: Run) -> tuple[Agenda, Measured]:
    """As much of the agenda as the budget pays for. What the cheap tasks leave of their share goes to the others."""
    run.announce("Report: timing the untouched model")
    pace = Pace.timed(model) if budget.timed else Pace.nominal(model)
    tokens = int(SAMPLES_SHARE * budget.left / pace.writing(len(agenda.openings), 1))
    agenda = replace(agenda, sample_tokens=min(MOST_SAMPLE_TOKENS, max(FEWEST_SAMPLE_TOKENS, tokens)))
    samples, groups = _samples(model, agenda, run), agenda.groups if chats(model) else []
    budget.spend(pace.writing(len(samples), agenda.sample_tokens))
    if groups:
        share = CHAT_WEIGHT / (CHAT_WEIGHT + sum(trial.weight for trial in agenda.trials))
        groups = affordable_groups(groups, pace, share * budget.left)
    written = exchanges(groups, model, _shown(run, "untouched", "replies"))
    budget.spend(writing_cost(groups, pace))

    trials, scores = dict(enumerate(agenda.trials)), {}
    waiting = _chosen(trials, model, pace, budget.left)
    while waiting:
        at = min(waiting, key=lambda at: cost(trials[at].task, model, pace) / trials[at].weight)
        spare = max(0, budget.left - sum(waiting.values())) * trials[at].weight / sum(trials[n].weight for n in waiting)
        task = affordable(trials[at].task, model, pace, waiting.pop(at) + spare)
        trials[at], scores[at] = (
            replace(trials[at], task=task),
            task.score(model, _shown(run, "untouched", trials[at].label)),
        )
        budget.spend(cost(task, model, pace))
    skipped = [trial for at, trial in trials.items() if at not in scores]
    agenda = replace(agenda, trials=[trials[at] for at in sorted(scores)], groups=groups, skipped=skipped)
    return agenda, _measured(model, [scores[at] for at in sorted(scores)], written, samples)


def _chosen(trials: dict[int, Trial], model: Pretrained, pace: Pace, seconds: float) -> dict[int, float]:
    """The least seconds of each trial that is run. The dearest go first, but no text, and no aspect's last trial."""
    least = {at: cost(smallest(trial.task), model, pace) for at, trial in trials.items()}
    for at in sorted(least, key=least.__getitem__, reverse=True):
        is_last = sum(trials[other].aspect == trials[at].aspect for other in least) == 1
        if sum(least.values()) > LEAST_SHARE * seconds and not is_last and not isinstance(trials[at].task, BitsPerByte):
            del least[at]
    return least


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
        parameters=multiplied_parameters(model),
        chats=chats(model),
    )


def multiplied_parameters(model: Pretrained) -> int:
    """Input rows are only looked up, so a head that is untied from them makes no step slower."""
    inputs, head = model.network.get_input_embeddings().weight, model.network.get_output_embeddings().weight
    return model.network.num_parameters() - inputs.numel() * (inputs is not head)


def _samples(model: Pretrained, agenda: Agenda, run: Run) -> list[str]:
    return continue_text(model, agenda.openings, GenerateOptions(max_tokens=agenda.sample_tokens, seed=run.seed))


def _shown(run: Run, model: str, what: str) -> Done:
    return lambda share: run.progress(f"Report, {model} model: {what}", share, "")
