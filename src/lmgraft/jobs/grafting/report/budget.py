"""The report's time: how fast a model is here, and how much of each task that pays for."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch

from lmgraft.evaluation.bits import BitsPerByte
from lmgraft.evaluation.chat_loss import ChatLoss
from lmgraft.evaluation.choices import Choices
from lmgraft.evaluation.classifier import Classifier
from lmgraft.evaluation.pairs import MinimalPairs
from lmgraft.evaluation.retrieval import Retrieval
from lmgraft.evaluation.task import Task
from lmgraft.evaluation.translation import LONGEST_TRANSLATION, Translation
from lmgraft.models.pretrained import Pretrained

LEAST_SECONDS, TRAINING_SHARE = 60, 1 / 3
FEWEST_ITEMS, FEWEST_BYTES = 12, 1200  # with less, hardly any gap is more than a tie
TIMED_STEPS = 8
# Operations and bytes of weights a second, of two cores and of a modest GPU. With --steps they stand for the clock.
NOMINAL = {"cpu": (1e11, 1e10), "gpu": (2e13, 2e11)}


@dataclass(frozen=True)
class Pace:
    """In seconds."""

    token: float  # that is read in a batch
    step: float  # of writing one text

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

    def writing(self, rows: int, steps: int) -> float:
        return steps * (self.step + rows * self.token)


class Budget:
    """Seconds, by the clock or, in a run that is to repeat exactly, by what the work should take."""

    def __init__(self, seconds: float, *, timed: bool) -> None:
        self.seconds, self.timed, self._started, self._estimated = seconds, timed, time.monotonic(), 0.0

    @property
    def left(self) -> float:
        return self.seconds - (time.monotonic() - self._started if self.timed else self._estimated)

    def spend(self, estimate: float) -> None:
        self._estimated += estimate


def allowed_seconds(training_seconds: float) -> float:
    return max(LEAST_SECONDS, TRAINING_SHARE * training_seconds)


def step_seconds(model: Pretrained) -> float:
    """The best of a few, as whatever else the machine does can only add to one."""
    state, timings = None, []
    for _ in range(TIMED_STEPS):
        start = time.perf_counter()
        _, state = model.step(torch.tensor([[model.tokenizer.start]]), state)
        timings.append(time.perf_counter() - start)
    return min(timings)


def smallest(task: Task) -> Task:
    return task.sample(_fewest(task))


def affordable(task: Task, model: Pretrained, pace: Pace, seconds: float) -> Task:
    """As much of a task as takes that long, but no less than can mean anything."""
    size = task.size
    while size > _fewest(task) and (needed := cost(task, model, pace)) > seconds:
        size = max(_fewest(task), int(0.95 * size * seconds / needed))
        task = task.sample(size)
    return task


def _fewest(task: Task) -> int:
    return FEWEST_BYTES if isinstance(task, BitsPerByte) else FEWEST_ITEMS


def cost(task: Task, model: Pretrained, pace: Pace) -> float:
    """In seconds."""

    def tokens(texts: Sequence[str]) -> float:
        some = texts[:: len(texts) // 50 + 1]
        return len(texts) * (2 + sum(map(len, model.tokenizer.encode_all(some))) / len(some))

    match task:
        case BitsPerByte():
            head = next(iter(task.text)).text[:2000]
            # Windows overlap, so the layers read each token twice and the output layer once.
            return 1.7 * pace.token * task.size * tokens([head]) / len(head.encode())
        case MinimalPairs():
            texts = list(dict.fromkeys(text for pair in task.pairs for text in pair[:2]))
        case Retrieval():
            texts = [" ".join(pair) for pair in task.pairs[: task.size]]
        case Classifier():
            texts = [each.text for each in (*task.train, *task.test)]
        case Choices():  # letters are read off one pass
            texts = list({f"{q.prompt} {answer[:-1]}": 0 for q in task.questions for answer in q.answers})
        case ChatLoss():
            texts = [" ".join(turn["content"] + " ." * 10 for turn in each) for each in task.conversations]
        case Translation():
            longest = max(tokens([max(side, key=len)]) for side in zip(*task.pairs, strict=True))
            written = min(LONGEST_TRANSLATION, longest)
            examples = tokens([" = ".join(pair) for pair in task.shots])
            return examples * pace.token + pace.writing(task.size, round(1.5 * written)) + longest * pace.step
        case _:
            raise TypeError(task)
    return pace.token * tokens(texts)
