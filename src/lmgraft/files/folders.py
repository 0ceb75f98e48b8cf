"""The files that a path stands for."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lmgraft.errors import InputError
from lmgraft.files.manifest import MANIFEST
from lmgraft.files.output import LITTER, MARKER
from lmgraft.files.output_file import STAGE_PREFIX, STAGE_SUFFIX

OURS = "written by lmgraft"

_HIDDEN = re.compile(r"\..*|~\$.*|.*~|__MACOSX|__pycache__")  # or left by an editor or archiver
_BESIDE_THE_DATA = re.compile(
    r"(readme|licen[cs]e|copying|changelog|citation|contributing|sources)(\.(md|txt|rst|cff|html|pdf))?"
    r"|dataset_infos?\.json|.*\.(bak|ipynb|lock|log|md5|py|sha256|toml|ya?ml)"
    r"|.*\.(css|download|eot|ico|js|[ot]tf|woff2?)"  # saved with a web page
    r"|.*\.(dropped\.jsonl|pairs\.jsonl|report\.html)"  # written beside a prepared corpus
    r"|.*\.(bmp|flac|gif|heic|jpe?g|m4a|mov|mp[34]|ogg|png|svg|tiff?|wav|webm|webp)",
    re.IGNORECASE,
)


def find_files(path: Path, *, quiet: bool = False) -> list[Path]:
    """The file itself, or the data files below a folder, in order of their names. What is skipped is logged."""
    entries = folder_entries(path)
    files = [_regular(file) for file, skipped_as in entries if not skipped_as]
    skipped = Counter(skipped_as for _, skipped_as in entries if skipped_as)
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in skipped.most_common())
    if not files:
        only = kinds and f" (skipped: {kinds})"
        raise InputError(f"{path} holds no text files{only}; give a folder with text, JSONL, CSV, Parquet or CoNLL-U.")
    if skipped and not quiet:
        logging.getLogger("lmgraft").warning(f"{path}: skipped {skipped.total():,} beside the data files ({kinds}).")
    return files


def folder_entries(path: Path) -> list[tuple[Path, str | None]]:
    """The file itself, or all below a folder, each with its kind if it is no data. Such a folder is not opened."""
    try:
        return list(_walk(path, set())) if path.is_dir() else [(_regular(path), None)]
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read ({error.strerror}); check the path.") from error


def _regular(path: Path) -> Path:
    if not path.exists():
        raise InputError(f"{path} does not exist; check the path.")
    if not path.is_file():
        raise InputError(f"{path} is a pipe or device, which cannot be read twice; save the text to a file.")
    return path


def _walk(folder: Path, seen: set[Path]) -> Iterator[tuple[Path, str | None]]:
    seen.add(folder.resolve())  # links can lead in a circle
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if path.name in LITTER:
            continue
        if _HIDDEN.fullmatch(path.name) or not path.is_dir():
            kind = "hidden" if path.name.startswith(".") else path.suffix.lower() or path.name
            yield path, kind if is_beside_the_data(path.name) else None
        elif (path / MANIFEST).exists() or (path / MARKER).exists() or path.match(f"{STAGE_PREFIX}*{STAGE_SUFFIX}"):
            yield path, OURS
        elif path.resolve() not in seen:
            yield from _walk(path, seen)


def is_beside_the_data(name: str) -> bool:
    """Of a file's name, or its path in an archive. A folder may be named as a file beside the data is: sources."""
    *folders, file = name.split("/")
    is_hidden = any(_HIDDEN.fullmatch(part) for part in (*folders, file) if part not in (".", ".."))
    return is_hidden or bool(_BESIDE_THE_DATA.fullmatch(file))
