"""Writing an n-gram model in the ARPA format, which KenLM and speech decoders read."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow
import pyarrow.compute

from lmgraft.models.counts import Counts, Ids
from lmgraft.models.smoothed import Floats, Smoothed

ROWS_AT_ONCE = 200_000
DECIMALS = 7
NEVER = 1e-99  # the probability of <s>, by convention


def write_arpa(counts: Counts, model: Smoothed, names: Sequence[str], path: Path) -> None:
    """`model` is smoothed from `counts`, whose boundary is written as </s>, and as <s> where it opens a history."""
    size, boundary, seen = counts.size, counts.boundary, counts.levels[0].keys
    lines = _Lines([*("</s>" if token == boundary else name for token, name in enumerate(names)), "<s>"])
    totals = [size + 1, *(len(grams.keys) for grams in counts.levels[1:])]
    backoffs = [level.backoffs[:-1] for level in model.levels[1:]]
    with path.open("wb") as file:
        file.write(("\\data\\\n" + "".join(f"ngram {n}={total}\n" for n, total in enumerate(totals, 1))).encode())

        unigrams, left = np.append(model.next_probabilities(seen[:0]), NEVER), np.ones(size + 1)
        if backoffs:
            left[np.where(seen == boundary, size, seen)] = backoffs[0]
        file.write(b"\n\\1-grams:\n")
        lines.write(file, unigrams, [np.arange(size + 1)], left if backoffs else None)

        shorter = unigrams[seen]
        for at in range(1, len(counts.levels)):
            level, suffixes = model.levels[at], counts.levels[at].suffixes
            whole = np.empty(len(suffixes))
            file.write(f"\n\\{at + 1}-grams:\n".encode())
            for first in range(0, len(whole), ROWS_AT_ONCE):
                rows = slice(first, first + ROWS_AT_ONCE)
                whole[rows] = level.weights[rows] + level.backoffs[level.keys[rows] // size] * shorter[suffixes[rows]]
                tokens = _tokens(counts, at, level.keys[rows])
                lines.write(file, whole[rows], tokens, backoffs[at][rows] if at < len(backoffs) else None)
            shorter = whole
        file.write(b"\n\\end\\\n")


def _tokens(counts: Counts, level: int, keys: Ids) -> list[Ids]:
    """A column for each place of the n-grams. An opening boundary gets the id after the vocabulary's last."""
    columns = []
    for below in reversed(counts.levels[:level]):
        histories = keys // counts.size
        columns.append(keys - histories * counts.size)
        keys = below.keys[histories]
    return [np.where(keys == counts.boundary, counts.size, keys), *reversed(columns)]


class _Lines:
    """Lines are put together from tables of strings, as formatting tens of millions one by one takes minutes."""

    def __init__(self, names: Sequence[str]) -> None:
        self.first, self.later = (pyarrow.array([gap + name for name in names]) for gap in "\t ")
        self.leading = pyarrow.array([f"-{number / 1000:.3f}" for number in range(100_000)])
        self.trailing = pyarrow.array([f"{number:04}" for number in range(10 ** (DECIMALS - 3))])

    def write(self, file: BinaryIO, probabilities: Floats, tokens: list[Ids], backoffs: Floats | None) -> None:
        cells = [*self._logarithms(probabilities), self.first.take(tokens[0]), *map(self.later.take, tokens[1:])]
        if backoffs is not None:
            cells += ["\t", *self._logarithms(backoffs)]
        lines = pyarrow.compute.binary_join_element_wise(*cells, "\n", "")
        _, offsets, text = lines.buffers()
        file.write(text[: np.frombuffer(offsets, np.int32)[len(lines)]])

    def _logarithms(self, values: Floats) -> list[pyarrow.Array]:
        scaled = np.rint(np.log10(values.astype(np.float64).clip(NEVER, 1)) * -(10**DECIMALS)).astype(np.int32)
        leading, trailing = np.divmod(scaled, len(self.trailing))
        return [self.leading.take(leading), self.trailing.take(trailing)]
