"""The peers of race.py: an initialisation by its authors' package, then the Hugging Face Trainer.

A peer gets our split, vocabulary size, context and batch, a fused optimiser and no dropout, and a learning rate that
falls to zero at the deadline. It gets the faster precision, and the rate that does best in short trials on
validation text, for which the clock stands still. Where the best of three rates is at an end, one further is tried.
"""

import copy
import json
import math
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import torch
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments

from lmgraft import read_corpus
from lmgraft.evaluation.bits import score
from lmgraft.models.hardware import choose_device, choose_precision
from lmgraft.models.loading import load_pretrained
from lmgraft.models.pretrained import HubTokenizer, Pretrained
from lmgraft.text.corpus import Corpus
from lmgraft.text.stream import token_stream
from lmgraft.text.tokenizer import suitable_size

CONTEXT, BATCH, WARMUP_STEPS = 256, 2, 10
RATES = (2e-4, 5e-4, 1.2e-3)
RATES_FOR_NEW_ROWS = (5e-4, 1.2e-3, 3e-3)  # which have further to go
TRIAL_SHARE = 1 / 30  # of the budget
TRIAL_CHARACTERS = 8_000  # of validation text
SECONDS_TO_SAVE = 1


def mean(source: Pretrained, tokenizer, text: Path, request: SimpleNamespace) -> torch.Tensor:
    old, rows = source.tokenizer.backend, source.network.get_input_embeddings().weight
    known, names = old.get_vocab(), tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))
    spell = old.backend_tokenizer.model.tokenize
    return torch.stack([rows[[known[n]] if n in known else [piece.id for piece in spell(n)]].mean(0) for n in names])


def focus(source: Pretrained, tokenizer, text: Path, request: SimpleNamespace) -> torch.Tensor:
    from deepfocus import FOCUS, fasttext_embs

    # It would keep its vectors in the home folder, and a second race would not pay for them.
    fasttext_embs.CACHE_DIR, fasttext_embs.sanitize_path = text.parent, lambda path: request.job
    rows, cores = source.network.get_input_embeddings().weight, torch.get_num_threads()
    return FOCUS(tokenizer, source.tokenizer.backend, rows, target_training_data_path=str(text), processes=cores)


def wechsel(source: Pretrained, tokenizer, text: Path, request: SimpleNamespace) -> torch.Tensor:
    from nltk import word_tokenize
    from wechsel import WECHSEL, train_embeddings

    words = partial(word_tokenize, preserve_line=True)  # finding sentences would need a download
    vectors = [
        train_embeddings(path, tokenize_fn=words, thread=torch.get_num_threads(), verbose=0)
        for path in (request.english, str(text))
    ]
    rows = source.network.get_input_embeddings().weight.numpy()
    aligned = WECHSEL(*vectors, bilingual_dictionary=request.dictionary)
    return torch.from_numpy(aligned.apply(source.tokenizer.backend, tokenizer, rows)[0])


@torch.no_grad()
def prepare(request: SimpleNamespace, train: Corpus) -> tuple[Pretrained, list[dict]]:
    """The model as the method leaves it, and the corpus in sequences."""
    torch.manual_seed(0)
    model = load_pretrained(request.model)
    network = model.network
    if request.method != "trainer":
        text = Path(request.scratch, "train.txt")
        text.write_text(train.text(), encoding="utf-8")
        tokenizer = model.tokenizer.backend.train_new_from_iterator(train.lines(), suitable_size(train.size))
        network.requires_grad_(False)
        rows = {"mean": mean, "focus": focus, "wechsel": wechsel}[request.method](model, tokenizer, text, request)
        network.resize_token_embeddings(len(tokenizer), mean_resizing=False).weight.copy_(rows)  # the head is tied
        network.requires_grad_(True)
        for config in (network.config, network.generation_config):
            config.bos_token_id = config.eos_token_id = tokenizer.eos_token_id
        model = replace(model, tokenizer=HubTokenizer(tokenizer, (tokenizer.eos_token_id,)))
    for module in network.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0
    ids = torch.from_numpy(token_stream(train, model.tokenizer)).long()
    return model, [{"input_ids": row, "labels": row} for row in ids.unfold(0, CONTEXT, CONTEXT)]


class Clock(TrainerCallback):
    """Ends training at `seconds`."""

    def __init__(self, started: float, seconds: float) -> None:
        self.started, self.seconds = started, seconds
        self.began = self.used

    @property
    def used(self) -> float:
        return time.monotonic() - self.started

    def rate(self, step: int) -> float:
        left = max(self.seconds - self.used, 0) / max(self.seconds - self.began, 1e-9)
        return min((step + 1) / WARMUP_STEPS, left)

    def on_step_end(self, args, state, control, **_) -> None:
        control.should_training_stop = self.used >= self.seconds


def train(network, sequences: list[dict], clock: Clock, scratch: str, *, rate: float, bf16: bool) -> int:
    """The tokens that were trained on."""
    arguments = TrainingArguments(
        scratch,
        per_device_train_batch_size=BATCH,
        max_steps=10**8,
        bf16=bf16,
        use_cpu=not torch.accelerator.is_available(),
        save_strategy="no",
        logging_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    network.to(arguments.device)
    optimizer = torch.optim.AdamW(network.parameters(), lr=rate, weight_decay=0, fused=True)
    optimizers = optimizer, torch.optim.lr_scheduler.LambdaLR(optimizer, clock.rate)
    trainer = Trainer(network, arguments, train_dataset=sequences, optimizers=optimizers, callbacks=[clock])
    trainer.remove_callback(PrinterCallback)
    return trainer.train().global_step * BATCH * CONTEXT


def bits(judge: Pretrained, network, text: str) -> float:
    """In a twin of the network, as the Trainer leaves its own computing in bf16."""
    judge.network.load_state_dict(network.state_dict())
    return score(judge, text).bits_per_byte


def race(request: SimpleNamespace) -> dict:
    split = read_corpus(request.corpus).split()
    model, sequences = prepare(request, split.train)
    preparation = time.monotonic() - request.started

    judge = replace(model, network=copy.deepcopy(model.network))
    bf16 = choose_precision("auto", choose_device("auto"), timed=True) == torch.bfloat16
    validation, trials = split.validation.text()[:TRIAL_CHARACTERS], {}

    def best_after(*rates: float) -> float:
        for rate in rates:
            network, clock = copy.deepcopy(model.network), Clock(time.monotonic(), TRIAL_SHARE * request.seconds)
            train(network, sequences, clock, request.scratch, rate=rate, bf16=bf16)
            trials[rate] = bits(replace(judge, overlap=False), network, validation)
        return min(trials, key=lambda each: math.inf if math.isnan(trials[each]) else trials[each])

    rates = RATES if request.method == "trainer" else RATES_FOR_NEW_ROWS
    if (rate := best_after(*rates)) != rates[1]:
        rate = best_after(rate**2 / rates[1])

    clock = Clock(time.monotonic() - preparation, request.seconds - SECONDS_TO_SAVE)
    tokens = train(model.network, sequences, clock, request.scratch, rate=rate, bf16=bf16)
    for part in (model.network, model.tokenizer.backend):
        part.save_pretrained(Path(request.scratch, "model"))
    return {
        "seconds": clock.used,
        "tokens": tokens,
        "preparation": preparation,
        "rate": rate,
        "precision": "bf16" if bf16 else "fp32",
        "trials": trials,
    }


if __name__ == "__main__":
    asked = SimpleNamespace(**json.loads(sys.argv[1]))
    Path(asked.scratch, "result.json").write_text(json.dumps(race(asked)))
