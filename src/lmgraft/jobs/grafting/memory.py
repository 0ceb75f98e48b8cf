"""The memory and the disk that a recipe needs, and the fastest form of it that fits."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations, product
from typing import Any

import torch

from lmgraft.errors import InputError, require
from lmgraft.jobs.grafting.backbone import LONGEST_PLAIN_ATTENTION, unfit_ends
from lmgraft.jobs.grafting.losses.prediction import LOGITS_AT_ONCE
from lmgraft.jobs.grafting.options import TransferOptions
from lmgraft.jobs.grafting.planning import LARGE, Budget, Evidence, plan
from lmgraft.jobs.grafting.recipe import Recipe
from lmgraft.jobs.grafting.shape import Shape
from lmgraft.models.hardware import choose_precision, host_memory, memory_of
from lmgraft.models.loading import is_packed, quantisation_of
from lmgraft.models.pretrained import Pretrained
from lmgraft.models.saving import SHARD_BYTES
from lmgraft.training.run import Run

PROCESS = 0.8e9  # bytes for the libraries on a CPU, or for their context on a GPU
HOST_PROCESS = 2e9  # for the libraries of a process that drives a GPU
FOUR_BITS = 0.5 + 4 / 64  # bytes a weight, with a scale for each 64
COMFORTABLE = 0.85  # of the memory
TYPICAL_CORPUS = 1_000_000  # bytes

Planner = Callable[[TransferOptions], Recipe]


def weights_dtype(shape: Shape, recipe: Recipe, run: Run) -> torch.dtype:
    return run.precision if shape.parameters > LARGE and recipe.backbone != "full" else torch.float32


def fit_memory(name: str, shape: Shape, planner: Planner, options: TransferOptions, run: Run) -> Recipe:
    """The first of the recipe's forms that fits with room to spare, or else the smallest."""
    if options.context:
        require(
            options.context <= shape.positions, "--context", options.context, f"at most {shape.positions} for {name}"
        )
    if options.batch_size:
        least = run.world.size * (options.gradient_accumulation or 1)
        wanted = f"at least {least}, one sequence for each process and accumulation"
        require(options.batch_size >= least, "--batch-size", options.batch_size, wanted)
    forms = [(_load(shape, recipe, run), recipe) for recipe in _forms(shape, planner, options, run)]
    (load, need), recipe = next((form for form in forms if form[0][0] <= COMFORTABLE), min(forms, key=lambda f: f[0]))
    if load > 1:
        raise InputError(f"{name} needs about {need}; {_ways_to_fit(shape, planner, options, run)}.")
    return recipe


def least_memory(model: Pretrained, corpus_bytes: int = TYPICAL_CORPUS) -> int | None:
    """Bytes of its device that a default transfer of the model cannot do without. None if it is sure to be refused."""
    network = model.network
    if unfit_ends(network) or ((quantised := quantisation_of(network.config)) and not is_packed(network.config)):
        return None
    run = Run(device=network.device, precision=choose_precision("auto", network.device, timed=False))
    remote = network.is_remote_code()
    shape = Shape.of(network.config, trust_remote_code=remote) if quantised else Shape.of_network(network)
    evidence, budget = Evidence(corpus_bytes=corpus_bytes), Budget(gpu=run.device.type != "cpu")
    forms = _forms(
        shape, lambda options: plan(shape, evidence, budget, options, {}), TransferOptions(tokens=10**6), run
    )
    return min(memory_needed(shape, recipe, run) for recipe in forms)


def _forms(shape: Shape, planner: Planner, options: TransferOptions, run: Run) -> Iterator[Recipe]:
    """The best first. Accumulation costs little time and checkpointing a third more; the rest changes the result."""
    planned = [planner(options)]
    if planned[0].backbone == "full" and options.core == "auto" and shape.parameters <= LARGE:
        planned.append(planner(replace(options, core="lora")))
    checkpointings = [False, True] if options.gradient_checkpointing is None else [options.gradient_checkpointing]
    for recipe, thrift, checkpointing in product(planned, (1, 2, 4, 8), checkpointings):
        most, added = recipe.batch_size // run.world.size, recipe.vocabulary_size or 0
        doublings = [2**power for power in range(most.bit_length())]
        for accumulation in [options.gradient_accumulation] if options.gradient_accumulation else [*doublings, most]:
            yield replace(
                recipe,
                gradient_accumulation=accumulation,
                gradient_checkpointing=checkpointing,
                trained_embeddings=min(recipe.trained_embeddings, added + 2**16 // thrift),
                softmax_samples=min(recipe.softmax_samples, 2**18 // thrift**2),
            )


def _load(shape: Shape, recipe: Recipe, run: Run) -> tuple[float, str]:
    """The share that it takes of the device's memory, or of the host's if that is too little, and the same in words."""
    need, has = memory_needed(shape, recipe, run), memory_of(run.device, run.world.local_size)
    # The host keeps the best weights so far. A checkpoint adds the present ones and Adam's two moments.
    trained = _trained(shape, recipe) / (run.world.size if run.world.shards else 1)
    saving = 4 * trained + min(SHARD_BYTES, shape.parameters * weights_dtype(shape, recipe, run).itemsize)
    on_host, host = HOST_PROCESS + max(16 * trained, saving), host_memory(run.world.local_size)
    if run.device.type == "cuda" and on_host / host > max(1, need / has):
        return on_host / host, f"{on_host / 1e9:.1f} GB of the host's memory, and each process has {host / 1e9:.1f} GB"
    return need / has, f"{need / 1e9:.1f} GB of memory, and {run.device} has {has / 1e9:.1f} GB"


def _ways_to_fit(shape: Shape, planner: Planner, options: TransferOptions, run: Run) -> str:
    """The fewest changes with which it fits."""
    ways: dict[str, dict[str, Any]] = {
        "--core lora": {"core": "lora"},
        "no --gradient-accumulation": {"gradient_accumulation": None},
        "--gradient-checkpointing": {"gradient_checkpointing": True},
        "--precision bf16": {},
        "--context 256": {"context": min(256, shape.positions)},
        "--vocabulary keep": {"vocabulary": "keep", "vocabulary_size": None},
    }
    if run.device.type == "cuda" and choose_precision("auto", run.device, timed=False) != torch.bfloat16:
        del ways["--precision bf16"]

    def fits(flags: tuple[str, ...]) -> bool:
        other = replace(run, precision=torch.bfloat16) if "--precision bf16" in flags else run
        try:
            changed = replace(options, **{name: value for flag in flags for name, value in ways[flag].items()})
            return any(_load(shape, recipe, other)[0] <= 1 for recipe in _forms(shape, planner, changed, other))
        except InputError:  # they do not go with the other options
            return False

    for count in range(1, len(ways) + 1):
        if found := [" with ".join(flags) for flags in combinations(ways, count) if fits(flags)]:
            return f"try {', or '.join(found)}, or a smaller model"
    return "no option makes it fit, so choose a smaller model"


def _sides(shape: Shape, recipe: Recipe) -> int:
    return 1 if shape.tied and not recipe.fitted_head else 2


def _trained(shape: Shape, recipe: Recipe) -> int:
    """Parameters."""
    embeddings = (
        _sides(shape, recipe)
        * min(recipe.trained_embeddings, recipe.tokens_in_vocabulary(shape.vocabulary))
        * shape.hidden_size
    )
    return embeddings + {"frozen": 0, "lora": recipe.lora_rank * shape.adapted, "full": shape.backbone}[recipe.backbone]


def memory_needed(shape: Shape, recipe: Recipe, run: Run) -> int:
    """Bytes at the peak of training, on one process's device."""
    on_cpu, number, weight = (
        run.device.type == "cpu",
        run.precision.itemsize,
        weights_dtype(shape, recipe, run).itemsize,
    )
    sides, shards, hidden = _sides(shape, recipe), run.world.size if run.world.shards else 1, shape.hidden_size
    matrix, full = recipe.tokens_in_vocabulary(shape.vocabulary) * hidden, recipe.backbone == "full"
    deltas = _trained(shape, replace(recipe, backbone="frozen"))
    # A trained weight has a gradient and Adam's two moments. The best weights so far are kept on the CPU.
    state = 12 + 4 * on_cpu + 4 * (run.world.size > shards)
    adapters = recipe.lora_rank * shape.adapted * (recipe.backbone == "lora")
    saved = round(shape.quantised * (weight - FOUR_BITS))
    backbone = shape.backbone * (weight + state * full) + adapters * (4 + state) + shape.others * weight - saved
    # Replay holds the base model's head, and a copy of any weights that change or are sharded.
    replays = recipe.share_of("replay", "replies") > 0
    embeddings = (sides + 1) * weight * matrix + (4 + state) * deltas
    copy = (shape.backbone + shape.others) * number * (replays and (full or shards > 1))

    tokens = recipe.context * -(-recipe.batch_size // (run.world.size * recipe.gradient_accumulation))
    per_token = shape.edges * (1.6 + 0.75 * number) * (1.3 if adapters else 1)
    if on_cpu and recipe.context <= LONGEST_PLAIN_ATTENTION:
        per_token += shape.layers * shape.heads * recipe.context * 6
    if recipe.gradient_checkpointing:
        per_token = per_token / shape.layers + 4 * hidden * shape.layers
    casts = (shape.backbone - shape.quantised) * number * (weight != number) / shards
    step = tokens * per_token + 20 * hidden * recipe.softmax_samples
    validation = (4 + number) * matrix
    logits = 10 * min(LOGITS_AT_ONCE * (1 if on_cpu else 4), max(512, tokens) * matrix // hidden)
    training = backbone / shards + copy + embeddings + casts + max(step, validation) + logits
    # Before and after training the model is whole, with its embeddings in both forms. It is saved in 16 bits or more.
    preparing = shape.parameters * weight - saved + 4 * (sides + 2) * matrix
    merging = (shape.backbone + shape.others) * weight + 4 * adapters + ((sides + 1) * weight + 4) * matrix + 4 * deltas
    return round(PROCESS + max(training, preparing, merging))


def disk_needed(shape: Shape, recipe: Recipe, run: Run) -> int:
    """Bytes: what is prepared, a checkpoint, and either the next checkpoint or the saved model."""
    weight, trained = weights_dtype(shape, recipe, run).itemsize, _trained(shape, recipe) * bool(recipe.mixture)
    embeddings = _sides(shape, recipe) * recipe.tokens_in_vocabulary(shape.vocabulary) * shape.hidden_size * weight
    prepared = embeddings + 4 * _trained(shape, replace(recipe, backbone="frozen")) + 2 * recipe.corpus_bytes
    return prepared + 16 * trained + max(16 * trained, (shape.backbone + shape.others) * weight + embeddings)
