"""Outputs that are single files also appear whole or not at all, and replace only earlier results."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from lmgraft.errors import InputError
from lmgraft.files.output import writing

STAGE_PREFIX, STAGE_SUFFIX = "lmgraft-", ".partial"  # of the folder that a killed run leaves behind


@dataclass(frozen=True, kw_only=True)
class OutputFiles:
    paths: Sequence[Path]  # in one folder; messages about them all name the first
    overwrite: bool
    is_ours: Callable[[Path], bool]  # whether an existing file is an earlier result
    flag: str = "--out"

    @property
    def nearest_folder(self) -> Path:
        """The files' folder, or the nearest one above it that exists."""
        return next(parent for parent in self.paths[0].absolute().parents if parent.exists())

    def check(self, inputs: Iterable[Path] = ()) -> None:
        """Raise now, writing nothing, whatever would otherwise stop the files from being saved."""
        other = f"choose another {self.flag}"
        with writing(self.paths[0], self.flag):
            for path in self.paths:
                if not os.path.lexists(path):
                    continue
                if path.is_dir():
                    raise InputError(f"{path} is a folder; give {self.flag} a file name.")
                if path.exists() and any(map(path.samefile, inputs)):
                    raise InputError(f"writing {path} would replace an input; {other}.")
                if not (path.is_file() and self.is_ours(path)):
                    raise InputError(f"{path} exists, and lmgraft did not write it; move it or {other}.")
                if not self.overwrite:
                    raise InputError(f"{path} exists; add --overwrite to replace it, or {other}.")
            tempfile.TemporaryFile(dir=self.nearest_folder).close()

    @contextmanager
    def staged(self) -> Iterator[list[Path]]:
        """Write to the paths that this yields; they are moved into place if the block ends without an exception."""
        with (
            writing(self.paths[0], self.flag),
            tempfile.TemporaryDirectory(prefix=STAGE_PREFIX, suffix=STAGE_SUFFIX, dir=self.nearest_folder) as folder,
        ):
            stages = [Path(folder, path.name) for path in self.paths]
            yield stages
            for stage in stages:
                with stage.open("r+b") as file:
                    os.fsync(file)
            try:
                self.check()
            except InputError as error:
                spare = Path(folder).rename(folder.removesuffix(STAGE_SUFFIX))  # the work is worth keeping
                raise InputError(f"{self.paths[0]} changed during the run; the result is in {spare}.") from error
            self.paths[0].parent.mkdir(parents=True, exist_ok=True)
            for stage, path in zip(stages, self.paths, strict=True):
                stage.replace(path)
