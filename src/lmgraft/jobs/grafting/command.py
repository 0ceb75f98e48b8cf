"""`lmgraft transfer`: check what the user gave, then graft, save and report."""

import time
from os import fspath
from pathlib import Path
from typing import Annotated

from lmgraft.console.commands import Commands, Variant
from lmgraft.console.printing import print_table, print_text
from lmgraft.errors import InputError
from lmgraft.files.model_folder import require_model_folder
from lmgraft.files.output import check_output
from lmgraft.jobs.grafting.options import TransferOptions
from lmgraft.jobs.grafting.outcome import TransferForecast, TransferResult, compared
from lmgraft.jobs.grafting.report.verdict import account, outlook
from lmgraft.jobs.grafting.request import Request, Texts, require_nothing_to_train
from lmgraft.options import Argument, Model, Option, Out, Overwrite, PathName, TextField, TrustRemoteCode
from lmgraft.text.corpus import Paths, each_path, read_scored
from lmgraft.training.launcher import is_follower, launched_with_others

app = Commands()

Corpus = Annotated[Paths, Argument("CORPUS", "Files, folders or hf:OWNER/NAME in the new language.")]


def transfer(
    model: Model,
    corpus: Corpus = (),
    *,
    out: Out,
    test: Annotated[Paths, Option("A text to compare the models on; repeatable.", metavar="FILE")] = (),
    options: TransferOptions | None = None,
    text_field: TextField = None,
    report: Annotated[bool, Option("Compare the result with the untouched model and baselines.")] = True,
    report_samples: Annotated[bool, Option("Put the samples in report.html too; they quote the corpus.")] = False,
    overwrite: Overwrite = False,
    resume: Annotated[bool, Option("Go on from the last checkpoint of this command.")] = False,
    trust_remote_code: TrustRemoteCode = False,
    progress: bool = False,
) -> TransferResult:
    """Take `model`, a hub name or a folder, to the language of `corpus`, and save it as a Hugging Face folder.

    The report compares the result with the untouched model and two baselines on each `test` file, or on the
    validation text where there is none. Its samples can quote the corpus, so only `report_samples` puts them in the
    page. Ctrl-C or SIGTERM during training saves the best model so far, and `training.stop` is then "interrupted".
    The method "zero-shot" needs no corpus. Raises InputError for whatever the caller can mend.
    """
    request, out = _request(model, options, trust_remote_code), Path(out)
    if untrained := request.options.method == "zero-shot" and not each_path(corpus):
        require_nothing_to_train(request.options)
    if is_follower():
        from lmgraft.jobs.grafting.stages import follow

        return follow(request)
    texts = Texts(corpus, request.options, text_field)
    tests = [read_scored(path, text_field) for path in each_path(test)]
    inputs = [*texts.paths, *(path for each in tests for path in each.paths), *filter(Path.exists, [Path(model)])]
    check_output(out, overwrite=overwrite, resume=resume, inputs=inputs)
    material = None if untrained else texts.read()

    # Importing PyTorch takes seconds. They count towards the budget, and the mistakes above do not wait for them.
    from lmgraft.jobs.grafting.stages import Order, lead

    order = Order(
        texts=texts,
        material=material,
        tests=tests,
        out=out,
        report=report,
        report_samples=report_samples,
        overwrite=overwrite,
        resume=resume,
    )
    return lead(request, order, progress=progress)


def forecast_transfer(
    model: Model,
    corpus: Corpus,
    *,
    options: TransferOptions | None = None,
    text_field: TextField = None,
    trust_remote_code: TrustRemoteCode = False,
    progress: bool = False,
) -> TransferForecast:
    """The plan of a `transfer` with these arguments, and its time and memory on this machine. Nothing is saved."""
    request = _request(model, options, trust_remote_code)
    if launched_with_others():
        raise InputError("--dry-run measures one process; run it without torchrun or accelerate launch.")
    if not each_path(corpus):
        raise InputError("--dry-run forecasts training, which needs a corpus; name one, or leave --dry-run out.")
    texts = Texts(corpus, request.options, text_field)
    material = texts.read()

    from lmgraft.jobs.grafting.trial import try_out

    return try_out(request, texts, material, progress=progress)


def _request(model: PathName, options: TransferOptions | None, trust_remote_code: bool) -> Request:
    options = options or TransferOptions()
    require_model_folder(fspath(model))
    return Request(model=fspath(model), options=options, trust_remote_code=trust_remote_code, started=time.monotonic())


def _print_sentences(sentences: list[tuple[str, str]]) -> None:
    for label, sentence in sentences:
        print_text(f"{label}: {sentence}")


def _print_forecast(forecast: TransferForecast, options: TransferOptions) -> None:
    _print_sentences(outlook(forecast, bounded=(options.minutes, options.steps) != (None, None)))


@app.printer_of(
    transfer,
    tracked=True,
    interrupted=lambda result: result.training and result.training.stop == "interrupted",
    variant=Variant("dry_run", "Show the plan, time and memory; save nothing.", forecast_transfer, _print_forecast),
)
def _print_result(result: TransferResult) -> None:
    """Turn a pretrained model into a model of a corpus's language.

    \b
    Example:
      lmgraft transfer distilbert/distilgpt2 da.train.txt --test da.test.txt --minutes 2 --out da-model

    \b
    Example with no corpus, after those of `vectors train`:
      lmgraft transfer distilbert/distilgpt2 --method zero-shot --vectors da.vec --dictionary en-da.txt --out da-zero
    """
    _print_sentences(account(result))
    if report := result.report:
        print_text()
        for sample in report.samples:
            print_text("Sample: " + " ".join(sample.transferred.split()))
    if report and report.tests:
        models = compared(result)
        print_text()
        print_table(
            ["Bits per byte", *models.values(), "Tokens per word", "Overlap"],
            (
                [
                    Path(test.text).name,
                    *(f"{test.bits_per_byte[key]:.3f}" for key in models),
                    "{untouched:.2f} to {transferred:.2f}".format(**test.tokens_per_word),
                    f"{test.overlap:.1%}",
                ]
                for test in report.tests
            ),
        )
        print_text()
        for test in report.tests:
            print_text(f"{Path(test.text).name}: {test.verdict}")
    print_text(f"\nSaved in {result.out}" + (f"; the report is {Path(result.out, 'report.html')}" if report else ""))
