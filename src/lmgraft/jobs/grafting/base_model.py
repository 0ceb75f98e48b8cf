"""Loading a transfer's base model, and planning the recipe for it."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch

from lmgraft.errors import InputError, require_extra
from lmgraft.jobs.grafting.backbone import Backbone, find_backbone
from lmgraft.jobs.grafting.evidence import gather, measure_speed, rounding_cost, sizes
from lmgraft.jobs.grafting.material import Material
from lmgraft.jobs.grafting.memory import fit_memory, weights_dtype
from lmgraft.jobs.grafting.options import TransferOptions
from lmgraft.jobs.grafting.planning import Budget, Evidence, plan
from lmgraft.jobs.grafting.recipe import Recipe
from lmgraft.jobs.grafting.request import Request
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.shape import Shape
from lmgraft.models.hardware import return_free_memory
from lmgraft.models.loading import is_on_disk, is_packed, load_pretrained, quantisation_of, read_config
from lmgraft.models.precision import training_precision
from lmgraft.models.pretrained import Pretrained
from lmgraft.training.run import Run

# Nats a token. In bf16, Pythia's predictions move by more, and its gradients then hardly resemble the true ones.
MOST_ROUNDING = 0.02


class Planned(NamedTuple):
    setup: Setup
    shape: Shape
    budget: Budget


def set_up(request: Request, material: Material, folder: Path, run: Run) -> Planned:
    """With a first recipe from the sizes alone, so that a run that cannot fit is refused before any download."""
    config, options = read_config(request.model, trust_remote_code=request.trust_remote_code), request.options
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
    budget = Budget(gpu=run.device.type != "cpu", processes=run.world.size)
    # A budget of minutes is not known in tokens yet. A short run needs the least memory.
    short = replace(request, options=replace(options, tokens=10**6)) if options.minutes and options.timed else request
    recipe = _recipe(short, shape, sizes(material), budget, run)
    cached, before = is_on_disk(request.model), time.monotonic()
    base = load(request.model, request, weights_dtype(shape, recipe, run), run)
    run = run if cached else run.postponed(time.monotonic() - before)
    if (precision := training_precision(base, run.precision, asked=options.precision)) != run.precision:
        logging.getLogger("lmgraft").warning(f"{request.model} overflows in fp16, so it trains in a wider precision.")
        del base
        recipe = _recipe(short, shape, sizes(material), budget, run := replace(run, precision=precision))
        base = load(request.model, request, weights_dtype(shape, recipe, run), run)
    backbone = find_backbone(base, recipe.context)
    run = with_sound_precision(request, base, backbone, run)
    setup = Setup(
        base=base, backbone=backbone, material=material, options=options, recipe=recipe, run=run, folder=folder
    )
    return Planned(setup, shape, budget)


def with_sound_precision(request: Request, base: Pretrained, backbone: Backbone, run: Run) -> Run:
    """Where 16 bits round too much, attention goes to fp32 first, and failing that all else."""
    rounds = request.options.precision == "auto" and base.network.dtype == torch.float32 != run.precision
    if not rounds or rounding_cost(base, backbone, run) <= MOST_ROUNDING:
        return run
    backbone.keep_exact(True)
    enough = not run.world.shards and rounding_cost(base, backbone, run) <= MOST_ROUNDING
    backbone.keep_exact(enough)
    part = "its attention" if enough else "it"
    logging.getLogger("lmgraft").warning(f"{request.model} is too sensitive for 16 bits, so {part} trains in fp32.")
    return run if enough else replace(run, precision=torch.float32)


def with_evidence(request: Request, planned: Planned, *, timed: bool) -> Planned:
    """With the recipe that follows from what the base model makes of the texts, and, if `timed`, from its speed."""
    setup, shape, budget = planned
    base, backbone, material, run = setup.base, setup.backbone, setup.material, setup.run
    evidence = gather(base, backbone, material, run)
    if timed and evidence.corpus_bytes:
        speed = measure_speed(base, backbone, material, setup.recipe, run)
        budget = replace(budget, speed=speed, seconds=run.seconds_left)
    recipe = _recipe(request, shape, evidence, budget, run)
    backbone.tune(recipe.context)
    return Planned(replace(setup, recipe=recipe), shape, budget)


def _recipe(request: Request, shape: Shape, evidence: Evidence, budget: Budget, run: Run) -> Recipe:
    planner = partial(plan, shape, evidence, budget, overrides=request.overrides)
    recipe = fit_memory(request.model, shape, planner, request.options, run)
    if recipe.backbone == "lora":
        require_extra("peft", extra="all")
    return recipe


def load(name: str, request: Request, dtype: torch.dtype, run: Run) -> Pretrained:
    return_free_memory()
    return load_pretrained(name, device=run.device, dtype=dtype, trust_remote_code=request.trust_remote_code)


@contextmanager
def within_memory(request: Request, run: Run) -> Iterator[None]:
    """For where the estimate was too low, or other programs hold memory."""
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if isinstance(error, torch.OutOfMemoryError | MemoryError) or "can't allocate memory" in str(error):
            raise InputError(f"{request.model} ran out of memory on {run.device}; {_ways(request.options)}.") from error
        raise


def _ways(options: TransferOptions) -> str:
    ways = ["--gradient-checkpointing"] * (not options.gradient_checkpointing)
    return "try " + " or ".join([*ways, "a higher --gradient-accumulation than --dry-run shows", "a smaller model"])
