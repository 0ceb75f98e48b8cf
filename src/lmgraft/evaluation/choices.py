"""Multiple choice by likelihood, with the prompts of lm-evaluation-harness, whose `acc` this is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import ClassVar, NamedTuple, Self

from lmgraft.errors import InputError
from lmgraft.evaluation.batched import Scored, log_likelihoods
from lmgraft.evaluation.task import Done, Scorable, Share, some, unwatched
from lmgraft.files.tables import label_key
from lmgraft.models.masked import Masked
from lmgraft.text.languages import ranked
from lmgraft.text.rows import Row, one_line, read_rows

# What joins a premise to its cause and to its effect, in COPA and the languages of XCOPA.
_CONNECTORS = {
    "en": ("because", "therefore"),
    "et": ("sest", "seetõttu"),
    "ht": ("poukisa", "donk sa"),
    "id": ("karena", "maka"),
    "it": ("perché", "quindi"),
    "qu": ("imataq", "chaymi"),
    "sw": ("kwa sababu", "kwa hiyo"),
    "ta": ("காரணமாக", "எனவே"),
    "th": ("เพราะ", "ดังนั้น"),
    "tr": ("çünkü", "bu yüzden"),
    "vi": ("bởi vì", "vì vậy"),
    "zh": ("因为", "所以"),
}
_CLOSE = {"ms": "id", "wuu": "zh", "yue": "zh"}  # that the identifier may name in their place
_PROMPT = ("instruction", "passage", "context", "premise", "prompt", "input", "question")  # in the order of reading


class Question(NamedTuple):
    prompt: str
    answers: Sequence[str]  # each follows the prompt after a space
    right: int


@dataclass(frozen=True)
class Choices:
    name: ClassVar[str] = "choices"
    file: str
    questions: Sequence[Question]

    @property
    def size(self) -> int:
        return len(self.questions)

    def sample(self, size: int) -> Self:
        return replace(self, questions=some(self.questions, size))

    def score(self, model: Scorable, done: Done = unwatched) -> Share | None:
        if isinstance(model, Masked):
            return None
        tokenizer, sizes = model.tokenizer, [len(each.answers) for each in self.questions]
        opening = [tokenizer.start] * tokenizer.starts_prompts
        prompts = tokenizer.encode_all([each.prompt for each in self.questions])
        wholes = iter(tokenizer.encode_all([f"{q.prompt} {answer}" for q in self.questions for answer in q.answers]))
        rows = []
        for prompt, size in zip(prompts, sizes, strict=True):
            for _ in range(size):
                ids = opening + prompt + next(wholes)[len(prompt) :]
                rows.append(Scored(ids, range(len(opening) + len(prompt), len(ids))))
        scores = log_likelihoods(model, rows, done).split(sizes)
        hits = [int(own.argmax()) == each.right for own, each in zip(scores, self.questions, strict=True)]
        return Share.of(hits, chance=fmean(1 / size for size in sizes))


def read_choices(path: Path) -> Choices:
    rows = read_rows(path, _PROMPT[::-1])
    rows = [row for row in rows if row.get("split") != "train"] or rows
    if "flores_passage" in rows[0].cells:
        return Choices(str(path), list(map(_belebele, rows)))
    if "premise" in rows[0].cells and label_key(str(rows[0].get("question"))) in ("cause", "effect"):
        language = ranked(" ".join(row.text("premise") for row in rows[:100]))[0]
        return Choices(str(path), [_copa(row, _CONNECTORS.get(_CLOSE.get(language, language))) for row in rows])
    return Choices(str(path), [_question(row, _prompt(row), _answers(row)) for row in rows])


def _prompt(row: Row) -> str:
    filled = [name for name in _PROMPT if str(row.get(name) or "").strip()] or ["question"]
    return " ".join(dict.fromkeys(map(row.text, filled)))


def _belebele(row: Row) -> Question:
    answers = "".join(f"{letter}: {row.text(f'mc_answer{at}')}\n" for at, letter in enumerate("ABCD", 1))
    prompt = f"P: {row.text('flores_passage')}\nQ: {row.text('question')}\n{answers}Answer:"
    return Question(prompt, "ABCD", _place(row, "correct_answer_num", ["1", "2", "3", "4"]))


def _copa(row: Row, connectors: tuple[str, str] | None) -> Question:
    """In a language whose connectors are unknown, the answer is the next sentence."""
    if connectors is None:
        return _question(row, row.text("premise"), _answers(row))
    prompt = f"{row.text('premise')[:-1]} {connectors[_place(row, 'question', ['cause', 'effect'])]}"
    return _question(row, prompt, [answer[0].lower() + answer[1:] for answer in _answers(row)])


def _answers(row: Row) -> list[str]:
    listed = row.get("choices", "options", "endings")
    if not isinstance(listed, list):
        filled = (re.fullmatch(r"choice(\d\d?)", name) for name in row.cells if row.get(name) is not None)
        numbers = [int(found[1]) for found in filled if found]
        listed = [row.text(f"choice{at}") for at in range(min([1, *numbers]), max([0, *numbers]) + 1)]
    answers = [one_line(str(each)) for each in listed]
    if len(answers) < 2 or not all(answers):
        raise InputError(
            f'{row.where}: there are no two answers; write "choices": ["...", "..."], or choice1 and choice2.'
        )
    return answers


def _question(row: Row, prompt: str, answers: Sequence[str]) -> Question:
    return Question(prompt, answers, _place(row, "label", list(map(str, range(len(answers))))))


def _place(row: Row, column: str, allowed: list[str]) -> int:
    if (value := label_key(row.text(column)).removesuffix(".0")) not in allowed:
        raise InputError(f"{row.where}: {column!r} is {value[:40]!r}, and must be one of {', '.join(allowed)}.")
    return allowed.index(value)
