"""Choosing the fastest way of training that fits the memory."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import torch

from lmgraft.errors import InputError, require
from lmgraft.jobs.grafting.core import CoreMode, unfit_ends
from lmgraft.jobs.grafting.footprint import Ends, Layout, Shape, host_memory_needed, memory_needed
from lmgraft.jobs.grafting.options import TransferOptions
from lmgraft.models.hardware import choose_precision, host_memory, matmul_rate, memory_of
from lmgraft.models.loading import is_packed, quantisation_of
from lmgraft.models.pretrained import Pretrained
from lmgraft.text.tokenizer import suitable_size
from lmgraft.training.run import Run

CONTEXT = 256
CPU_BATCH, GPU_BATCH = 512, 4096  # tokens, for each process
SMALLEST_GPU_BATCH, LARGEST_BATCH = 1024, 2**18
GPU_USE = 0.3  # of its rate of matrix products, in training
LARGE = 500_000_000  # parameters, above which `auto` trains adapters, and a frozen weight is held in bf16
TYPICAL_CORPUS = 1_000_000  # bytes
COMFORTABLE = 0.85  # of the memory


def choose_layout(
    name: str, shape: Shape, positions: int, corpus_bytes: int, options: TransferOptions, run: Run
) -> Layout:
    context, processes = options.context or min(CONTEXT, positions), run.world.size
    require(context <= positions, "--context", context, f"at most {positions} for {name}")
    speed = _tokens_a_second(shape, run)
    wanted = _batch_tokens(corpus_bytes, speed, run) // processes // context
    rows = options.batch_size or processes * max(options.gradient_accumulation or 1, wanted)
    parts = processes * (options.gradient_accumulation or 1)
    require(rows >= parts, "--batch-size", rows, f"at least {parts}, one sequence for each process and accumulation")

    ends, available = _ends(shape, corpus_bytes, options), memory_of(run.device, run.world.local_size)
    needs = {each: memory_needed(shape, ends, each, run) for each in _layouts(shape, context, rows, options, run)}
    if run.device.type == "cuda":
        host = host_memory(run.world.local_size)
        on_host = {each: host_memory_needed(shape, ends, each, run) for each in needs}
        if not (needs := {each: need for each, need in needs.items() if on_host[each] <= host}):
            way = "--core lora or " * (options.core == "full")
            raise InputError(
                f"{name} needs about {min(on_host.values()) / 1e9:.1f} GB of the host's memory beside the GPU's, and "
                f"each process has {host / 1e9:.1f} GB; try {way}a smaller model."
            )
    least = min(needs, key=needs.__getitem__)
    if needs[least] > available:
        raise InputError(
            f"{name} needs about {needs[least] / 1e9:.1f} GB of memory, and {run.device} has {available / 1e9:.1f} GB; "
            f"{ways_to_fit(least, options, run)}."
        )
    layout = next((layout for layout, need in needs.items() if need <= COMFORTABLE * available), least)
    return replace(layout, tokens_a_second=speed)


def least_memory(model: Pretrained, corpus_bytes: int = TYPICAL_CORPUS) -> int | None:
    """Bytes of its device that a default transfer of the model cannot do without. None if it is sure to be refused."""
    network, options = model.network, TransferOptions()
    if unfit_ends(network) or ((packed := quantisation_of(network.config)) and not is_packed(network.config)):
        return None
    run = Run(device=network.device, precision=choose_precision("auto", network.device, timed=False))
    shape = (
        Shape.of(network.config, trust_remote_code=network.is_remote_code()) if packed else Shape.of_network(network)
    )
    context = min(CONTEXT, model.positions)
    layouts = _layouts(shape, context, max(1, _batch_tokens(corpus_bytes, None, run) // context), options, run)
    return min(memory_needed(shape, _ends(shape, corpus_bytes, options), layout, run) for layout in layouts)


def _ends(shape: Shape, corpus_bytes: int, options: TransferOptions) -> Ends:
    learned = suitable_size(corpus_bytes)  # no fewer than will be added, or will have a slot of their own
    added = 0 if options.vocabulary == "keep" else options.vocabulary_size or learned
    vocabulary = added + shape.vocabulary * (options.vocabulary != "replace")
    return Ends(vocabulary=vocabulary, trained=min(learned, vocabulary), tied=False)


def _tokens_a_second(shape: Shape, run: Run) -> float | None:
    """None on a CPU, where scoring the untouched model tells more, and where no choice may depend on a timing."""
    if run.device.type == "cpu" or run.steps is not None or run.deadline is None:
        return None
    return run.world.size * GPU_USE * matmul_rate(run.precision, run.device) / (6 * shape.active)


def _batch_tokens(corpus_bytes: int, speed: float | None, run: Run) -> int:
    """On GPUs it grows with the root of the run's length, so that a longer run has both more and steadier steps."""
    if run.device.type == "cpu" or run.steps is not None:
        return run.world.size * (CPU_BATCH if run.device.type == "cpu" else GPU_BATCH)
    tokens = min(corpus_bytes, math.inf if speed is None else speed * (run.seconds_left or 0))  # three passes
    return round(min(LARGEST_BATCH, max(SMALLEST_GPU_BATCH * run.world.size, CPU_BATCH * (tokens / 100_000) ** 0.5)))


def ways_to_fit(layout: Layout, options: TransferOptions, run: Run) -> str:
    parts = layout.batch_size // run.world.size
    ways = [
        (layout.core == "full", "--core lora"),
        (run.precision == torch.float32, "--precision bf16"),
        (layout.accumulation < parts, f"--gradient-accumulation {parts}"),
        (not layout.checkpointing, "--gradient-checkpointing"),
        (layout.context > CONTEXT, f"--context {layout.context // 2}"),
        (options.vocabulary != "keep", "--vocabulary keep"),
        (True, "a smaller model"),
    ]
    return "try " + " or ".join(way for helps, way in ways if helps)


def _layouts(shape: Shape, context: int, rows: int, options: TransferOptions, run: Run) -> Iterator[Layout]:
    """Those that the options allow, the best first. Accumulation costs little time, and checkpointing a third more."""
    large, most = shape.parameters > LARGE, rows // run.world.size
    automatic: list[CoreMode] = ["lora"] if large or shape.packed else ["full", "lora"]
    doublings = [2**power for power in range(most.bit_length())]
    cores = automatic if options.core == "auto" else [options.core]
    checkpointings = [False, True] if options.gradient_checkpointing is None else [options.gradient_checkpointing]
    accumulations = [options.gradient_accumulation] if options.gradient_accumulation else [*doublings, most]
    for core, checkpointing, accumulation in product(cores, checkpointings, accumulations):
        yield Layout(
            core=core,
            context=context,
            batch_size=rows,
            accumulation=accumulation,
            checkpointing=checkpointing,
            weights=run.precision if large and core != "full" else torch.float32,
        )
