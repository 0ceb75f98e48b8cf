"""An encoder on disk, and perhaps a tagger beside it: settings as JSON, and weights as safetensors."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from lmgraft.errors import InputError
from lmgraft.jobs.encoder.network import Encoder, Shape

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Trained:
    encoder: Encoder
    counts: dict[str, int]  # of the corpus's frequent words, which are offered as neighbours and for gaps
    tokenized: bool


def save_encoder(trained: Trained, folder: Path) -> None:
    encoder = trained.encoder
    settings = {"alphabet": encoder.alphabet, "shape": asdict(encoder.shape), "tokenized": trained.tokenized}
    save_part(folder, "encoder", settings | {"counts": trained.counts}, encoder)


def load_encoder(folder: Path, device: torch.device) -> Trained:
    with opened_part(folder, "encoder") as (settings, weights):
        encoder = Encoder(settings["alphabet"], Shape(**settings["shape"]))
        encoder.load_state_dict(weights)
        return Trained(encoder.to(device).eval(), dict(settings["counts"]), settings["tokenized"])


def save_part(folder: Path, name: str, settings: dict[str, Any], module: nn.Module) -> None:
    save_file({key: value.cpu().clone() for key, value in module.state_dict().items()}, folder / f"{name}.safetensors")
    text = json.dumps({"format_version": FORMAT_VERSION, **settings}, ensure_ascii=False)
    (folder / f"{name}.json").write_text(text + "\n", encoding="utf-8")


@contextmanager
def opened_part(folder: Path, name: str) -> Iterator[tuple[dict[str, Any], dict[str, torch.Tensor]]]:
    try:
        settings = json.loads((folder / f"{name}.json").read_bytes())
        if settings["format_version"] > FORMAT_VERSION:
            raise InputError(f"{folder} was written by a newer lmgraft; upgrade lmgraft.")
        yield settings, load_file(folder / f"{name}.safetensors")
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise InputError(f"{folder} is damaged or incomplete; copy it again, or train the {name} anew.") from error
