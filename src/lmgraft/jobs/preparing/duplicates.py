"""Dropping the lines whose word sequences came before, by a Bloom filter, as Dolma does (Soldaini et al. 2024)."""

import numpy as np
from numpy.typing import NDArray

from lmgraft.jobs.preparing.formats.wrapping import SENTENCE_END
from lmgraft.text.sequences import Sequences

COPIED = 0.6  # the share of a line's letters in sequences that came before
MOSTLY = 0.6  # the share of a document in copied lines, past which its short lines go too
SHORT, VERY_SHORT = 120, 40  # characters

_BYTES_A_CELL = 12  # of text: about two words, which makes a false hit as rare as one in 10,000
_BITS_SET = 8


class Seen:
    """All of a hash's bits lie in one cell, so that it costs one access to memory."""

    def __init__(self, text_bytes: int) -> None:
        self._cells = np.zeros(text_bytes // _BYTES_A_CELL + 100_003, np.uint64)

    def copies(self, sequences: Sequences) -> NDArray[np.bool_]:
        """Which of the lines are near copies of earlier ones, in this call or before. All are then seen."""
        hashes, first, inverse = np.unique(sequences.hashes, return_index=True, return_inverse=True)
        owners = sequences.owners
        return sequences.covered(self._add(hashes)[inverse] | (owners[first][inverse] != owners)) > COPIED

    def _add(self, hashes: NDArray[np.uint64]) -> NDArray[np.bool_]:
        places = (hashes % np.uint64(len(self._cells))).astype(np.intp)
        mixed = (hashes ^ (hashes >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
        masks = np.zeros(len(hashes), np.uint64)
        for bit in range(_BITS_SET):
            masks |= np.uint64(1) << ((mixed >> np.uint64(58 - 6 * bit)) & np.uint64(63))
        known = (self._cells[places] & masks) == masks
        np.bitwise_or.at(self._cells, places, masks)
        return known


def duplicates(lines: list[str], copies: list[bool]) -> list[bool]:
    """Which lines of one document go, given those that came before."""
    if not any(copies):
        return copies
    pairs = list(zip(lines, copies, strict=True))
    if sum(len(line) for line, copy in pairs if copy) > MOSTLY * sum(map(len, lines)):
        return [copy or len(line) < SHORT for line, copy in pairs]  # too short to show that it was only changed
    # "Yes." in a dialogue is no copy, though it came before; "Read more" is.
    return [copy and not (len(line) < VERY_SHORT and SENTENCE_END.search(line)) for line, copy in pairs]
