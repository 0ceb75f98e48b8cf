"""The closing report of a transfer: the result beside the untouched model and the baselines."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import fmean

from lmgraft.decoding.chat import question
from lmgraft.decoding.options import GenerateOptions
from lmgraft.decoding.writing import continue_text
from lmgraft.evaluation.bits import Bits, score
from lmgraft.evaluation.replies import Exchange, Prompts
from lmgraft.files.samples import sample_path
from lmgraft.jobs.grafting.material import Material
from lmgraft.jobs.grafting.outcome import Comparison, Replies, Report, Sample
from lmgraft.jobs.grafting.report.verdict import verdict
from lmgraft.models.pretrained import Pretrained
from lmgraft.text.corpus import Corpus, read_corpus
from lmgraft.text.languages import is_in
from lmgraft.text.overlap import overlap
from lmgraft.training import recurrent
from lmgraft.training.baselines import fit_lstm, fit_ngram
from lmgraft.training.run import Run

BASELINE_BYTES = 20_000_000
LSTM_SHARE = 0.2  # of the transfer's own time or steps
SHORTEST_LSTM_SECONDS = 10
SAMPLES = 3
TARGET_MESSAGES = 24


@dataclass(frozen=True, kw_only=True)
class _Measured:
    tests: list[Bits]
    english: float
    kept: float | None
    samples: list[str]
    exchanges: dict[str, list[Exchange]]


def compare(
    transferred: Callable[[], Pretrained],
    untouched: Callable[[], Pretrained],
    material: Material,
    tests: list[Corpus],
    run: Run,
) -> Report:
    """The two models are loaded in turn, as both may not fit."""
    split, seconds = material.split, max(SHORTEST_LSTM_SECONDS, LSTM_SHARE * run.seconds_used)
    names = [test.name for test in tests] or ["validation text"]
    tests = tests or [split.validation]
    prompts = [" ".join(line.split()[:3])[:40] for line in _spread(split.validation, SAMPLES)]
    pair = {}
    for key, load in (("untouched", untouched), ("transferred", transferred)):
        run.announce(f"Scoring the {key} model")
        pair[key] = _measure(load(), material, tests, prompts, run.seed)

    run.announce("Kneser-Ney baseline")
    train = split.train.sample(BASELINE_BYTES, seed=run.seed)
    ngram = fit_ngram(train, split.validation)
    before = time.monotonic()
    lstm_run = replace(run.share(LSTM_SHARE, pace=recurrent.PACE), deadline=None if run.steps else before + seconds)
    lstm = fit_lstm(train, split.validation, lstm_run)
    lstm_seconds = time.monotonic() - before

    comparisons = []
    for number, (name, test, shared) in enumerate(zip(names, tests, overlap(split.train, tests), strict=True)):
        scores = {key: measured.tests[number] for key, measured in pair.items()}
        scores |= {"kneser_ney": score(ngram, test.text()), "lstm": score(lstm, test.text())}
        comparisons.append(compare_scores(name, test, scores, shared))
    return Report(
        tests=comparisons,
        english_bits_per_byte={key: measured.english for key, measured in pair.items()},
        kept_bits_per_byte={key: each.kept for key, each in pair.items() if each.kept is not None} or None,
        lstm_seconds=lstm_seconds,
        baseline_bytes=train.size,
        samples=[
            Sample(prompt=prompt, **{key: measured.samples[number] for key, measured in pair.items()})
            for number, prompt in enumerate(prompts)
        ],
        replies=[
            Replies(
                language=language,
                messages=len(found),
                stopped={key: fmean(e.stops for e in each.exchanges[language]) for key, each in pair.items()},
                in_target_language={
                    key: fmean(
                        is_in(e.reply.text, each.exchanges["target"][0].language) for e in each.exchanges[language]
                    )
                    for key, each in pair.items()
                },
            )
            for language, found in pair["untouched"].exchanges.items()
        ],
    )


def compare_scores(name: str, test: Corpus, scores: dict[str, Bits], shared: float) -> Comparison:
    """`shared` is the part of the `test` that stands in the corpus."""
    bits = {key: each.bits_per_byte for key, each in scores.items()}
    return Comparison(
        text=name,
        bytes=test.size,
        overlap=shared,
        bits_per_byte=bits,
        tokens_per_word={key: scores[key].tokens_per_word for key in ("untouched", "transferred")},
        verdict=verdict(bits, shared, lossy=[key for key, each in scores.items() if not each.lossless]),
    )


def _exchanges(model: Pretrained, target: Corpus) -> dict[str, list[Exchange]]:
    """In reply to English questions, and to lines of the `target` text."""
    messages = {
        "english": list(read_corpus(sample_path("questions.test.txt")).lines()),
        "target": [line[:150] for line in _spread(target, TARGET_MESSAGES)],
    }
    return {name: Prompts.of(list(map(question, texts))).exchanges(model) for name, texts in messages.items()}


def _measure(model: Pretrained, material: Material, tests: list[Corpus], prompts: list[str], seed: int) -> _Measured:
    chats = model.tokenizer.backend.chat_template is not None
    return _Measured(
        tests=[score(model, test.text()) for test in tests],
        english=score(model, english_sample()).bits_per_byte,
        kept=score(model, material.kept.validation.text()).bits_per_byte if material.kept else None,
        samples=[continue_text(model, prompt, GenerateOptions(max_tokens=50, seed=seed))[0] for prompt in prompts],
        exchanges=_exchanges(model, material.split.validation) if chats else {},
    )


def english_sample() -> str:
    return read_corpus(sample_path("en.txt")).text()


def _spread(text: Corpus, count: int) -> list[str]:
    lines = list(text.lines())
    return lines[:: max(1, len(lines) // count)][:count]
