"""The sample files that ship in the package."""

import shutil
from os import PathLike
from pathlib import Path

from lmgraft.errors import InputError
from lmgraft.files.output import writing

FOLDER = Path(__file__).parent.parent / "samples"


def sample_path(name: str) -> Path:
    return FOLDER / name


def copy_samples(out: str | PathLike[str]) -> None:
    """Write the files that the examples in the manual and in `--help` name, into a new or empty folder."""
    out = Path(out)
    with writing(out, "folder"):
        if out.exists() and (out.is_file() or any(out.iterdir())):
            raise InputError(f"{out} exists and is no empty folder; name a new one.")
        for path in filter(Path.is_file, FOLDER.rglob("*")):
            target = out / path.relative_to(FOLDER)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)  # and not its mode: an installation may be read-only
