"""`lmgraft varieties`."""

from pathlib import Path
from typing import Annotated

import typer

import lmgraft
from lmgraft.console.common import (
    Arithmetic,
    Device,
    Json,
    Minutes,
    Overwrite,
    Seed,
    Steps,
    TextField,
    Track,
    print_json,
    print_table,
    print_text,
    print_warnings,
)
from lmgraft.jobs.varieties.options import UNKNOWN, CompareVarietiesOptions, Model, TrainIdentifierOptions

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Measure how far apart varieties are, and tell them apart."
)

Inputs = Annotated[list[str], typer.Argument(metavar="INPUT", help="A file or folder for each variety, or a table.")]
By = Annotated[str | None, typer.Option(metavar="FIELD", help="The column that names each record's variety.")]


@app.command(no_args_is_help=True)
def compare(
    inputs: Inputs,
    by: By = None,
    out: Annotated[Path | None, typer.Option(help="A folder for the report, the matrices and any LSTMs.")] = None,
    model: Annotated[Model, typer.Option(case_sensitive=False, help="Of characters.")] = CompareVarietiesOptions.model,
    order: Annotated[int, typer.Option(help="Of the n-gram.")] = CompareVarietiesOptions.order,
    condition: Annotated[
        list[str] | None, typer.Option(metavar="FIELDS", help="Columns that the LSTM is told, such as author,kind.")
    ] = None,
    equal: Annotated[bool, typer.Option(help="Train every model on the same amount.")] = CompareVarietiesOptions.equal,
    report: Annotated[bool, typer.Option(help="Write report.html.")] = True,
    minutes: Minutes = CompareVarietiesOptions.minutes,
    steps: Steps = CompareVarietiesOptions.steps,
    seed: Seed = CompareVarietiesOptions.seed,
    device: Device = CompareVarietiesOptions.device,
    precision: Arithmetic = CompareVarietiesOptions.precision,
    text_field: TextField = None,
    overwrite: Overwrite = False,
    track: Track = None,
    as_json: Json = False,
) -> None:
    """Train a model on each variety, and read distances from how surprised each is by the others.

    \b
    Examples:
      lmgraft varieties compare da.test.txt sv.txt nb.txt --out nordic
      lmgraft varieties compare reviews.tsv --by topic --model lstm --condition label --minutes 1 --out topics
    """
    options = CompareVarietiesOptions(
        model=model,
        order=order,
        condition=condition or (),
        equal=equal,
        minutes=minutes,
        steps=steps,
        seed=seed,
        device=device,
        precision=precision,
    )
    result = lmgraft.track(lmgraft.compare_varieties, track)(
        inputs,
        by=by,
        out=out,
        options=options,
        text_field=text_field,
        report=report,
        overwrite=overwrite,
        progress=True,
    )
    print_warnings(result.warnings)
    if as_json:
        print_json(result)
        return
    for title, matrix in (("Model \\ text", result.perplexity), ("PLD", result.pld), ("PLR", result.plr)):
        rows = ([name, *(f"{value:.2f}" for value in row)] for name, row in zip(result.varieties, matrix, strict=True))
        print_table([title, *result.varieties], rows)
        print_text()
    where = f" The intervals are in {out / 'report.html'}." if out and report else ""
    print_text(f"Perplexities are per character; a lower PLD is nearer.{where}")


@app.command(no_args_is_help=True)
def train(
    inputs: Inputs,
    out: Annotated[Path, typer.Option(help="The folder to write.")],
    by: By = None,
    minutes: Annotated[float | None, typer.Option(help="Use no more text than fits in this time.")] = None,
    steps: Annotated[int | None, typer.Option(help="The solver's most passes over the text.")] = None,
    seed: Seed = TrainIdentifierOptions.seed,
    text_field: TextField = None,
    overwrite: Overwrite = False,
    track: Track = None,
    as_json: Json = False,
) -> None:
    """Learn to tell the varieties apart.

    \b
    Example:
      lmgraft varieties train da.train.txt sv.txt nb.txt --out identifier
    """
    options = TrainIdentifierOptions(minutes=minutes, steps=steps, seed=seed)
    result = lmgraft.track(lmgraft.train_identifier, track)(
        inputs, out=out, by=by, options=options, text_field=text_field, overwrite=overwrite, progress=True
    )
    print_warnings(result.warnings)
    if as_json:
        print_json(result)
        return
    print_table(["Variety", "Lines"], zip(result.varieties, map("{:,}".format, result.lines), strict=True))
    print_text(
        f"\nSaved {result.out} after {result.seconds:.0f} s. Held-out accuracy: {result.validation_accuracy:.1%}."
    )


@app.command(no_args_is_help=True)
def identify(
    identifier: Annotated[Path, typer.Argument(metavar="DIR", help="A folder from `varieties train`.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The lines to label.")],
    text_field: TextField = None,
    as_json: Json = False,
) -> None:
    """Give each line a variety and a confidence, or "unknown".

    \b
    Example, after that of `varieties train`:
      lmgraft varieties identify identifier lines.txt
    """
    result = lmgraft.identify_varieties(identifier, file, text_field=text_field)
    if as_json:
        print_json(result)
        return
    for label, confidence, text in zip(result.labels, result.confidences, result.texts, strict=True):
        print_text("\t".join([label, "-" if label == UNKNOWN else f"{confidence:.2f}", " ".join(text.split())]))
