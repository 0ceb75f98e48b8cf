"""`transfer`: check what the user gave, then graft, save and report."""

import time
from os import PathLike, fspath
from pathlib import Path

from lmgraft.api.evaluate import read_scored
from lmgraft.errors import InputError
from lmgraft.files.output import check_output
from lmgraft.grafting.options import TransferOptions
from lmgraft.report.outcome import TransferResult
from lmgraft.text.corpus import Paths, each_path, read_corpus
from lmgraft.text.split import MAX_VALIDATION_BYTES

SMALLEST_CORPUS = 10_000  # bytes


def transfer(
    model: str | PathLike[str],
    corpus: Paths,
    *,
    out: str | PathLike[str],
    test: Paths = (),
    options: TransferOptions | None = None,
    text_field: str | None = None,
    report: bool = True,
    overwrite: bool = False,
    trust_remote_code: bool = False,
    progress: bool = False,
) -> TransferResult:
    """Take `model`, a hub name or a folder, to the language of `corpus`, and save it as a Hugging Face folder.

    The report compares the result with the untouched model and two baselines on each `test` file, or on the
    validation text where there is none. Raises InputError for whatever the caller can mend.
    """
    started = time.monotonic()
    options, name, out = options or TransferOptions(), fspath(model), Path(out)
    text = read_corpus(corpus, text_field=text_field)
    tests = [read_scored(path, text_field) for path in each_path(test)]
    inputs = [path for each in (text, *tests) for path in each.paths]
    check_output(out, overwrite=overwrite, inputs=[*inputs, *filter(Path.exists, [Path(name)])])
    if text.size < SMALLEST_CORPUS:
        raise InputError(f"{text.name} holds {text.size:,} bytes of text; a transfer needs at least 10 kB.")
    split = text.split(seed=options.seed, max_validation_bytes=_validation_bytes(options))

    # Importing PyTorch takes seconds. They count towards the budget, and the mistakes above do not wait for them.
    from lmgraft.api.transfer_stages import Request, carry_out

    request = Request(
        model=name,
        corpus=text,
        split=split,
        tests=tests,
        out=out,
        options=options,
        text_field=text_field,
        report=report,
        overwrite=overwrite,
        trust_remote_code=trust_remote_code,
        started=started,
    )
    return carry_out(request, progress=progress)


def _validation_bytes(options: TransferOptions) -> int:
    """Validating comes out of the budget, so a short run gets less text for it."""
    if options.steps is not None:
        affordable = 12 * options.steps
    elif options.minutes is not None:
        affordable = round(1_600 * options.minutes)
    else:
        return MAX_VALIDATION_BYTES
    return min(max(affordable, 3_000), MAX_VALIDATION_BYTES)
