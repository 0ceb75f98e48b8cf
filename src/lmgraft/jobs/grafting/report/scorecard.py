"""The two models side by side on the five things by which a transfer is judged."""

from collections.abc import Iterator, Sequence

from lmgraft.evaluation.bits import Bits, BitsPerByte
from lmgraft.evaluation.replies import judge
from lmgraft.evaluation.task import Score, compare
from lmgraft.jobs.grafting.outcome import ASPECTS, Aspect, Figure, Measure, TransferResult
from lmgraft.jobs.grafting.report.measuring import Agenda, Measured
from lmgraft.jobs.grafting.report.trials import ENGLISH_TEXT, HALVES, VALIDATION
from lmgraft.jobs.grafting.report.verdict import TIE, duration, listed

SPEED_TIE = 0.15  # timings differ by so much from one minute to the next
_CHECKS = {"replies_stop": "stop", "replies_loop": "loop", "replies_in_language": "keep the language"}


def scorecard(agenda: Agenda, before: Measured, after: Measured, result: TransferResult) -> list[Aspect]:
    """A gain in one measure does not buy a loss in another, so an aspect is worse if any of its measures is."""
    found = [*_tasks(agenda, before, after), *_replies(agenda, before, after), *_costs(agenda, before, after)]
    aspects = []
    for key, title in ASPECTS.items():
        measures = [measure for aspect, measure in found if aspect == key]
        mark = next((mark for mark in ("worse", "better", "tie") if any(m.mark == mark for m in measures)), None)
        notes = [*_notes(key, measures, agenda, before, after, result)]
        if skipped := [trial.label for trial in agenda.skipped if trial.aspect == key]:
            notes.append(f"Left out for want of time, and left to lmgraft evaluate: {'; '.join(skipped)}.")
        aspects.append(Aspect(name=key, title=title, mark=mark, measures=measures, note=" ".join(notes)))
    return aspects


def _tasks(agenda: Agenda, before: Measured, after: Measured) -> Iterator[tuple[str, Measure]]:
    for trial, old, new in zip(agenda.trials, before.scores, after.scores, strict=True):
        if old and new:
            yield trial.aspect, _measure(trial.task.name, trial.task.file, trial.label, old, new)


def _replies(agenda: Agenda, before: Measured, after: Measured) -> Iterator[tuple[str, Measure]]:
    for group, old, new in zip(agenda.groups, before.exchanges, after.exchanges, strict=True):
        is_new = group.language == "target"
        for name, verb in (_CHECKS | ({"replies_usable": "are usable"} if is_new else {})).items():
            aspect = "language" if is_new and name in ("replies_in_language", "replies_usable") else "source"
            label = f"Replies to {group.what} that {verb}"
            yield aspect, _measure(name, group.what, label, judge(name, old), judge(name, new))


def _measure(task: str, file: str, label: str, old: Score, new: Score) -> Measure:
    negligible = task.endswith("bits_per_byte") and abs(new.value - old.value) < TIE * old.value
    untouched, transferred = (Figure(score=s.value, low=s.interval[0], high=s.interval[1]) for s in (old, new))
    return Measure(
        task=task,
        file=file,
        label=label,
        size=new.size,
        chance=new.chance,
        lower_is_better=new.lower_is_better,
        untouched=untouched,
        transferred=transferred,
        mark="tie" if negligible else compare(new, old),
    )


def _costs(agenda: Agenda, before: Measured, after: Measured) -> Iterator[tuple[str, Measure]]:
    """On the first text in the new language."""
    for trial, old, new in zip(agenda.trials, before.scores, after.scores, strict=True):
        if isinstance(trial.task, BitsPerByte) and isinstance(old, Bits) and isinstance(new, Bits):
            if trial.aspect == "source":
                continue
            steps = [before.step_seconds, after.step_seconds]
            if abs((growth := after.parameters / before.parameters) - 1) < SPEED_TIE:
                steps = [min(steps), min(steps) * growth]  # any wider gap between their timings is the machine's
            characters = sum(len(document.text) for document in trial.task.text)
            speeds = [characters / score.tokens / step for score, step in zip((old, new), steps, strict=True)]
            yield "cost", _cost("tokens_per_word", trial.task, [old.tokens_per_word, new.tokens_per_word], TIE)
            yield "cost", _cost("characters_per_second", trial.task, speeds, SPEED_TIE)
            return


def _cost(name: str, text: BitsPerByte, values: Sequence[float], tie: float) -> Measure:
    lower, change = name == "tokens_per_word", values[1] / values[0] - 1
    untouched, transferred = (Figure(score=value, low=None, high=None) for value in values)
    return Measure(
        task=name,
        file=text.file,
        label="Tokens per word" if lower else "Characters written a second",
        size=text.size,
        chance=None,
        lower_is_better=lower,
        untouched=untouched,
        transferred=transferred,
        mark="tie" if abs(change) < tie else "better" if (change < 0) == lower else "worse",
    )


def _notes(
    aspect: str, measures: list[Measure], agenda: Agenda, before: Measured, after: Measured, result: TransferResult
) -> Iterator[str]:
    files = {measure.file for measure in measures}
    if aspect == "corpus" and not result.corpus:
        yield "There is no corpus."
    if aspect == "corpus" and VALIDATION in files:
        yield "The validation text also chose the checkpoint."
    if aspect == "language" and "made pairs" in files:
        yield "A made pair has two neighbouring words swapped, or an ending exchanged; some such twins are grammatical."
    if any(measure.task == "replies_usable" for measure in measures):
        yield "A usable reply stops, keeps the language, and neither loops nor echoes the prompt; it may be wrong."
    if aspect == "language" and not any(measure.task == "bits_per_byte" for measure in measures):
        yield "No text from another source was scored, and a model can fit its corpus and fail there; see --test."
    if aspect == "meaning" and files <= {HALVES}:
        within = "This is meaning within the new language alone. " * bool(files)
        yield f"{within}--test-parallel and --test-labelled measure what carries over from English."
    if aspect == "source":
        yield "The English prose and pairs are model-written, and ship with lmgraft."
        if agenda.groups:
            yield f"Replies are greedy, and cut off after {agenda.groups[0].prompts.longest} tokens."
        elif before.chats:
            yield "There was no time for replies; lmgraft evaluate --chat measures them."
        if result.plan.vocabulary == "replace":
            yield _replacement(agenda, before, after)
    if aspect == "cost":
        yield f"The transfer took {duration(result.seconds)} on {result.plan.device}."


def _replacement(agenda: Agenda, before: Measured, after: Measured) -> str:
    at = [trial.task.file for trial in agenda.trials].index(ENGLISH_TEXT)
    old, new = before.scores[at], after.scores[at]
    assert isinstance(old, Bits)
    assert isinstance(new, Bits)
    changes = [
        f"takes {new.tokens_per_word:.2f} tokens a word in place of {old.tokens_per_word:.2f}",
        f"{new.value:.2f} bits per byte in place of {old.value:.2f}",
    ]
    return (
        f"The vocabulary was replaced: the model has {after.parameters / before.parameters:.0%} of the source's "
        f"parameters, and English {listed(changes)}. --vocabulary extend keeps English's tokens."
    )
