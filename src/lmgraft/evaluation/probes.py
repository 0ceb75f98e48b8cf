"""What a frozen model's states are good for: finding translations, and tagging with a linear layer."""

from collections.abc import Sequence

import torch
from torch.nn.functional import normalize

from lmgraft.evaluation.spans import score_tags
from lmgraft.evaluation.tagger import fit_tagger
from lmgraft.models.states import States
from lmgraft.text.tagged import Tagged
from lmgraft.training.run import Run


def retrieval(model: States, queries: Sequence[str], translations: Sequence[str], run: Run) -> float:
    """The share of sentences whose nearest among the translations, by the cosine of the mean states, is their own."""
    with run.autocast():
        asked, offered = normalize(model.texts(queries)), normalize(model.texts(translations))
    nearest = torch.cat([(block @ offered.T).argmax(1) for block in asked.split(1000)]).tolist()
    return sum(translations[found] == right for found, right in zip(nearest, translations, strict=True)) / len(queries)


def tagging(model: States, train: list[Tagged], tests: Sequence[list[Tagged]], run: Run) -> list[float]:
    """The F1 on each test of one linear tagger."""

    def vectors(sentences: list[Tagged]) -> list[torch.Tensor]:
        with run.autocast():
            return model.words([sentence.words for sentence in sentences])

    tagger = fit_tagger(vectors(train), [sentence.tags for sentence in train], run, width=0, crf=False)
    return [score_tags([sentence.tags for sentence in test], tagger.tag(vectors(test))).f1 for test in tests]
