"""`lmgraft varieties`: how far apart some language varieties are, and which one a line is in."""

import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from lmgraft.console.commands import Commands
from lmgraft.console.printing import print_table, print_text
from lmgraft.errors import InputError, require_extra
from lmgraft.files.manifest import write_manifest
from lmgraft.files.output import check_output, staged_output
from lmgraft.jobs.varieties.inputs import read_varieties
from lmgraft.jobs.varieties.options import (
    UNKNOWN,
    CompareVarietiesOptions,
    CompareVarietiesResult,
    IdentifyResult,
    TrainIdentifierOptions,
    TrainIdentifierResult,
)
from lmgraft.options import (
    Argument,
    Option,
    Out,
    Overwrite,
    PathName,
    TextField,
)
from lmgraft.text.corpus import Paths
from lmgraft.text.entries import read_entries

app = Commands("Measure how far apart varieties are, and tell them apart.")

Inputs = Annotated[Paths, Argument("INPUT", "A file or folder for each variety, or a table.")]
By = Annotated[str | None, Option("The column that names each record's variety.", metavar="FIELD")]
Where = Annotated[
    str | Sequence[str],
    Option("Read only such records: kind=poetry, or author!=Anonimo,Vari; repeatable.", metavar="CONDITION"),
]


def compare_varieties(
    inputs: Inputs,
    *,
    by: By = None,
    where: Where = (),
    out: Annotated[
        PathName | None, Option("A folder for the report, the matrices and any LSTMs.", metavar="DIR")
    ] = None,
    options: CompareVarietiesOptions | None = None,
    text_field: TextField = None,
    report: Annotated[bool, Option("Write report.html.")] = True,
    overwrite: Overwrite = False,
    progress: bool = False,
) -> CompareVarietiesResult:
    """Each input is a variety, or with `by` each value of that column. `out` gets the report and any LSTMs."""
    started, options, out = time.monotonic(), options or CompareVarietiesOptions(), None if out is None else Path(out)
    require_extra("sklearn", extra="varieties")
    varieties = read_varieties(
        inputs, by=by, where=where, text_field=text_field, fields=options.fields, seed=options.seed
    )
    if out:
        check_output(out, overwrite=overwrite, inputs=varieties.paths)

    from lmgraft.jobs.varieties.comparison import compare
    from lmgraft.training.progress import running

    with (
        running(options, started, progress) as run,
        staged_output(out, overwrite=overwrite) if out else nullcontext() as stage,
    ):
        result = compare(varieties, options, run, out=out, folder=stage.folder if stage else None, report=report)
        if stage:
            settings = {"by": by, "where": where, "text_field": text_field, **asdict(options)}
            stage.untrained = run.starved.is_set()
            write_manifest(stage.folder, kind="varieties compare", options=settings, inputs=varieties.paths)
    return result


@app.printer_of(compare_varieties, "compare", tracked=True)
def _print_distances(result: CompareVarietiesResult, report: bool) -> None:
    """Train a model on each variety, and read distances from how surprised each is by the others.

    \b
    Examples:
      lmgraft varieties compare da.test.txt sv.txt nb.txt --out nordic
      lmgraft varieties compare reviews.tsv --by topic --model lstm --condition label --minutes 1 --out topics
    """
    for title, matrix in (("Model \\ text", result.perplexity), ("PLD", result.pld), ("PLR", result.plr)):
        rows = ([name, *(f"{value:.2f}" for value in row)] for name, row in zip(result.varieties, matrix, strict=True))
        print_table([title, *result.varieties], rows)
        print_text()
    where = f" The intervals are in {Path(result.out, 'report.html')}." if result.out and report else ""
    print_text(f"Perplexities are per character; a lower PLD is nearer.{where}")


def train_identifier(
    inputs: Inputs,
    *,
    out: Out,
    by: By = None,
    where: Where = (),
    options: TrainIdentifierOptions | None = None,
    text_field: TextField = None,
    overwrite: Overwrite = False,
    progress: bool = False,
) -> TrainIdentifierResult:
    """Each input is a variety, or with `by` each value of that column."""
    started, options, out = time.monotonic(), options or TrainIdentifierOptions(), Path(out)
    require_extra("sklearn", extra="varieties")
    varieties = read_varieties(inputs, by=by, where=where, text_field=text_field, seed=options.seed)
    if UNKNOWN in varieties.names:
        raise InputError(f"a variety is named {UNKNOWN!r}, which is the label of text unlike all of them; rename it.")
    check_output(out, overwrite=overwrite, inputs=varieties.paths)

    from lmgraft.jobs.varieties.fitting import fit_identifier
    from lmgraft.jobs.varieties.identifier import save_identifier
    from lmgraft.jobs.varieties.passages import deal
    from lmgraft.training.progress import progress_display

    passages, _ = deal(varieties, options.seed, in_order=True)
    deadline = options.minutes and started + 60 * options.minutes
    with progress_display(progress) as show, staged_output(out, overwrite=overwrite) as stage:
        identifier, lines, accuracy = fit_identifier(
            varieties.names, passages, options, deadline, lambda name: show(name, None, "")
        )
        save_identifier(identifier, stage.folder)
        settings = {"by": by, "where": where, "text_field": text_field, **asdict(options)}
        write_manifest(stage.folder, kind="varieties train", options=settings, inputs=varieties.paths)
    return TrainIdentifierResult(
        out=str(out),
        varieties=varieties.names,
        lines=lines,
        validation_accuracy=accuracy,
        seconds=time.monotonic() - started,
        warnings=varieties.warnings,
    )


@app.printer_of(train_identifier, "train", tracked=True)
def _print_training(result: TrainIdentifierResult) -> None:
    """Learn to tell the varieties apart.

    \b
    Example:
      lmgraft varieties train da.train.txt sv.txt nb.txt --out identifier
    """
    print_table(["Variety", "Lines"], zip(result.varieties, map("{:,}".format, result.lines), strict=True))
    print_text(
        f"\nSaved {result.out} after {result.seconds:.0f} s. Held-out accuracy: {result.validation_accuracy:.1%}."
    )


def identify_varieties(
    identifier: Annotated[PathName, Argument("DIR", "A folder from `varieties train`.")],
    text: Annotated[PathName, Argument("FILE", "The lines to label.")],
    *,
    adapt: Annotated[bool, Option("Learn from the text too. Without, no line's label depends on another.")] = True,
    text_field: TextField = None,
) -> IdentifyResult:
    """Label each line of the file `text`, or each record, with the folder that `train_identifier` made."""
    from lmgraft.jobs.varieties.identifier import load_identifier

    loaded, texts = load_identifier(Path(identifier)), list(filter(None, read_entries(Path(text), text_field)))
    numbers, confidences, unknown = loaded.identify([" ".join(each.split()) for each in texts], adapting=adapt)
    nearest = [loaded.names[number] for number in numbers]
    labels = [UNKNOWN if strange else name for name, strange in zip(nearest, unknown, strict=True)]
    return IdentifyResult(labels=labels, confidences=confidences.tolist(), nearest=nearest, texts=texts)


@app.printer_of(identify_varieties, "identify")
def _print_labels(result: IdentifyResult) -> None:
    """Give each line a variety and a confidence, or "unknown".

    \b
    Example, after that of `varieties train`:
      lmgraft varieties identify identifier lines.txt
    """
    for label, confidence, text in zip(result.labels, result.confidences, result.texts, strict=True):
        print_text("\t".join([label, "-" if label == UNKNOWN else f"{confidence:.2f}", " ".join(text.split())]))
