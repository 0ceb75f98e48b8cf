"""What a model's states are good for, frozen or fine-tuned: finding translations, tagging, and labelling texts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import torch
from torch import Tensor

from lmgraft.evaluation.batched import standardised
from lmgraft.evaluation.classifier import Classifier
from lmgraft.evaluation.fine_tuning import fine_tune
from lmgraft.evaluation.retrieval import translations_found
from lmgraft.evaluation.spans import tagging_score
from lmgraft.evaluation.tagger import fit_tagger
from lmgraft.evaluation.task import Score
from lmgraft.models.states import States
from lmgraft.text.tagged import Tagged
from lmgraft.training.run import Run

Scores = Iterator[list[Score]]  # for each seed, a score on each test


def retrieval(model: States, queries: Sequence[str], translations: Sequence[str], run: Run) -> tuple[Score, Score]:
    """With the mean states as they are, and standardised in each language as `evaluate` has them."""
    with run.autocast():
        asked, offered = model.texts(queries), model.texts(translations)
    return (
        translations_found(asked, offered, translations),
        translations_found(standardised(asked), standardised(offered), translations),
    )


def frozen_tagging(model: States, train: list[Tagged], tests: Sequence[list[Tagged]], runs: Sequence[Run]) -> Scores:
    with torch.no_grad(), runs[0].autocast():
        fitted, *tried = (model.words([each.words for each in sentences]) for sentences in (train, *tests))
    for run in runs:
        tagger = fit_tagger(fitted, [each.tags for each in train], replace(run, steps=None), width=0, crf=False)
        yield [
            tagging_score([each.tags for each in test], tagger.tag(own)) for test, own in zip(tests, tried, strict=True)
        ]


def tuned_tagging(model: States, train: list[Tagged], tests: Sequence[list[Tagged]], runs: Sequence[Run]) -> Scores:
    for run in runs:
        tag = fine_tune(model, States.words, [each.words for each in train], [each.tags for each in train], run)
        yield [tagging_score([each.tags for each in test], tag([each.words for each in test])) for test in tests]
        del tag  # it holds a copy of the model


def frozen_labelling(model: States, tasks: Sequence[Classifier], runs: Sequence[Run]) -> Scores:
    """Its classifier has one answer, and needs no seeds."""

    @cache
    def vectors(*texts: str) -> Tensor:
        with runs[0].autocast():
            return standardised(model.texts(texts))

    yield [
        task.score_vectors(*(vectors(*(each.text for each in rows)) for rows in (task.train, task.test)))
        for task in tasks
    ]


def tuned_labelling(model: States, tasks: Sequence[Classifier], runs: Sequence[Run]) -> Scores:
    """Tasks that are fitted on the same texts share a classifier."""

    def read(own: States, texts: Sequence[str]) -> Sequence[Tensor]:
        return own.means(own.ids(texts)).split(1)

    for run in runs:
        found = {}
        for train in dict.fromkeys(tuple(task.train) for task in tasks):
            tag = fine_tune(model, read, [each.text for each in train], [[each.label] for each in train], run)
            for at, task in enumerate(tasks):
                if tuple(task.train) == train:
                    found[at] = task.score_labels([label for (label,) in tag([each.text for each in task.test])])
            del tag
        yield [found[at] for at in range(len(tasks))]
