"""The long part of `transfer`, once its inputs are known to be sound. One process leads, and any others follow."""

from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

from lmgraft.files.manifest import write_manifest
from lmgraft.files.output import Stage, staged_output
from lmgraft.jobs.grafting.adapter import save_adapter
from lmgraft.jobs.grafting.core import find_core
from lmgraft.jobs.grafting.export import export, export_seconds, try_export
from lmgraft.jobs.grafting.folding import fall_back, fold
from lmgraft.jobs.grafting.footprint import Layout
from lmgraft.jobs.grafting.material import Material
from lmgraft.jobs.grafting.options import TransferOptions
from lmgraft.jobs.grafting.outcome import Training, TransferResult, WordFacts
from lmgraft.jobs.grafting.recipe import prepare
from lmgraft.jobs.grafting.report.comparison import compare
from lmgraft.jobs.grafting.report.material import Tests
from lmgraft.jobs.grafting.report.pages import model_card, report_page
from lmgraft.jobs.grafting.request import Request, Texts
from lmgraft.jobs.grafting.resuming import identity, load_prepared, read_note, write_note
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.source import fetch_source, load, size_up, within_memory
from lmgraft.jobs.grafting.stored import store
from lmgraft.jobs.grafting.training import train
from lmgraft.jobs.grafting.zero_shot.stages import build_and_save
from lmgraft.models.loading import read_card
from lmgraft.training.checkpoints import seconds_spent
from lmgraft.training.progress import progress_display
from lmgraft.training.run import Run, silent, start_run

PREPARED = "prepared"  # a folder among the checkpoints


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """What the user gave, read and checked. Only the leader has it."""

    texts: Texts
    material: Material | None  # None without a corpus
    tests: Tests
    languages: list[str]
    out: Path
    report: bool
    report_samples: bool
    overwrite: bool
    resume: bool


def lead(request: Request, inputs: Inputs, *, progress: bool) -> TransferResult:
    failure: BaseException | None = None
    with progress_display(progress) as show:
        run = start_run(request.options, started=request.started, progress=show, together=True)
        with staged_output(inputs.out, overwrite=inputs.overwrite, resume=inputs.resume) as stage:
            if inputs.material:
                result, layout, run = _graft_and_save(request, inputs, inputs.material, stage, run)
            else:
                result, layout, run = build_and_save(request, inputs.texts, inputs.out, stage.folder, run)
            stage.unfinished = result.training is not None and result.training.stop == "interrupted"
            stage.untrained = result.training is not None and not result.training.steps and request.options.steps != 0
            try:
                if inputs.report and not stage.unfinished and not (stage.untrained and stage.guarded):
                    result = _report(result, request, inputs, stage.folder, layout, run.alone())
            except (Exception, KeyboardInterrupt) as error:  # the model is worth keeping without its report
                failure = error
            _describe(stage, request, inputs, result)
    if failure:
        failure.add_note(f"The model is in {inputs.out}, without a report.")
        raise failure
    return run.world.broadcast(replace(result, out=str(stage.destination), warnings=result.warnings + stage.warnings()))


def follow(request: Request) -> TransferResult:
    run = start_run(request.options, started=request.started, progress=silent, together=True)
    layout, checkpoints = run.world.receive()
    with within_memory(request, layout, run):
        source = load(request.model, request, layout, run)
        core, prepared = find_core(source, layout.context), load_prepared(checkpoints / PREPARED, source, run)
        train(source, core, prepared, layout, run, learning_rate=request.options.learning_rate, checkpoints=checkpoints)
    del source, core, prepared
    return run.world.receive()


def _graft_and_save(
    request: Request, inputs: Inputs, material: Material, stage: Stage, run: Run
) -> tuple[TransferResult, Layout, Run]:
    options, command, folder = request.options, identity(request, inputs.texts), stage.checkpoints / PREPARED
    if resumed := folder.exists():
        options, preparing = read_note(folder, command, options)
        run = run.postponed(-max(preparing, seconds_spent(stage.checkpoints)))
    _, layout = size_up(request, options, material.split.train.size, run)
    with within_memory(request, layout, run):
        source, run = fetch_source(request, layout, run)
        try_export(source, stage.folder)
        core, budget = find_core(source, layout.context), run.reserve(export_seconds(source))
        if not resumed:
            setup = Setup(
                source=source, core=core, material=material, options=options, layout=layout, folder=stage.scratch
            )
            store(prepare(setup, budget), stage.scratch)
            write_note(stage.scratch, command, layout, run.seconds_used)
            stage.checkpoints.mkdir(exist_ok=True)
            stage.scratch.rename(folder)
        prepared = load_prepared(folder, source, run)
        run.world.broadcast((layout, stage.checkpoints))
        rate = options.learning_rate
        plan, history = train(source, core, prepared, layout, budget, learning_rate=rate, checkpoints=stage.checkpoints)

        run.announce("Saving and checking the model")
        if options.adapter:
            save_adapter(source, stage.folder)
        transferred = fold(source, core, prepared, plan, history)
        words = WordFacts(**prepared.words) if prepared.words else None
        del prepared
        warnings = _warnings(transferred.training, options, nothing_to_resume=inputs.resume and not resumed)
        if transferred.training.worse and _falls_back(options):
            source.network.to("meta")
            transferred = fall_back(transferred, load(request.model, request, layout, run))
        export(transferred.model, stage.folder, transferred.probe, transferred.probe_log_probs)
    result = TransferResult(
        model=request.model,
        out=str(inputs.out),
        seconds=run.seconds_used,
        plan=transferred.plan,
        corpus=inputs.texts.facts(material),
        words=words,
        training=transferred.training,
        warnings=warnings,
        report=None,
    )
    return result, layout, run


def _report(
    result: TransferResult, request: Request, inputs: Inputs, folder: Path, layout: Layout, run: Run
) -> TransferResult:
    transferred, untouched = (partial(load, name, request, layout, run) for name in (str(folder), request.model))
    result = replace(result, report=compare(transferred, untouched, inputs.material, inputs.tests, result, run))
    (folder / "report.html").write_text(report_page(result, samples=inputs.report_samples), encoding="utf-8")
    return result


def _falls_back(options: TransferOptions) -> bool:
    """Not where the user asked for something that the untouched model lacks."""
    return options.vocabulary == "auto" and not options.chat and not options.adapter


def _warnings(training: Training, options: TransferOptions, *, nothing_to_resume: bool) -> list[str]:
    warnings = ["There was no checkpoint to resume, so the run began afresh."] if nothing_to_resume else []
    if training.worse:
        figures = f"{training.bits_per_byte:.3f} against {training.untouched_bits_per_byte:.3f} bits per byte"
        outcome = "the untouched model was saved in its place" if _falls_back(options) else "it was saved all the same"
        warnings.append(f"The trained model is worse on validation text than the untouched one ({figures}); {outcome}.")
    if training.stop == "interrupted":
        warnings.append("Training was interrupted, and the best model so far was saved; add --resume to go on.")
    elif training.steps == 0 and options.steps != 0:
        warnings.append("Preparation took all the time, and none was left for training; raise --minutes.")
    return warnings


def _describe(stage: Stage, request: Request, inputs: Inputs, result: TransferResult) -> None:
    card = model_card(result, inputs.languages, read_card(request.model))
    (stage.folder / "README.md").write_text(card, encoding="utf-8")
    write_manifest(
        stage.folder,
        kind="transfer",
        options={"model": request.model, "text_field": inputs.texts.text_field, **asdict(request.options)},
        inputs=[*inputs.texts.paths, *inputs.tests.paths],
        models=[request.model],
        plan=asdict(result.plan),
        unfinished=stage.unfinished,
    )
