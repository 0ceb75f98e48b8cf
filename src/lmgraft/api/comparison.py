"""The closing report of a transfer: the result beside the untouched model and the baselines."""

import time
from dataclasses import replace

from lmgraft.api.samples import sample_path
from lmgraft.decoding.options import GenerateOptions
from lmgraft.decoding.sampling import continue_text
from lmgraft.evaluation.bits import score
from lmgraft.models.interface import LanguageModel
from lmgraft.report.outcome import Comparison, Report, Sample
from lmgraft.report.verdict import verdict
from lmgraft.text.corpus import Corpus, Split, read_corpus
from lmgraft.text.overlap import overlap
from lmgraft.training import recurrent
from lmgraft.training.baselines import fit_lstm, fit_ngram
from lmgraft.training.run import Run

BASELINE_BYTES = 20_000_000
LSTM_SHARE = 0.2  # of the transfer's own time or steps
SHORTEST_LSTM_SECONDS = 10
SAMPLES = 3


def compare(
    transferred: LanguageModel, untouched: LanguageModel, split: Split, tests: list[Corpus], run: Run
) -> Report:
    seconds = max(SHORTEST_LSTM_SECONDS, LSTM_SHARE * run.seconds_used)
    run.announce("Kneser-Ney baseline")
    train = split.train.sample(BASELINE_BYTES, seed=run.seed)
    ngram = fit_ngram(train, split.validation)
    before = time.monotonic()
    lstm_run = replace(run.share(LSTM_SHARE, pace=recurrent.PACE), deadline=None if run.steps else before + seconds)
    lstm = fit_lstm(train, split.validation, lstm_run)
    lstm_seconds = time.monotonic() - before

    pair = {"untouched": untouched, "transferred": transferred}
    models: dict[str, LanguageModel] = {**pair, "kneser_ney": ngram, "lstm": lstm}
    names = [test.name for test in tests] or ["validation text"]
    tests = tests or [split.validation]
    comparisons = []
    for name, test, shared in zip(names, tests, overlap(split.train, tests), strict=True):
        run.announce(f"Scoring {name}")
        scores = {key: score(model, test.text()) for key, model in models.items()}
        bits = {key: each.bits_per_byte for key, each in scores.items()}
        comparisons.append(
            Comparison(
                text=name,
                bytes=test.size,
                overlap=shared,
                bits_per_byte=bits,
                tokens_per_word={key: scores[key].tokens_per_word for key in pair},
                verdict=verdict(bits, shared, lossy=[key for key, each in scores.items() if not each.lossless]),
            )
        )

    run.announce("Scoring English and drawing samples")
    english = read_corpus(sample_path("en.txt")).text()
    return Report(
        tests=comparisons,
        english_bits_per_byte={key: score(model, english).bits_per_byte for key, model in pair.items()},
        lstm_seconds=lstm_seconds,
        baseline_bytes=train.size,
        samples=_samples(pair, split.validation, run.seed),
    )


def _samples(models: dict[str, LanguageModel], validation: Corpus, seed: int) -> list[Sample]:
    lines = list(validation.lines())
    prompts = [" ".join(line.split()[:3])[:40] for line in lines[:: max(1, len(lines) // SAMPLES)][:SAMPLES]]
    options = GenerateOptions(max_tokens=50, seed=seed)
    return [
        Sample(prompt=prompt, **{key: continue_text(model, prompt, options)[0] for key, model in models.items()})
        for prompt in prompts
    ]
