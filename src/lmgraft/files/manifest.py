"""lmgraft.json: what made an output folder, and which of its files are ours."""

import hashlib
import json
import os
import platform
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from lmgraft.errors import InputError

MANIFEST = "lmgraft.json"
FORMAT_VERSION = 1

_LIBRARIES = ("lmgraft", "torch", "transformers", "tokenizers", "peft", "accelerate", "numpy")


def write_manifest(
    folder: Path,
    *,
    kind: str,
    options: Mapping[str, Any],
    inputs: Iterable[Path],
    models: Iterable[str | os.PathLike[str] | None] = (),
    **extra: Any,
) -> None:
    """Call it last: a file that comes later counts as the user's. Values that JSON lacks are saved as strings."""
    manifest = {
        **extra,
        "format_version": FORMAT_VERSION,
        "kind": kind,
        "options": {name: _without_folders(value) for name, value in options.items()},
        "versions": _versions(),
        "inputs": _hashes(inputs),
        "models": [_model(os.fspath(name)) for name in models if name],
        "files": sorted({*list_files(folder), MANIFEST}),
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2, default=str) + "\n", encoding="utf-8")


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """None if the folder has no manifest."""
    path = folder / MANIFEST
    if not path.is_file():
        return None
    try:
        manifest = json.loads(path.read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {manifest['format_version']}, and this lmgraft reads up to "
                f"{FORMAT_VERSION}; upgrade lmgraft."
            )
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is damaged or not from lmgraft; restore it, or use another folder.") from error
    return manifest


def find_source(folder: Path, manifest: Mapping[str, Any]) -> str | None:
    """The model that `folder` was made from: a hub name, or the same files beside it or in the working folder."""
    model = manifest["models"][0]
    if "files" not in model:
        return str(model["name"])
    places = filter(Path.exists, [folder.absolute().parent / model["name"], Path(model["name"])])
    return next((str(place) for place in places if _model(str(place))["files"] == model["files"]), None)


def list_files(folder: Path) -> list[str]:
    """Every file and link below the folder, as a relative path with forward slashes."""
    paths = (Path(parent, name) for parent, folders, files in os.walk(folder) for name in folders + files)
    return sorted(path.relative_to(folder).as_posix() for path in paths if path.is_symlink() or not path.is_dir())


def public_name(name: str | os.PathLike[str]) -> str:
    """A file or folder by its last part, as those above it can name the user. A hub name stays whole."""
    local = isinstance(name, os.PathLike) or Path(name).is_absolute() or os.path.lexists(name)
    return Path(os.path.normpath(Path(name).absolute())).name if local else os.fspath(name)


def _without_folders(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _without_folders(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_without_folders, value))
    return public_name(value) if isinstance(value, str | os.PathLike) else value


def _hashes(paths: Iterable[Path]) -> list[dict[str, str]]:
    return [{"name": path.name, "sha256": sha256(path)} for path in paths]


def _model(name: str) -> dict[str, Any]:
    """A local model by the hashes of its files, and one from the hub by its commit."""
    if (path := Path(name)).exists():
        return {"name": public_name(name), "files": _hashes(filter(Path.is_file, [path, *sorted(path.glob("*"))]))}

    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json")
    return {"name": name, "revision": Path(config).parent.name if isinstance(config, str) else None}


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    return versions


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
