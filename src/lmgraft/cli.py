"""The `lmgraft` command."""

import ctypes
import os
import platform
import sys
from importlib import import_module, metadata
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from lmgraft.errors import InputError
from lmgraft.training.signals import terminate_as_interrupt

# By heading: each command's module under `jobs`, and its line in --help.
COMMANDS = {
    "Take a model to a new language": {
        "prepare": ("preparing.command", "Make a clean corpus of pages, PDFs, dumps and crawls."),
        "transfer": ("grafting.command", "Turn a pretrained model into a model of a corpus's language."),
        "evaluate": ("scoring.command", "Score models on text, grammar, meaning and chat."),
        "generate": ("writing.command", "Write text with a model."),
        "translate": ("writing.translate", "Translate a text with a model that was given sentence pairs."),
        "export": ("runtimes.command", "Write a model as GGUF, for llama.cpp and Ollama."),
        "samples": ("samples.command", "Write the files that every example runs on."),
    },
    "Help people who type": {
        "complete": ("spelling.complete", "Suggest whole words for the end of a text."),
        "correct": ("spelling.correct", "Put back accents and tone marks, and fix slips."),
        "wordlist": ("spelling.wordlist", "Write a corpus's words with their counts, for a Keyman keyboard."),
    },
    "Train other models": {
        "train": ("classic.command", "An n-gram, feed-forward, LSTM or transformer model."),
        "vectors": ("word_vectors.command", "Word vectors, and their alignment across languages."),
        "encoder": ("encoder.command", "An encoder of characters, for tagging and word senses."),
        "attribute": ("writing.attribute", "A classifier that steers `generate`."),
        "reorder": ("reordering.command", "A model of another language's word order."),
    },
    "Judge texts and models": {
        "compare-texts": ("scoring.compare_texts", "Score written texts against references."),
        "rate": ("scoring.rating.command", "Have people rate texts blind."),
        "probe": ("grounding.probe", "Measure what a model's vectors know of meaning, names and syntax."),
        "analogies": ("grounding.command", "Test and teach facts from Wikidata."),
    },
    "Applications": {
        "reply": ("reply.command", "Draft replies to mail that ask for what is missing."),
        "poem": ("poetry.command", "Scan verse, and write it in a poet's manner."),
        "varieties": ("varieties.command", "Compare and identify the varieties of a language."),
    },
}
_MODULES = {name: module for commands in COMMANDS.values() for name, (module, _) in commands.items()}


class _LazyCommands(TyperGroup):
    """Imports a job only when its command is asked for."""

    def __init__(self, **settings: Any) -> None:
        settings["commands"] = dict.fromkeys(_MODULES)  # their names, for completion and for "Did you mean"
        super().__init__(**settings)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _MODULES:
            return None
        module = import_module(f"lmgraft.jobs.{_MODULES[cmd_name]}")
        # A group is one even if it has a single command, as `attribute train` is.
        return (typer.main.get_group if isinstance(module.app.info.help, str) else typer.main.get_command)(module.app)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, _MODULES))
        for heading, commands in COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), line) for name, (_, line) in commands.items()])


app = typer.Typer(cls=_LazyCommands, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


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
    terminate_as_interrupt()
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
