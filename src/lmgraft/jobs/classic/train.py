"""`train`: fit an n-gram, feed-forward, recurrent or transformer model to a corpus."""

import time
from dataclasses import asdict
from os import PathLike
from pathlib import Path

from lmgraft.errors import InputError
from lmgraft.files.manifest import write_manifest
from lmgraft.files.output import check_output, staged_output
from lmgraft.jobs.classic.options import TrainOptions, TrainResult, choose_blueprint
from lmgraft.models.blueprint import Blueprint, Kind, read_blueprint
from lmgraft.text.corpus import Corpus, Paths, at_most, each_path, read_corpus
from lmgraft.text.overlap import overlap
from lmgraft.training.history import History
from lmgraft.training.launcher import launched_with_others
from lmgraft.training.options import TrainingOptions

LARGEST_CORPUS = 2_000_000_000  # bytes; its tokens are held in memory, and numbered in 32 bits
LARGEST_VALIDATION = 5_000_000
NOTABLE_OVERLAP = 0.1


def train(
    kind: Kind,
    corpus: Paths,
    *,
    out: str | PathLike[str],
    valid: Paths = (),
    start_from: str | PathLike[str] | None = None,
    options: TrainOptions | None = None,
    text_field: str | None = None,
    overwrite: bool = False,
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
    training, validation, warnings = split_for_training(text, given, options.seed)

    from lmgraft.jobs.classic.job import fit_and_save
    from lmgraft.jobs.classic.material import tokenise
    from lmgraft.text.units import unknown_rate
    from lmgraft.training.progress import progress_display
    from lmgraft.training.run import start_run

    with progress_display(progress) as show, staged_output(out, overwrite=overwrite) as stage:
        run = start_run(options, started=started, progress=show)
        material = tokenise(training, validation, blueprint, earlier, options, run)
        fitted = fit_and_save(blueprint, material, options, run, stage.folder)
        settings = {"from": earlier, "text_field": text_field, **asdict(options)}
        stage.unfinished = fitted.history is not None and fitted.history.stop == "interrupted"
        stage.untrained = run.starved.is_set()
        write_manifest(
            stage.folder,
            kind=f"train {kind}",
            options=settings,
            inputs=inputs,
            models=[earlier],
            unfinished=stage.unfinished,
        )
    return TrainResult(
        out=str(stage.destination),
        model=fitted.blueprint,
        vocabulary_size=material.tokenizer.size,
        added_units=len(material.spellings) if earlier else None,
        parameters=fitted.parameters,
        train_bytes=training.size,
        train_tokens=len(material.train),
        validation_bytes=validation.size,
        validation_bits_per_byte=fitted.bits_per_byte,
        unknown_rate=unknown_rate(blueprint.unit, material.tokenizer, validation.text(), blueprint.language),
        steps=fitted.history.step if fitted.history else None,
        stop=fitted.history.stop if fitted.history else None,
        seconds=run.seconds_used,
        warnings=warnings + training_warnings(fitted.history, options) + stage.warnings(),
    )


def _earlier_blueprint(folder: Path) -> Blueprint:
    if (blueprint := read_blueprint(folder)) is None:
        raise InputError(f"--from {folder} is no folder that `train` wrote; for a pretrained model, use `transfer`.")
    return blueprint


def split_for_training(text: Corpus, given: Corpus | None, seed: int) -> tuple[Corpus, Corpus, list[str]]:
    """The texts to train and to validate on, and any warning about them."""
    given = given and at_most(LARGEST_VALIDATION, given, "taken by --valid")
    split = None if given else text.split(seed=seed)
    if text.size > LARGEST_CORPUS:
        raise InputError(f"{text.name} holds {text.size:,} bytes, and `train` takes 2 GB at most; use a part of it.")
    if split:
        return split.train, split.validation, []
    assert given
    (shared,) = overlap(text, [given])
    warning = f"{shared:.0%} of {given.name} also stands in the corpus, which flatters the validation figure."
    return text, given, [warning] * (shared >= NOTABLE_OVERLAP)


def training_warnings(history: History | None, options: TrainingOptions) -> list[str]:
    if history is None or options.steps == 0:
        return []
    if history.stop == "interrupted":
        return ["Training was interrupted, and the best model so far was saved; go on from it with --from."]
    if history.step == 0:
        return ["Preparation took all the time, and none was left for training; raise --minutes."]
    if history.best.step == 0:
        return ["Training did not improve on the validation text, so the model is saved as it began."]
    return []
