"""Stand-ins for the reading models, so that the tests of what is made of their verdicts are quick and exact."""

import re
import zlib

import pytest
import torch

from lmgraft.jobs.reply.readers import Readers
from lmgraft.jobs.reply.wording import stems
from lmgraft.models.vision import Keyword


class Literal:
    def vectors(self, texts):
        vectors = torch.full((len(texts), 1024), 1e-3)
        for row, text in zip(vectors, texts, strict=True):
            row[[zlib.crc32(stem.encode()) % 1024 for stem in stems(text)]] = 1
        return torch.nn.functional.normalize(vectors, dim=1)

    def judge(self, pairs):
        return [self._judge(*pair) for pair in pairs]

    def _judge(self, premise, claim):
        cue = claim.removesuffix(", in the insured's own case.").rstrip(".").split()[-1]
        denied = f"not {cue}" in premise or f"{cue}? No" in premise
        return float(cue in premise and not denied), float(denied)

    def answer(self, pairs):
        dates = (re.search(r"since (\d+ May)", text) if "date" in question else None for question, text in pairs)
        return [(date[1], 5.0) if date else ("", -20.0) for date in dates]

    def relevance(self, pairs):
        return [4.0 * len(stems(question) & stems(passage)) - 10 for question, passage in pairs]

    def keywords(self, photo):
        """A red photo shows a cat."""
        red, green, _ = photo.resize((1, 1)).getpixel((0, 0))
        return [Keyword("tabby", 0.9, 281) if red > green + 30 else Keyword("boathouse", 0.9, 449)]


@pytest.fixture
def literal_readers(monkeypatch):
    for name in ("encoder", "entailment", "answerer", "reranker", "viewer"):
        monkeypatch.setattr(Readers, name, Literal())
    monkeypatch.setattr("lmgraft.jobs.reply.encoders.SentenceEncoder", lambda *_: Literal())
