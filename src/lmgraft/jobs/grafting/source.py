"""Sizing up a transfer's model before its weights are fetched, and loading it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import torch

from lmgraft.errors import InputError
from lmgraft.jobs.grafting.footprint import Layout, Shape
from lmgraft.jobs.grafting.layout import choose_layout, ways_to_fit
from lmgraft.jobs.grafting.options import TransferOptions
from lmgraft.jobs.grafting.request import Request
from lmgraft.models.hardware import return_free_memory
from lmgraft.models.loading import is_on_disk, is_packed, load_pretrained, quantisation_of, read_config
from lmgraft.models.pretrained import Pretrained, positions_of
from lmgraft.training.run import Run


def size_up(request: Request, options: TransferOptions, corpus_bytes: int, run: Run) -> tuple[Shape, Layout]:
    if options.method == "zero-shot" and options.core == "auto":
        options = replace(options, core="frozen")
    if options.adapter:
        options = replace(options, core="lora")
    config = read_config(request.model, trust_remote_code=request.trust_remote_code)
    if (method := quantisation_of(config)) and not is_packed(config):
        raise InputError(
            f"{request.model} is quantised ({method}), and such weights cannot be trained; use the model that it was "
            "made from, or a copy in bitsandbytes' 4 bits."
        )
    if method and (options.core == "full" or run.world.shards):
        cause, way = ("sharded", "choose multi-GPU") if run.world.shards else ("trained whole", "add --core lora")
        raise InputError(
            f"{request.model} is quantised ({method}), and cannot be {cause}; {way}, or use the model that it was "
            "made from."
        )
    shape = Shape.of(config, trust_remote_code=request.trust_remote_code)
    return shape, choose_layout(request.model, shape, positions_of(config), corpus_bytes, options, run)


def load(name: str, request: Request, layout: Layout, run: Run) -> Pretrained:
    return_free_memory()
    return load_pretrained(name, device=run.device, dtype=layout.weights, trust_remote_code=request.trust_remote_code)


def fetch_source(request: Request, layout: Layout, run: Run) -> tuple[Pretrained, Run]:
    """The source, and the run with any download left out of its budget."""
    cached, before = is_on_disk(request.model), time.monotonic()
    source = load(request.model, request, layout, run)
    run = run if cached else run.postponed(time.monotonic() - before)
    if run.precision == torch.float16:
        with torch.no_grad(), run.autocast():
            if not source.network(input_ids=source.probe, use_cache=False).logits.isfinite().all():
                raise InputError(f"the states of {source.name} are too large for fp16; add --precision fp32.")
    return source, run


def reason_to_keep(name: str, options: TransferOptions) -> str:
    """For a model whose layers look up each token, as with Gemma's per-layer embeddings."""
    changing = {
        f"--vocabulary {options.vocabulary}": options.vocabulary in ("extend", "replace"),
        "--vocabulary-size": options.vocabulary_size,
        f"--init {options.init}": options.init != "mean",
        "--dictionary": options.dictionary,
    }
    if flag := next(filter(changing.get, changing), None):
        raise InputError(f"the layers of {name} look up each token, so it must keep its vocabulary; leave out {flag}.")
    return "The model's layers look up each token in tables of their own, which a new token would lack."


@contextmanager
def within_memory(request: Request, layout: Layout, run: Run) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if isinstance(error, torch.OutOfMemoryError | MemoryError) or "can't allocate memory" in str(error):
            ways = ways_to_fit(layout, request.options, run)
            raise InputError(f"{request.model} ran out of memory on {run.device}; {ways}.") from error
        raise
