"""The GPU check: a transfer, its resuming, `evaluate` and `export` on random weights, beside the Trainer's step.

    scripts/try-gpu [SHAPE...] [--device cpu] [--gigabytes 24]

A transfer is interrupted half way and resumed. Its speed is the median step's, with the default mixture. The Trainer
gets the same tokens a step, bf16, a fused optimiser, and adapters and gradient checkpointing where the transfer had
them. The share of the peak counts the core's matrix products alone, against one large product on the same device.
The 8B shape needs 55 GB of disk.
"""

import argparse
import gc
import json
import math
import shutil
import signal
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

import torch
from command import print_header, print_row
from peft import LoraConfig, get_peft_model
from torch.optim.optimizer import register_optimizer_step_post_hook
from transformers import AutoConfig, AutoModelForCausalLM, PrinterCallback, Trainer, TrainingArguments

import lmgraft
from lmgraft.files.samples import sample_path
from lmgraft.jobs.grafting import layout
from lmgraft.jobs.grafting.core import LORA_RANK
from lmgraft.models.hardware import choose_device, matmul_rate

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import tiny

# Vocabulary, width, feed-forward width, layers, heads, key-value heads, and whether the head is tied.
SHAPES = {
    "small": (2_000, 64, 128, 2, 4, 2, True),
    "0.5B": (151_936, 896, 4_864, 24, 14, 2, True),  # Qwen 2.5's
    "8B": (128_256, 4_096, 14_336, 32, 32, 8, False),  # Llama 3's
}
STEPS = 24


def save_random(shape: str, folder: Path, device: torch.device) -> int:
    """Returns the parameters of the core."""
    vocabulary, width, inner, layers, heads, shared, tied = SHAPES[shape]
    tiny.save_model("llama3", folder)
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    tokens = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokenizer["model"]["vocab"] = tokens | {f"unused{at}": at for at in range(len(tokens), vocabulary)}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    settings = json.loads((folder / "tokenizer_config.json").read_text())
    (folder / "tokenizer_config.json").write_text(json.dumps(settings | {"chat_template": None}))
    (folder / "model.safetensors").unlink()
    config = AutoConfig.from_pretrained(folder)
    config.update(
        {"vocab_size": vocabulary, "hidden_size": width, "intermediate_size": inner, "head_dim": width // heads}
    )
    config.update({"num_hidden_layers": layers, "num_attention_heads": heads, "num_key_value_heads": shared})
    config.update({"tie_word_embeddings": tied, "max_position_embeddings": 4096})
    with device:
        network = AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
    network.save_pretrained(folder)
    return network.num_parameters(exclude_embeddings=True) - vocabulary * width * (not tied)


@contextmanager
def timed_steps(device: torch.device, interrupt_at: int | None = None):
    """Gives a function for the median seconds of the last optimiser's steps. The marks do not make the host wait."""
    marks = defaultdict(list)

    def mark(optimizer, *_):
        if isinstance(optimizer, torch.optim.AdamW):
            event = torch.Event(device, enable_timing=True) if device.type == "cuda" else None
            marks[id(optimizer)].append(event.record() or event if event else time.perf_counter())
            if len(marks[id(optimizer)]) == interrupt_at:
                signal.raise_signal(signal.SIGINT)

    def seconds():
        *_, last = marks.values()
        return median(a.elapsed_time(b) / 1000 if device.type == "cuda" else b - a for a, b in pairwise(last))

    gc.collect()
    if device.type == "cuda":
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()
    with register_optimizer_step_post_hook(mark):
        yield seconds


def peak_gigabytes(device: torch.device) -> str:
    return f"{torch.cuda.max_memory_allocated() / 1e9:.1f} GB" if device.type == "cuda" else "-"


def trainer_step(folder: Path, plan, device: torch.device) -> tuple[float, str]:
    adapters = plan.core == "lora"
    network = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.bfloat16 if adapters else torch.float32)
    network.to(device)
    if adapters:
        network = get_peft_model(network, LoraConfig(r=LORA_RANK, target_modules="all-linear", task_type="CAUSAL_LM"))
    ids = torch.randint(network.config.vocab_size, (plan.batch_size * STEPS, plan.context))
    arguments = TrainingArguments(
        str(folder.parent / "trainer"),
        per_device_train_batch_size=max(1, plan.batch_size // plan.gradient_accumulation),
        gradient_accumulation_steps=plan.gradient_accumulation,
        activation_checkpointing=plan.gradient_checkpointing,
        max_steps=STEPS // 2,
        bf16=plan.precision == "bf16",
        optim="adamw_torch_fused",
        use_cpu=device.type == "cpu",
        save_strategy="no",
        logging_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    trainer = Trainer(network, arguments, train_dataset=[{"input_ids": row, "labels": row} for row in ids])
    trainer.remove_callback(PrinterCallback)
    with timed_steps(device) as seconds:
        trainer.train()
    return seconds(), peak_gigabytes(device)


def check(shape: str, work: Path, device: torch.device, batch_size: int | None) -> list:
    source, out, corpus = work / "source", work / "out", sample_path("da.train.txt")
    core = save_random(shape, source, device)
    options = lmgraft.TransferOptions(steps=STEPS, device=str(device), batch_size=batch_size)
    forecast = lmgraft.forecast_transfer(source, corpus, options=options)
    with timed_steps(device, interrupt_at=STEPS // 2):
        stopped = lmgraft.transfer(source, corpus, out=out, options=options, report=False, progress=True)
    assert (stopped.training.stop, stopped.training.steps) == ("interrupted", STEPS // 2), stopped.training
    with timed_steps(device) as seconds:
        result = lmgraft.transfer(source, corpus, out=out, options=options, report=False, resume=True, progress=True)
    ours, memory, plan = seconds(), peak_gigabytes(device), result.plan
    assert result.training.steps == STEPS
    assert result.training.bits_per_byte < result.training.curve[0].bits_per_byte, result.training.curve

    scoring = lmgraft.EvaluateOptions(device=str(device))
    after, before = lmgraft.evaluate([out, source], sample_path("da.test.txt"), options=scoring).results
    assert after.bits_per_byte < before.bits_per_byte < math.inf, (after, before)
    if find_spec("gguf") and shape != "8B":  # the same code, and no work for the GPU
        lmgraft.export(out, gguf=work / "model.gguf")
        assert (work / "model.gguf").read_bytes()[:4] == b"GGUF"
    shutil.rmtree(out)

    theirs, their_memory = trainer_step(source, plan, device)
    tokens, passes = plan.batch_size * plan.context, (3 if plan.core == "full" else 2) + plan.gradient_checkpointing
    peak = matmul_rate(torch.bfloat16 if plan.precision == "bf16" else torch.float32, device)
    how = (
        f"{plan.core}, {tokens:,} tokens in {plan.gradient_accumulation}"
        + ", checkpointed" * plan.gradient_checkpointing
    )
    speeds = f"{tokens / ours:,.0f}", f"{tokens / theirs:,.0f}", f"{theirs / ours:.2f}"
    share = f"{2 * passes * core * tokens / ours / peak:.0%}"
    return [shape, how, *speeds, share, memory, f"{forecast.memory_bytes / 1e9:.1f} GB", their_memory]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--batch-size", type=int)
    parser.add_argument("--gigabytes", type=float, help="use no more of the GPU's memory than a card of this size has")
    arguments = parser.parse_args()
    device, memory_of = choose_device(arguments.device), layout.memory_of
    if limit := arguments.gigabytes:
        torch.cuda.set_per_process_memory_fraction((limit * 2**30 - 0.8e9) / memory_of(device))
    print(torch.cuda.get_device_name() if device.type == "cuda" else "CPU", "with PyTorch", torch.__version__)
    print_header(
        "Shape", "Step", "Tokens a second", "Trainer's", "Ratio", "Of the peak", "Memory", "Forecast", "Trainer's"
    )
    for shape in arguments.shapes or (["small"] if device.type == "cpu" else ["0.5B", "8B"]):
        pretended = (lambda *_: limit * 2**30) if limit else memory_of
        with TemporaryDirectory() as work, patch.object(layout, "memory_of", pretended):
            print_row(*check(shape, Path(work), device, arguments.batch_size))


if __name__ == "__main__":
    main()
