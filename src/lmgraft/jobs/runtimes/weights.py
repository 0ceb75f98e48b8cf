"""A folder's safetensors as GGUF tensors, read a block of rows at a time."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import gguf
import numpy as np
import torch
from gguf import GGMLQuantizationType as Kind
from safetensors import safe_open
from transformers import AutoModelForCausalLM

from lmgraft.errors import InputError
from lmgraft.jobs.runtimes.families import reading
from lmgraft.jobs.runtimes.network import Network

BLOCK = 2**22  # weights converted at once
_EMBEDDING, _HEAD = "model.embed_tokens.weight", "lm_head.weight"
_FLOATS = {Kind.F32: torch.float32, Kind.F16: torch.float16, Kind.BF16: torch.bfloat16}
_LARGEST = {Kind.F16: 65504.0, Kind.Q8_0: 127 * 65504.0}  # q8_0 keeps its scales in f16


@dataclass(frozen=True, kw_only=True)
class Stored:
    path: Path
    key: str
    shape: tuple[int, ...]
    dtype: str

    def blocks(self, multiple: int = 1) -> Iterator[torch.Tensor]:
        """The rows in float32, a multiple of `multiple` at a time."""
        rows = max(1, BLOCK // math.prod(self.shape[1:]) // multiple) * multiple
        for first in range(0, self.shape[0], rows):
            # The pages of a mapped file count as memory until it is closed.
            with reading(self.path), safe_open(self.path, "pt") as file:
                block = file.get_slice(self.key)[first : first + rows].to(torch.float32, copy=True)
            yield block


@dataclass(frozen=True, kw_only=True)
class Weight:
    name: str  # in the GGUF file
    stored: Stored
    kind: Kind

    @property
    def byte_shape(self) -> tuple[int, ...]:
        return gguf.quant_shape_to_byte_shape(self.stored.shape, self.kind)

    @property
    def bytes(self) -> int:
        return math.prod(self.byte_shape)


def find_weights(folder: Path, network: Network) -> dict[str, Stored]:
    """The tensors that the config calls for, under the names of a text model. A tied head is left out."""
    stored = {each.key.replace("language_model.", "", 1): each for each in _list_tensors(folder)}
    with reading(folder / "config.json"), torch.device("meta"):
        skeleton = AutoModelForCausalLM.from_config(network.config, trust_remote_code=False)
    shapes = {name: tuple(weight.shape) for name, weight in skeleton.named_parameters()}
    if _HEAD in stored:
        shapes[_HEAD] = shapes[_EMBEDDING]
    for name, shape in shapes.items():
        if name not in stored:
            raise InputError(f"{folder} lacks weights such as {name}; use a complete causal model.")
        if stored[name].shape != shape:
            raise InputError(
                f"{folder}: {name} has the shape {stored[name].shape}, and config.json calls for {shape}; "
                "fetch or save the model again."
            )
    # Whatever the config says, transformers unties a head that is saved with other values.
    if _HEAD in shapes and all(map(torch.equal, stored[_HEAD].blocks(), stored[_EMBEDDING].blocks())):
        del shapes[_HEAD]
    if network.family.architecture in ("phi2", "olmo2") and _HEAD not in shapes:  # llama.cpp ties none of these
        stored[_HEAD], shapes[_HEAD] = stored[_EMBEDDING], shapes[_EMBEDDING]
    if _HEAD in shapes and network.family.architecture == "gemma2":
        raise InputError(f"{folder} has an untied head, which llama.cpp lacks for Gemma 2; run it with transformers.")
    return {name: stored[name] for name in shapes}


def _list_tensors(folder: Path) -> Iterator[Stored]:
    paths, index = [folder / "model.safetensors"], folder / "model.safetensors.index.json"
    if not paths[0].exists():
        if not index.exists():
            raise InputError(f"{folder} has no model.safetensors; save the model again with transformers.")
        with reading(index):
            paths = sorted({folder / name for name in json.loads(index.read_bytes())["weight_map"].values()})
    for path in paths:
        with reading(path), safe_open(path, "pt") as file:
            slices = {key: file.get_slice(key) for key in file.keys()}  # noqa: SIM118, as it is no dict
        for key, each in slices.items():
            yield Stored(path=path, key=key, shape=tuple(each.get_shape()), dtype=each.get_dtype())


def natural_type(stored: dict[str, Stored]) -> str:
    """Sixteen bits: bf16 where that loses nothing, and else f16, which is the more precise."""
    return "bf16" if all(each.dtype == "BF16" for each in stored.values() if len(each.shape) == 2) else "f16"


def plan_weights(stored: dict[str, Stored], network: Network, wanted: Kind) -> list[Weight]:
    architecture = gguf.MODEL_ARCH[network.family.architecture.upper()]
    names = gguf.get_tensor_name_map(architecture, network.config.num_hidden_layers)

    def kind(name: str, shape: tuple[int, ...]) -> Kind:
        if len(shape) == 1:  # llama.cpp reads norms and biases only in float32
            return Kind.F32
        # A head that was trained on whitened states reads their smallest directions, which rounding loses.
        if name == _HEAD and wanted == Kind.Q8_0:
            return Kind.F16
        return Kind.F16 if shape[-1] % gguf.GGML_QUANT_SIZES[wanted][0] else wanted

    return [
        Weight(name=names.get_name(name, try_suffixes=(".weight", ".bias")), stored=each, kind=kind(name, each.shape))
        for name, each in stored.items()
    ]


def convert(weight: Weight, network: Network) -> np.ndarray:
    """The tensor's bytes in the file."""
    converted, row = np.empty(weight.byte_shape, np.uint8), 0
    for block in weight.stored.blocks(network.head_size):
        block = _as_llama_cpp_reads(block, weight.name, network)
        _check_range(block, weight)
        if weight.kind in _FLOATS:
            data = block.to(_FLOATS[weight.kind]).view(torch.uint8).numpy()
        else:
            data = gguf.quantize(block.numpy(), weight.kind)
        converted[row : row + len(data)] = data
        row += len(data)
    return converted


def _as_llama_cpp_reads(block: torch.Tensor, name: str, network: Network) -> torch.Tensor:
    family, part = network.family, name.split(".")[-2]
    if family.interleaved_rope and part in ("attn_q", "attn_k"):
        block = block.unflatten(0, (-1, 2, network.head_size // 2)).transpose(1, 2).flatten(0, 2)
    if part.endswith("norm"):
        block += family.norm_offset
    if part == ("attn_q_norm" if family.architecture == "gemma3" else "attn_q"):  # a norm would undo the scale
        block *= network.query_scale
    return block


def _check_range(block: torch.Tensor, weight: Weight) -> None:
    largest, where = block.abs().max().item(), f"{weight.stored.path}: {weight.stored.key}"
    if not math.isfinite(largest):
        raise InputError(f"{where} holds NaN or infinity; train or fetch the model again.")
    if largest > _LARGEST.get(weight.kind, math.inf):
        raise InputError(f"{where} holds {largest:.3g}, too large for {weight.kind.name.lower()}; use --weights bf16.")
