"""The space of a model's output embeddings, in which an attribute's vector lies."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmgraft.decoding.drafts import text_after
from lmgraft.models.pretrained import Pretrained
from lmgraft.text.words import joins_a_word, terms

NEAREST = 3  # tokens that a vector attracts at full strength
WIDTH_PER_COMMON_AXIS, SAMPLED_ROWS = 100, 5_000
SHORTEST_WORD = 3  # bytes; shorter tokens are close to everything


class TokenSpace:
    def __init__(self, model: Pretrained, *, sharp: bool = True) -> None:
        """`sharp` removes the main axes (Mu and Viswanath 2018). They hold a token's frequency, which would swamp a
        vector of few words, but also the broad topics and moods that a long list or a classifier needs.
        """
        self.tokenizer, self._anchor = model.tokenizer, model.tokenizer.encode("a")
        rows = model.network.get_output_embeddings().weight.detach()[: model.tokenizer.size].float().cpu()
        self.rows = rows - rows.mean(0)  # (vocabulary, width)
        if sharp:
            sample = self.rows[:: max(1, len(rows) // SAMPLED_ROWS)]
            axes = torch.linalg.eigh(sample.T @ sample).eigenvectors.flip(1)[
                :, : rows.shape[1] // WIDTH_PER_COMMON_AXIS
            ]
            self.rows.addmm_(self.rows @ axes, axes.T, alpha=-1)
        self.rows /= self.rows.norm(dim=1, keepdim=True).clamp(min=1e-9)

    def spell(self, phrase: str) -> list[int]:
        """Its tokens after another word."""
        return self.tokenizer.encode("a" + " " * joins_a_word(phrase[0]) + phrase)[len(self._anchor) :]

    def vector(self, phrases: Sequence[str], weights: Sequence[float] | None = None) -> Tensor:
        """The weighted mean of the phrases, each the mean of its tokens."""
        means = torch.stack([self.rows[self.spell(phrase.lower())].mean(0) for phrase in phrases]).nan_to_num()
        return normalize((means if weights is None else means * torch.tensor(weights)[:, None]).sum(0), dim=0)

    def near(self, vector: Tensor, count: int) -> Tensor:
        """From 0 to 1 for each token. Only those that begin a word count, or words would be spelt wrongly."""
        cosines, tokens = (self.rows @ vector).topk(min(count, len(self.rows) // 4))
        weights = ((cosines - cosines[-1]) / (cosines[NEAREST] - cosines[-1]).clamp(min=1e-9)).clamp(max=1)
        weights *= torch.tensor(list(map(self._begins_a_word, tokens.tolist())))
        return torch.zeros(len(self.rows)).scatter(0, tokens, weights)

    def _begins_a_word(self, token: int) -> bool:
        text = text_after(self.tokenizer, self._anchor, [token])
        return len("".join(terms(text)).encode()) >= SHORTEST_WORD and not joins_a_word(text[0])
