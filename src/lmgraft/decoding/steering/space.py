"""The space of a model's output embeddings, in which an attribute's vector lies."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmgraft.decoding.drafts import text_after
from lmgraft.models.pretrained import Pretrained
from lmgraft.text.words import joins_a_word, terms

NEIGHBOURS = 400  # tokens that a vector attracts
NEAREST = 5  # of them, at full strength
SHORTEST_WORD = 3  # bytes; shorter tokens are close to everything


class TokenSpace:
    def __init__(self, model: Pretrained) -> None:
        self.tokenizer, self._anchor = model.tokenizer, model.tokenizer.encode("a")
        rows = model.network.get_output_embeddings().weight.detach()[: model.tokenizer.size].float().cpu()
        # All rows share a large mean, which says nothing of a word.
        self.rows = rows - rows.mean(0)  # (vocabulary, width)
        self.rows /= self.rows.norm(dim=1, keepdim=True).clamp(min=1e-9)

    def spell(self, phrase: str) -> list[int]:
        """Its tokens after another word."""
        return self.tokenizer.encode("a" + " " * joins_a_word(phrase[0]) + phrase)[len(self._anchor) :]

    def vector(self, phrases: Sequence[str], weights: Sequence[float] | None = None) -> Tensor:
        """The weighted mean of the phrases, each the mean of its tokens."""
        means = torch.stack([self.rows[ids].mean(0) for ids in map(self.spell, phrases) if ids])
        return normalize((means if weights is None else means * torch.tensor(weights)[:, None]).sum(0), dim=0)

    def near(self, vector: Tensor) -> Tensor:
        """From 0 to 1 for each token. Only those that begin a word count, or words would be spelt wrongly."""
        cosines, tokens = (self.rows @ vector).topk(min(NEIGHBOURS, len(self.rows) // 4))
        weights = ((cosines - cosines[-1]) / (cosines[NEAREST] - cosines[-1]).clamp(min=1e-9)).clamp(max=1)
        weights *= torch.tensor(list(map(self._begins_a_word, tokens.tolist())))
        return torch.zeros(len(self.rows)).scatter(0, tokens, weights)

    def _begins_a_word(self, token: int) -> bool:
        text = text_after(self.tokenizer, self._anchor, [token])
        return len("".join(terms(text)).encode()) >= SHORTEST_WORD and not joins_a_word(text[0])
