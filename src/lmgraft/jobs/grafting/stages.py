"""The long part of `transfer`, once its inputs are known to be sound. One process leads, and any others follow."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import torch

from lmgraft.files.manifest import write_manifest
from lmgraft.files.output import Stage, staged_output
from lmgraft.jobs.grafting.backbone import find_backbone
from lmgraft.jobs.grafting.base_model import load, set_up, with_evidence, with_sound_precision, within_memory
from lmgraft.jobs.grafting.export import export, try_export
from lmgraft.jobs.grafting.material import Material
from lmgraft.jobs.grafting.memory import disk_needed, memory_needed
from lmgraft.jobs.grafting.merging import fall_back
from lmgraft.jobs.grafting.options import TransferOptions
from lmgraft.jobs.grafting.outcome import PairFacts, Plan, Training, TransferForecast, TransferResult
from lmgraft.jobs.grafting.planning import saving_seconds, seconds
from lmgraft.jobs.grafting.report.comparison import compare
from lmgraft.jobs.grafting.report.material import Tests
from lmgraft.jobs.grafting.report.pages import model_card, report_page
from lmgraft.jobs.grafting.request import Request, Texts
from lmgraft.jobs.grafting.resuming import PREPARED, identity, keep_prepared, load_prepared, resume
from lmgraft.jobs.grafting.setup import Prepared, Setup
from lmgraft.jobs.grafting.start.attach import start_from_pieces
from lmgraft.jobs.grafting.training import train
from lmgraft.jobs.grafting.transfer import transfer
from lmgraft.jobs.grafting.zero_shot.start import start_from_words
from lmgraft.models.hardware import PRECISIONS, memory_of
from lmgraft.models.loading import read_card
from lmgraft.models.translator import TRANSLATOR, Translator
from lmgraft.training.progress import progress_display
from lmgraft.training.run import Run, silent, start_run


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """What the user gave, read and checked. Only the leader has it."""

    texts: Texts
    material: Material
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
            with within_memory(request, run):
                result, report = _graft_and_save(request, inputs, stage, run)
            stage.unfinished = result.training is not None and result.training.stop == "interrupted"
            stage.untrained = result.training is not None and not result.training.steps and request.options.steps != 0
            try:
                if inputs.report and not stage.unfinished and not (stage.untrained and stage.guarded):
                    result = report()
            except (Exception, KeyboardInterrupt) as error:  # the model is worth keeping without its report
                failure = error
            _describe(stage, request, inputs, result)
    if failure:
        failure.add_note(f"The model is in {inputs.out}, without a report.")
        raise failure
    return run.world.broadcast(replace(result, out=str(stage.destination), warnings=result.warnings + stage.warnings()))


def follow(request: Request) -> TransferResult:
    run = start_run(request.options, started=request.started, progress=silent, together=True)
    recipe, dtype, precision, checkpoints = run.world.receive()
    with within_memory(request, run := replace(run, precision=precision)):
        base = load(request.model, request, dtype, run)
        backbone, prepared = find_backbone(base, recipe.context), load_prepared(checkpoints / PREPARED, base, run)
        train(base, backbone, prepared, recipe, with_sound_precision(request, base, backbone, run), checkpoints)
    del base, backbone, prepared
    return run.world.receive()


def forecast(request: Request, texts: Texts, material: Material, *, progress: bool) -> TransferForecast:
    with progress_display(progress) as show:
        run = start_run(request.options, started=request.started, progress=show)
        with within_memory(request, run):
            setup, shape, budget = with_evidence(request, set_up(request, material, Path(), run), timed=True)
    recipe, run, left = setup.recipe, setup.run, setup.run.seconds_left
    needed = seconds(recipe, shape, budget)
    return TransferForecast(
        model=request.model,
        plan=_plan(setup, recipe.tokens_in_vocabulary(setup.base.tokenizer.size)),
        recipe=recipe,
        corpus=texts.facts(material),
        pairs=_pair_facts(material, None),
        steps=recipe.steps,
        seconds=run.seconds_used + (needed if left is None else min(needed, left)),
        memory_bytes=memory_needed(shape, recipe, run),
        available_bytes=memory_of(run.device),
        disk_bytes=disk_needed(shape, recipe, run),
    )


def _graft_and_save(
    request: Request, inputs: Inputs, stage: Stage, run: Run
) -> tuple[TransferResult, Callable[[], TransferResult]]:
    """The result, and what adds the report to it."""
    options, command, folder = request.options, identity(request, inputs.texts), stage.checkpoints / PREPARED
    if resumed := folder.exists():
        setup, shape, budget = resume(request, command, inputs.texts, inputs.material, folder, run)
    else:
        timed = options.timed and options.minutes is not None
        planned = set_up(request, inputs.material, stage.scratch, run)
        setup, shape, budget = with_evidence(request, planned, timed=timed)
    recipe, material, run, dtype = setup.recipe, setup.material, setup.run, setup.base.network.dtype
    try_export(setup.base, stage.folder, disk_needed(shape, recipe, run) // (1 + resumed))

    def once(prepare: Callable[[], Prepared]) -> Prepared:
        if not recipe.mixture:  # there is no training to resume
            return prepare()
        if not resumed:
            keep_prepared(prepare(), command, setup, folder)
        run.world.broadcast((recipe, dtype, run.precision, stage.checkpoints))
        return load_prepared(folder, setup.base, run)

    start = start_from_words if options.from_words else start_from_pieces
    hurried = replace(setup, run=run.reserve(saving_seconds(recipe, shape, budget)))
    merged = transfer(hurried, start, once, stage.checkpoints, stage.folder)
    plan = _plan(setup, merged.model.tokenizer.size)
    warnings = _warnings(merged.training, options, nothing_to_resume=inputs.resume and not resumed)
    if recipe.share_of("replies") and not (material.conversations or material.bilingual):
        warnings.append("Without --parallel or --chat, the model learns the language, but will not answer in it.")
    if merged.training and merged.training.worse and _falls_back(options):
        setup.base.network.to("meta")
        merged = fall_back(merged, load(request.model, request, dtype, run))
        reason = f"First choice, {plan.vocabulary}: {plan.reason} That did not beat the base model."
        plan = replace(plan, vocabulary="keep", vocabulary_size=merged.model.tokenizer.size, reason=reason)
    export(merged.model, stage.folder, merged.probe, merged.probe_log_probs)
    if merged.translator:
        (stage.folder / TRANSLATOR).write_text(merged.translator.as_json(), encoding="utf-8")
    result = TransferResult(
        model=request.model,
        out=str(inputs.out),
        seconds=run.seconds_used,
        plan=plan,
        recipe=recipe,
        corpus=inputs.texts.facts(material) if merged.training else None,
        pairs=_pair_facts(material, merged.translator),
        words=merged.words,
        training=merged.training,
        warnings=warnings,
        report=None,
    )
    alone = replace(run.alone(), steps=recipe.fixed_steps)
    return result, partial(_report, result, request, replace(inputs, material=material), stage.folder, dtype, alone)


def _pair_facts(material: Material, translator: Translator | None) -> PairFacts | None:
    if not (pairs := material.bilingual):
        return None
    return PairFacts(
        language=pairs.new,
        other_language=pairs.known,
        trained=len(pairs.train),
        held_out=len(pairs.choosing) + len(pairs.test),
        left_out=pairs.left_out,
        ways={each.target: each.way for each in (translator.directions if translator else ())},
    )


def _plan(setup: Setup, vocabulary_size: int) -> Plan:
    recipe, run, trains = setup.recipe, setup.run, bool(setup.recipe.mixture)
    return Plan(
        vocabulary=recipe.vocabulary,
        reason=recipe.reason,
        vocabulary_size=vocabulary_size,
        source_vocabulary_size=setup.base.tokenizer.size,
        core=recipe.backbone,
        context=recipe.context * trains,
        batch_size=recipe.batch_size * trains,
        gradient_accumulation=recipe.gradient_accumulation * trains,
        gradient_checkpointing=recipe.gradient_checkpointing and trains,
        learning_rate=(recipe.learning_rate or recipe.embedding_rate) * trains,
        keep_share=recipe.share_of("kept"),
        chat_share=recipe.share_of("chat", "instructions", "replies"),
        replay_share=recipe.share_of("replay"),
        parallel_share=recipe.share_of("translation", "parallel", "back_translation"),
        device=str(run.device),
        processes=run.world.size,
        precision=next(name for name, dtype in PRECISIONS.items() if dtype == run.precision),
    )


def _report(
    result: TransferResult, request: Request, inputs: Inputs, folder: Path, dtype: torch.dtype, run: Run
) -> TransferResult:
    transferred, base = (partial(load, name, request, dtype, run) for name in (str(folder), request.model))
    material = inputs.material if result.corpus else None
    result = replace(result, report=compare(transferred, base, material, inputs.tests, result, run))
    (folder / "report.html").write_text(report_page(result, samples=inputs.report_samples), encoding="utf-8")
    return result


def _falls_back(options: TransferOptions) -> bool:
    """Not where the user asked for something that the base model lacks."""
    return options.vocabulary == "auto" and not (options.chat or options.parallel or options.adapter)


def _warnings(training: Training | None, options: TransferOptions, *, nothing_to_resume: bool) -> list[str]:
    if training is None:
        return ["There is no corpus, so --steps had nothing to train on."] * bool(options.steps)
    warnings = ["There was no checkpoint to resume, so the run began afresh."] if nothing_to_resume else []
    if training.worse:
        figures = f"{training.bits_per_byte:.3f} against {training.untouched_bits_per_byte:.3f} bits per byte"
        outcome = "the base model was saved in its place" if _falls_back(options) else "it was saved all the same"
        warnings.append(f"The trained model is worse on validation text than the base model ({figures}); {outcome}.")
    if (gain := training.context_gain) and gain.transferred < min(0, gain.untouched):
        warnings.append(f"The result reads {gain.tokens:,} tokens worse than short passages; raise --context.")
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
        recipe=asdict(result.recipe),
        unfinished=stage.unfinished,
    )
