"""A transfer's figures in plain words."""

import math
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np

from lmgraft.jobs.grafting.outcome import (
    Advice,
    Aspect,
    Comparison,
    CorpusFacts,
    Measure,
    PairFacts,
    Plan,
    Training,
    TransferForecast,
    TransferResult,
    WordFacts,
)
from lmgraft.text.languages import language_name

VALIDATION = "validation text"
TIE = 0.01  # a smaller gap is within what another seed or another test file would change
NOTABLE_OVERLAP = 0.01
NOTABLE_FALL, NOTABLE_RISE = 0.1, 0.03  # of a share and of bits; named even where the sample is too small to prove it
MANY_EPOCHS, SOME_EPOCHS, STEEP = 3, 1.5, 0.02  # the last is a fall in bits over the second half of the steps
NOISED_EPOCHS = 15
_GAINS = {
    "corpus": "fits the corpus better",
    "language": "knows the language better",
    "meaning": "does better on meaning",
    "source": "is better at what it could do before",
    "cost": "costs less to run",
}
_RIVALS = {"untouched": "the base model", "kneser_ney": "the n-gram", "lstm": "the LSTM"}
_LEFT_OUT = {
    "corpus_bytes": "bytes of the corpus",
    "kept_text_bytes": "bytes of the kept text",
    "pairs": "sentence pairs",
    "words": "word pairs",
    "conversations": "conversations",
}
_BAD_PAIRS = {"repeats": "repeated", "copies": "copied", "lengths": "of absurd lengths"}
_BAD_PAIRS |= {"wrong_language": "in the wrong language", "held_out": "with a held-out sentence"}
_WAYS = {
    "draft": "by the phrase table alone",
    "edited": "by editing the phrase table's draft",
    "plain": "without a draft",
}
_STOPS = {
    "budget": "when the budget was spent",
    "passes": "after the last epoch of its recipe",
    "interrupted": "when it was interrupted",
}


def verdict(bits_per_byte: Mapping[str, float], overlap: float, lossy: Collection[str] = ()) -> str:
    """`lossy` names the models whose tokenizers cannot spell all of the text."""
    ours = bits_per_byte["transferred"]
    gaps = {name: ours / bits_per_byte[key] - 1 for key, name in _RIVALS.items() if key in bits_per_byte}
    beaten = [f"{name} by {-gap:.1%}" for name, gap in gaps.items() if gap <= -TIE]
    level = [name for name, gap in gaps.items() if abs(gap) < TIE]
    ahead = [f"{name} by {gap:.1%}" for name, gap in gaps.items() if gap >= TIE]
    if ahead:
        winner = max(gaps, key=gaps.__getitem__)
        headline = f"{winner[0].upper()}{winner[1:]} wins."
    else:
        headline = "No clear winner." if level else "The transferred model wins."
    parts = [(beaten, "beats"), (level, "is level with"), (ahead, "trails")]
    details = "; it ".join(f"{verb} {listed(names)}" for names, verb in parts if names)
    text = f"{headline} {'The transferred model' if ahead or level else 'It'} {details}."
    if overlap >= NOTABLE_OVERLAP:
        text += f" But {overlap:.0%} of this text stands in the corpus, which flatters every model trained on it."
    if lossy:
        names = listed(list(lossy)).replace("untouched", "base")
        text += f" The {names} vocabulary cannot spell all of this text, which flatters its score."
    return text


def overall(scorecard: Sequence[Aspect], texts: Sequence[Comparison]) -> str:
    """What was gained, and then every loss with its figures."""
    measures = [measure for aspect in scorecard for measure in aspect.measures]
    better = [_GAINS[aspect.name] for aspect in scorecard if aspect.mark == "better"]
    parts = [f"Beside the base model, it {listed(better)}." if better else "No clear gain."]
    for text in texts:
        bits = text.bits_per_byte
        rivals = [
            _RIVALS[key] for key in ("kneser_ney", "lstm") if bits["transferred"] >= (1 + TIE) * bits.get(key, math.inf)
        ]
        if rivals:
            parts.append(f"On {Path(text.text).name} it trails {listed(rivals)}.")
        if text.overlap >= NOTABLE_OVERLAP:
            parts.append(f"{text.overlap:.0%} of {Path(text.text).name} stands in the corpus, which flatters it.")
    if doubtful := [_moved(each) for each in measures if each.mark == "tie" and _fell(each)]:
        parts.append(f"Perhaps worse, on too few items to tell: {'; '.join(doubtful)}.")
    worse = [_moved(each) for each in measures if each.mark == "worse"]
    parts.append(f"Worse: {'; '.join(worse)}." if worse else "No measure is clearly worse than the base model's.")
    return " ".join(parts)


def advise(training: Training, corpus_tokens: float, corpus_share: float, noised: float = 0) -> Advice:
    """Text that a run has no time to read cannot help it, and text that it knows by heart teaches it no more."""
    epochs, gain = training.tokens * corpus_share / corpus_tokens, 0.0
    if training.curve[1:]:
        steps, bits = zip(*((point.step, point.bits_per_byte) for point in training.curve), strict=True)
        # Loss falls with the logarithm of the steps, so a straight line between two early points would lie too high.
        gain = float(1 - bits[-1] / np.interp(np.log1p(steps[-1] / 2), np.log1p(steps), bits))
    enough = 1 if training.stop not in ("budget", "interrupted") else SOME_EPOCHS if gain < STEEP else MANY_EPOCHS
    more = "text" if epochs >= enough else "time"
    read = f"{epochs:.0%} of the corpus" if epochs < 1 else f"the corpus {epochs:.1f} times"
    curve = f"{'fell' if gain >= 0 else 'rose'} by {abs(gain):.1%} over the second half of the steps"
    text = f"More {more} would help most: training read {read}, and validation's bits {curve}."
    if noised and more == "text" and epochs < NOISED_EPOCHS:
        text += " With --minutes it would go on for up to thirty epochs, each noised anew, for a smaller gain."
    return Advice(more=more, passes=epochs, late_gain=gain, text=text)


def shown_size(measure: Measure) -> str:
    return f"{measure.size:,}" + " B" * (measure.task in ("bits_per_byte", "tokens_per_word", "characters_per_second"))


def shown(measure: Measure, value: float) -> str:
    if measure.task.endswith("bits_per_byte"):
        return f"{value:.3f}"
    if measure.task.startswith("chrf"):
        return f"{100 * value:.1f}"
    return format(value, {"tokens_per_word": ".2f", "characters_per_second": ",.0f"}.get(measure.task, ".0%"))


def _moved(measure: Measure) -> str:
    old, new = measure.untouched.score, measure.transferred.score
    change = f" ({new / old - 1:+.1%})" if measure.task.endswith("bits_per_byte") else ""
    return f"{measure.label}, from {shown(measure, old)} to {shown(measure, new)}{change}"


def _fell(measure: Measure) -> bool:
    old, new = measure.untouched.score, measure.transferred.score
    if measure.task.endswith("bits_per_byte"):
        return new >= (1 + NOTABLE_RISE) * old
    is_share = shown(measure, 0).endswith("%")
    return is_share and (new - old if measure.lower_is_better else old - new) >= NOTABLE_FALL


def account(result: TransferResult) -> list[tuple[str, str]]:
    """What was done, as labelled sentences for the terminal, the page and the model card."""
    corpus, training, report = result.corpus, result.training, result.report
    saved = f"the model was saved after {duration(result.seconds)}."
    lines = [("Words", _words(result.words))] if result.words else []
    lines += [*_pairs(result.pairs), *_plan(result.plan, corpus)]
    if not training:
        return [*lines, ("Training", f"None, as there is no corpus; {saved}")]
    ended = f"It ended {_STOPS[training.stop]}, and {saved}"
    lines.append(("Training", f"{training.steps:,} {_steps(result.plan)} {ended}"))
    # The scorecard reads the text in other windows, and two figures for it would puzzle.
    if not (report and any(each.file == VALIDATION for each in report.scorecard[0].measures)):
        old, new = training.untouched_bits_per_byte, training.bits_per_byte
        lines.append(("Validation", f"{old:.3f} bits per byte before, {new:.3f} after ({new / old - 1:+.1%})."))
    if gain := training.context_gain:
        saves = f"{gain.untouched:.1%} of the bits before, and {gain.transferred:.1%} after"
        lines.append(("Long context", f"Beside 128 tokens, {gain.tokens:,} save {saves}."))
    if report and (recited := report.reciting):
        stretch = f"the longest stretch copied from the corpus has {recited.longest} characters"
        usual = f"as much held-out text has one of {recited.held_out}"
        lines.append(("Reciting", f"Where it goes on from {recited.samples} training lines, {stretch}; {usual}."))
    if report and corpus and report.baseline_bytes:
        part = "" if report.baseline_bytes == corpus.train_bytes else f"{report.baseline_bytes:,} bytes of "
        lines.append(("Baselines", f"Trained on {part}the same text; the LSTM for {duration(report.lstm_seconds)}."))
    return lines


def outlook(forecast: TransferForecast) -> list[tuple[str, str]]:
    """The same for what would be done."""
    return [
        *_pairs(forecast.pairs),
        *_plan(forecast.plan, forecast.corpus),
        ("Training", f"About {forecast.steps:,} {_steps(forecast.plan)}"),
        ("Time", f"About {duration(forecast.seconds)}, and the report on top."),
        ("Memory", f"About {forecast.memory_bytes / 1e9:.1f} of {forecast.available_bytes / 1e9:.1f} GB."),
        ("Disk", f"Up to {forecast.disk_bytes / 1e9:.1f} GB, with the checkpoints."),
    ]


def _words(facts: WordFacts) -> str:
    text = (
        f"{facts.words:,} have a vector; {facts.usable_pairs:,} of the dictionary's {facts.pairs:,} pairs were usable."
    )
    if made := facts.expressions:
        text += f" Expressions that became tokens: {len(made):,}."
    return text


def _pairs(facts: PairFacts | None) -> list[tuple[str, str]]:
    if not facts:
        return []
    names = f"{language_name(facts.other_language)} and {language_name(facts.language)}"
    bad = [f"{count:,} {_BAD_PAIRS[key]}" for key, count in facts.left_out.items()]
    sizes = f"{names}, {facts.trained:,} for training and {facts.held_out:,} held out."
    ways = [f"into {language_name(tag)} {_WAYS[way]}" for tag, way in facts.ways.items()]
    lines = [("Pairs", sizes + (f" Left out: {listed(bad)}." if bad else ""))]
    return lines + ([("Translation", f"By held-out pairs, it translates {'; '.join(ways)}.")] if ways else [])


def left_out(counts: Mapping[str, int]) -> str:
    return f"{listed([f'{count:,} {_LEFT_OUT[key]}' for key, count in counts.items()])}, which a test holds too."


def _corpus(corpus: CorpusFacts) -> str:
    sizes = f"{corpus.train_bytes:,} bytes for training and {corpus.validation_bytes:,} for validation"
    return f"{sizes}; {corpus.repeated_lines:,} of {corpus.lines:,} lines are repeats."


def _plan(plan: Plan, corpus: CorpusFacts | None) -> list[tuple[str, str]]:
    tokens = (
        f"from {plan.source_vocabulary_size:,} to " * (plan.vocabulary != "keep") + f"{plan.vocabulary_size:,} tokens"
    )
    shares = [(plan.keep_share, "kept text"), (plan.chat_share, "conversations")]
    shares += [(plan.replay_share, "text that the base model generated"), (plan.parallel_share, "parallel text")]
    mixed = [f"{share:.0%} {kind}" for share, kind in shares if share]
    return [
        *([("Corpus", _corpus(corpus))] if corpus else []),
        *([("Left out", left_out(corpus.left_out))] if corpus and corpus.left_out else []),
        *([("Mixed in", f"{listed(mixed)}.")] if mixed else []),
        ("Vocabulary", f"{plan.vocabulary}, {tokens}. {plan.reason}"),
    ]


def _steps(plan: Plan) -> str:
    parts = f" in {plan.gradient_accumulation} micro-batches" * (plan.gradient_accumulation > 1)
    core = f"backbone {plan.core}" + " with gradient checkpointing" * plan.gradient_checkpointing
    where = plan.device if plan.processes == 1 else f"{plan.device.partition(':')[0]} in {plan.processes} processes"
    return f"steps of {plan.batch_size} × {plan.context} tokens{parts}, {core}, {plan.precision} on {where}."


def duration(seconds: float) -> str:
    if seconds < 1000:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 10_000 else f"{seconds / 3600:.1f} hours"


def listed(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
