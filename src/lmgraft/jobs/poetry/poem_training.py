"""`poem train`: a syllable LSTM, fitted to one corpus after another."""

import time
from dataclasses import asdict, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from lmgraft.errors import InputError
from lmgraft.files.manifest import write_manifest
from lmgraft.files.output import check_output, staged_output
from lmgraft.jobs.classic.options import TrainOptions, choose_blueprint
from lmgraft.jobs.classic.train import split_for_training, training_warnings
from lmgraft.jobs.poetry.options import PoetStage, TrainPoetOptions, TrainPoetResult
from lmgraft.jobs.poetry.poet import POET, load_poet, save_poet, study
from lmgraft.jobs.poetry.verses import as_verse
from lmgraft.jobs.scoring.evaluate import read_scored
from lmgraft.models.blueprint import Blueprint, read_blueprint
from lmgraft.text.corpus import Corpus, Paths, each_path, read_corpus

if TYPE_CHECKING:
    from lmgraft.training.run import Progress

POET_WEIGHT = 2  # the last stage's claim on the budget, beside that of another of its size


def train_poet(
    corpora: Paths,
    *,
    out: str | PathLike[str],
    valid: Paths = (),
    test: Paths = (),
    start_from: str | PathLike[str] | None = None,
    options: TrainPoetOptions | None = None,
    text_field: str | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> TrainPoetResult:
    """Each corpus is a stage, in order, and the last is the poet's. `valid` and `test` are of that poet.

    `start_from` is a folder of an LSTM of syllables, which then stands for the first stages.
    """
    started, options, out = time.monotonic(), options or TrainPoetOptions(), Path(out)
    earlier = None if start_from is None else Path(start_from)
    recipe = TrainOptions(unit="syllable", language=options.language)
    blueprint = choose_blueprint("lstm", recipe, _earlier_blueprint(earlier) if earlier else None)
    language = blueprint.language or options.code
    if not (texts := [as_verse(read_corpus(path, text_field=text_field)) for path in each_path(corpora)]):
        raise InputError("no corpus was given; name at least one file or folder.")
    given, tested = (as_verse(read_scored(each, text_field)) if each_path(each) else None for each in (valid, test))
    inputs = [path for text in (*texts, given, tested) if text for path in text.paths]
    check_output(out, overwrite=overwrite, inputs=[*inputs, *filter(None, [earlier])])
    splits = [split_for_training(text, given if text is texts[-1] else None, options.seed) for text in texts]
    known = load_poet(earlier) if earlier and (earlier / POET).exists() else None
    poet = study(texts[-1], [*texts, *filter(None, [given])], language, known)

    from lmgraft.jobs.classic.job import fit_and_save
    from lmgraft.jobs.classic.material import tokenise
    from lmgraft.jobs.poetry.scores import perplexity
    from lmgraft.models.saved import load_neural
    from lmgraft.training.progress import progress_display
    from lmgraft.training.run import start_run

    def perplexity_of(text: Corpus) -> float:
        return perplexity([document.lines() for document in text], model, language)

    claims = [text.size**0.5 * (POET_WEIGHT if text is texts[-1] else 1) for text in texts]
    stages, warnings = [], []
    with progress_display(progress) as show, staged_output(out, overwrite=overwrite) as stage:
        run = start_run(options, started=started, progress=show)
        for at, (training, validation, cautions) in enumerate(splits):
            # Time that a stage leaves goes to the later ones, and steps are divided once.
            part = replace(
                run.share(claims[at] / sum(claims[at:])),
                steps=run.share(claims[at] / sum(claims)).steps,
                progress=partial(_show_stage, show, f"Stage {at + 1} of {len(texts)}"),
            )
            folder = stage.folder if at == len(texts) - 1 else stage.scratch / str(at)
            folder.mkdir(parents=True, exist_ok=True)
            material = tokenise(training, validation, blueprint, earlier, recipe, part, stanzas=True)
            history = fit_and_save(blueprint, material, recipe, part, folder).history
            assert history
            if history.stop == "interrupted" and folder != stage.folder:
                raise KeyboardInterrupt  # a model that has not met the poet is of no use
            model, earlier = load_neural(folder, blueprint, run.device), folder
            warnings += [f"{training.name}: {each}" for each in cautions + training_warnings(history, options)]
            stages.append(
                PoetStage(
                    corpus=training.name,
                    train_bytes=training.size,
                    steps=history.step,
                    stop=history.stop,
                    validation_perplexity=perplexity_of(validation),
                )
            )
        save_poet(poet, stage.folder)
        stage.unfinished, stage.untrained = stages[-1].stop == "interrupted", run.starved.is_set()
        settings = {"from": start_from, "text_field": text_field, **asdict(options)}
        write_manifest(
            stage.folder,
            kind="poem train",
            options=settings,
            inputs=inputs,
            models=[start_from],
            unfinished=stage.unfinished,
        )
    return TrainPoetResult(
        out=str(stage.destination),
        language=language,
        stages=stages,
        vocabulary_size=model.tokenizer.size,
        words=len(poet.words),
        meter=poet.meter,
        seconds=run.seconds_used,
        test_perplexity=perplexity_of(tested) if tested else None,
        warnings=warnings + stage.warnings(),
    )


def _show_stage(show: "Progress", stage: str, name: str, done: float | None, note: str) -> None:
    show(f"{stage}: {name}", done, note)


def _earlier_blueprint(folder: Path) -> Blueprint:
    blueprint = read_blueprint(folder)
    if blueprint is None or (blueprint.kind, blueprint.unit) != ("lstm", "syllable"):
        raise InputError(f"--from {folder} is no LSTM of syllables; use one from `poem train` or `train lstm`.")
    return blueprint
