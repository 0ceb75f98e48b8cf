"""The rows of race.py that are neither a peer nor a run of the command line."""

import json
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from timeit import repeat
from types import SimpleNamespace

import torch
from torch.optim.optimizer import register_optimizer_step_post_hook
from torch.utils.flop_counter import FlopCounterMode

import lmgraft
from lmgraft.evaluation.bits import score
from lmgraft.training.baselines import fit_lstm, fit_ngram
from lmgraft.training.options import TrainingOptions
from lmgraft.training.run import silent, start_run

WRITTEN_CHARACTERS = 600


def fetch(request: SimpleNamespace) -> dict:
    lmgraft.load_model(request.model)
    return {}


def untrained(request: SimpleNamespace) -> dict:
    """The source's shape and tokenizer, with random weights."""
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    torch.manual_seed(0)
    folder = Path(request.scratch, "untrained")
    AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(request.model)).save_pretrained(folder)
    AutoTokenizer.from_pretrained(request.model).save_pretrained(folder)
    return {"folder": str(folder)}


def baseline(request: SimpleNamespace) -> dict:
    """Either may finish early: Kneser-Ney has nothing to repeat, and the LSTM stops once it overfits."""
    run = start_run(TrainingOptions(minutes=request.seconds / 60), started=request.started, progress=silent)
    split = lmgraft.read_corpus(request.corpus).split()
    texts = split.train, split.validation
    model = fit_lstm(*texts, run) if request.job == "lstm" else fit_ngram(*texts)
    return {
        "seconds": run.seconds_used,
        "bits": [score(model, lmgraft.read_corpus(test).text()).bits_per_byte for test in request.tests],
    }


def transfer(request: SimpleNamespace, steps: int) -> lmgraft.TransferResult:
    options, out = lmgraft.TransferOptions(steps=steps, vocabulary="replace"), Path(request.scratch, "model")
    return lmgraft.transfer(request.model, request.corpus, out=out, options=options, report=False, overwrite=True)


def step(request: SimpleNamespace) -> dict:
    """The matrix products that PyTorch counts in a training step, over its time, beside one large product alone."""

    def per_step(meter: Callable[[], float]) -> tuple[float, str]:
        readings = defaultdict(list)
        hook = register_optimizer_step_post_hook(lambda optimizer, *_: readings[optimizer].append(meter()))
        precision = transfer(request, steps=max(4, round(request.seconds / 15))).plan.precision
        hook.remove()
        *_, last = readings.values()  # the pilot's optimiser comes first
        return median(after - before for before, after in pairwise(last)), precision

    seconds, precision = per_step(time.perf_counter)
    with FlopCounterMode(display=False) as counter:  # it slows the steps, so it has a run of its own
        operations, _ = per_step(counter.get_total_flops)
    rates = []
    for size in (1024, 2048):
        left, right = torch.randn(2, size, size).to(torch.bfloat16 if precision == "bf16" else torch.float32)
        rates.append(2 * size**3 / min(repeat(partial(torch.mm, left, right), number=1, repeat=8)))
    return {"step_rate": operations / seconds, "matmul_rate": max(rates), "precision": precision}


def writing(request: SimpleNamespace) -> dict:
    """Characters a second, as each model steps through the same target text. Left free, the source writes English."""
    text = lmgraft.read_corpus(request.tests[0]).text()[:WRITTEN_CHARACTERS]
    models = {"source": request.model, "ours": transfer(request, steps=0).out}  # training does not change the speed

    def write(model) -> None:
        state = None
        for token in model.tokenizer.encode(text):
            log_probs, state = model.step(torch.tensor([[token]]), state)
            log_probs.exp().multinomial(1)

    seconds = {
        key: min(repeat(partial(write, lmgraft.load_model(name)), number=1, repeat=2)) for key, name in models.items()
    }
    return {key: len(text) / each for key, each in seconds.items()}


if __name__ == "__main__":
    asked = SimpleNamespace(**json.loads(sys.argv[1]))
    jobs = {"lstm": baseline, "kneser-ney": baseline} | {job.__name__: job for job in (fetch, untrained, step, writing)}
    Path(asked.scratch, "result.json").write_text(json.dumps(jobs[asked.job](asked)))
