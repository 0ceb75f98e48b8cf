"""Which tasks a transfer is judged by, and under which of the five aspects each stands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lmgraft.decoding.chat import question
from lmgraft.evaluation.bits import BitsPerByte, score
from lmgraft.evaluation.pairs import MinimalPairs, read_pairs
from lmgraft.evaluation.replies import Prompts, Replies
from lmgraft.evaluation.retrieval import Retrieval
from lmgraft.evaluation.task import Task, some
from lmgraft.evaluation.translation import SHOTS, Translation
from lmgraft.files.samples import sample_path
from lmgraft.jobs.grafting.bilingual import Bilingual
from lmgraft.jobs.grafting.material import Material
from lmgraft.jobs.grafting.report.held_out import halves, made_pairs, other_sources, sentences
from lmgraft.jobs.grafting.report.material import Tests
from lmgraft.jobs.grafting.report.verdict import VALIDATION
from lmgraft.models.interface import LanguageModel
from lmgraft.text.corpus import Corpus, read_corpus
from lmgraft.text.languages import ENGLISH, language_name, ranked

ENGLISH_TEXT, KEPT_TEXT, ENGLISH_QUESTIONS = "English prose", "kept text", "English questions"
HALVES, MADE_PAIRS, HELD_OUT_PAIRS = "halves of held-out sentences", "made pairs", "held-out pairs"
FEWEST_MADE, MOST_MADE_PAIRS = 3, 1000  # items of a test that is made from the held-out text
HELD_OUT_PROMPTS, LONGEST_PROMPT = 24, 150  # characters
SAME_KIND = 1.12  # a text that costs the n-gram less than this times the validation text is of the corpus's kind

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


def text_trials(texts: Sequence[Corpus], held_out: Corpus | None, ngram: LanguageModel | None) -> list[Trial]:
    """The user's texts in their order; then the validation text, unless one of those is of its kind."""
    trials = []
    for text in texts:
        own = ngram and held_out and SAME_KIND * score(ngram, held_out.text()).value
        aspect = "corpus" if ngram and own and score(ngram, text.sample(50_000).text()).value < own else "language"
        trials.append(Trial(aspect, f"Bits per byte, {Path(text.name).name}", BitsPerByte(text.name, text), 4))
    if held_out and not any(trial.aspect == "corpus" for trial in trials):
        trials.append(_text("corpus", VALIDATION, held_out, 1 if trials else 3))
    return trials


def other_trials(tests: Tests, material: Material | None, train: Corpus | None) -> list[Trial]:
    """`train` is a sample of the training text."""
    trials = []
    for task in (task for task in tests.tasks if not isinstance(task, Replies)):
        chrf = task.name.replace("chrf_to", "chrF into").replace("chrf_", "chrF ").replace("_", " ")
        aspect, label = _USERS.get(task.name, ("meaning", chrf.replace("english", "English")))
        trials.append(Trial(aspect, f"{label}, {Path(task.file).name}", task, 2))
    if material and train:
        held_out = material.split.validation
        if (pairs := material.bilingual) and pairs.test:
            trials += _translation_trials(pairs)
        if found := other_sources(held_out, train):
            trials.append(_text("language", *found, 1))
        if not any(task.name == "pairs" for task in tests.tasks):
            made = MinimalPairs(MADE_PAIRS, some(made_pairs(held_out, train), MOST_MADE_PAIRS))
            trials += [Trial("language", "Minimal pairs made from held-out text", made, 2)] * (made.size >= FEWEST_MADE)
        if not any(trial.aspect == "meaning" for trial in trials):
            matching = Retrieval(HALVES, halves(held_out))
            trials += [Trial("meaning", f"Matching the {HALVES}", matching)] * (matching.size >= FEWEST_MADE)
    english = MinimalPairs("English pairs", read_pairs(sample_path("en.pairs.tsv")).pairs)
    trials.append(_text("source", ENGLISH_TEXT, read_corpus(sample_path("en.test.txt")), 2.5))
    trials.append(Trial("source", "English minimal pairs", english, 1.5))
    if material and material.kept:
        trials.append(_text("source", KEPT_TEXT, material.kept.validation, 1))
        if (pairs := material.bilingual) and pairs.known != ENGLISH:
            trials[-1] = replace(trials[-1], label=f"Bits per byte, {language_name(pairs.known)}", weight=2.5)
    return trials


def _translation_trials(pairs: Bilingual) -> Iterator[Trial]:
    """The base model is shown a few of the training pairs."""
    shots, known = sorted(pairs.train[: 3 * SHOTS], key=lambda pair: len(pair[0]))[:SHOTS], pairs.known
    for way, into, order in (("from", pairs.new, 1), ("to", pairs.known, -1)):
        name = f"chrf_{way}_{'english' if known == ENGLISH else known}"
        turned = ([pair[::order] for pair in each] for each in (shots, pairs.test))
        yield Trial("meaning", f"chrF into {language_name(into)}", Translation(name, HELD_OUT_PAIRS, *turned), 5)  # type: ignore[arg-type]


def reply_trials(tests: Tests, held_out: Corpus | None) -> Iterator[Trial]:
    """English questions; and the user's prompts or else held-out sentences. A trial stands for every check of them."""

    def trial(aspect: str, what: str, prompts: Prompts) -> Trial:
        return Trial(aspect, f"Replies to {what}", Replies("replies_stop", what, prompts), 5)

    english = list(map(question, read_corpus(sample_path("questions.test.txt")).lines()))
    yield trial("source", ENGLISH_QUESTIONS, Prompts(english, [ENGLISH] * len(english)))
    given = {task.file: task.prompts for task in tests.tasks if isinstance(task, Replies)}
    yield from (trial("language", Path(file).name, prompts) for file, prompts in given.items())
    if held_out and not given:
        texts = sentences(held_out)
        texts = [text for text in texts if 20 <= len(text) <= LONGEST_PROMPT] or texts
        asked = [question(text[:LONGEST_PROMPT]) for text in some(texts, HELD_OUT_PROMPTS)]
        yield trial("language", "held-out sentences", Prompts(asked, [ranked(held_out.text())[0]] * len(asked)))


def _text(aspect: str, what: str, text: Corpus, weight: float) -> Trial:
    return Trial(aspect, f"Bits per byte, {what}", BitsPerByte(what, text), weight)
