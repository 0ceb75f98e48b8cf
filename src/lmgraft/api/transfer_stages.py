"""The long part of `transfer`, once its inputs are known to be sound."""

import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from lmgraft.api.comparison import compare
from lmgraft.files.manifest import write_manifest
from lmgraft.files.output import staged_output
from lmgraft.grafting import job
from lmgraft.grafting.export import export, export_seconds
from lmgraft.grafting.options import TransferOptions
from lmgraft.models.loading import is_on_disk, load_pretrained
from lmgraft.models.pretrained import Pretrained
from lmgraft.report.outcome import CorpusFacts, Training, TransferResult
from lmgraft.report.pages import model_card, report_page
from lmgraft.text.corpus import Corpus, Split
from lmgraft.training.progress import progress_display
from lmgraft.training.run import Run, start_run


@dataclass(frozen=True, kw_only=True)
class Request:
    model: str
    corpus: Corpus
    split: Split
    tests: list[Corpus]
    out: Path
    options: TransferOptions
    text_field: str | None
    report: bool
    overwrite: bool
    trust_remote_code: bool
    started: float

    def load_source(self, run: Run) -> Pretrained:
        return load_pretrained(self.model, device=run.device, trust_remote_code=self.trust_remote_code)


def carry_out(request: Request, *, progress: bool) -> TransferResult:
    failure: BaseException | None = None
    with progress_display(progress) as show:
        run = start_run(request.options, started=request.started, progress=show)
        cached, before = is_on_disk(request.model), time.monotonic()
        source = request.load_source(run)
        if not cached:
            run = run.postponed(time.monotonic() - before)
        with staged_output(request.out, overwrite=request.overwrite) as stage:
            saved, result = _graft_and_save(source, request, stage.folder, run)
            del source  # the report loads it afresh, untouched
            try:
                if request.report:
                    report = compare(saved, request.load_source(run), request.split, request.tests, run)
                    result = replace(result, report=report)
                    (stage.folder / "report.html").write_text(report_page(result), encoding="utf-8")
            except (Exception, KeyboardInterrupt) as error:  # the model is worth keeping without its report
                failure = error
            _describe(stage.folder, request, result)
    if failure:
        failure.add_note(f"The model is in {request.out}, without a report.")
        raise failure
    return result


def _graft_and_save(source: Pretrained, request: Request, folder: Path, run: Run) -> tuple[Pretrained, TransferResult]:
    split = request.split
    transferred = job.transfer(source, split, request.options, run.reserve(export_seconds(source)))
    warnings = _warnings(transferred.training, request.options)
    if transferred.training.worse and request.options.vocabulary == "auto":
        transferred = job.fall_back(transferred, request.load_source(run))
    run.announce("Saving and checking the model")
    saved = export(transferred.model, folder, transferred.probe, transferred.probe_log_probs)
    return saved, TransferResult(
        model=request.model,
        out=str(request.out),
        seconds=run.seconds_used,
        plan=transferred.plan,
        corpus=CorpusFacts(
            files=[str(path) for path in request.corpus.paths],
            train_bytes=split.train.size,
            validation_bytes=split.validation.size,
            lines=split.lines,
            repeated_lines=split.repeated_lines,
        ),
        training=transferred.training,
        warnings=warnings,
        report=None,
    )


def _warnings(training: Training, options: TransferOptions) -> list[str]:
    warnings = []
    if training.worse:
        figures = f"{training.bits_per_byte:.3f} against {training.untouched_bits_per_byte:.3f} bits per byte"
        outcome = (
            "the untouched model was saved in its place"
            if options.vocabulary == "auto"
            else f"it was saved all the same, as --vocabulary {options.vocabulary} was asked for"
        )
        warnings.append(f"The trained model is worse on validation text than the untouched one ({figures}); {outcome}.")
    if training.steps == 0 and options.steps != 0:
        warnings.append("Preparation took all the time, and none was left for training; raise --minutes.")
    return warnings


def _describe(folder: Path, request: Request, result: TransferResult) -> None:
    (folder / "README.md").write_text(model_card(result), encoding="utf-8")
    write_manifest(
        folder,
        kind="transfer",
        options={"model": request.model, "text_field": request.text_field, **asdict(request.options)},
        inputs=[path for corpus in (request.corpus, *request.tests) for path in corpus.paths],
        plan=asdict(result.plan),
    )
