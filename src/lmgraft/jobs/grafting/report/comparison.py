"""The closing report of a transfer: the result beside the untouched model and the baselines."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from lmgraft.evaluation.bits import Bits, BitsPerByte, score
from lmgraft.evaluation.replies import Exchange
from lmgraft.evaluation.task import some
from lmgraft.jobs.grafting.material import Material
from lmgraft.jobs.grafting.outcome import Comparison, Replies, Report, Sample, TransferResult
from lmgraft.jobs.grafting.report.advice import advise
from lmgraft.jobs.grafting.report.budget import Budget, Pace, allowed_seconds
from lmgraft.jobs.grafting.report.chat import prompt_groups
from lmgraft.jobs.grafting.report.held_out import source_of
from lmgraft.jobs.grafting.report.material import Tests
from lmgraft.jobs.grafting.report.measuring import Agenda, Measured, measure, measure_within
from lmgraft.jobs.grafting.report.scorecard import scorecard
from lmgraft.jobs.grafting.report.trials import ENGLISH_TEXT, KEPT_TEXT, other_trials, text_trials
from lmgraft.jobs.grafting.report.verdict import overall, verdict
from lmgraft.models.interface import LanguageModel
from lmgraft.models.pretrained import Pretrained
from lmgraft.text.corpus import Corpus
from lmgraft.text.document import Document
from lmgraft.text.languages import ENGLISH, is_in, ranked
from lmgraft.text.overlap import overlap
from lmgraft.training import recurrent
from lmgraft.training.baselines import fit_lstm, fit_ngram
from lmgraft.training.run import Run

NGRAM_SHARE, LSTM_SHARE, PAGE_SHARE = 0.12, 0.18, 0.06  # of the report's time; the two models have the rest
NGRAM_BYTES_A_SECOND, MOST_BASELINE_BYTES = 250_000, 20_000_000
LSTM_STEPS_SHARE = 0.1  # of the transfer's work, with --steps
SHORTEST_LSTM_SECONDS, LONGEST_LSTM_SHARE = 5, 0.2  # of the transfer's time, where the report has time left
SAME_KIND = 1.12  # a text that costs the n-gram less than this times the validation text is of the corpus's kind
SAMPLES = 3

Loader = Callable[[], Pretrained]


def compare(
    transferred: Loader, untouched: Loader, material: Material | None, tests: Tests, result: TransferResult, run: Run
) -> Report:
    """The two models are loaded in turn, as both may not fit. Without a corpus there are no baselines."""
    started, timed = time.monotonic(), run.steps is None
    run.announce("Report: loading the untouched model")
    model = untouched()
    loading = time.monotonic() - started if timed else 0
    tokens = result.training.tokens if result.training else 0
    allowed = allowed_seconds(result.seconds if timed else 3 * tokens * Pace.nominal(model).token)
    budget = Budget(allowed * (1 - PAGE_SHARE) - loading, timed=timed)

    baselines: dict[str, LanguageModel] = {}
    train, sources, shared = None, Counter[str](), [0.0] * (len(tests.texts) + 1)
    held_out = material.split.validation if material else None
    if material:
        run.announce("Report: Kneser-Ney baseline")
        size = min(MOST_BASELINE_BYTES, round(max(1, NGRAM_SHARE * allowed) * NGRAM_BYTES_A_SECOND))
        train = _counted(material.split.train, sources).sample(size, seed=run.seed)
        baselines["kneser_ney"] = fit_ngram(train, material.split.validation)
        shared = [*overlap(material.split.train, tests.texts), 0.0]  # the split leaves none in the validation text
        budget.spend(train.size / NGRAM_BYTES_A_SECOND)
    texts = text_trials(tests, material, lambda text: _is_like(text, held_out, baselines.get("kneser_ney")))
    agenda = Agenda(
        trials=[*texts, *other_trials(tests, material, train, sources)],
        groups=prompt_groups(held_out, tests.tasks),
        openings=_openings(held_out),
    )
    each_model = (budget.left - loading - LSTM_SHARE * allowed * bool(material)) / 2
    agenda, before = measure_within(model, agenda, Budget(each_model, timed=timed), run)
    del model
    run.announce("Report: loading the transferred model")
    after, lstm_started = measure(transferred(), agenda, run), time.monotonic()
    if train and held_out:
        seconds = min(budget.left, max(LSTM_SHARE * allowed, LONGEST_LSTM_SHARE * result.seconds))
        deadline = time.monotonic() + max(SHORTEST_LSTM_SECONDS, seconds) if timed else None
        baselines["lstm"] = fit_lstm(
            train, held_out, replace(run.share(LSTM_STEPS_SHARE, pace=recurrent.PACE), deadline=deadline)
        )
    lstm_seconds = time.monotonic() - lstm_started if train else 0

    comparisons = [_comparison(agenda, at, before, after, baselines, shared[at]) for at in range(len(texts))]
    card, advice = scorecard(agenda, before, after, result), None
    if result.training and result.corpus and isinstance(fit := after.scores[_of_corpus(agenda)], Bits):
        corpus_tokens = result.corpus.train_bytes * fit.tokens / fit.size
        advice = advise(result.training, corpus_tokens, result.plan.corpus_share or result.plan.chat_share)
    return Report(
        scorecard=card,
        verdict=overall(card, comparisons),
        advice=advice,
        tests=comparisons[: len(tests.texts) or 1],
        english_bits_per_byte=_bits(ENGLISH_TEXT, agenda, before, after),
        kept_bits_per_byte=_bits(KEPT_TEXT, agenda, before, after) or None,
        baseline_bytes=train.size if train else 0,
        lstm_seconds=lstm_seconds,
        samples=[
            Sample(prompt=prompt, untouched=old, transferred=new)
            for prompt, old, new in zip(agenda.openings, before.samples, after.samples, strict=True)
        ],
        replies=list(_replies(agenda, before, after, ranked(held_out.text())[0] if held_out else None)),
        seconds=time.monotonic() - started,
    )


def _counted(corpus: Corpus, sizes: Counter[str]) -> Corpus:
    """The same corpus, which adds each source's characters to `sizes` as it is read."""

    def documents() -> Iterator[Document]:
        for document in corpus:
            sizes[source_of(document)] += len(document.text)
            yield document

    return Corpus(documents, corpus.name, corpus.paths, corpus.size)


def _is_like(text: Corpus, held_out: Corpus | None, ngram: LanguageModel | None) -> bool:
    if held_out is None or ngram is None:
        return False
    return score(ngram, text.sample(50_000).text()).value < SAME_KIND * score(ngram, held_out.text()).value


def _openings(held_out: Corpus | None) -> list[str]:
    if held_out is None:
        return [""] * SAMPLES
    return [" ".join(line.split()[:3])[:40] for line in some(list(held_out.lines()), SAMPLES)]


def _of_corpus(agenda: Agenda) -> int:
    return [trial.aspect for trial in agenda.trials].index("corpus")


def _comparison(
    agenda: Agenda, at: int, before: Measured, after: Measured, baselines: Mapping[str, LanguageModel], shared: float
) -> Comparison:
    """`shared` is the part of the text that stands in the corpus."""
    task = agenda.trials[at].task
    assert isinstance(task, BitsPerByte)
    found = {"untouched": before.scores[at], "transferred": after.scores[at]}
    found |= {key: task.score(model) for key, model in baselines.items()}
    scores = {key: each for key, each in found.items() if isinstance(each, Bits)}
    bits = {key: each.value for key, each in scores.items()}
    return Comparison(
        text=task.file,
        bytes=task.size,
        overlap=shared,
        bits_per_byte=bits,
        tokens_per_word={key: scores[key].tokens_per_word for key in ("untouched", "transferred")},
        verdict=verdict(bits, shared, lossy=[key for key, each in scores.items() if not each.lossless]),
    )


def _bits(file: str, agenda: Agenda, before: Measured, after: Measured) -> dict[str, float]:
    for trial, old, new in zip(agenda.trials, before.scores, after.scores, strict=True):
        if trial.task.file == file and old and new:
            return {"untouched": old.value, "transferred": new.value}
    return {}


def _replies(agenda: Agenda, before: Measured, after: Measured, target: str | None) -> Iterator[Replies]:
    def is_target(exchange: Exchange) -> bool:
        if exchange.language == target:
            return exchange.in_language
        text = exchange.reply.text
        return not is_in(text, ENGLISH) and (target is None or is_in(text, target))

    for group, old, new in zip(agenda.groups, before.exchanges, after.exchanges, strict=True):
        pair: dict[str, Sequence[Exchange]] = {"untouched": old, "transferred": new}
        yield Replies(
            language=group.language,
            messages=len(old),
            stopped={key: fmean(each.stops for each in found) for key, found in pair.items()},
            in_target_language={key: fmean(map(is_target, found)) for key, found in pair.items()},
            samples=[
                Sample(
                    prompt=a.prompt,
                    untouched=a.reply.text,
                    transferred=b.reply.text,
                    may_quote=group.language != "english" or target == ENGLISH or not b.in_language,
                )
                for a, b in zip(old[:SAMPLES], new, strict=False)
            ],
        )
