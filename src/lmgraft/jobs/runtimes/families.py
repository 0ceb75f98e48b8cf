"""The model families that can be exported, and what llama.cpp takes for granted about each."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from lmgraft.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Family:
    architecture: str  # llama.cpp's name
    rope_types: tuple[str, ...]
    activation: str = "silu"
    interleaved_rope: bool = False  # llama.cpp turns neighbouring dimensions together, where transformers pairs halves
    norm_offset: float = 0  # transformers adds this to a norm's weights, and llama.cpp does not
    biases: bool = False  # llama.cpp reads those of attention
    partial_rope: bool = False  # and turns only as many dimensions as it is told
    window_period: int | None = None  # every so many layers, one sees the whole text and not a sliding window
    largest_layers: int | None = None  # by this depth llama.cpp knows the one size that scales its queries otherwise


_LLAMA = Family(
    architecture="llama", rope_types=("default", "linear", "yarn", "llama3"), interleaved_rope=True, biases=True
)
_MISTRAL3 = Family(architecture="mistral3", rope_types=("default", "yarn"), interleaved_rope=True)
_GEMMA3 = Family(
    architecture="gemma3",
    rope_types=("default", "linear"),
    activation="gelu_pytorch_tanh",
    norm_offset=1,
    window_period=6,
    largest_layers=62,
)
FAMILIES = {
    "llama": _LLAMA,
    "mistral": _LLAMA,
    "mistral3": _MISTRAL3,
    "ministral3": _MISTRAL3,
    "granite": Family(architecture="granite", rope_types=("default",), interleaved_rope=True, biases=True),
    "phi": Family(architecture="phi2", rope_types=("default",), activation="gelu_new", partial_rope=True),
    "phi3": Family(architecture="phi3", rope_types=("default", "longrope"), partial_rope=True),
    "olmo": Family(architecture="olmo", rope_types=("default",), interleaved_rope=True),
    "olmo2": Family(architecture="olmo2", rope_types=("default",)),
    "olmo3": Family(architecture="olmo2", rope_types=("default", "yarn"), window_period=4),
    "qwen2": Family(architecture="qwen2", rope_types=("default", "linear", "yarn"), biases=True),
    "qwen3": Family(architecture="qwen3", rope_types=("default", "linear", "yarn")),
    "gemma2": Family(
        architecture="gemma2",
        rope_types=("default",),
        activation="gelu_pytorch_tanh",
        norm_offset=1,
        window_period=2,
        largest_layers=46,
    ),
    "gemma3": _GEMMA3,
    "gemma3_text": _GEMMA3,
}


def find_family(folder: Path) -> Family:
    """The family of a model folder. This needs no PyTorch, so that a refusal comes at once."""
    if not (folder / "config.json").is_file():
        cause = "has no config.json" if folder.is_dir() else "is not a folder"
        raise InputError(f"{folder} {cause}; give a model folder, such as the --out of a transfer.")
    with reading(folder / "config.json"):
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        kind = str(config["model_type"])
    if kind not in FAMILIES:
        raise InputError(
            f"{folder} is a {kind} model, and GGUF is written only for Llama, Qwen 2 and 3, Gemma 2 and 3, Mistral, "
            "Phi, OLMo and Granite, without experts; use the folder as it is, or transfer a model of those families."
        )
    if config.get("quantization_config"):
        raise InputError(f"{folder} holds quantised weights; export the model as it was before quantising.")
    if not (folder / "tokenizer.json").is_file():
        raise InputError(
            f"{folder} has no tokenizer.json, and a tokenizer.model is never used, as it may be that of an earlier "
            "vocabulary; save the tokenizer with transformers."
        )
    return FAMILIES[kind]


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Blame the file for whatever its parser raises; that of tokenizers raises a bare Exception."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = f"no {error}" if isinstance(error, KeyError) else str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(f"{path} cannot be read ({cause}); fetch or save the model again.") from error
