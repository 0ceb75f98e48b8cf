"""How likely each of many short continuations of one text is, under any model."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

import numpy as np

from lmgraft.decoding.pieces import Pieces
from lmgraft.jobs.spelling.trees import InSteps, Row, tree_reader
from lmgraft.models.interface import LanguageModel
from lmgraft.models.ngram import NGram
from lmgraft.models.smoothed import Floats

CONTEXT = 100  # characters at least, and under twice as many. It moves in steps, so that a network can keep its state


class Continuations:
    def __init__(self, model: LanguageModel) -> None:
        self.model, self.tokenizer = model, model.tokenizer
        self.is_cheap = isinstance(model, NGram)  # it scores hundreds of rows in the time that a network needs for one
        self.piece = lru_cache(100_000)(lambda before, text: self.encode(before, [text])[0])
        self._last: tuple[list[int], Any] = ([], None)

    def encode(self, before: str, texts: Sequence[str]) -> list[Row]:
        """The tokens of each text where it follows the character `before`."""
        anchor, *rows = self.tokenizer.encode_all([before, *(before + text for text in texts)])
        return [
            tuple(row[len(anchor) :] if row[: len(anchor)] == anchor else self.tokenizer.encode(text))
            for row, text in zip(rows, texts, strict=True)
        ]

    def context(self, text: str) -> list[int]:
        return [self.tokenizer.start, *self.tokenizer.encode(text[context_start(text) :])]

    def following(self, context: list[int]) -> Floats:
        """The log probability of each token."""
        if context != self._last[0]:
            self._last = context, self._reader.read(context, [])[0].numpy()
        return self._last[1]

    def score(self, context: list[int], rows: Sequence[Row], *, ending: bool = False) -> Floats:
        """The log probability of each row, and with `ending` that a word ends after it."""
        if isinstance(self.model, NGram):
            return self._counted(self.model, context, rows, ending=ending)
        paths = sorted(dict.fromkeys(row[:size] for row in rows for size in range(len(row) + ending)), key=len)
        read = dict(zip(paths, self._reader.read(context, paths[1:]).numpy(), strict=True))
        scores = np.array([sum(read[row[:at]][token] for at, token in enumerate(row)) for row in rows], dtype=float)
        return scores + np.log([np.exp(read[row]) @ self._word_ends + 1e-30 for row in rows]) if ending else scores

    @cached_property
    def _reader(self) -> InSteps:
        return tree_reader(self.model)

    def _counted(self, model: NGram, context: list[int], rows: Sequence[Row], *, ending: bool) -> Floats:
        """All rows in one stream, each after the few tokens that the model sees."""
        seen = max(1, len(model.smoothed.levels) - 1)
        history = ([model.opening] * seen + context[1:])[-seen:]
        stream = np.fromiter(chain.from_iterable(chain(history, row) for row in rows), np.int64)
        ends = np.cumsum([seen + len(row) for row in rows])
        sums = np.log(model.smoothed.probabilities(stream)).cumsum()
        scores = sums[ends - 1] - sums[np.append(0, ends[:-1]) + seen - 1]
        return scores + np.log(self._word_end_after(stream)[ends]) if ending else scores

    @cached_property
    def _word_ends(self) -> Floats:
        return (~Pieces(self.tokenizer).joining).float().numpy()

    @cached_property
    def _word_end_after(self) -> Any:
        assert isinstance(self.model, NGram)
        return self.model.smoothed.share_of(self._word_ends)


def context_start(text: str) -> int:
    start = max(0, len(text) // CONTEXT - 1) * CONTEXT
    return start and max(start, text.find(" ", start, start + CONTEXT // 2))


def joint(before: str, gap: str) -> str:
    """A stand-in for what precedes a gap or a word, as far as that changes their tokens."""
    return "\n" if before[-1:] in ("", "\n") else "a" if gap else "("
