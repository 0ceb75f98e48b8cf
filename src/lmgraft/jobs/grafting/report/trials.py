"""Which tasks a transfer is judged by, and under which of the five aspects each stands."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from lmgraft.evaluation.bits import BitsPerByte
from lmgraft.evaluation.pairs import MinimalPairs, read_pairs
from lmgraft.evaluation.retrieval import Retrieval
from lmgraft.evaluation.task import Task, some
from lmgraft.files.samples import sample_path
from lmgraft.jobs.grafting.material import Material
from lmgraft.jobs.grafting.report.held_out import halves, made_pairs, other_source
from lmgraft.jobs.grafting.report.material import Tests
from lmgraft.text.corpus import Corpus, read_corpus

VALIDATION, ENGLISH_TEXT, KEPT_TEXT = "validation text", "English prose", "kept text"
HALVES = "halves of held-out sentences"
FEWEST_MADE, MOST_MADE_PAIRS = 3, 1000  # items of a test that is made from the held-out text

_USERS = {  # a task's aspect, and its label
    "pairs": ("language", "Minimal pairs"),
    "choices": ("language", "Multiple choice"),
    "chat_bits_per_byte": ("language", "Bits per byte of replies"),
    "retrieval": ("meaning", "Finding translations"),
    "classifier": ("meaning", "Classifier"),
}


@dataclass(frozen=True)
class Trial:
    aspect: str  # a key of ASPECTS
    label: str
    task: Task
    weight: float = 1  # its claim on the time


def text_trials(tests: Tests, material: Material | None, is_like_corpus: Callable[[Corpus], bool]) -> list[Trial]:
    """The user's texts in their order; then the validation text, unless one of those is of its kind."""
    trials = [
        _text("corpus" if is_like_corpus(text) else "language", Path(text.name).name, text, 4, file=text.name)
        for text in tests.texts
    ]
    if material and not any(trial.aspect == "corpus" for trial in trials):
        trials.append(_text("corpus", VALIDATION, material.split.validation, 1 if trials else 3))
    return trials


def other_trials(
    tests: Tests, material: Material | None, train: Corpus | None, sources: Mapping[str, int]
) -> list[Trial]:
    """`train` is a sample of the training text, and `sources` has the bytes of each file or site in all of it."""
    trials = [
        Trial(found[0], f"{found[1]}, {Path(task.file).name}", task, 2)
        for task in tests.tasks
        if (found := _standing(task.name))
    ]
    if material and train:
        held_out = material.split.validation
        if found := other_source(held_out, sources):
            trials.append(_text("language", *found, 1))
        if not any(task.name == "pairs" for task in tests.tasks):
            made = MinimalPairs("made pairs", some(made_pairs(held_out, train), MOST_MADE_PAIRS))
            trials += [Trial("language", "Minimal pairs made from held-out text", made, 2)] * (made.size >= FEWEST_MADE)
        if not any(trial.aspect == "meaning" for trial in trials):
            matching = Retrieval(HALVES, halves(held_out))
            trials += [Trial("meaning", f"Matching the {HALVES}", matching)] * (matching.size >= FEWEST_MADE)
    english = MinimalPairs("English pairs", read_pairs(sample_path("en.pairs.tsv")).pairs)
    trials.append(_text("source", ENGLISH_TEXT, read_corpus(sample_path("en.test.txt")), 2.5))
    trials.append(Trial("source", "English minimal pairs", english, 1.5))
    if material and material.kept:
        trials.append(_text("source", KEPT_TEXT, material.kept.validation, 1))
    return trials


def _standing(task: str) -> tuple[str, str] | None:
    if task.startswith("chrf_"):
        return "meaning", "chrF " + task[5:].replace("to_", "into ").replace("_", " ").replace("english", "English")
    return _USERS.get(task)


def _text(aspect: str, what: str, text: Corpus, weight: float, *, file: str | None = None) -> Trial:
    return Trial(aspect, f"Bits per byte, {what}", BitsPerByte(file or what, text), weight)
