"""The check on a model's name that needs no slow import."""

from pathlib import Path

from lmgraft.errors import InputError
from lmgraft.files.lines import refuse_pointer

BLUEPRINT = "lmgraft-model.json"  # in every folder that `train` writes


def require_model_folder(name: str, *, any_kind: bool = False) -> None:
    """A name that is not on disk passes, as it may be the hub's."""
    path = Path(name)
    weights = [*path.glob("*.safetensors")] or [*path.glob("pytorch_model*.bin")]
    for file in filter(Path.is_file, [*weights, path / "tokenizer.json"]):
        if file.stat().st_size < 1000:
            refuse_pointer(file, file.read_bytes())
    if not path.exists() or (path / "config.json").is_file():
        return
    if not (path / BLUEPRINT).is_file():
        cause = "is a file" if path.is_file() else "has no config.json"
        raise InputError(f"{name} is not a model folder, as it {cause}; MODEL is a hub name or such a folder.")
    if not any_kind:
        raise InputError(f"{name} is no Hugging Face model, which this needs; use a transformer or a pretrained model.")
