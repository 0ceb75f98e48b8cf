"""The two models side by side on the five things by which a transfer is judged."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lmgraft.evaluation.bits import Bits, BitsPerByte
from lmgraft.evaluation.replies import Exchange, Replies, judge
from lmgraft.evaluation.task import Score, compare
from lmgraft.jobs.grafting.outcome import ASPECTS, Aspect, Figure, Measure, TransferResult
from lmgraft.jobs.grafting.report.trials import HALVES, HELD_OUT_PAIRS, MADE_PAIRS, Trial
from lmgraft.jobs.grafting.report.verdict import TIE, VALIDATION, duration

SPEED_TIE = 0.15  # timings differ by so much from one minute to the next
_CHECKS = {"stop": "stop", "loop": "loop", "in_language": "keep the language", "usable": "are usable"}


class Measured(NamedTuple):
    scores: list[Score | None]  # of each trial
    exchanges: dict[int, list[Exchange]]  # by the number of a trial of replies
    samples: list[str]
    step_seconds: float
    parameters: int  # that a step multiplies


def scorecard(trials: Sequence[Trial], before: Measured, after: Measured, result: TransferResult) -> list[Aspect]:
    """A gain in one measure does not buy a loss in another, so an aspect is worse if any of its measures is."""
    found, aspects = list(_measures(trials, before, after)), []
    for key, title in ASPECTS.items():
        measures = [measure for aspect, measure in found if aspect == key]
        mark = next((mark for mark in ("worse", "better", "tie") if any(m.mark == mark for m in measures)), None)
        note = " ".join(text for aspect, holds, text in _notes(trials, measures, result) if aspect == key and holds)
        aspects.append(Aspect(name=key, title=title, mark=mark, measures=measures, note=note))
    return aspects


def _measures(trials: Sequence[Trial], before: Measured, after: Measured) -> Iterator[tuple[str, Measure]]:
    for at, (trial, old, new) in enumerate(zip(trials, before.scores, after.scores, strict=True)):
        if at in before.exchanges:
            for check, verb in list(_CHECKS.items())[: 3 if trial.aspect == "source" else 4]:
                name, aspect = f"replies_{check}", "source" if check in ("stop", "loop") else trial.aspect
                shares = judge(name, before.exchanges[at]), judge(name, after.exchanges[at])
                yield aspect, _measure(name, trial.task.file, f"{trial.label} that {verb}", *shares)
        elif old and new:
            yield trial.aspect, _measure(trial.task.name, trial.task.file, trial.label, old, new)

    text, old, new = trials[0].task, before.scores[0], after.scores[0]  # in the new language, if any is
    is_new = trials[0].aspect != "source"
    if is_new and isinstance(text, BitsPerByte) and isinstance(old, Bits) and isinstance(new, Bits):
        # Between models of about one size, any wider gap in their timings is the machine's.
        growth, least = after.parameters / before.parameters, min(before.step_seconds, after.step_seconds)
        steps = (least, least * growth) if abs(growth - 1) < SPEED_TIE else (before.step_seconds, after.step_seconds)
        characters = len(text.text.text())
        speeds = characters / old.tokens / steps[0], characters / new.tokens / steps[1]
        yield "cost", _cost("tokens_per_word", "Tokens per word", text, old.tokens_per_word, new.tokens_per_word)
        yield "cost", _cost("characters_per_second", "Characters generated a second", text, *speeds)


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


def _cost(task: str, label: str, text: BitsPerByte, old: float, new: float) -> Measure:
    lower = task == "tokens_per_word"
    is_tie = abs(new / old - 1) < (TIE if lower else SPEED_TIE)
    return Measure(
        task=task,
        file=text.file,
        label=label,
        size=text.size,
        chance=None,
        lower_is_better=lower,
        untouched=Figure(score=old, low=None, high=None),
        transferred=Figure(score=new, low=None, high=None),
        mark="tie" if is_tie else "better" if (new < old) == lower else "worse",
    )


def _notes(trials: Sequence[Trial], measures: list[Measure], result: TransferResult) -> list[tuple[str, object, str]]:
    """Each note's aspect, and whether it holds."""
    files, tasks = {each.file for each in measures}, {each.task for each in measures}
    longest = min((trial.task.prompts.longest for trial in trials if isinstance(trial.task, Replies)), default=0)
    taught = result.recipe.share_of("chat", "instructions")
    return [
        ("corpus", not result.corpus, "There is no corpus."),
        ("corpus", VALIDATION in files, "The validation text also chose the checkpoint."),
        ("language", MADE_PAIRS in files, "A made twin has two words swapped or another ending; some are right."),
        ("language", longest and not taught, "With no pairs or instructions to learn from, it will not answer in it."),
        ("language", "replies_usable" in tasks, "A usable reply has the right form; what it says may be wrong."),
        ("language", "bits_per_byte" not in tasks, "No text from another source was scored; see --test."),
        ("meaning", HELD_OUT_PAIRS in files, "Held-out pairs are of the training pairs' kind; other text is harder."),
        ("meaning", HALVES in files, "This is meaning within the new language alone."),
        ("meaning", files <= {HALVES}, "--test-parallel and --test-labelled measure what carries over from English."),
        ("source", True, "The English prose and pairs are model-written, and ship with lmgraft."),
        ("source", longest, f"Replies are greedy, and may be cut off after {longest} tokens."),
        ("source", result.plan.vocabulary == "replace", "The vocabulary was replaced; extending it keeps English's."),
        ("cost", True, f"The transfer took {duration(result.seconds)} on {result.plan.device}."),
    ]
