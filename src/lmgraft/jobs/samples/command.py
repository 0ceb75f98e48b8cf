"""`lmgraft samples`."""

import shutil
from pathlib import Path
from typing import Annotated

from lmgraft.console.commands import Commands
from lmgraft.console.printing import print_text
from lmgraft.errors import InputError
from lmgraft.files.output import writing
from lmgraft.files.samples import FOLDER
from lmgraft.options import (
    Argument,
    PathName,
)

app = Commands()


def copy_samples(out: Annotated[PathName, Argument("DIR", "A new or empty folder.")]) -> None:
    """Write the files that the examples in the manual and in `--help` name, into a new or empty folder."""
    out = Path(out)
    with writing(out, "folder"):
        if out.exists() and (out.is_file() or any(out.iterdir())):
            raise InputError(f"{out} exists and is no empty folder; name a new one.")
        for path in filter(Path.is_file, FOLDER.rglob("*")):
            target = out / path.relative_to(FOLDER)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)  # and not its mode: an installation may be read-only


@app.printer_of(copy_samples, reads_text=False)
def _print_place(_: None, out: str) -> None:
    """Write small sample files to try the other commands on. Every example runs in that folder.

    \b
    Example:
      lmgraft samples trial
    """
    print_text(f"The samples are in {out}; {Path(out, 'README.md')} says what each is.")
