"""Keeping what was prepared beside the checkpoints, and going on from it with the same command."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from lmgraft.errors import InputError
from lmgraft.files.manifest import sha256
from lmgraft.jobs.grafting import migration
from lmgraft.jobs.grafting.base_model import Planned, set_up
from lmgraft.jobs.grafting.material import Material
from lmgraft.jobs.grafting.memory import fit_memory
from lmgraft.jobs.grafting.recipe import Recipe
from lmgraft.jobs.grafting.request import Request, Texts
from lmgraft.jobs.grafting.setup import Prepared, Setup
from lmgraft.jobs.grafting.stored import TREE, restore, store
from lmgraft.models.pretrained import Pretrained
from lmgraft.training.checkpoints import seconds_spent
from lmgraft.training.run import Run

PREPARED, NOTE = "prepared", "command.json"  # a folder among the checkpoints, and a file in it
FORMAT_VERSION = 3
# A run may go on with other hardware, or at a lower rate after a NaN.
_FREE = {"device", "precision", "gradient_accumulation", "gradient_checkpointing", "learning_rate"}
_FILES = {"keep_text", "parallel", "chat", "vectors", "dictionary", "source_vectors", "recipe"}
_AFRESH = "start afresh with --overwrite in place of --resume"


def identity(request: Request, texts: Texts) -> dict[str, Any]:
    """What must be the same, by the name that a message gives it. Files count by their content."""
    options = asdict(request.options).items()
    flags = {"--" + name.replace("_", "-"): value for name, value in options if name not in _FREE | _FILES}
    contents = [*map(sha256, texts.paths), *sorted(set(texts.names) - set(map(str, texts.paths)))]
    return {
        "model": request.model,
        "text": contents,
        "tests": texts.left_out,
        "--text-field": texts.text_field,
        **flags,
    }


def keep_prepared(prepared: Prepared, command: dict[str, Any], setup: Setup, folder: Path) -> None:
    """The folder appears whole."""
    recipe = setup.recipe
    store(prepared, setup.folder)
    note = {
        "format_version": FORMAT_VERSION,
        "command": command,
        "chosen": {"core": recipe.backbone, "context": recipe.context, "batch_size": recipe.batch_size},
        "recipe": asdict(recipe),
        "seconds": setup.run.seconds_used,
    }
    (setup.folder / NOTE).write_text(json.dumps(note, indent=2), encoding="utf-8")
    folder.parent.mkdir(exist_ok=True)
    setup.folder.rename(folder)


def resume(
    request: Request, command: dict[str, Any], texts: Texts, material: Material, folder: Path, run: Run
) -> Planned:
    """With the first run's recipe, fitted to this machine, and with the time that the first run left."""
    note = _read_note(folder)
    if older := note["format_version"] < FORMAT_VERSION:
        command, material = migration.command(command), migration.material(texts)
    for name, value in note["command"].items():
        if command[name] != value:
            was = f"other {name}" if name in ("text", "tests") else f"no {name}" if value is None else f"{name} {value}"
            raise InputError(f"{folder.parent} is of a run with {was}; repeat that command, or {_AFRESH}.")
    run = run.postponed(-max(note["seconds"], seconds_spent(folder.parent)))
    options = replace(request.options, **note["chosen"])
    setup, shape, budget = set_up(replace(request, options=options), material, folder, run)
    if older:
        first = migration.recipe(folder, setup, load_prepared(folder, setup.base, run))
    else:
        first = Recipe.from_json(note["recipe"])
    fitted = fit_memory(request.model, shape, lambda _: first.at_rate(options.learning_rate), options, setup.run)
    recipe = replace(fitted, trained_embeddings=first.trained_embeddings)
    return Planned(replace(setup, recipe=recipe), shape, budget)


def _read_note(folder: Path) -> dict[str, Any]:
    try:
        note = json.loads((folder / NOTE).read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{folder} is damaged, or out of this machine's reach; {_AFRESH}.") from error
    if note["format_version"] > FORMAT_VERSION:
        raise InputError(f"{folder} was written by a later lmgraft; upgrade, or {_AFRESH}.")
    return note


def load_prepared(folder: Path, base: Pretrained, run: Run) -> Prepared:
    try:
        if not (folder / TREE).exists():
            return migration.from_version_1(folder, base, run)
        tree = json.loads((folder / TREE).read_bytes())
        if _read_note(folder)["format_version"] < FORMAT_VERSION:
            tree = migration.from_version_2(tree)
        return restore(folder, tree, base.tokenizer.backend, run.device)
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise InputError(
            f"{folder} is damaged, or out of this machine's reach; "
            "start afresh with --overwrite, and with an --out that all machines share."
        ) from error
