"""The `lmgraft` command."""

import ctypes
import os
import platform
import sys
from importlib import metadata
from typing import Annotated

import typer

from lmgraft.errors import InputError
from lmgraft.jobs.classic.command import train
from lmgraft.jobs.encoder import command as encoder
from lmgraft.jobs.grafting.command import transfer
from lmgraft.jobs.grounding import command as analogies
from lmgraft.jobs.grounding.probe_command import probe
from lmgraft.jobs.poetry import command as poem
from lmgraft.jobs.reordering import command as reorder
from lmgraft.jobs.reply import command as reply
from lmgraft.jobs.runtimes.command import export
from lmgraft.jobs.samples.command import samples
from lmgraft.jobs.scoring import rate_command as rate
from lmgraft.jobs.scoring.command import evaluate
from lmgraft.jobs.scoring.compare_texts_command import compare_texts
from lmgraft.jobs.varieties import command as varieties
from lmgraft.jobs.word_vectors import command as vectors
from lmgraft.jobs.writing import attribute_command as attribute
from lmgraft.jobs.writing.command import generate

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (transfer, evaluate, generate, export, train, compare_texts, probe, samples):
    app.command(no_args_is_help=True)(command)
app.add_typer(analogies.app, name="analogies")
app.add_typer(attribute.app, name="attribute")
app.add_typer(encoder.app, name="encoder")
app.add_typer(poem.app, name="poem")
app.add_typer(rate.app, name="rate")
app.add_typer(reorder.app, name="reorder")
app.add_typer(reply.app, name="reply")
app.add_typer(varieties.app, name="varieties")
app.add_typer(vectors.app, name="vectors")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"lmgraft {metadata.version('lmgraft')}")
        raise typer.Exit


@app.callback()
def lmgraft(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Take a pretrained language model to a new language, and measure whether it helped.

    Each command's --help has an example, which runs in the folder that `lmgraft samples DIR` writes.
    """


def main() -> None:
    # The libraries' advice is meant for programmers. They read these when they are imported.
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    _keep_freed_memory()
    try:
        sys.exit(app(prog_name="lmgraft", standalone_mode=False))
    except typer.Abort:
        sys.exit(130)
    except typer.TyperException as error:
        message = error.format_message()  # the help, for a command without arguments
        print(message if message.startswith("Usage:") else f"error: {message}", file=sys.stderr)
        sys.exit(2)
    except InputError as error:
        print("error:", " ".join(str(error).splitlines()), file=sys.stderr)
        sys.exit(2)


def _keep_freed_memory() -> None:
    """Stop glibc from returning large blocks to the system, only to fault them in again at the next step.

    This holds for the whole process, so the command line asks for it and the library does not.
    """
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4  # from malloc.h
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(mmap_max, 0)
        mallopt(trim_threshold, 2**31 - 1)
