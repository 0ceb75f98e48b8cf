"""Running text: the corpus, and any text in the base model's language that the user gave."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
from torch import Tensor

from lmgraft.jobs.grafting.losses.prediction import Loss, Prediction
from lmgraft.jobs.grafting.ngrams import Ngrams
from lmgraft.jobs.grafting.recipe import Part
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.tokenised import Tokenised
from lmgraft.text.stream import Stream, excerpt, write_stream
from lmgraft.training.batches import Windows


@dataclass(frozen=True, kw_only=True, eq=False)
class TextLoss(Loss):
    """The targets mix the true token with soft labels: what the head predicts with its initial embeddings.

    Those bring what no narrow corpus has: names, figures, other subjects. Without them a graft learns that these do
    not occur.
    """

    stream: Stream
    length: int
    seed: int
    soft_label_weight: float = 0
    noised: list[Stream] = field(default_factory=list)  # copies that are read in its place, for each stage from now on
    ngrams: Ngrams | None = None  # whose predictions then stand for the true token

    def __len__(self) -> int:
        return max(1, (len(self.stream) - 1) // self.length)

    def sequence(self, number: int) -> Stream:
        return self._windows[number].ids[0].numpy()

    def in_last_stage(self) -> Loss:
        return replace(self, noised=self.noised[1:]) if self.noised else self

    def excerpt(self, tokens: int) -> Stream:
        return excerpt(self.stream, tokens)

    def __call__(self, prediction: Prediction) -> Tensor:
        if not (self.soft_label_weight or self.ngrams):
            return prediction.cross_entropy()
        graft, tokens, log_weights = prediction.graft, prediction.tokens, prediction.log_weights
        untrained = graft.untrained_embeddings(tokens)

        def soften(targets: Tensor, features: Tensor, *histories: Tensor) -> Tensor:
            soft = graft.logits(features, untrained).add_(log_weights).softmax(-1)
            if not self.ngrams:
                rest = soft.new_full((len(soft), 1), 1 - self.soft_label_weight)
                return soft.mul_(self.soft_label_weight).scatter_add_(1, targets[:, None], rest)
            seen = self.ngrams.probabilities(histories[0], tokens, soft, log_weights.exp())
            return seen.div_(seen.sum(1, keepdim=True)).lerp_(soft, self.soft_label_weight)

        histories = [self.ngrams.histories(prediction.inputs)] if self.ngrams else []
        features = prediction.features.detach() if prediction.hidden is None else graft.whitened(prediction.hidden)
        return prediction.cross_entropy(soften, features, *histories)

    @cached_property
    def _windows(self) -> Windows:
        stream = self.noised[0] if self.noised else self.stream
        enough = stream if len(stream) > self.length else np.resize(stream, self.length + 1)
        return Windows(enough, batch_size=1, length=self.length, seed=self.seed)


class ExactTextLoss(TextLoss):
    """With the base model's own hidden states behind the soft labels, which then cannot drift with the backbone."""

    reads: ClassVar[str] = "base"


def corpus_loss(setup: Setup, text: Tokenised, part: Part) -> list[TextLoss]:
    kind = ExactTextLoss if setup.recipe.exact_soft_labels else TextLoss
    loss = kind(
        share=part.share,
        stream=text.corpus,
        noised=text.noised,
        length=text.length,
        seed=setup.run.seed,
        soft_label_weight=setup.recipe.soft_label_weight,
    )
    return [loss]


def kept_text_loss(setup: Setup, text: Tokenised, part: Part) -> list[TextLoss]:
    assert setup.material.kept
    stream = write_stream(setup.material.kept.train, text.tokenizer, setup.folder / "kept.tokens")
    return [TextLoss(share=part.share, stream=stream, length=text.length, seed=setup.run.seed)]
