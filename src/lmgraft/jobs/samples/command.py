"""`lmgraft samples`."""

from pathlib import Path
from typing import Annotated

import typer

import lmgraft
from lmgraft.console.common import print_text


def samples(out: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")]) -> None:
    """Write small sample files to try the other commands on. Every example runs in that folder.

    \b
    Example:
      lmgraft samples trial
    """
    lmgraft.copy_samples(out)
    print_text(f"The samples are in {out}; {out / 'README.md'} says what each is.")
