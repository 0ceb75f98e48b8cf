"""Word alignment: IBM Model 1 in both directions at once, which are made to agree (Liang et al. 2006)."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import chain

import numpy as np

MOST_CELLS = 30_000_000  # a word beside each word of its translation; later pairs are left out
ROUNDS, PLAIN_ROUNDS = 7, 3
UNALIGNED = 0.05  # the prior weight of no word at all, where one at the same place in the sentence has 1
DIAGONAL = 3.0  # how strongly that place is preferred
NEIGHBOURS = 3.0  # and how strongly a link beside another, as words move in groups


def alignments(pairs: Sequence[tuple[Sequence[Hashable], Sequence[Hashable]]]) -> Iterator[np.ndarray]:
    """For each pair in turn, (first's words, second's words): the probability that the two translate each other."""
    lengths = np.array([(len(a), len(b)) for a, b in pairs], np.int32).reshape(-1, 2)
    lengths = lengths[lengths.prod(1).cumsum() <= MOST_CELLS]
    (heights, widths), sizes = lengths.T, lengths.prod(1)
    ids: dict[Hashable, int] = {}
    words = [
        np.array([ids.setdefault(word, len(ids)) for word in chain(*side)], np.int64)
        for side in ([pair[at] for pair in pairs[: len(lengths)]] for at in (0, 1))
    ]
    height, width, start = (np.repeat(each.astype(np.int32), sizes) for each in (heights, widths, _starts(sizes)))
    row, column = np.divmod(np.arange(len(start), dtype=np.int32) - start, width)
    places = np.repeat(_starts(heights), sizes) + row, np.repeat(_starts(widths), sizes) + column  # among all words
    diagonal = np.exp(-DIAGONAL * abs((row + 0.5) / height - (column + 0.5) / width)).astype(np.float32)
    later = np.flatnonzero((row > 0) & (column > 0)).astype(np.int32)
    earlier = later - width[later] - 1
    del height, width, start, row, column
    distinct, link = np.unique(words[0][places[0]] * len(ids) + words[1][places[1]], return_inverse=True)
    kinds = np.divmod(distinct, len(ids))
    alone = [np.bincount(side)[side] / len(side) for side in words]

    chances, prior = [np.full(len(distinct), 0.01, np.float32)] * 2, diagonal
    for number in range(ROUNDS):
        one, other = (_shares(chances[side][link] * prior, places[side], UNALIGNED * alone[side]) for side in (0, 1))
        agreed = np.sqrt(one * other)
        counts = np.bincount(link, agreed if number < PLAIN_ROUNDS else agreed**2)
        # One is added to each total, so that a single sighting does not make a translation sure.
        chances = [(counts / (np.bincount(given, counts)[given] + 1)).astype(np.float32) for given in kinds[::-1]]
        if number + 1 >= PLAIN_ROUNDS:
            beside = np.ones_like(agreed)
            beside[later] += NEIGHBOURS * agreed[earlier]
            beside[earlier] += NEIGHBOURS * agreed[later]
            prior = diagonal * beside
    for cells, shape in zip(np.split((one + other) / 2, sizes.cumsum()[:-1]), lengths.tolist(), strict=False):
        yield cells.reshape(shape)


def _starts(sizes: np.ndarray) -> np.ndarray:
    return (sizes.cumsum() - sizes).astype(np.int32)


def _shares(weights: np.ndarray, places: np.ndarray, unaligned: np.ndarray) -> np.ndarray:
    return weights / (np.bincount(places, weights, len(unaligned)) + unaligned).astype(np.float32)[places]
