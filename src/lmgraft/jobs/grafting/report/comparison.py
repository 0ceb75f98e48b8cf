"""The closing report of a transfer: the result beside the untouched model and the baselines."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from lmgraft.decoding.options import GenerateOptions
from lmgraft.decoding.writing import continue_text
from lmgraft.evaluation.bits import Score, score
from lmgraft.evaluation.manners import LanguageTest, Manners, manners
from lmgraft.files.samples import sample_path
from lmgraft.jobs.grafting.material import Material
from lmgraft.jobs.grafting.outcome import Comparison, Replies, Report, Sample
from lmgraft.jobs.grafting.report.verdict import verdict
from lmgraft.models.pretrained import Pretrained
from lmgraft.text.corpus import Corpus, read_corpus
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
    tests: list[Score]
    english: float
    kept: float | None
    samples: list[str]
    manners: dict[str, Manners]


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
                messages=found.replies,
                stopped={key: each.manners[language].stopped for key, each in pair.items()},
                in_target_language={key: each.manners[language].in_target_language for key, each in pair.items()},
            )
            for language, found in pair["untouched"].manners.items()
        ],
    )


def compare_scores(name: str, test: Corpus, scores: dict[str, Score], shared: float) -> Comparison:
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


def chat_manners(model: Pretrained, target: Corpus, seed: int) -> dict[str, Manners]:
    """In reply to English questions, and to lines of the `target` text."""
    messages = {
        "english": list(read_corpus(sample_path("questions.test.txt")).lines()),
        "target": [line[:150] for line in _spread(target, TARGET_MESSAGES)],
    }
    return manners(model, messages, LanguageTest(target.text(), english_sample()), seed)


def _measure(model: Pretrained, material: Material, tests: list[Corpus], prompts: list[str], seed: int) -> _Measured:
    chats = model.tokenizer.backend.chat_template is not None
    return _Measured(
        tests=[score(model, test.text()) for test in tests],
        english=score(model, english_sample()).bits_per_byte,
        kept=score(model, material.kept.validation.text()).bits_per_byte if material.kept else None,
        samples=[continue_text(model, prompt, GenerateOptions(max_tokens=50, seed=seed))[0] for prompt in prompts],
        manners=chat_manners(model, material.split.validation, seed) if chats else {},
    )


def english_sample() -> str:
    return read_corpus(sample_path("en.txt")).text()


def _spread(text: Corpus, count: int) -> list[str]:
    lines = list(text.lines())
    return lines[:: max(1, len(lines) // count)][:count]
