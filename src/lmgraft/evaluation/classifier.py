"""Meaning: a linear classifier on frozen states, fitted on one set of labelled texts and tried on another."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

import torch
from torch import Tensor

from lmgraft.errors import InputError
from lmgraft.evaluation.batched import sentence_vectors
from lmgraft.evaluation.task import Done, Scorable, Share, some, unwatched
from lmgraft.files.tables import label_key
from lmgraft.text.rows import read_rows

MOST_LABELS, MOST_FITTED = 1_000, 10_000
MOST_STRANGE = 0.1  # of the texts to try, those with a label that another file to fit on lacks
_TEXT, _LABEL = ("text", "sentence", "headline", "tweet"), ("label", "category", "topic", "class", "sentiment")


class Labelled(NamedTuple):
    text: str
    label: str


@dataclass(frozen=True)
class Classifier:
    name: ClassVar[str] = "classifier"
    file: str
    train: Sequence[Labelled]
    test: Sequence[Labelled]

    @property
    def size(self) -> int:
        return len(self.test)

    def sample(self, size: int) -> Self:
        """The training texts shrink in step."""
        fitted = max(size, len(self.train) * size // self.size, 2)
        return replace(self, train=some(self.train, fitted), test=some(self.test, max(2, size)))

    def score(self, model: Scorable, done: Done = unwatched) -> Share | None:
        part = len(self.train) / (len(self.train) + len(self.test))
        fitted = sentence_vectors(model, [each.text for each in self.train], lambda share: done(part * share))
        tried = sentence_vectors(
            model, [each.text for each in self.test], lambda share: done(part + (1 - part) * share)
        )
        return None if fitted is None or tried is None else self.score_vectors(fitted, tried)

    def score_vectors(self, fitted: Tensor, tried: Tensor) -> Share:
        """Ridge regression on one-hot labels, which has one answer and nothing to tune."""
        labels = sorted({each.label for each in self.train})
        wanted = torch.eye(len(labels))[[labels.index(each.label) for each in self.train]]
        gram = fitted.T @ fitted + len(fitted) * torch.eye(fitted.shape[1])
        weights = torch.linalg.solve(gram, fitted.T @ (wanted - wanted.mean(0)))
        return self.score_labels([labels[at] for at in (tried @ weights + wanted.mean(0)).argmax(1).tolist()])

    def score_labels(self, guesses: Sequence[str]) -> Share:
        hits = [guess == each.label for guess, each in zip(guesses, self.test, strict=True)]
        return Share.of(hits, chance=max(Counter(each.label for each in self.test).values()) / self.size)


def read_classifiers(paths: Iterable[Path], train_path: Path | None) -> list[Classifier]:
    """A column `split` tells the rows to fit on from the others. One file without it is halved.

    A text that was fitted on is not tried.
    """
    marked, others = _read(train_path) if train_path else ([], [])
    return [_classifier(path, train_path, marked or others) for path in paths]


def _classifier(path: Path, train_path: Path | None, given: list[Labelled]) -> Classifier:
    train, test = _read(path)
    if apart := train_path is not None and train_path.resolve() != path.resolve():
        train, test = given, test or train
    elif not (train and test):
        rows = train + test
        fitted = set(some(range(len(rows)), len(rows) // 2))
        train, test = ([row for at, row in enumerate(rows) if (at in fitted) == side] for side in (True, False))
    known, seen = {each.label for each in train}, {each.text for each in train}
    if not 2 <= len(known) <= MOST_LABELS:
        raise InputError(
            f"a classifier needs 2 to {MOST_LABELS:,} labels to fit on, and {train_path or path} has {len(known):,}."
        )
    if len(test := [each for each in test if each.text not in seen]) < 2:
        raise InputError(f"{path} has too few texts that the classifier is not fitted on; give it others to try.")
    strange = [each.label for each in test if each.label not in known]
    if len(strange) == len(test) or (apart and len(strange) > MOST_STRANGE * len(test)):
        raise InputError(
            f"{path} has labels such as {strange[0]!r}, and {train_path or path} such as {train[0].label!r}; "
            "use the same labels in both."
        )
    return Classifier(str(path), some(train, MOST_FITTED), test)


def _read(path: Path) -> tuple[list[Labelled], list[Labelled]]:
    """The rows that are marked for training, and the others."""
    rows, train, others = read_rows(path, _TEXT), list[Labelled](), list[Labelled]()
    for names in (_TEXT, _LABEL):
        if rows[0].cells.keys().isdisjoint(names):
            raise InputError(f"{path} has no column {names[0]!r}; name its columns text and label.")
    if "label" not in rows[0].cells and len(named := [name for name in _LABEL if name in rows[0].cells]) > 1:
        raise InputError(f"{path} has the columns {' and '.join(named)}; name the one to classify by label.")
    for row in rows:
        marked = label_key(str(row.get("split"))) == "train"
        (train if marked else others).append(Labelled(row.text(*_TEXT), label_key(row.text(*_LABEL))))
    return train, others
