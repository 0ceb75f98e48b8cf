"""How much of each test the report has time for."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import torch

from lmgraft.evaluation.bits import BitsPerByte
from lmgraft.evaluation.classifier import Classifier
from lmgraft.evaluation.replies import Replies
from lmgraft.evaluation.suite import items_of
from lmgraft.evaluation.task import Task
from lmgraft.evaluation.translation import LONGEST_TRANSLATION, Translation
from lmgraft.jobs.grafting.report.trials import Trial
from lmgraft.models.pretrained import Pretrained

FEWEST_ITEMS, FEWEST_BYTES = 12, 1200  # with less, hardly any gap is more than a tie
SHORTEST_REPLY, PROMPT_TOKENS = 64, 30  # prompts differ in length by about the latter
# Operations and bytes of weights a second, of two cores and of a modest GPU. With --steps they stand for the clock.
NOMINAL = {"cpu": (1e11, 1e10), "gpu": (2e13, 2e11)}


@dataclass(frozen=True)
class Speed:
    """In seconds."""

    token: float  # that is read in a batch
    step: float  # of generating one text

    @classmethod
    def timed(cls, model: Pretrained) -> Self:
        step, tokens = step_seconds(model), min(model.tokens_at_once // 4, 8192)
        start = time.perf_counter()
        model.log_probs(torch.zeros(tokens, dtype=torch.long))
        return cls((time.perf_counter() - start) / tokens, step)

    @classmethod
    def nominal(cls, model: Pretrained) -> Self:
        operations, bandwidth = NOMINAL["cpu" if model.network.device.type == "cpu" else "gpu"]
        parameters = model.network.num_parameters()
        return cls(2 * parameters / operations + 1e-5, parameters * model.network.dtype.itemsize / bandwidth + 2e-3)

    def generating(self, texts: int, tokens: float) -> float:
        return tokens * (self.step + texts * self.token)


def step_seconds(model: Pretrained) -> float:
    """The best of a few, as whatever else the machine does can only add to one."""
    state, timings = None, []
    for _ in range(8):
        start = time.perf_counter()
        _, state = model.step(torch.tensor([[model.tokenizer.start]]), state)
        timings.append(time.perf_counter() - start)
    return min(timings)


def within(seconds: float, trials: Sequence[Trial], model: Pretrained, speed: Speed) -> list[Trial]:
    """Each trial gets its smallest sample and, by its weight, a share of the rest that the cheaper ones leave."""
    least = [cost(affordable(trial.task, model, speed, 0), model, speed) for trial in trials]
    # Generating is slow, and the smallest samples of that alone would leave nothing for the tests that only read.
    spare = max(0, seconds / 3, seconds - sum(least))
    weights, sampled = sum(trial.weight for trial in trials), list(trials)
    for at in sorted(range(len(trials)), key=lambda at: cost(trials[at].task, model, speed) / trials[at].weight):
        task = affordable(trials[at].task, model, speed, least[at] + spare * trials[at].weight / weights)
        spare, weights = spare + least[at] - cost(task, model, speed), weights - trials[at].weight
        sampled[at] = replace(trials[at], task=task)
    return sampled


def affordable(task: Task, model: Pretrained, speed: Speed, seconds: float) -> Task:
    """As much of a task as takes that long, but no less than can mean anything. Replies are cut last."""
    fewest, size = FEWEST_BYTES if isinstance(task, BitsPerByte) else FEWEST_ITEMS, task.size
    while (needed := cost(task, model, speed)) > seconds:
        if size > fewest:
            task = task.sample(size := max(fewest, int(0.95 * size * seconds / needed)))
        elif isinstance(task, Replies) and task.prompts.longest > SHORTEST_REPLY:
            task = replace(task, prompts=replace(task.prompts, longest=task.prompts.longest // 2))
        else:
            break
    return task


def cost(task: Task, model: Pretrained, speed: Speed) -> float:
    """In seconds."""

    def tokens(texts: Sequence[str]) -> float:
        some = texts[:: len(texts) // 50 + 1]
        return len(texts) * (2 + sum(map(len, model.tokenizer.encode_all(some))) / len(some))

    match task:
        case BitsPerByte():
            head = next(iter(task.text)).text[:2000]
            # Windows overlap, so the layers read each token twice and the output layer once.
            return 1.7 * speed.token * task.size * tokens([head]) / len(head.encode())
        case Replies():
            return speed.generating(task.size, task.prompts.longest + PROMPT_TOKENS)
        case Translation():
            longest = max(tokens([max(side, key=len)]) for side in zip(*task.pairs, strict=True))
            examples = tokens([" = ".join(pair) for pair in task.shots]) * speed.token + longest * speed.step
            return examples + speed.generating(task.size, 1.5 * min(LONGEST_TRANSLATION, longest))
        case Classifier():
            return speed.token * tokens([each.text for each in (*task.train, *task.test)])
    # A minimal pair is two sentences, a question is read with each answer, and a conversation in its template.
    return speed.token * tokens(items_of(task)[: task.size]) * (1 if task.name == "retrieval" else 2)
