"""`lmgraft train`: fit an n-gram, feed-forward, recurrent or transformer model to a corpus."""

import time
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from lmgraft.console.commands import Commands
from lmgraft.console.printing import print_text
from lmgraft.errors import InputError
from lmgraft.files.manifest import write_manifest
from lmgraft.files.output import check_output, staged_output
from lmgraft.jobs.classic.options import TrainOptions, TrainResult, choose_blueprint
from lmgraft.jobs.classic.stage import Stage
from lmgraft.models.blueprint import Blueprint, Kind, read_blueprint
from lmgraft.options import (
    Argument,
    Option,
    Out,
    Overwrite,
    PathName,
    TextField,
)
from lmgraft.text.corpus import Paths, each_path, read_corpus
from lmgraft.training.launcher import launched_with_others

app = Commands()


def train(
    kind: Annotated[Kind, Argument("KIND", "ngram, feedforward, lstm or transformer.")],
    corpus: Annotated[Paths, Argument("CORPUS", "Files, folders or hf:OWNER/NAME.")],
    *,
    out: Out,
    valid: Annotated[Paths, Option("Validation text. Default: cut from the corpus.", metavar="FILE")] = (),
    start_from: Annotated[
        PathName | None, Option("Go on from this model, growing its vocabulary.", flag="--from", metavar="DIR")
    ] = None,
    options: TrainOptions | None = None,
    text_field: TextField = None,
    overwrite: Overwrite = False,
    progress: bool = False,
) -> TrainResult:
    """Train a model from nothing, or go on from the folder `start_from` with a vocabulary that grows.

    Without `valid`, validation text is cut from the corpus. Ctrl-C during training saves the best model so far.
    """
    started, options, out = time.monotonic(), options or TrainOptions(), Path(out)
    earlier = None if start_from is None else Path(start_from)
    blueprint = choose_blueprint(kind, options, _earlier_blueprint(earlier) if earlier else None)
    if launched_with_others():
        raise InputError("`train` takes one process; run it without torchrun or accelerate launch.")
    text = read_corpus(corpus, text_field=text_field)
    given = read_corpus(valid, text_field=text_field) if each_path(valid) else None
    inputs = [*text.paths, *(given.paths if given else ())]
    check_output(out, overwrite=overwrite, inputs=[*inputs, *filter(None, [earlier])])
    stage = Stage(blueprint, options, text, given)

    from lmgraft.text.units import unknown_rate
    from lmgraft.training.progress import running

    with running(options, started, progress) as run, staged_output(out, overwrite=overwrite) as staged:
        fitted = stage.fit(earlier, run, staged.folder)
        settings = {"from": earlier, "text_field": text_field, **asdict(options)}
        staged.unfinished = fitted.history is not None and fitted.history.stop == "interrupted"
        staged.untrained = run.starved.is_set()
        write_manifest(
            staged.folder,
            kind=f"train {kind}",
            options=settings,
            inputs=inputs,
            models=[earlier],
            unfinished=staged.unfinished,
        )
    material, validation = fitted.material, stage.validation
    return TrainResult(
        out=str(staged.destination),
        model=fitted.blueprint,
        vocabulary_size=material.tokenizer.size,
        added_units=len(material.spellings) if earlier else None,
        parameters=fitted.parameters,
        train_bytes=stage.training.size,
        train_tokens=len(material.train),
        validation_bytes=validation.size,
        validation_bits_per_byte=fitted.bits_per_byte,
        unknown_rate=unknown_rate(blueprint.unit, material.tokenizer, validation.text(), blueprint.language),
        steps=fitted.history.step if fitted.history else None,
        stop=fitted.history.stop if fitted.history else None,
        seconds=run.seconds_used,
        warnings=stage.warnings + staged.warnings(),
    )


def _earlier_blueprint(folder: Path) -> Blueprint:
    if (blueprint := read_blueprint(folder)) is None:
        raise InputError(f"--from {folder} is no folder that `train` wrote; for a pretrained model, use `transfer`.")
    return blueprint


@app.printer_of(train, tracked=True, interrupted=lambda result: result.stop == "interrupted")
def _print_result(result: TrainResult) -> None:
    """Train an n-gram, feed-forward, LSTM or transformer model from nothing.

    \b
    Examples:
      lmgraft train ngram da.train.txt --out da-ngram
      lmgraft train lstm da.train.txt --minutes 2 --out da-lstm
      lmgraft train lstm nb.txt --from da-lstm --minutes 1 --out nb-lstm
    """
    model = result.model
    size = f"{result.parameters:,} " + ("n-grams" if result.steps is None else f"weights, {result.steps:,} steps")
    added = "" if result.added_units is None else f", {result.added_units:,} of them new"
    print_text(f"Saved {result.out} after {result.seconds:.0f} s: {model.kind}, {size}.")
    print_text(f"Corpus: {result.train_tokens:,} tokens of {result.vocabulary_size:,} {model.unit} units{added}.")
    print_text(f"Validation: {result.validation_bits_per_byte:.4f} bits per byte on {result.validation_bytes:,} bytes.")
    if result.unknown_rate is not None:
        what = "characters" if model.unit == "char" else f"{model.unit}s"
        print_text(f"Unknown: {result.unknown_rate:.2%} of its {what}, which are charged for their spelling.")
