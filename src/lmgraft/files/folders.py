"""The files that a path stands for."""

import re
from collections.abc import Iterator
from pathlib import Path

from lmgraft.errors import InputError
from lmgraft.files.manifest import MANIFEST
from lmgraft.files.output import LITTER, MARKER

_BESIDE_THE_DATA = re.compile(
    r"\..*|~\$.*|.*~|__MACOSX|__pycache__"  # hidden, or left by an editor or archiver
    r"|(readme|licen[cs]e|copying|changelog|citation|contributing|sources)(\.(md|txt|rst|cff|html|pdf))?"
    r"|dataset_infos?\.json|.*\.(bak|ipynb|lock|log|md5|py|sha256|toml|ya?ml)"
    r"|.*\.(bmp|flac|gif|heic|jpe?g|m4a|mov|mp[34]|ogg|png|svg|tiff?|wav|webm|webp)",
    re.IGNORECASE,
)


def find_files(path: Path) -> list[Path]:
    """The file itself, or the data files below a folder, in order of their names."""
    try:
        if path.is_file():
            return [path]
        if not path.exists():
            raise InputError(f"{path} does not exist; check the path.")
        if not path.is_dir():
            raise InputError(f"{path} is a pipe or device, which cannot be read twice; save the text to a file.")
        files = list(_walk(path, set()))
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read ({error.strerror}); check the path.") from error
    if not files:
        raise InputError(f"{path} holds no text files; give a folder with text, JSONL, CSV, Parquet or CoNLL-U files.")
    return files


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    seen.add(folder.resolve())  # links can lead in a circle
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if path.name in LITTER or _BESIDE_THE_DATA.fullmatch(path.name):
            continue
        if path.is_dir():
            if path.resolve() not in seen and not (path / MANIFEST).exists() and not (path / MARKER).exists():
                yield from _walk(path, seen)
        else:
            yield from find_files(path)
