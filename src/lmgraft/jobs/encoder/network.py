"""One BiLSTM reads a word's characters, and a second reads the words on either side of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import torch
from torch import Tensor, nn

from lmgraft.jobs.encoder.options import Kind
from lmgraft.models.both_ways import BothWays
from lmgraft.models.lengths import by_length

EDGE = ""  # the word that stands between two lines
LONGEST_WORD = 24  # characters; of a longer one, both ends are read
WORDS_AT_ONCE = 2_048
_PADDED_TO = (4, 6, 8, 11, LONGEST_WORD)  # words of like length are read together
_UNKNOWN, _EDGE = 0, 1


@dataclass(frozen=True, kw_only=True)
class Shape:
    characters: int
    word: int  # in each direction, as is the next
    context: int
    output: int


SHAPES = {
    "small": Shape(characters=32, word=128, context=256, output=256),
    "paper": Shape(characters=50, word=500, context=600, output=600),
}


class Encoder(nn.Module):
    def __init__(self, alphabet: str, shape: Shape) -> None:
        super().__init__()
        self.alphabet, self.shape = alphabet, shape
        self._numbers = {character: number for number, character in enumerate(alphabet, 2)}
        self.characters = nn.Embedding(len(alphabet) + 2, shape.characters)
        self.speller = BothWays(shape.characters, shape.word)
        self.norm = nn.LayerNorm(2 * shape.word)
        self.reader = BothWays(2 * shape.word, shape.context)
        both = 2 * shape.context
        self.mlp = nn.Sequential(nn.Linear(both, both), nn.ReLU(), nn.Linear(both, shape.output))
        self.target = nn.Linear(2 * shape.word, shape.output)  # a word, as that which a context predicts

    @property
    def device(self) -> torch.device:
        return self.target.weight.device

    def dimensions(self, kind: Kind) -> int:
        return {"word": 2 * self.shape.word, "context": self.shape.output, "contextual": 2 * self.shape.context}[kind]

    def words(self, words: Sequence[str]) -> Tensor:
        """(words, dimensions)"""
        spelt = [self._spell(word) for word in words]
        order = sorted(range(len(spelt)), key=lambda at: len(spelt[at]))
        vectors = []
        for _, group in groupby(order, lambda at: sum(len(spelt[at]) > most for most in _PADDED_TO)):
            rows = [spelt[at] for at in group]
            lengths = torch.tensor([len(row) for row in rows], device=self.device)
            ids = torch.tensor([row + [_UNKNOWN] * (len(rows[-1]) - len(row)) for row in rows], device=self.device)
            ahead, back = self.speller(self.characters(ids), lengths)
            vectors.append(torch.cat([ahead[torch.arange(len(rows), device=self.device), lengths - 1], back[:, 0]], 1))
        return self.norm(torch.cat(vectors).index_select(0, torch.tensor(order, device=self.device).argsort()))

    def _spell(self, word: str) -> list[int]:
        if len(word) > LONGEST_WORD:
            word = word[: LONGEST_WORD // 2] + word[-LONGEST_WORD // 2 :]
        return [self._numbers.get(character, _UNKNOWN) for character in word] or [_EDGE]

    def around(self, ahead: Tensor, back: Tensor) -> Tensor:
        """The context of each place but the first and last, from the states that stop just short of it."""
        return self.mlp(torch.cat([ahead[:, :-2], back[:, 2:]], 2))

    def forward(self, sentences: Sequence[Sequence[str]], kinds: Sequence[Kind]) -> list[Tensor]:
        """For each sentence, its words' vectors of these kinds side by side. Each distinct word is read once."""
        numbers = {EDGE: 0}
        ids = [[numbers.setdefault(word, len(numbers)) for word in sentence] for sentence in sentences]
        spelt, found = self.words(list(numbers)), dict[int, Tensor]()
        for places in by_length([len(row) + 2 for row in ids], WORDS_AT_ONCE):
            found.update(zip(places, self._read([ids[at] for at in places], spelt, kinds), strict=True))
        return [found[at] for at in range(len(ids))]

    def _read(self, ids: list[list[int]], spelt: Tensor, kinds: Sequence[Kind]) -> list[Tensor]:
        longest = max(map(len, ids))
        framed = torch.tensor([[0, *row] + [0] * (longest + 1 - len(row)) for row in ids], device=self.device)
        words = nn.functional.embedding(framed, spelt)
        found = {"word": words[:, 1:-1]}
        if set(kinds) != {"word"}:
            ahead, back = self.reader(words, torch.tensor([len(row) + 2 for row in ids]))
            found["contextual"] = torch.cat([ahead[:, 1:-1], back[:, 1:-1]], 2)
            if "context" in kinds:
                found["context"] = self.around(ahead, back)
        joined = torch.cat([found[kind].float() for kind in kinds], 2)
        return [vectors[: len(row)] for vectors, row in zip(joined.unbind(), ids, strict=True)]
