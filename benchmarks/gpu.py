"""The GPU check: a transfer, its resuming, `evaluate` and `export`, beside the Trainer.

    scripts/try-gpu [ROW...] [--device cpu] [--gigabytes 24] [--model NAME] [--minutes 8]

A row named after a shape takes random weights, and gives the median step's speed with the default mixture. The Trainer
gets the same tokens a step, precision and optimiser, and adapters and gradient checkpointing where the transfer had
them. The share of the peak counts the backbone's matrix products alone, against one large product on the same device.
The 8B shape needs 55 GB of disk, and is neither resumed nor exported.

The row `real` takes a pretrained model that is on disk to the Danish sample, and the Trainer reads as many tokens at
the same rate. It shows that training works on this device, and is too short to rank the two.
"""

import argparse
import gc
import json
import math
import multiprocessing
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

import psutil
import torch
import transformers
from command import print_header, print_row
from huggingface_hub import CacheNotFound, scan_cache_dir
from peft import LoraConfig, get_peft_model
from torch.optim.optimizer import register_optimizer_step_post_hook
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, PrinterCallback, Trainer, TrainingArguments

import lmgraft
from lmgraft.files.samples import sample_path
from lmgraft.models.hardware import PRECISIONS, choose_device, matmul_rate, memory_of

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import tiny

# Vocabulary, hidden size, feed-forward size, layers, heads, key-value heads, and whether the head is tied.
SHAPES = {
    "small": (2_000, 64, 128, 2, 4, 2, True),
    "0.5B": (151_936, 896, 4_864, 24, 14, 2, True),  # Qwen 2.5's
    "8B": (128_256, 4_096, 14_336, 32, 32, 8, False),  # Llama 3's
}
STEPS = 24
SPARE_SECONDS = 20  # for installing the wheels before, and removing the files after
LEAST_FOR_8B = 22e9  # bytes of the device's memory
LARGEST_REAL = 4e9  # bytes of weights
DANISH, DANISH_TEST, ENGLISH_TEST = map(sample_path, ["da.train.txt", "da.test.txt", "en.test.txt"])
SPEED = ["Shape", "Step", "Tokens a second", "Trainer's", "Ratio", "Of the peak", "Memory", "Forecast", "Trainer's"]


def save_random(shape: str, folder: Path, device: torch.device) -> int:
    """Returns the parameters of the backbone."""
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
            event = torch.cuda.Event(enable_timing=True) if device.type == "cuda" else None
            marks[id(optimizer)].append(event.record() or event if event else time.perf_counter())
            if len(marks[id(optimizer)]) == interrupt_at:
                signal.raise_signal(signal.SIGINT)

    def seconds():
        *_, last = marks.values()
        if device.type == "cuda":
            torch.cuda.synchronize()
        return median(a.elapsed_time(b) / 1000 if device.type == "cuda" else b - a for a, b in pairwise(last))

    gc.collect()
    if device.type == "cuda":
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()
    with register_optimizer_step_post_hook(mark):
        yield seconds


def peak_gigabytes(device: torch.device) -> str:
    return f"{torch.cuda.max_memory_allocated() / 1e9:.1f} GB" if device.type == "cuda" else "-"


def trainer_for(model: Path | str, ids: torch.Tensor, steps: int, result, work: Path, device: torch.device) -> Trainer:
    plan, rank = result.plan, result.recipe.lora_rank
    adapters = plan.core == "lora"
    dtype = PRECISIONS[plan.precision] if adapters else torch.float32
    network = AutoModelForCausalLM.from_pretrained(model, dtype=dtype, use_kernels=False).to(device)
    if adapters:
        network = get_peft_model(network, LoraConfig(r=rank, target_modules="all-linear", task_type="CAUSAL_LM"))
    arguments = TrainingArguments(
        str(work / "trainer"),
        per_device_train_batch_size=max(1, plan.batch_size // plan.gradient_accumulation),
        gradient_accumulation_steps=plan.gradient_accumulation,
        gradient_checkpointing=plan.gradient_checkpointing,
        max_steps=steps,
        learning_rate=plan.learning_rate,
        warmup_steps=steps // 10,
        bf16=plan.precision == "bf16",
        fp16=plan.precision == "fp16",
        optim="adamw_torch_fused",
        use_cpu=device.type == "cpu",
        save_strategy="no",
        logging_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    arguments._n_gpu = min(1, arguments.n_gpu)  # it would take every GPU of the machine
    trainer = Trainer(network, arguments, train_dataset=[{"input_ids": row, "labels": row} for row in ids])
    trainer.remove_callback(PrinterCallback)
    return trainer


def check_shape(shape: str, work: Path, device: torch.device, arguments: argparse.Namespace) -> None:
    base, out, whole = work / "base", work / "out", shape != "8B"
    backbone = save_random(shape, base, device)
    options = lmgraft.TransferOptions(steps=STEPS, device=str(device), batch_size=arguments.batch_size)
    forecast = lmgraft.forecast_transfer(base, DANISH, options=options)
    with timed_steps(device, interrupt_at=STEPS // 2 if whole else None) as seconds:
        result = lmgraft.transfer(base, DANISH, out=out, options=options, report=False, progress=True)
    ours, memory, plan = seconds(), peak_gigabytes(device), result.plan
    if whole:
        assert (result.training.stop, result.training.steps) == ("interrupted", STEPS // 2), result.training
        result = lmgraft.transfer(base, DANISH, out=out, options=options, resume=True, progress=True)
        assert (out / "report.html").exists()
    assert result.training.steps == STEPS
    assert result.training.bits_per_byte < result.training.curve[0].bits_per_byte, result.training.curve

    scoring = lmgraft.EvaluateOptions(device=str(device))
    after, before = lmgraft.evaluate([out, base], DANISH_TEST, options=scoring).results
    assert after.bits_per_byte < before.bits_per_byte < math.inf, (after, before)
    if whole and find_spec("gguf"):
        lmgraft.export(out, gguf=work / "model.gguf")
        assert (work / "model.gguf").read_bytes()[:4] == b"GGUF"
    shutil.rmtree(out)

    tokens, passes = plan.batch_size * plan.context, (3 if plan.core == "full" else 2) + plan.gradient_checkpointing
    share = 2 * passes * backbone * tokens / ours / matmul_rate(PRECISIONS[plan.precision], device)
    ids = torch.randint(SHAPES[shape][0], (plan.batch_size * STEPS, plan.context))
    try:
        with timed_steps(device) as seconds:
            trainer_for(base, ids, STEPS // 2, result, work, device).train()
        theirs = f"{tokens / seconds():,.0f}", f"{seconds() / ours:.2f}"
    except torch.OutOfMemoryError:
        theirs = "out of memory", "-"
    how = f"{plan.core}, {plan.precision}, {tokens:,} tokens in {plan.gradient_accumulation}"
    how += ", checkpointed" * plan.gradient_checkpointing
    memories = memory, f"{forecast.memory_bytes / 1e9:.1f} GB", peak_gigabytes(device)
    print_header(*SPEED)
    print_row(shape, how, f"{tokens / ours:,.0f}", *theirs, f"{share:.0%}", *memories)


def model_on_disk(device: torch.device) -> str | None:
    """Of the causal models in Hugging Face's cache, the smallest for a CPU, and for a GPU the largest that is quick."""
    try:
        revisions = [(repo.repo_id, each) for repo in scan_cache_dir().repos for each in repo.revisions]
    except CacheNotFound:
        return None
    sizes = {}
    for name, revision in revisions:
        size = sum(file.size_on_disk for file in revision.files if file.file_name.endswith(".safetensors"))
        if 0 < size < LARGEST_REAL and (config := revision.snapshot_path / "config.json").exists():
            kinds = json.loads(config.read_text()).get("architectures") or []
            if any(kind.endswith(("ForCausalLM", "LMHeadModel")) for kind in kinds):
                sizes[name] = size
    return (min if device.type == "cpu" else max)(sizes, key=sizes.get, default=None)


def check_real(name: str, work: Path, device: torch.device, arguments: argparse.Namespace) -> None:
    def scores(model) -> list[float]:
        options = lmgraft.EvaluateOptions(device=str(device))
        (found,) = lmgraft.evaluate(model, [DANISH_TEST, ENGLISH_TEST], options=options).results
        return [task.score for task in found.tasks]

    steps, batch_size = (STEPS // 2, 2) if device.type == "cpu" else (2 * STEPS, arguments.batch_size or 4)
    options = lmgraft.TransferOptions(steps=steps, context=256, batch_size=batch_size, device=str(device))
    print_header(name, "Tokens", "Seconds", "Danish bits per byte", "English")
    print_row("Base model", 0, 0, *(before := scores(name)))
    result = lmgraft.transfer(name, DANISH, out=work / "out", options=options, report=False, progress=True)
    print_row("lmgraft", f"{result.training.tokens:,}", round(result.seconds), *(after := scores(work / "out")))
    assert after[0] < before[0]

    started, plan, tokenizer = time.monotonic(), result.plan, AutoTokenizer.from_pretrained(name)
    ids = torch.tensor(tokenizer(DANISH.read_text("utf-8"), verbose=False).input_ids).unfold(0, *[plan.context] * 2)
    (trainer := trainer_for(name, ids, result.training.steps, result, work, device)).train()
    network = trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False)
    tokens, seconds = result.training.steps * plan.batch_size * plan.context, round(time.monotonic() - started)
    print_row("Trainer", f"{tokens:,}", seconds, *scores((network, tokenizer)))


class SmallerCard:
    def __init__(self, properties: object, total_memory: int) -> None:
        self.properties, self.total_memory = properties, total_memory

    def __getattr__(self, name: str) -> object:
        return getattr(self.properties, name)


def run_row(row: str, work: Path, arguments: argparse.Namespace) -> None:
    device = choose_device(arguments.device)
    if limit := round(2**30 * (arguments.gigabytes or 0)):
        torch.cuda.set_per_process_memory_fraction((limit - 0.8e9) / memory_of(device))  # less CUDA's own
        real = torch.cuda.get_device_properties
        torch.cuda.get_device_properties = lambda *given, **named: SmallerCard(real(*given, **named), limit)
    if row == "real" and not (name := arguments.model or model_on_disk(device)):
        print("\nreal: left out, as no pretrained model is on disk; name one with --model.")
    elif row == "real":
        check_real(name, work, device, arguments)
    elif row == "8B" and memory_of(device) < LEAST_FOR_8B:
        print("\n8B: left out, as the device is too small.")
    else:
        check_shape(row, work, device, arguments)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join([*SHAPES, "real"]))
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--batch-size", type=int)
    parser.add_argument("--gigabytes", type=float, help="use no more of the GPU's memory than a card of this size has")
    parser.add_argument("--model", help="for the row `real`: a folder, or a name in Hugging Face's cache")
    parser.add_argument("--minutes", type=float, default=8, help="after which a row that is still running is stopped")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - {*SHAPES, "real"}:
        parser.error(f"there is no row {min(unknown)}")
    try:
        device = choose_device(arguments.device)
    except lmgraft.InputError as error:
        parser.error(str(error))
    deadline = psutil.Process().create_time() + 60 * arguments.minutes - SPARE_SECONDS
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU"
    print(f"{name} with PyTorch {torch.__version__} and transformers {transformers.__version__}", flush=True)
    failed = False
    for row in arguments.rows or (["small", "real"] if device.type == "cpu" else ["0.5B", "real", "8B"]):
        # In a process of its own, a row starts with all of the memory, and can be stopped or fail without the others.
        with TemporaryDirectory() as work:
            process = multiprocessing.get_context("spawn").Process(target=run_row, args=(row, Path(work), arguments))
            process.start()
            process.join(max(0, deadline - time.time()))
            if process.exitcode != 0:
                print(f"\n{row}:", "out of time; raise --minutes." if process.is_alive() else "failed.", flush=True)
                failed = True
                process.kill()
                process.join()
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
