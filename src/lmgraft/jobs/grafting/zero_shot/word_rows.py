"""Rows whose table is the user's word vectors."""

from torch import Tensor
from torch.nn import functional

from lmgraft.jobs.grafting.graft import Rows


class WordRows(Rows):
    """Rare tokens share a slot and its correction, but each word keeps its own vector."""

    vectors: Tensor  # (entries, dimensions): E
    entries: Tensor  # (vocabulary,): each token's row in it

    def __init__(self, base: Tensor, slots: Tensor, vectors: Tensor, translation: Tensor, entries: Tensor) -> None:
        super().__init__(base, slots, base.new_empty(int(slots.max()) + 1, 0), translation)  # slots have no vectors
        self.vectors, self.entries = vectors, entries

    def forward(self, tokens: Tensor) -> Tensor:
        translated = functional.embedding(self.entries[tokens], self.vectors) @ self.translation
        return functional.embedding(tokens, self.base) + functional.embedding(self.slots[tokens], self.own) + translated
