"""Flags of the commands that are not yet made by `commands.py`. Use none of this in new code."""

from typing import Annotated

import typer

from lmgraft.console.printing import (
    figure as figure,
    print_json as print_json,
    print_table as print_table,
    print_text as print_text,
    print_warnings as print_warnings,
)
from lmgraft.options import listed as listed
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
