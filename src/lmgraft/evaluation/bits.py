"""How well a model predicts a text, in units that do not depend on its vocabulary."""

import math
from dataclasses import dataclass

import torch

from lmgraft.models.interface import LanguageModel
from lmgraft.text.words import count_words


@dataclass(frozen=True, kw_only=True)
class Score:
    bits: float
    bytes: int
    tokens: int
    words: int
    lossless: bool  # a tokenizer that drops characters looks better than it is

    @property
    def bits_per_byte(self) -> float:
        return self.bits / self.bytes

    @property
    def tokens_per_word(self) -> float:
        return self.tokens / self.words

    @property
    def perplexity_per_token(self) -> float:
        return 2 ** (self.bits / self.tokens)

    @property
    def perplexity_per_word(self) -> float | None:
        """None where it passes the range of a float."""
        return 2 ** (self.bits / self.words) if self.bits / self.words < 1000 else None


def score(model: LanguageModel, text: str) -> Score:
    ids = model.tokenizer.encode(text)
    return Score(
        bits=-model.log_probs(torch.tensor(ids)).double().sum().item() / math.log(2),
        bytes=len(text.encode()),
        tokens=len(ids),
        words=count_words(text),
        lossless=model.tokenizer.decode(ids) == text,
    )
