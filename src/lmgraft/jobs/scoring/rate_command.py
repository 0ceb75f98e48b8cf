"""`lmgraft rate`."""

from pathlib import Path
from typing import Annotated

import typer

import lmgraft
from lmgraft.console.common import (
    Json,
    Overwrite,
    Paragraphs,
    Seed,
    TextField,
    figure,
    print_json,
    print_table,
    print_text,
)
from lmgraft.jobs.scoring.rating.options import RatingSheetOptions

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Let people rate texts blind, and score their marks."
)


@app.command(no_args_is_help=True)
def sheet(
    systems: Annotated[list[Path], typer.Argument(metavar="FILE", help="The texts of each system, one a line.")],
    out: Annotated[Path, typer.Option(help="The CSV file to write; its key goes beside it.")],
    criteria: Annotated[
        list[str] | None, typer.Option(metavar="NAMES", help="What to mark. Default: fluency,coherence.")
    ] = None,
    scale: Annotated[int, typer.Option(help="Marks go from 1 to this.")] = RatingSheetOptions.scale,
    texts: Annotated[int | None, typer.Option(help="How many of each system. Default: all.")] = None,
    paragraphs: Paragraphs = False,
    seed: Seed = RatingSheetOptions.seed,
    text_field: TextField = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Write a shuffled sheet that hides which system wrote each text.

    \b
    Example:
      lmgraft rate sheet written.txt wanted.txt --criteria fluency,style --out sheet.csv
    """
    options = RatingSheetOptions(criteria=criteria or RatingSheetOptions.criteria, scale=scale, texts=texts, seed=seed)
    result = lmgraft.write_rating_sheet(
        systems, out=out, options=options, text_field=text_field, paragraphs=paragraphs, overwrite=overwrite
    )
    if as_json:
        print_json(result)
        return
    print_table(["System", "Texts"], ([name, f"{count:,}"] for name, count in result.texts.items()))
    print_text(f"\nGive each rater a copy of {result.sheet}, and keep {result.key} to yourself.")


@app.command(no_args_is_help=True)
def score(
    sheets: Annotated[list[Path], typer.Argument(metavar="SHEET", help="The filled sheets, one a rater.")],
    key: Annotated[Path, typer.Option(help="The .key.json file that `rate sheet` wrote.")],
    as_json: Json = False,
) -> None:
    """Give each system's mean marks with intervals, and the raters' agreement.

    \b
    Example, after that of `rate sheet`:
      lmgraft rate score rater-1.csv rater-2.csv --key sheet.key.json
    """
    result = lmgraft.score_ratings(sheets, key=key)
    if as_json:
        print_json(result)
        return
    for criterion, alpha in result.agreement.items():
        rows = (
            [row.system, *(figure(value, ".2f") for value in (row.mean, row.low, row.high)), f"{row.texts:,}"]
            for row in result.ratings
            if row.criterion == criterion
        )
        print_table([criterion, "Mean", "95% from", "to", "Texts"], rows)
        print_text(f"Agreement (Krippendorff's alpha): {figure(alpha, '.2f')}\n")
    print_text(f"Raters: {result.raters}. Scale: 1 to {result.scale}. Cells left empty: {result.unmarked:,}.")
