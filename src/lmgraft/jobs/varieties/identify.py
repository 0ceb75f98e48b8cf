"""`varieties train` and `varieties identify`."""

import time
from dataclasses import asdict
from os import PathLike
from pathlib import Path

from lmgraft.errors import InputError, require_extra
from lmgraft.files.manifest import write_manifest
from lmgraft.files.output import check_output, staged_output
from lmgraft.jobs.varieties.inputs import read_varieties
from lmgraft.jobs.varieties.options import UNKNOWN, IdentifyResult, TrainIdentifierOptions, TrainIdentifierResult
from lmgraft.text.corpus import Paths
from lmgraft.text.entries import read_entries


def train_identifier(
    inputs: Paths,
    *,
    out: str | PathLike[str],
    by: str | None = None,
    options: TrainIdentifierOptions | None = None,
    text_field: str | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> TrainIdentifierResult:
    """Each input is a variety, or with `by` each value of that column."""
    started, options, out = time.monotonic(), options or TrainIdentifierOptions(), Path(out)
    require_extra("sklearn", extra="varieties")
    varieties = read_varieties(inputs, by=by, text_field=text_field, seed=options.seed)
    if UNKNOWN in varieties.names:
        raise InputError(f"a variety is named {UNKNOWN!r}, which is the label of text unlike all of them; rename it.")
    check_output(out, overwrite=overwrite, inputs=varieties.paths)

    from lmgraft.jobs.varieties.fitting import fit_identifier
    from lmgraft.jobs.varieties.identifier import save_identifier
    from lmgraft.jobs.varieties.passages import deal
    from lmgraft.training.progress import progress_display

    passages, _ = deal(varieties, options.seed)
    deadline = options.minutes and started + 60 * options.minutes
    with progress_display(progress) as show, staged_output(out, overwrite=overwrite) as stage:
        identifier, lines, accuracy = fit_identifier(
            varieties.names, passages, options, deadline, lambda name: show(name, None, "")
        )
        save_identifier(identifier, stage.folder)
        settings = {"by": by, "text_field": text_field, **asdict(options)}
        write_manifest(stage.folder, kind="varieties train", options=settings, inputs=varieties.paths)
    return TrainIdentifierResult(
        out=str(out),
        varieties=varieties.names,
        lines=lines,
        validation_accuracy=accuracy,
        seconds=time.monotonic() - started,
        warnings=varieties.warnings,
    )


def identify_varieties(
    identifier: str | PathLike[str], text: str | PathLike[str], *, text_field: str | None = None
) -> IdentifyResult:
    """Label each line of the file `text`, or each record, with the folder that `train_identifier` made."""
    require_extra("scipy", extra="varieties")
    from lmgraft.jobs.varieties.identifier import load_identifier

    loaded, texts = load_identifier(Path(identifier)), list(filter(None, read_entries(Path(text), text_field)))
    numbers, confidences, unknown = loaded.identify([" ".join(each.split()) for each in texts])
    nearest = [loaded.names[number] for number in numbers]
    labels = [UNKNOWN if strange else name for name, strange in zip(nearest, unknown, strict=True)]
    return IdentifyResult(labels=labels, confidences=confidences.tolist(), nearest=nearest, texts=texts)
