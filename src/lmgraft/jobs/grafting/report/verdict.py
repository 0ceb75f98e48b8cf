"""A transfer's figures in plain words."""

from collections.abc import Collection, Mapping

from lmgraft.jobs.grafting.outcome import CorpusFacts, Plan, Replies, TransferForecast, TransferResult, WordFacts

TIE = 0.01  # a smaller gap is within what another seed or another test file would change
NOTABLE_OVERLAP = 0.01
_RIVALS = {"untouched": "the untouched model", "kneser_ney": "the n-gram", "lstm": "the LSTM"}
_STOPS = {
    "budget": "when the budget was spent",
    "passes": "before the budget was spent, as more passes would only memorise the corpus",
    "plateau": "when validation stopped improving",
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
    details = "; it ".join(f"{verb} {_listed(names)}" for names, verb in parts if names)
    text = f"{headline} {'The transferred model' if ahead or level else 'It'} {details}."
    if overlap >= NOTABLE_OVERLAP:
        text += f" But {overlap:.0%} of this text stands in the corpus, which flatters every model trained on it."
    if lossy:
        text += f" The {_listed(list(lossy))} vocabulary cannot spell all of this text, which flatters its score."
    return text


def account(result: TransferResult) -> list[tuple[str, str]]:
    """What was done, as labelled sentences for the terminal, the page and the model card."""
    corpus, training = result.corpus, result.training
    saved = f"the model was saved after {_duration(result.seconds)}."
    lines = [("Words", _words(result.words))] if result.words else []
    lines += _plan(result.plan, corpus)
    if training:
        lines += [
            ("Training", f"{training.steps:,} {_steps(result.plan)} It ended {_STOPS[training.stop]}, and {saved}"),
            ("Validation", _change(training.untouched_bits_per_byte, training.bits_per_byte)),
        ]
    else:
        lines.append(("Training", f"None, as there is no corpus; {saved}"))
    if report := result.report:
        for label, bits in (("English", report.english_bits_per_byte), ("Kept text", report.kept_bits_per_byte)):
            lines += [(label, _change(bits["untouched"], bits["transferred"]))] if bits else []
        lines += [("Replies", _replies(replies)) for replies in report.replies]
    if report and corpus:
        part = "" if report.baseline_bytes == corpus.train_bytes else f"{report.baseline_bytes:,} bytes of "
        lines.append(("Baselines", f"Trained on {part}the same text; the LSTM for {_duration(report.lstm_seconds)}."))
    return lines


def outlook(forecast: TransferForecast, *, bounded: bool) -> list[tuple[str, str]]:
    """The same for what would be done. Without a bound, training may stop sooner."""
    about = "About" if bounded else "At most about"
    return [
        *_plan(forecast.plan, forecast.corpus),
        ("Training", f"{about} {forecast.steps:,} {_steps(forecast.plan)}"),
        ("Time", f"{about} {_duration(forecast.seconds)}, and the report on top."),
        ("Memory", f"About {forecast.memory_bytes / 1e9:.1f} of {forecast.available_bytes / 1e9:.1f} GB."),
    ]


def _words(facts: WordFacts) -> str:
    text = (
        f"{facts.words:,} have a vector; {facts.usable_pairs:,} of the dictionary's {facts.pairs:,} pairs were usable."
    )
    if made := facts.expressions:
        text += f" Expressions that became tokens: {len(made):,}."
    return text


def _corpus(corpus: CorpusFacts) -> str:
    sizes = f"{corpus.train_bytes:,} bytes for training and {corpus.validation_bytes:,} for validation"
    return f"{sizes}; {corpus.repeated_lines:,} of {corpus.lines:,} lines are repeats."


def _plan(plan: Plan, corpus: CorpusFacts | None) -> list[tuple[str, str]]:
    tokens = f"from {plan.source_vocabulary_size:,} to {plan.vocabulary_size:,} tokens"
    shares = [(plan.keep_share, "kept text"), (plan.chat_share, "conversations")]
    mixed = [f"{share:.0%} {kind}" for share, kind in shares if share]
    return [
        *([("Corpus", _corpus(corpus))] if corpus else []),
        *([("Mixed in", f"{_listed(mixed)}.")] if mixed else []),
        ("Vocabulary", f"{plan.vocabulary}, {tokens}. {plan.reason}"),
    ]


def _steps(plan: Plan) -> str:
    parts = f" in {plan.gradient_accumulation} parts" * (plan.gradient_accumulation > 1)
    core = f"core {plan.core}" + " with gradient checkpointing" * plan.gradient_checkpointing
    where = plan.device if plan.processes == 1 else f"{plan.device.partition(':')[0]} in {plan.processes} processes"
    return f"steps of {plan.batch_size} × {plan.context} tokens{parts}, {core}, {plan.precision} on {where}."


def _replies(replies: Replies) -> str:
    asked = "English questions" if replies.language == "english" else "lines of the validation text"
    stop, speak = (
        "{untouched:.0%} before, {transferred:.0%} after".format(**shares)
        for shares in (replies.stopped, replies.in_target_language)
    )
    return f"To {replies.messages} {asked}. Stopping properly: {stop}. In the target language: {speak}."


def _duration(seconds: float) -> str:
    if seconds < 1000:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 10_000 else f"{seconds / 3600:.1f} hours"


def _change(before: float, after: float) -> str:
    return f"{before:.3f} bits per byte before, {after:.3f} after ({after / before - 1:+.1%})."


def _listed(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
