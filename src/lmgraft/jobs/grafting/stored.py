"""What a transfer prepared as a folder of JSON and safetensors, so that no step has to say how it is saved."""

import json
from inspect import signature
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor
from transformers import PreTrainedTokenizerBase

from lmgraft.models.tokenizer_files import portable_tokenizer

TREE, TENSORS, TOKENIZER = "prepared.json", "prepared.safetensors", "vocabulary.json"


class Storable:
    """It is made again from the attributes that its constructor names. A folder can name no other class."""

    kinds: ClassVar[dict[str, type]] = {}

    def __init_subclass__(cls) -> None:
        Storable.kinds[cls.__name__] = cls


def store(value: Storable, folder: Path) -> None:
    """A mapped array must be a file in `folder` already. What stands in two places is one object again on loading."""
    tensors: dict[str, Tensor] = {}
    seen: dict[int, tuple[str, object]] = {}

    def node(value: Any) -> Any:
        if value is None or isinstance(value, int | float | str):
            return value
        if isinstance(value, list):
            return [node(each) for each in value]
        if isinstance(value, dict):
            return {"pairs": [[key, node(each)] for key, each in value.items()]}
        if id(value) in seen:
            return {"name": seen[id(value)][0]}
        name, _ = seen[id(value)] = str(len(seen)), value
        if isinstance(value, np.memmap):
            return {"name": name, "file": Path(str(value.filename)).name, "type": value.dtype.str, "shape": value.shape}
        if isinstance(value, Tensor | np.ndarray):
            tensors[name] = torch.as_tensor(value).detach().contiguous()
            return {"name": name, "array": isinstance(value, np.ndarray)}
        if isinstance(value, PreTrainedTokenizerBase):
            value.backend_tokenizer.save(str(folder / TOKENIZER), pretty=False)
            return {"name": name, "tokenizer": True}
        fields = {field: node(getattr(value, field)) for field in signature(type(value)).parameters}
        return {"name": name, "kind": type(value).__name__, "fields": fields}

    tree = json.dumps(node(value))
    save_file(tensors, folder / TENSORS)
    (folder / TREE).write_text(tree, encoding="utf-8")


def restore(folder: Path, tree: Any, like: PreTrainedTokenizerBase, device: torch.device) -> Any:
    """Tensors go to the `device`, and arrays stay with the host. The tokenizer gets the settings of `like`."""
    tensors, made = load_file(folder / TENSORS), dict[str, Any]()

    def value(node: Any) -> Any:
        if isinstance(node, list):
            return [value(each) for each in node]
        if not isinstance(node, dict):
            return node
        if "pairs" in node:
            return {key: value(each) for key, each in node["pairs"]}
        name = node["name"]
        if "file" in node:
            made[name] = np.memmap(folder / Path(node["file"]).name, node["type"], "r", shape=tuple(node["shape"]))
        elif "array" in node:
            made[name] = tensors[name].numpy() if node["array"] else tensors[name].to(device)
        elif "tokenizer" in node:
            made[name] = portable_tokenizer(Tokenizer.from_buffer((folder / TOKENIZER).read_bytes()), like=like)
        elif "kind" in node:
            fields = {field: value(each) for field, each in node["fields"].items()}
            made[name] = Storable.kinds[node["kind"]](**fields)
        return made[name]

    return value(tree)
