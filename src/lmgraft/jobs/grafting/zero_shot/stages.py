"""The long part of a `transfer` that has word vectors and no corpus."""

from pathlib import Path

from lmgraft.jobs.grafting.core import find_core
from lmgraft.jobs.grafting.export import export, try_export
from lmgraft.jobs.grafting.footprint import Layout
from lmgraft.jobs.grafting.outcome import TransferResult
from lmgraft.jobs.grafting.request import Request, Texts
from lmgraft.jobs.grafting.source import fetch_source, size_up, within_memory
from lmgraft.jobs.grafting.zero_shot.job import zero_shot
from lmgraft.training.run import Run


def build_and_save(
    request: Request, texts: Texts, out: Path, folder: Path, run: Run
) -> tuple[TransferResult, Layout, Run]:
    """The model goes to `folder`, which is to become `out`."""
    run.announce("Reading the word vectors")
    words, options = texts.words, request.options
    assert words is not None, "the options of a zero-shot transfer name both files"
    _, layout = size_up(request, options, 0, run)
    with within_memory(request, layout, run):
        source, run = fetch_source(request, layout, run)
        try_export(source, folder)
        folded, plan, facts = zero_shot(source, find_core(source, layout.context), words, options, run)
        run.announce("Saving and checking the model")
        export(folded.model, folder, folded.probe, folded.probe_log_probs)
    result = TransferResult(
        model=request.model,
        out=str(out),
        seconds=run.seconds_used,
        plan=plan,
        corpus=None,
        words=facts,
        training=None,
        warnings=["There is no corpus, so --steps had nothing to train on."] if options.steps else [],
        report=None,
    )
    return result, layout, run
