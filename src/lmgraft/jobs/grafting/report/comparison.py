"""The closing report of a transfer: the result beside the base model and the baselines."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from statistics import fmean

from lmgraft.decoding.options import GenerateOptions
from lmgraft.decoding.writing import continue_text
from lmgraft.evaluation import replies, translation
from lmgraft.evaluation.bits import Bits
from lmgraft.evaluation.task import Score, some
from lmgraft.jobs.grafting.material import Material
from lmgraft.jobs.grafting.outcome import Comparison, Replies, Report, Sample, TransferResult, Translations
from lmgraft.jobs.grafting.report.budget import Speed, step_seconds, within
from lmgraft.jobs.grafting.report.material import Tests
from lmgraft.jobs.grafting.report.reciting import reciting
from lmgraft.jobs.grafting.report.scorecard import Measured, scorecard
from lmgraft.jobs.grafting.report.trials import (
    ENGLISH_TEXT,
    HELD_OUT_PAIRS,
    KEPT_TEXT,
    Trial,
    other_trials,
    reply_trials,
    text_trials,
)
from lmgraft.jobs.grafting.report.verdict import advise, overall, verdict
from lmgraft.models.interface import LanguageModel
from lmgraft.models.pretrained import Pretrained
from lmgraft.text.languages import ENGLISH, is_in, ranked
from lmgraft.text.overlap import overlap
from lmgraft.training import recurrent
from lmgraft.training.baselines import fit_lstm, fit_ngram
from lmgraft.training.run import Run

LEAST_SECONDS, TRAINING_SHARE = 60, 1 / 3  # the report's time
NGRAM_SHARE, LSTM_SHARE, MODEL_SHARE = 0.12, 0.18, 0.32  # of that; the last is each model's
NGRAM_BYTES_A_SECOND, MOST_BASELINE_BYTES = 250_000, 20_000_000
LSTM_STEPS_SHARE, MOST_LSTM_SHARE = 0.1, 0.2  # of the transfer's steps; and of its time, where the report has any left
SAMPLES, SAMPLE_TOKENS = 3, 40

Loader = Callable[[], Pretrained]


def compare(
    transferred: Loader, base: Loader, material: Material | None, tests: Tests, result: TransferResult, run: Run
) -> Report:
    """The two models are loaded in turn, as both may not fit. Without a corpus there are no baselines."""
    started, timed, training = time.monotonic(), run.steps is None, result.training
    run.announce("Report: loading the base model")
    model = base()
    loading, speed = (time.monotonic() - started, Speed.timed(model)) if timed else (0, Speed.nominal(model))
    spent = result.seconds if timed else 3 * (training.tokens if training else 0) * speed.token
    allowed = max(LEAST_SECONDS, TRAINING_SHARE * spent)

    baselines: dict[str, LanguageModel] = {}
    train, held_out, overlaps = None, None, [0.0] * (len(tests.texts) + 1)
    modelled = bool(material and (tests.texts or not material.paired_only))  # a translator's baselines are others
    if material:
        size = min(MOST_BASELINE_BYTES, round(max(1, NGRAM_SHARE * allowed) * NGRAM_BYTES_A_SECOND))
        train, held_out = material.split.train.sample(size, seed=run.seed), material.split.validation
        overlaps[:-1] = overlap(material.split.train, tests.texts)
    if modelled and train and held_out:
        run.announce("Report: Kneser-Ney baseline")
        baselines["kneser_ney"] = fit_ngram(train, held_out)
    texts = text_trials(tests.texts, held_out, baselines.get("kneser_ney"))
    trials = [*texts, *other_trials(tests, material, train), *(reply_trials(tests, held_out) if model.chats else ())]
    trials = within(MODEL_SHARE * allowed - loading - speed.generating(SAMPLES, SAMPLE_TOKENS), trials, model, speed)
    lines = some(list(held_out.lines()), SAMPLES) if held_out else [""] * SAMPLES
    openings = [" ".join(line.split()[:3])[:40] for line in lines]
    before = _measure(model, "base", trials, openings, run)
    del model
    run.announce("Report: loading the transferred model")
    after = _measure(model := transferred(), "transferred", trials, openings, run)
    recited = reciting(model, train, held_out) if train and held_out else None
    del model
    lstm_started = time.monotonic()
    if modelled and train and held_out:
        seconds = max(LSTM_SHARE * allowed, min(started + 0.94 * allowed - lstm_started, MOST_LSTM_SHARE * spent))
        own = run.share(LSTM_STEPS_SHARE, pace=recurrent.PACE)
        baselines["lstm"] = fit_lstm(train, held_out, replace(own, deadline=lstm_started + seconds if timed else None))
    lstm_seconds = time.monotonic() - lstm_started if modelled else 0

    def both(at: int) -> dict[str, Score | None]:
        return {"untouched": before.scores[at], "transferred": after.scores[at]}

    def bits(file: str) -> dict[str, float]:
        places = (at for at, trial in enumerate(trials) if trial.task.file == file)
        return {key: score.value for at in places for key, score in both(at).items() if score}

    comparisons = [_comparison(trials[at], both(at), baselines, overlaps[at]) for at in range(len(texts))]
    card, advice = scorecard(trials, before, after, result), None
    fit = next((score for trial, score in zip(trials, after.scores, strict=True) if trial.aspect == "corpus"), None)
    if training and result.corpus and isinstance(fit, Bits):
        corpus_tokens = result.corpus.train_bytes * fit.tokens / fit.size
        advice = advise(
            training,
            corpus_tokens,
            result.plan.corpus_share or result.plan.chat_share,
            noised=result.recipe.respelt_words,
        )
    target = ranked(held_out.text())[0] if held_out and before.exchanges else None
    return Report(
        scorecard=card,
        verdict=overall(card, comparisons),
        advice=advice,
        tests=comparisons[: len(tests.texts) or modelled],
        english_bits_per_byte=bits(ENGLISH_TEXT),
        kept_bits_per_byte=bits(KEPT_TEXT) or None,
        baseline_bytes=train.size if train and modelled else 0,
        lstm_seconds=lstm_seconds,
        samples=[
            Sample(prompt=prompt, untouched=old, transferred=new)
            for prompt, old, new in zip(openings, before.samples, after.samples, strict=True)
        ],
        replies=[_replies(trials[at], old, after.exchanges[at], target) for at, old in before.exchanges.items()],
        translations=[
            _translations(trial, old, new)
            for trial, old, new in zip(trials, before.scores, after.scores, strict=True)
            if trial.task.file == HELD_OUT_PAIRS and old and isinstance(new, translation.Translations)
        ],
        reciting=recited,
        seconds=time.monotonic() - started,
    )


def _measure(model: Pretrained, name: str, trials: Sequence[Trial], openings: Sequence[str], run: Run) -> Measured:
    scores, exchanges = [], {}
    for at, trial in enumerate(trials):
        stage = f"Report, {name} model: {trial.label}"
        scores.append(trial.task.score(model, lambda share, stage=stage: run.progress(stage, share, "")))  # type: ignore[misc]
        if isinstance(trial.task, replies.Replies):
            exchanges[at] = trial.task.prompts.exchanges(model)
    samples = continue_text(model, openings, GenerateOptions(max_tokens=SAMPLE_TOKENS, seed=run.seed))
    return Measured(scores, exchanges, samples, step_seconds(model), multiplied_parameters(model))


def multiplied_parameters(model: Pretrained) -> int:
    """Input embeddings are only looked up, so a head that is untied from them makes no step slower."""
    inputs, head = model.network.get_input_embeddings().weight, model.network.get_output_embeddings().weight
    return model.network.num_parameters() - inputs.numel() * (inputs is not head)


def _comparison(
    trial: Trial, found: Mapping[str, Score | None], baselines: Mapping[str, LanguageModel], shared: float
) -> Comparison:
    found = {**found, **{key: trial.task.score(model) for key, model in baselines.items()}}
    scores = {key: each for key, each in found.items() if isinstance(each, Bits)}
    bits = {key: each.value for key, each in scores.items()}
    return Comparison(
        text=trial.task.file,
        bytes=trial.task.size,
        overlap=shared,
        bits_per_byte=bits,
        tokens_per_word={key: scores[key].tokens_per_word for key in ("untouched", "transferred")},
        verdict=verdict(bits, shared, lossy=[key for key, each in scores.items() if not each.lossless]),
    )


def _translations(trial: Trial, old: Score, new: translation.Translations) -> Translations:
    scores = {key: each.value for key, each in {"transferred": new, **new.kinds, "untouched": old}.items()}
    return Translations(
        into=trial.label.removeprefix("chrF into "),
        sentences=new.size,
        chrf=scores | {"copying": new.chance or 0},
        examples=list(map(asdict, new.examples)),
    )


def _replies(trial: Trial, old: list[replies.Exchange], new: list[replies.Exchange], target: str | None) -> Replies:
    def is_target(each: replies.Exchange) -> bool:
        if each.language == target:
            return each.in_language
        return not is_in(each.reply.text, ENGLISH) and (target is None or is_in(each.reply.text, target))

    both, is_english = {"untouched": old, "transferred": new}, trial.aspect == "source"
    return Replies(
        language="english" if is_english else "target",
        messages=len(old),
        stopped={key: fmean(each.stops for each in found) for key, found in both.items()},
        in_target_language={key: fmean(map(is_target, found)) for key, found in both.items()},
        samples=[
            Sample(
                prompt=a.prompt,
                untouched=a.reply.text,
                transferred=b.reply.text,
                may_quote=not is_english or target == ENGLISH or not b.in_language,
            )
            for a, b in zip(old[:SAMPLES], new, strict=False)
        ],
    )
