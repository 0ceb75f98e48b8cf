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
from lmgraft.models.loading import is_on_disk, load_pretrained, read_config
from lmgraft.models.pretrained import Pretrained, positions_of
from lmgraft.training.run import Run


def size_up(request: Request, options: TransferOptions, corpus_bytes: int, run: Run) -> tuple[Shape, Layout]:
    if options.method == "zero-shot" and options.core == "auto":
        options = replace(options, core="frozen")
    config = read_config(request.model, trust_remote_code=request.trust_remote_code)
    shape = Shape.of(config, trust_remote_code=request.trust_remote_code)
    return shape, choose_layout(request.model, shape, positions_of(config), corpus_bytes, options, run)


def load(name: str, request: Request, layout: Layout, run: Run) -> Pretrained:
    return_free_memory()
    return load_pretrained(name, device=run.device, dtype=layout.weights, trust_remote_code=request.trust_remote_code)


def fetch_source(request: Request, layout: Layout, run: Run) -> tuple[Pretrained, Run]:
    """The source, and the run with any download left out of its budget."""
    cached, before = is_on_disk(request.model), time.monotonic()
    source = load(request.model, request, layout, run)
    return source, run if cached else run.postponed(time.monotonic() - before)


@contextmanager
def within_memory(request: Request, layout: Layout, run: Run) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if isinstance(error, torch.OutOfMemoryError | MemoryError) or "can't allocate memory" in str(error):
            ways = ways_to_fit(layout, request.options, run)
            raise InputError(f"{request.model} ran out of memory on {run.device}; {ways}.") from error
        raise
