"""The peer of two benchmarks: Hugging Face's Trainer on a corpus with a tenth of English text, or on sentence pairs.

It gets lmgraft's split, context, batch and mixed precision, a fused optimiser, no dropout, and a
learning rate that falls to zero at the end. The rate is the best of short trials on validation text, which are not
counted in its time. Where the best of three rates is at an end, further ones are tried until it is not.
"""

import copy
import json
import math
import sys
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import torch
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments

from lmgraft import read_corpus
from lmgraft.decoding.translating import REQUESTS
from lmgraft.evaluation.bits import score
from lmgraft.jobs.grafting.losses.translation import example, packed
from lmgraft.models.hardware import choose_precision
from lmgraft.models.loading import load_pretrained
from lmgraft.text.parallel import read_parallel
from lmgraft.text.stream import token_stream

ENGLISH_SHARE = 0.1
FIRST_RATE, RATE_STEP = 3e-4, 2.5
MOST_EXAMPLES = 50_000
TRIAL_CHARACTERS = 6_000  # of validation text


class Budget(TrainerCallback):
    """Ends training after so many steps, or when the process has used so many seconds of its core."""

    def __init__(self, steps: float = math.inf, seconds: float = math.inf) -> None:
        self.steps, self.seconds, self.began = steps, seconds, time.process_time()

    def done(self, step: int) -> float:
        return max(step / self.steps, (time.process_time() - self.began) / self.seconds)

    def rate(self, step: int) -> float:
        return max(0, min(max((step + 1) / 10, self.done(step) / 0.05), 1 - self.done(step)))

    def on_step_end(self, args, state, control, **_) -> None:
        control.should_training_stop = self.done(state.global_step) >= 1


def sequences(request: SimpleNamespace, corpus, tokenizer) -> list[dict]:
    own, english = (
        torch.from_numpy(token_stream(each, tokenizer)).long().unfold(0, request.context, request.context)
        for each in (corpus, read_corpus(request.english))
    )
    wanted = round(len(own) * ENGLISH_SHARE / (1 - ENGLISH_SHARE))
    english = english[torch.randperm(max(wanted, len(english)))[:wanted] % len(english)]
    return [{"input_ids": row, "labels": row} for row in torch.cat([own, english])]


def pair_sequences(request: SimpleNamespace, tokenizer) -> list[dict]:
    """Both ways, packed, and with a loss on the translations alone."""
    pairs, names = read_parallel(request.pairs), (request.language, "English")
    order = np.random.default_rng(0).permutation(2 * len(pairs))[:MOST_EXAMPLES]
    examples = (
        example(tokenizer, REQUESTS[0].format(names[side]) + pairs[at][side], f"\n{pairs[at][1 - side]}", ends=True)
        for at, side in zip(*np.divmod(order, 2), strict=True)
    )
    marked = torch.from_numpy(packed(examples, tokenizer, request.context - 1)).long()
    return [{"input_ids": row.maximum(~row), "labels": row.where(row >= 0, -100)} for row in marked]


def spare_from_rounding(network) -> None:
    """As lmgraft does for Pythia, which plain bf16 would cripple. Neither step changes what the network computes."""
    for layer in network.base_model.layers:
        layer.attention.forward = torch.autocast("cpu", enabled=False)(layer.attention.forward)
    head = network.get_output_embeddings().weight.data
    head -= head.mean(0)


def train(network, data: list[dict], budget: Budget, rate: float, request: SimpleNamespace) -> int:
    """The tokens that were trained on."""
    arguments = TrainingArguments(
        request.out,
        per_device_train_batch_size=request.batch_size,
        max_steps=10**8,
        bf16=choose_precision("auto", torch.device("cpu"), timed=False) == torch.bfloat16,
        use_cpu=True,
        save_strategy="no",
        logging_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    if network.config.model_type == "gpt_neox":
        spare_from_rounding(network)
    optimizer = torch.optim.AdamW(network.parameters(), lr=rate, weight_decay=0, fused=True)
    optimizers = optimizer, torch.optim.lr_scheduler.LambdaLR(optimizer, budget.rate)
    trainer = Trainer(network, arguments, train_dataset=data, optimizers=optimizers, callbacks=[budget])
    trainer.remove_callback(PrinterCallback)
    return trainer.train().global_step * request.batch_size * request.context


def best_rate(model, data: list[dict], validation: str, request: SimpleNamespace) -> float:
    trials: dict[int, float] = {}
    while untried := {(best := min(trials, key=trials.get, default=0)) + step for step in (-1, 0, 1)} - set(trials):
        power, network = min(untried, key=abs), copy.deepcopy(model.network)
        steps = request.trial_tokens // (request.batch_size * request.context)
        train(network, data, Budget(steps=steps), FIRST_RATE * RATE_STEP**power, request)
        judge = replace(model, network=copy.deepcopy(model.network), overlap=False)  # the Trainer's stays in bf16
        judge.network.load_state_dict(network.state_dict())
        bits = score(judge, validation).bits_per_byte
        trials[power] = bits if math.isfinite(bits) else math.inf
    return FIRST_RATE * RATE_STEP**best


def main(request: SimpleNamespace) -> dict:
    torch.manual_seed(0)
    model = load_pretrained(request.model)
    for module in model.network.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0
    if hasattr(request, "pairs"):
        data = pair_sequences(request, model.tokenizer)
    else:
        data = sequences(request, (split := read_corpus(request.corpus).split()).train, model.tokenizer)
    preparation = time.process_time()
    rate = request.rate or best_rate(model, data, split.validation.text()[:TRIAL_CHARACTERS], request)
    if request.seconds:
        budget = Budget(seconds=request.seconds - preparation)
    else:
        budget = Budget(steps=round(request.tokens / request.batch_size / request.context))
    tokens = train(model.network, data, budget, rate, request)
    for part in (model.network, model.tokenizer.backend):
        part.save_pretrained(request.out)
    return {"seconds": preparation + time.process_time() - budget.began, "tokens": tokens, "rate": rate}


if __name__ == "__main__":
    asked = SimpleNamespace(**json.loads(sys.argv[1]))
    Path(asked.out, "result.json").write_text(json.dumps(main(asked)))
