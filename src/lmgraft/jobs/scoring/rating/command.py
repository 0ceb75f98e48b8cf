"""`lmgraft rate`: write a blind sheet for human raters, and score the filled ones."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from lmgraft.console.commands import Commands
from lmgraft.console.printing import figure, print_table, print_text
from lmgraft.errors import InputError
from lmgraft.files.manifest import sha256
from lmgraft.files.output_file import OutputFiles
from lmgraft.jobs.scoring.rating.key import key_path, read_key, write_key
from lmgraft.jobs.scoring.rating.options import RatingSheetOptions, RatingSheetResult, ScoreRatingsResult
from lmgraft.jobs.scoring.rating.sheet import read_marks, write_sheet
from lmgraft.options import (
    Argument,
    Option,
    Overwrite,
    Paragraphs,
    PathName,
    TextField,
)
from lmgraft.text.corpus import Paths, each_path
from lmgraft.text.entries import read_entries

app = Commands("Let people rate texts blind, and score their marks.")


def write_rating_sheet(
    systems: Annotated[Paths, Argument("FILE", "The texts of each system, one a line.")],
    *,
    out: Annotated[PathName, Option("The CSV file to write; its key goes beside it.", metavar="FILE")],
    options: RatingSheetOptions | None = None,
    text_field: TextField = None,
    paragraphs: Paragraphs = False,
    overwrite: Overwrite = False,
) -> RatingSheetResult:
    """Shuffle the texts of `systems`, a file each, into the CSV file `out`. The key goes beside it, as .key.json."""
    options, out, paths = options or RatingSheetOptions(), Path(out), _distinct_files(systems)
    if out.suffix.lower() != ".csv":
        raise InputError(f"--out is {out}, and a sheet is a CSV file; end its name in .csv.")
    texts = [read_entries(path, text_field, paragraphs=paragraphs) for path in paths]
    names, key_file = _system_names(paths), key_path(out)

    def is_ours(path: Path) -> bool:
        try:
            blank = read_key(key_file).sheet_sha256
        except InputError:
            return False
        if path == out and sha256(out) != blank:
            raise InputError(f"{out} has been changed, and may hold marks; move it or choose another --out.")
        return True

    files = OutputFiles(paths=[out, key_file], overwrite=overwrite, is_ours=is_ours)
    files.check(paths)
    with files.staged() as (staged_sheet, staged_key):
        key = write_sheet(dict(zip(names, texts, strict=True)), options, staged_sheet)
        write_key(key, staged_key)
    counts = {name: sum(origin.system == name for origin in key.texts.values()) for name in names}
    return RatingSheetResult(sheet=str(out), key=str(key_file), texts=counts, criteria=key.criteria)


def score_ratings(
    sheets: Annotated[Paths, Argument("SHEET", "The filled sheets, one a rater.")],
    *,
    key: Annotated[PathName, Option("The .key.json file that `rate sheet` wrote.")],
) -> ScoreRatingsResult:
    """Each system's mean mark with its interval, and the raters' agreement. A sheet is one rater's."""
    from lmgraft.jobs.scoring.rating.statistics import summarise

    origins = read_key(Path(key))
    return summarise([read_marks(path, origins) for path in _distinct_files(sheets)], origins)


def _distinct_files(given: Paths) -> list[Path]:
    paths = [Path(path) for path in each_path(given)]
    if not paths:
        raise InputError("no file was given; name at least one.")
    seen: set[Path] = set()
    for path in paths:
        if path.resolve() in seen:
            raise InputError(f"{path} is named twice, and would count twice; name it once.")
        seen.add(path.resolve())
    return paths


def _system_names(paths: Sequence[Path]) -> list[str]:
    """The files' stems, or their paths where two stems are the same."""
    stems = [path.stem for path in paths]
    return stems if len(set(stems)) == len(stems) else list(map(str, paths))


@app.printer_of(write_rating_sheet, "sheet")
def _print_sheet(result: RatingSheetResult) -> None:
    """Write a shuffled sheet that hides which system wrote each text.

    \b
    Example:
      lmgraft rate sheet written.txt wanted.txt --criteria fluency,style --out sheet.csv
    """
    print_table(["System", "Texts"], ([name, f"{count:,}"] for name, count in result.texts.items()))
    print_text(f"\nGive each rater a copy of {result.sheet}, and keep {result.key} to yourself.")


@app.printer_of(score_ratings, "score")
def _print_ratings(result: ScoreRatingsResult) -> None:
    """Give each system's mean marks with intervals, and the raters' agreement.

    \b
    Example, after that of `rate sheet`:
      lmgraft rate score rater-1.csv rater-2.csv --key sheet.key.json
    """
    for criterion, alpha in result.agreement.items():
        rows = (
            [row.system, *(figure(value, ".2f") for value in (row.mean, row.low, row.high)), f"{row.texts:,}"]
            for row in result.ratings
            if row.criterion == criterion
        )
        print_table([criterion, "Mean", "95% from", "to", "Texts"], rows)
        print_text(f"Agreement (Krippendorff's alpha): {figure(alpha, '.2f')}\n")
    print_text(f"Raters: {result.raters}. Scale: 1 to {result.scale}. Cells left empty: {result.unmarked:,}.")
