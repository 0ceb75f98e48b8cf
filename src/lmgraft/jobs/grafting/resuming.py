"""Telling whether the checkpoints beside an output belong to this command."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from lmgraft.errors import InputError
from lmgraft.files.manifest import sha256
from lmgraft.jobs.grafting.footprint import Layout
from lmgraft.jobs.grafting.migration import from_version_1
from lmgraft.jobs.grafting.options import TransferOptions
from lmgraft.jobs.grafting.prepared import Prepared
from lmgraft.jobs.grafting.request import Request, Texts
from lmgraft.jobs.grafting.stored import TREE, restore, store
from lmgraft.models.pretrained import Pretrained
from lmgraft.training.run import Run

NOTE = "command.json"
FORMAT_VERSION = 2
# A run may go on with other hardware, or at a lower rate after a NaN.
_FREE = {"device", "precision", "gradient_accumulation", "gradient_checkpointing", "learning_rate"}


def identity(request: Request, texts: Texts) -> dict[str, Any]:
    """What must be the same, by the name that a message gives it. Files count by their content."""
    options = {
        "--" + name.replace("_", "-"): value
        for name, value in asdict(request.options).items()
        if name not in {*_FREE, "keep_text", "parallel", "chat", "vectors", "dictionary", "source_vectors"}
    }
    contents = [*map(sha256, texts.paths), *sorted(set(texts.names) - set(map(str, texts.paths)))]
    return {"model": request.model, "text": contents, "--text-field": texts.text_field, **options}


def write_note(folder: Path, command: dict[str, Any], layout: Layout, seconds: float) -> None:
    chosen = {"core": layout.core, "context": layout.context, "batch_size": layout.batch_size}
    note = {"format_version": FORMAT_VERSION, "command": command, "chosen": chosen, "seconds": seconds}
    (folder / NOTE).write_text(json.dumps(note, indent=2), encoding="utf-8")


def read_note(folder: Path, command: dict[str, Any], options: TransferOptions) -> tuple[TransferOptions, float]:
    """The options with what the first run chose for itself, and the seconds that its preparation took."""
    afresh = "start afresh with --overwrite in place of --resume"
    try:
        note = json.loads((folder / NOTE).read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{folder} is damaged; {afresh}.") from error
    if note["format_version"] > FORMAT_VERSION:
        raise InputError(f"{folder} was written by a later lmgraft; upgrade, or {afresh}.")
    for name, value in note["command"].items():
        if command[name] != value:
            was = "other text" if name == "text" else f"no {name}" if value is None else f"{name} {value}"
            raise InputError(f"{folder.parent} is of a run with {was}; repeat that command, or {afresh}.")
    return replace(options, **note["chosen"]), note["seconds"]


def load_prepared(folder: Path, source: Pretrained, run: Run) -> Prepared:
    try:
        if not (folder / TREE).exists():
            store(from_version_1(folder, source, run.seed), folder)
        return restore(folder, source.tokenizer.backend, run.device)
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise InputError(
            f"{folder} is damaged, or out of this machine's reach; "
            "start afresh with --overwrite, and with an --out that all machines share."
        ) from error
