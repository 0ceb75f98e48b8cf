"""The rows of race.py that are neither a peer nor a run of the command line."""

import json
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from timeit import repeat
from types import SimpleNamespace

import torch
from torch.optim.optimizer import register_optimizer_step_post_hook
from torch.profiler import ProfilerActivity, profile

import lmgraft
from lmgraft.evaluation.bits import score
from lmgraft.evaluation.suite import read_tasks
from lmgraft.models.hardware import choose_precision
from lmgraft.training.baselines import fit_ngram

WRITTEN_CHARACTERS = 600
PROFILED_STEPS = range(2, 6)
PRODUCTS = {"aten::mm", "aten::addmm", "aten::bmm", "aten::baddbmm"}


def fetch(request: SimpleNamespace) -> dict:
    lmgraft.load_model(request.model)
    return {}


def kneser_ney(request: SimpleNamespace) -> dict:
    """The baseline of a transfer's report. It has nothing to repeat, and so finishes early."""
    split = lmgraft.read_corpus(request.corpus).split()
    model = fit_ngram(split.train, split.validation)
    seconds, texts = time.monotonic() - request.started, {a: b for a, b in request.tests.items() if b.endswith(".txt")}
    bits = {name: [score(model, lmgraft.read_corpus(file).text()).bits_per_byte, 0, 0] for name, file in texts.items()}
    return {"seconds": seconds, "scores": bits}


def meaning(request: SimpleNamespace) -> dict:
    """Apart from the other scores, as it takes as long as all of them."""
    model, names = lmgraft.load_model(request.folder), {"retrieval": "Translations", "classifier": "Topics"}
    scores = {names[task.name]: task.score(model) for task in read_tasks(**request.meaning) if task.name in names}
    return {"scores": {name: [each.value, *each.interval] for name, each in scores.items()}}


def step(request: SimpleNamespace) -> dict:
    """The time of a few whole steps of a default transfer on the CPU, and how much of it the matrix products took."""
    profiler, marks = profile(activities=[ProfilerActivity.CPU]), []

    def after_step(optimizer, *_) -> None:
        if isinstance(optimizer, torch.optim.AdamW):
            marks.append(time.perf_counter())
            if len(marks) == PROFILED_STEPS.start:
                profiler.start()
                marks[-1] = time.perf_counter()
            elif len(marks) == PROFILED_STEPS.stop:
                profiler.stop()
                raise KeyboardInterrupt

    options = lmgraft.TransferOptions(steps=40, vocabulary_size=2000, device="cpu")
    with register_optimizer_step_post_hook(after_step), suppress(KeyboardInterrupt):
        lmgraft.transfer(request.model, request.corpus, out=Path(request.scratch, "model"), options=options)
    products = sum(each.self_cpu_time_total for each in profiler.key_averages() if each.key in PRODUCTS) / 1e6
    precision = choose_precision("auto", torch.device("cpu"), timed=False)
    return {"share": products / (marks[-1] - marks[PROFILED_STEPS.start - 1]), "precision": str(precision)}


def writing(request: SimpleNamespace) -> dict:
    """Characters a second, as each model steps through the same news. Left free, the source writes English."""
    text = lmgraft.read_corpus(request.tests["News"]).text()[:WRITTEN_CHARACTERS]

    def write(model) -> None:
        state = None
        for token in model.tokenizer.encode(text):
            log_probs, state = model.step(torch.tensor([[token]]), state)
            log_probs.exp().multinomial(1)

    models = {"source": request.model, "ours": request.folder}
    seconds = {
        key: min(repeat(partial(write, lmgraft.load_model(name)), number=1, repeat=2)) for key, name in models.items()
    }
    return {key: len(text) / each for key, each in seconds.items()}


if __name__ == "__main__":
    asked = SimpleNamespace(**json.loads(sys.argv[1]))
    jobs = {job.__name__: job for job in (fetch, kneser_ney, meaning, step, writing)}
    Path(asked.scratch, "result.json").write_text(json.dumps(jobs[asked.job](asked)))
