"""`lmgraft transfer`: check what the user gave, then graft, save and report."""

import re
import time
from collections.abc import Sequence
from os import fspath
from pathlib import Path
from typing import Annotated

from lmgraft.console.commands import Commands, Variant
from lmgraft.console.printing import print_text
from lmgraft.errors import InputError, require, require_extra
from lmgraft.files.model_folder import require_model_folder
from lmgraft.files.output import check_output
from lmgraft.jobs.grafting.options import TransferOptions
from lmgraft.jobs.grafting.outcome import TransferForecast, TransferResult
from lmgraft.jobs.grafting.recipe import as_yaml, read_overrides
from lmgraft.jobs.grafting.report.material import read_tests
from lmgraft.jobs.grafting.report.terminal import print_result
from lmgraft.jobs.grafting.report.verdict import outlook
from lmgraft.jobs.grafting.request import Request, Texts, require_nothing_to_train
from lmgraft.options import Argument, Model, Option, Out, Overwrite, PathName, TextField, TrustRemoteCode
from lmgraft.text.corpus import Paths, each_path
from lmgraft.training.launcher import is_follower, launched_with_others

app = Commands()

LANGUAGE_TAG = re.compile(r"[a-zA-Z]{2,3}([-_][a-zA-Z0-9]{2,8})*")

Corpus = Annotated[Paths, Argument("CORPUS", "Files, folders or hf:OWNER/NAME in the new language.")]
Language = Annotated[str | Sequence[str], Option("The new language, as in da or pt-BR.", metavar="CODE")]


def _test(help: str) -> Option:
    return Option(help, metavar="FILE", group="Test files for the report (each flag is repeatable)")


def transfer(
    model: Model,
    corpus: Corpus = (),
    *,
    out: Out,
    test: Annotated[Paths, _test("A text to compare the models on.")] = (),
    test_pairs: Annotated[Paths, _test("Good sentences with their bad twins.")] = (),
    test_parallel: Annotated[Paths, _test("Sentences with their translations.")] = (),
    test_labelled: Annotated[Paths, _test("Texts with labels, for a classifier.")] = (),
    test_labelled_train: Annotated[
        PathName | None, _test("One file to fit that classifier on, in English, say.")
    ] = None,
    test_choices: Annotated[Paths, _test("Multiple choice, as in XCOPA or Belebele.")] = (),
    test_chat: Annotated[Paths, _test("Prompts or conversations, for a chat model.")] = (),
    language: Language = (),
    options: TransferOptions | None = None,
    text_field: TextField = None,
    report: Annotated[bool, Option("Compare the result with the base model and baselines.")] = True,
    report_samples: Annotated[bool, Option("Put the samples in report.html too; they quote the corpus.")] = False,
    overwrite: Overwrite = False,
    resume: Annotated[bool, Option("Go on from the last checkpoint of this command.")] = False,
    trust_remote_code: TrustRemoteCode = False,
    progress: bool = False,
) -> TransferResult:
    """Take `model`, a hub name or a folder, to the language of `corpus`, and save it as a Hugging Face folder.

    The report sets the result beside the base model on the test files, and on tests of its own where there are
    none. What a test holds is left out of the training. The report's samples can quote the corpus, so only
    `report_samples` puts them in the page.
    Ctrl-C or SIGTERM during training saves the best model so far, and `training.stop` is then "interrupted".
    The method "zero-shot" needs no corpus. Raises InputError for whatever the caller can fix.
    """
    request, out = _request(model, options, trust_remote_code), Path(out)
    if request.options.method == "zero-shot" and not each_path(corpus):
        require_nothing_to_train(request.options)
    if is_follower():
        from lmgraft.jobs.grafting.stages import follow

        return follow(request)
    languages = _tags(language)
    texts = Texts(corpus, request.options, text_field, next(iter(languages), None))
    tests = read_tests(
        test,
        text_field,
        pairs=test_pairs,
        parallel=test_parallel,
        labelled=test_labelled,
        labelled_train=test_labelled_train,
        choices=test_choices,
        chat=test_chat,
    )
    read = [*texts.paths, *tests.paths, *filter(Path.exists, [Path(model)])]
    for package in ("matplotlib", "py3langid") if report else ():  # they are imported only after training
        require_extra(package, extra="all")
    check_output(out, overwrite=overwrite, resume=resume, inputs=read)
    material = texts.read(tests.items())

    # Importing PyTorch takes seconds. They count towards the budget, and the mistakes above do not wait for them.
    from lmgraft.jobs.grafting.stages import Inputs, lead

    inputs = Inputs(
        texts=texts,
        material=material,
        tests=tests,
        languages=[*(languages or [pairs.new]), pairs.known] if (pairs := material.bilingual) else languages,
        out=out,
        report=report,
        report_samples=report_samples,
        overwrite=overwrite,
        resume=resume,
    )
    return lead(request, inputs, progress=progress)


def forecast_transfer(
    model: Model,
    corpus: Corpus = (),
    *,
    language: Language = (),
    options: TransferOptions | None = None,
    text_field: TextField = None,
    trust_remote_code: TrustRemoteCode = False,
    progress: bool = False,
) -> TransferForecast:
    """The recipe of a `transfer` with these arguments, and its time and memory on this machine. Nothing is saved."""
    request = _request(model, options, trust_remote_code)
    if launched_with_others():
        raise InputError("--dry-run measures one process; run it without torchrun or accelerate launch.")
    if not each_path(corpus) and not request.options.chat and not request.options.parallel:
        raise InputError("--dry-run forecasts training, which needs a corpus; name one, or leave --dry-run out.")
    texts = Texts(corpus, request.options, text_field, next(iter(_tags(language)), None))
    material = texts.read()

    from lmgraft.jobs.grafting.stages import forecast

    return forecast(request, texts, material, progress=progress)


def _tags(languages: Paths) -> list[str]:
    for tag in (tags := each_path(languages)):
        require(bool(LANGUAGE_TAG.fullmatch(tag)), "--language", tag, "an ISO 639 code such as da, swh or pt-BR")
    return tags


def _request(model: PathName, options: TransferOptions | None, trust_remote_code: bool) -> Request:
    options = options or TransferOptions()
    options, overrides = options.with_parts(read_overrides(Path(options.recipe)) if options.recipe else {})
    require_model_folder(name := fspath(model))
    return Request(
        model=name, options=options, overrides=overrides, trust_remote_code=trust_remote_code, started=time.monotonic()
    )


def _print_forecast(forecast: TransferForecast) -> None:
    """All of it is a file for --recipe."""
    print_text(f"{as_yaml(forecast.recipe)}\n")
    for label, sentence in outlook(forecast):
        print_text(f"# {label}: {sentence}")


@app.printer_of(
    transfer,
    tracked=True,
    interrupted=lambda result: result.training and result.training.stop == "interrupted",
    variant=Variant("dry_run", "Show the recipe, time and memory; save nothing.", forecast_transfer, _print_forecast),
)
def _print_result(result: TransferResult) -> None:
    """Turn a pretrained model into a model of a corpus's language.

    \b
    Example:
      lmgraft transfer distilbert/distilgpt2 da.train.txt --test da.test.txt --minutes 2 --out da-model

    \b
    Example of a translator:
      lmgraft transfer HuggingFaceTB/SmolLM2-135M --parallel en-da.train.tsv --minutes 3 --out da-translator

    \b
    Example with no corpus, after those of `vectors train`:
      lmgraft transfer distilbert/distilgpt2 --method zero-shot --vectors da.vec --dictionary en-da.txt --out da-zero
    """
    print_result(result)
