"""The long part of a `transfer` that has word vectors and no corpus."""

from collections.abc import Callable
from pathlib import Path

from lmgraft.decoding.options import GenerateOptions
from lmgraft.decoding.writing import continue_text
from lmgraft.evaluation.bits import score
from lmgraft.jobs.grafting.core import find_core
from lmgraft.jobs.grafting.export import export, try_export
from lmgraft.jobs.grafting.footprint import Layout
from lmgraft.jobs.grafting.outcome import Report, Sample, TransferResult
from lmgraft.jobs.grafting.report.comparison import SAMPLES, compare_scores, english_sample
from lmgraft.jobs.grafting.request import Request, Texts
from lmgraft.jobs.grafting.source import fetch_source, size_up, within_memory
from lmgraft.jobs.grafting.zero_shot.job import zero_shot
from lmgraft.models.pretrained import Pretrained
from lmgraft.text.corpus import Corpus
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


def compare_without_corpus(
    transferred: Callable[[], Pretrained], untouched: Callable[[], Pretrained], tests: list[Corpus], run: Run
) -> Report:
    """There is no text to fit a baseline to, or to take prompts from."""
    scores, english, samples = {}, {}, {}
    for key, load in (("untouched", untouched), ("transferred", transferred)):
        run.announce(f"Scoring the {key} model")
        model = load()
        scores[key] = [score(model, test.text()) for test in tests]
        english[key] = score(model, english_sample()).bits_per_byte
        samples[key] = continue_text(model, "", GenerateOptions(max_tokens=50, samples=SAMPLES, seed=run.seed))
        del model  # both may not fit

    return Report(
        tests=[
            compare_scores(test.name, test, {key: each[number] for key, each in scores.items()}, 0)
            for number, test in enumerate(tests)
        ],
        english_bits_per_byte=english,
        kept_bits_per_byte=None,
        baseline_bytes=0,
        lstm_seconds=0,
        samples=[Sample(prompt="", untouched=a, transferred=b) for a, b in zip(*samples.values(), strict=True)],
        replies=[],
    )
