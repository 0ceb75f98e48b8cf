"""The files that a path stands for."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lmgraft.errors import InputError
from lmgraft.files.manifest import MANIFEST
from lmgraft.files.output import LITTER, MARKER

_BESIDE_THE_DATA = re.compile(
    r"\..*|~\$.*|.*~|__MACOSX|__pycache__"  # hidden, or left by an editor or archiver
    r"|(readme|licen[cs]e|copying|changelog|citation|contributing|sources)(\.(md|txt|rst|cff|html|pdf))?"
    r"|dataset_infos?\.json|.*\.(bak|ipynb|lock|log|md5|py|sha256|toml|ya?ml)"
    r"|.*\.(css|download|eot|ico|js|[ot]tf|woff2?)"  # saved with a web page
    r"|.*\.(dropped\.jsonl|pairs\.jsonl|report\.html)"  # written beside a prepared corpus
    r"|.*\.(bmp|flac|gif|heic|jpe?g|m4a|mov|mp[34]|ogg|png|svg|tiff?|wav|webm|webp)",
    re.IGNORECASE,
)


def find_files(path: Path, *, quiet: bool = False) -> list[Path]:
    """The file itself, or the data files below a folder, in order of their names. What is skipped is logged."""
    skipped: Counter[str] = Counter()
    try:
        if path.is_file():
            return [path]
        if not path.exists():
            raise InputError(f"{path} does not exist; check the path.")
        if not path.is_dir():
            raise InputError(f"{path} is a pipe or device, which cannot be read twice; save the text to a file.")
        files = list(_walk(path, set(), skipped))
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read ({error.strerror}); check the path.") from error
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in skipped.most_common())
    if not files:
        only = kinds and f" (skipped: {kinds})"
        raise InputError(f"{path} holds no text files{only}; give a folder with text, JSONL, CSV, Parquet or CoNLL-U.")
    if skipped and not quiet:
        logging.getLogger("lmgraft").warning(f"{path}: skipped {skipped.total():,} beside the data files ({kinds}).")
    return files


def _walk(folder: Path, seen: set[Path], skipped: Counter[str]) -> Iterator[Path]:
    seen.add(folder.resolve())  # links can lead in a circle
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if path.name in LITTER:
            continue
        if is_beside_the_data(path.name):
            skipped["hidden" if path.name.startswith(".") else path.suffix.lower() or path.name] += 1
        elif not path.is_dir():
            yield from find_files(path)
        elif (path / MANIFEST).exists() or (path / MARKER).exists():
            skipped["written by lmgraft"] += 1
        elif path.resolve() not in seen:
            yield from _walk(path, seen, skipped)


def is_beside_the_data(name: str) -> bool:
    return bool(_BESIDE_THE_DATA.fullmatch(name))
