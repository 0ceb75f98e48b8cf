"""The text of every token, for constraints that are stated in characters."""

from collections.abc import Callable, Sequence
from functools import cache

import torch
from torch import Tensor

from lmgraft.decoding.drafts import text_after
from lmgraft.text.tokenizer import Tokenizer
from lmgraft.text.words import joins_a_word


class Pieces:
    """The masks are over the vocabulary."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer, anchor = tokenizer, tokenizer.encode("a")
        self.texts = [text_after(tokenizer, anchor, [token]) for token in range(tokenizer.size)]
        self.ends = torch.zeros(tokenizer.size, dtype=torch.bool)
        self.ends[list(tokenizer.ends)] = True
        self.joining = self._where(lambda text: not text or joins_a_word(text[0])) & ~self.ends
        self.holding = cache(lambda string: self._where(lambda text: string in text))
        self.opening = cache(lambda string: self._where(lambda text: text.startswith(string)))

    def completing(self, tail: str, strings: Sequence[str]) -> Tensor:
        """The tokens after which a text that ends in `tail` holds one of `strings`."""
        found = torch.zeros_like(self.ends)
        for string in strings:
            found |= self.holding(string)
            for size in range(1, len(string)):
                if tail.endswith(string[:size]):
                    found |= self.opening(string[size:])
        return found

    def _where(self, holds: Callable[[str], bool]) -> Tensor:
        return torch.tensor(list(map(holds, self.texts)))
