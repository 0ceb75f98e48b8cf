"""A positional layer on disk: its words as JSON, and its weights and counts as safetensors."""

import json
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from lmgraft.errors import InputError
from lmgraft.jobs.reordering.lexicon import Counts, Lexicon
from lmgraft.jobs.reordering.network import Pointer
from lmgraft.jobs.reordering.reorderer import Reorderer
from lmgraft.models.smoothed import Level, Smoothed

SETTINGS, TENSORS = "reorder.json", "reorder.safetensors"
FORMAT_VERSION = 1


def save(reorderer: Reorderer, folder: Path) -> None:
    lexicon = reorderer.lexicon
    groups = {
        "network": reorderer.network.state_dict(),
        "words": {"vectors": lexicon.vectors, "counts": lexicon.unigrams},
        "bigrams": asdict(lexicon.bigrams),
        "trigrams": asdict(lexicon.trigrams),
        **{f"baseline{at}": asdict(level) for at, level in enumerate(reorderer.bigram.levels)},
    }
    tensors = {f"{group}.{name}": value for group, values in groups.items() for name, value in values.items()}
    save_file({name: torch.as_tensor(value).cpu().clone() for name, value in tensors.items()}, folder / TENSORS)
    settings = {"format_version": FORMAT_VERSION, "aligned": reorderer.aligned, "words": lexicon.spellings}
    (folder / SETTINGS).write_text(json.dumps(settings, ensure_ascii=False) + "\n", encoding="utf-8")


def load(folder: Path, device: torch.device) -> Reorderer:
    try:
        settings = json.loads((folder / SETTINGS).read_bytes())
        if settings["format_version"] > FORMAT_VERSION:
            raise InputError(f"{folder} was written by a newer lmgraft; upgrade lmgraft.")
        groups: dict[str, dict[str, Tensor]] = {}
        for key, tensor in load_file(folder / TENSORS).items():
            group, _, name = key.partition(".")
            groups.setdefault(group, {})[name] = tensor
        words, counts = groups["words"], (Counts(**groups[name]) for name in ("bigrams", "trigrams"))
        lexicon = Lexicon(settings["words"], words["vectors"], words["counts"], *counts)
        if lexicon.size != len(lexicon.vectors):
            raise ValueError("the words do not match their vectors")
        network = Pointer(lexicon.to(device), positional=settings["aligned"])
        network.load_state_dict(groups["network"])
        levels = [Level(**{name: each.numpy() for name, each in groups[f"baseline{at}"].items()}) for at in (0, 1)]
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise InputError(f"{folder} is damaged or incomplete; copy it again, or run `reorder train` anew.") from error
    return Reorderer(network.to(device).eval(), Smoothed(levels, lexicon.size))
