"""N-gram, feed-forward and recurrent models on disk: a blueprint, a tokenizer.json and one file of tensors."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path

import safetensors.numpy
import safetensors.torch
import tokenizers
import torch

from lmgraft.models import smoothing
from lmgraft.models.blueprint import Blueprint, damaged
from lmgraft.models.conditioned import Conditioned
from lmgraft.models.counts import Counts, Grams
from lmgraft.models.feedforward import FeedForward
from lmgraft.models.lstm import Recurrent
from lmgraft.models.ngram import NGram
from lmgraft.models.tied import Neural, TiedNetwork
from lmgraft.text.tokenizer import Subwords

TOKENIZER, COUNTS, WEIGHTS = "tokenizer.json", "counts.safetensors", "weights.safetensors"


def new_network(blueprint: Blueprint, size: int) -> TiedNetwork:
    width, layers, context = blueprint.width, blueprint.layers, blueprint.context
    assert width
    assert layers
    if blueprint.conditions is not None:
        return Conditioned(size, width=width, conditions=blueprint.conditions)
    if context is None:
        return Recurrent(size, width=width, layers=layers)
    return FeedForward(size, width=width, layers=layers, context=context)


def smooth(blueprint: Blueprint, tokenizer: Subwords, counts: Counts) -> NGram:
    match blueprint.smoothing:
        case "interpolation":
            smoothed = smoothing.interpolation(counts, blueprint.weights or ())
        case "laplace":
            smoothed = smoothing.laplace(counts)
        case _:
            smoothed = smoothing.kneser_ney(counts)
    return NGram(tokenizer, smoothed, tokenizer.line_end)


def save_counts(tokenizer: Subwords, counts: Counts, folder: Path) -> None:
    """Raw counts, to which a later stage can add."""
    tokenizer.backend.save(str(folder / TOKENIZER))
    arrays = {f"{n}.{name}": array for n, grams in enumerate(counts.levels, 1) for name, array in vars(grams).items()}
    safetensors.numpy.save_file(arrays, folder / COUNTS)


def save_neural(model: Neural, folder: Path) -> None:
    model.tokenizer.backend.save(str(folder / TOKENIZER))
    tensors = {name: tensor.cpu().clone() for name, tensor in model.network.state_dict().items()}
    safetensors.torch.save_file(tensors, folder / WEIGHTS)


def load_tokenizer(folder: Path) -> Subwords:
    with _reading(folder):
        return Subwords(backend=tokenizers.Tokenizer.from_file(str(folder / TOKENIZER)), start=0, ends=(0,))


def load_counts(folder: Path, tokenizer: Subwords) -> Counts:
    with _reading(folder):
        arrays, names = safetensors.numpy.load_file(folder / COUNTS), [field.name for field in fields(Grams)]
        orders = range(1, len(arrays) // len(names) + 1)
        levels = [Grams(*(arrays[f"{n}.{name}"] for name in names)) for n in orders]
        if levels[0].keys[-1] >= tokenizer.size:
            raise ValueError("the counts are of another vocabulary")
        return Counts(levels, tokenizer.size, tokenizer.line_end)


def load_neural(folder: Path, blueprint: Blueprint, device: torch.device) -> Neural:
    tokenizer = load_tokenizer(folder)
    with _reading(folder):
        network = new_network(blueprint, tokenizer.size)
        network.load_state_dict(safetensors.torch.load_file(folder / WEIGHTS))
    return Neural(tokenizer, network.to(device).eval())


def load_saved(folder: Path, blueprint: Blueprint, device: torch.device) -> NGram | Neural:
    if blueprint.kind != "ngram":
        return load_neural(folder, blueprint, device)
    tokenizer = load_tokenizer(folder)
    with _reading(folder):
        return smooth(blueprint, tokenizer, load_counts(folder, tokenizer))


@contextmanager
def _reading(folder: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # tokenizers raises nothing narrower
        raise damaged(folder) from error
