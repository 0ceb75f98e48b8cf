"""`transfer`: check what the user gave, then graft, save and report."""

import time
from os import PathLike, fspath
from pathlib import Path

from lmgraft.errors import InputError
from lmgraft.files.model_folder import require_model_folder
from lmgraft.files.output import check_output
from lmgraft.jobs.grafting.options import TransferOptions
from lmgraft.jobs.grafting.outcome import TransferForecast, TransferResult
from lmgraft.jobs.grafting.request import Request, Texts, require_nothing_to_train
from lmgraft.jobs.scoring.evaluate import read_scored
from lmgraft.text.corpus import Paths, each_path
from lmgraft.training.launcher import is_follower, launched_with_others


def transfer(
    model: str | PathLike[str],
    corpus: Paths = (),
    *,
    out: str | PathLike[str],
    test: Paths = (),
    options: TransferOptions | None = None,
    text_field: str | None = None,
    report: bool = True,
    overwrite: bool = False,
    resume: bool = False,
    trust_remote_code: bool = False,
    progress: bool = False,
) -> TransferResult:
    """Take `model`, a hub name or a folder, to the language of `corpus`, and save it as a Hugging Face folder.

    The report compares the result with the untouched model and two baselines on each `test` file, or on the
    validation text where there is none. Ctrl-C during training saves the best model so far, and `training.stop` is
    then "interrupted". The method "zero-shot" needs no corpus. Raises InputError for whatever the caller can mend.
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
        texts=texts, material=material, tests=tests, out=out, report=report, overwrite=overwrite, resume=resume
    )
    return lead(request, order, progress=progress)


def forecast_transfer(
    model: str | PathLike[str],
    corpus: Paths,
    *,
    options: TransferOptions | None = None,
    text_field: str | None = None,
    trust_remote_code: bool = False,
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


def _request(model: str | PathLike[str], options: TransferOptions | None, trust_remote_code: bool) -> Request:
    options = options or TransferOptions()
    require_model_folder(fspath(model))
    return Request(model=fspath(model), options=options, trust_remote_code=trust_remote_code, started=time.monotonic())
