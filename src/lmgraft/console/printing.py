"""How results are printed."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

import typer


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
