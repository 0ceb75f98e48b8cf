"""Flags that several commands share, and how results are printed."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Annotated, Any

import typer

from lmgraft.training.options import Precision

Model = Annotated[str, typer.Argument(metavar="MODEL", help="A hub name or a folder.")]
Seed = Annotated[int, typer.Option(help="Seed of everything random.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:1, ...")]
TextField = Annotated[str | None, typer.Option(help="The column or key that holds the text, in a table or JSONL.")]
TrustRemoteCode = Annotated[bool, typer.Option("--trust-remote-code", help="Run code that comes with the model.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier result of lmgraft's.")]
Minutes = Annotated[
    float | None, typer.Option(help="Wall time up to the saved model. Default: until validation stops improving.")
]
Steps = Annotated[int | None, typer.Option(help="Training steps; such a run repeats exactly.")]
Arithmetic = Annotated[Precision, typer.Option(case_sensitive=False, help="Of training; auto takes the faster.")]
Paragraphs = Annotated[bool, typer.Option("--paragraphs", help="Empty lines part the texts, and not every line end.")]
Track = Annotated[str | None, typer.Option(metavar="URI", help="Log the run to MLflow, as in sqlite:///mlflow.db.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def listed(value: str) -> tuple[str, ...]:
    """The names in a flag's value, parted by commas or spaces."""
    return tuple(dict.fromkeys(value.replace(",", " ").split()))


def print_json(result: Any) -> None:
    print(json.dumps(asdict(result), indent=2))


def print_text(text: str = "", *, end: str = "\n") -> None:
    """Control characters, which a model can write and a terminal would obey, are shown as a mark."""
    typer.echo(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text) + end, nl=False)


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        typer.echo(f"warning: {warning}", err=True)


def figure(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A column of names, then columns of figures. Nothing is cut to fit the terminal."""
    table = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for name, *figures in table:
        print_text("  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]))
