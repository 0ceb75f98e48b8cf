"""The check on a model's name that needs no slow import."""

from pathlib import Path

from lmgraft.errors import InputError


def require_model_folder(name: str) -> None:
    """A name that is not on disk passes, as it may be the hub's."""
    path = Path(name)
    if path.exists() and not (path / "config.json").is_file():
        cause = "is a file" if path.is_file() else "has no config.json"
        raise InputError(f"{name} is not a model folder, as it {cause}; MODEL is a hub name or such a folder.")
