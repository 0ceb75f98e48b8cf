"""The shared tagger on an encoder's vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import torch
from torch import Tensor, nn

from lmgraft.evaluation.tagger import Tagger, fit_tagger
from lmgraft.jobs.encoder.embedding import sentence_vectors
from lmgraft.jobs.encoder.network import Encoder
from lmgraft.jobs.encoder.options import Kind, TagOptions
from lmgraft.jobs.encoder.saved import opened_part, save_part
from lmgraft.text.tagged import Tagged
from lmgraft.training.run import Run

WIDTH = 160  # of the tagger's LSTM, in each direction


class Features(nn.Module):
    """A word's vectors side by side, and then its part of speech, one-hot among `pos`."""

    def __init__(self, encoder: Encoder, features: Sequence[str], pos: Sequence[str]) -> None:
        super().__init__()
        self.encoder, self.pos = encoder, list(pos)
        self.kinds: list[Kind] = [kind for kind in get_args(Kind) if kind in features]
        self.names = [*self.kinds, *["pos"] * bool(pos)]

    def forward(self, sentences: list[Tagged]) -> list[Tensor]:
        return list(map(self._joined, self.encoder([each.words for each in sentences], self.kinds), sentences))

    def frozen(self, sentences: Sequence[Tagged]) -> list[Tensor]:
        vectors = sentence_vectors(self.encoder, (each.words for each in sentences), self.kinds)
        return [self._joined(*pair).half() for pair in zip(vectors, sentences, strict=True)]

    def _joined(self, vectors: Tensor, sentence: Tagged) -> Tensor:
        if not self.pos:
            return vectors
        return torch.cat([vectors, vectors.new_tensor([[a == b for b in self.pos] for a in sentence.pos])], 1)


@dataclass(frozen=True)
class EncoderTagger:
    features: Features
    tagger: Tagger

    def tag(self, sentences: Sequence[Tagged]) -> list[list[str]]:
        return self.tagger.tag(sentences, self.features.frozen)

    def save(self, folder: Path) -> None:
        settings = {"features": self.features.kinds, "pos": self.features.pos, "tags": self.tagger.tags}
        save_part(folder, "tagger", settings | {"width": WIDTH, "crf": self.tagger.crf is not None}, self.tagger)


def train_tagger(encoder: Encoder, sentences: list[Tagged], options: TagOptions, run: Run) -> EncoderTagger:
    pos = sorted({each for sentence in sentences for each in sentence.pos}) if "pos" in options.features else []
    features, tags = Features(encoder, options.features, pos), [sentence.tags for sentence in sentences]
    run.announce("Encoding")
    inputs, below = (sentences, features) if options.tune else (features.frozen(sentences), None)
    return EncoderTagger(features, fit_tagger(inputs, tags, run, width=WIDTH, crf=options.crf, below=below))


def load_tagger(folder: Path, encoder: Encoder) -> EncoderTagger:
    with opened_part(folder, "tagger") as (settings, weights):
        tagger = Tagger(settings["tags"], len(weights["centre"]), width=settings["width"], crf=settings["crf"])
        tagger.load_state_dict(weights)
        return EncoderTagger(Features(encoder, settings["features"], settings["pos"]), tagger.to(encoder.device).eval())
