"""A transfer's figures in plain words."""

from collections.abc import Collection, Mapping

from lmgraft.report.outcome import TransferResult

TIE = 0.01  # a smaller gap is within what another seed or another test file would change
NOTABLE_OVERLAP = 0.01
_RIVALS = {"untouched": "the untouched model", "kneser_ney": "the n-gram", "lstm": "the LSTM"}
_STOPS = {
    "budget": "when the budget was spent",
    "passes": "before the budget was spent, as more passes would only memorise the corpus",
    "plateau": "when validation stopped improving",
}


def verdict(bits_per_byte: Mapping[str, float], overlap: float, lossy: Collection[str] = ()) -> str:
    """`lossy` names the models whose tokenizers cannot spell all of the text."""
    ours = bits_per_byte["transferred"]
    gaps = {name: ours / bits_per_byte[key] - 1 for key, name in _RIVALS.items()}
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
    plan, corpus, training = result.plan, result.corpus, result.training
    lines = [
        (
            "Corpus",
            f"{corpus.train_bytes:,} bytes for training and {corpus.validation_bytes:,} for validation; "
            f"{corpus.repeated_lines:,} of {corpus.lines:,} lines are repeats.",
        ),
        (
            "Vocabulary",
            f"{plan.vocabulary}, from {plan.source_vocabulary_size:,} to {plan.vocabulary_size:,} tokens. "
            f"{plan.reason}",
        ),
        (
            "Training",
            f"{training.steps:,} steps of {plan.batch_size} × {plan.context} tokens, core {plan.core}, "
            f"{plan.precision} on {plan.device}. It ended {_STOPS[training.stop]}, "
            f"and the model was saved after {result.seconds:.0f} s.",
        ),
        ("Validation", _change(training.untouched_bits_per_byte, training.bits_per_byte)),
    ]
    if report := result.report:
        english = report.english_bits_per_byte
        lines.append(("English", _change(english["untouched"], english["transferred"])))
        part = "" if report.baseline_bytes == corpus.train_bytes else f"{report.baseline_bytes:,} bytes of "
        lines.append(("Baselines", f"Trained on {part}the same text; the LSTM for {report.lstm_seconds:.0f} s."))
    return lines


def _change(before: float, after: float) -> str:
    return f"{before:.3f} bits per byte before, {after:.3f} after ({after / before - 1:+.0%})."


def _listed(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
