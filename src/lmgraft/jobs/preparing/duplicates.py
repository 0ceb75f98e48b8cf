"""Dropping the text whose word sequences came before, by a Bloom filter, as Dolma does (Soldaini et al. 2024)."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from lmgraft.jobs.preparing.documents import Text
from lmgraft.jobs.preparing.formats.wrapping import SENTENCE_END, sentences
from lmgraft.text.sequences import Sequences

COPIED = 0.6  # the share of a sentence's letters in sequences that came before
MOST_NEW = 45  # characters of a near copy; a changed word near a sentence's start hides a sequence's worth
MOSTLY = 0.6  # the share of a document in copied lines, past which even a short answer is a copy
SHORT = 40  # characters

_BYTES_A_CELL = 12  # of text: about two words, which makes a false hit as rare as one in 10,000
_BITS_SET = 8


@dataclass(frozen=True)
class Copy:
    """A line that came before, wholly or for the most part."""

    old: str
    new: str = ""  # the sentences that were added to it
    is_exact: bool = False


class Seen:
    """All of a hash's bits lie in one cell, so that it costs one access to memory."""

    def __init__(self, text_bytes: int) -> None:
        self._cells = np.zeros(text_bytes // _BYTES_A_CELL + 100_003, np.uint64)

    def copies(self, sequences: Sequences) -> list[Copy | None]:
        """For each line, what of it came before, in this call or an earlier one. All are then seen."""
        hashes, first, inverse = np.unique(sequences.hashes, return_index=True, return_inverse=True)
        lines, owners = sequences.lines, sequences.owners
        since = np.where(self._add(hashes), -1, owners[first])  # the line that brought each sequence
        came_before = since[inverse] < owners
        is_exact, shares = came_before[len(came_before) - len(lines) :], sequences.covered(came_before)
        copies = [
            Copy(line, is_exact=True) if exact else None for line, exact in zip(lines, is_exact.tolist(), strict=True)
        ]
        near = {at: sentences(lines[at]) for at in np.flatnonzero((shares > COPIED) & ~is_exact).tolist()}
        if not near:
            return copies
        parts = Sequences([each for own in near.values() for each in own])
        places = np.minimum(np.searchsorted(hashes, parts.hashes), len(hashes) - 1)
        within = np.repeat(list(near), list(map(len, near.values())))[parts.owners]
        covered = iter(parts.covered((hashes[places] == parts.hashes) & (since[places] < within)).tolist())
        for at, own in near.items():
            copies[at] = _divided(own, list(islice(covered, len(own))), shares[at])
        return copies

    def _add(self, hashes: NDArray[np.uint64]) -> NDArray[np.bool_]:
        places = (hashes % np.uint64(len(self._cells))).astype(np.intp)
        mixed = (hashes ^ (hashes >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
        masks = np.zeros(len(hashes), np.uint64)
        for bit in range(_BITS_SET):
            masks |= np.uint64(1) << ((mixed >> np.uint64(58 - 6 * bit)) & np.uint64(63))
        known = (self._cells[places] & masks) == masks
        np.bitwise_or.at(self._cells, places, masks)
        return known


def _divided(parts: list[str], shares: list[float], whole: float) -> Copy | None:
    """By sentences, as a new edition adds some to an old paragraph. `whole` also counts sequences across line ends."""
    line = "".join(parts)
    if len(parts) == 1 or whole == 1:
        return Copy(line) if (1 - whole) * len(line) <= MOST_NEW else None
    unseen = [(1 - share) * len(part) for part, share in zip(parts, shares, strict=True)]
    is_old = [share > COPIED and count <= MOST_NEW for share, count in zip(shares, unseen, strict=True)]
    old, new = (
        "".join(part for part, was in zip(parts, is_old, strict=True) if was == side).strip() for side in (True, False)
    )
    if new and (1 - whole) * len(line) < len(new) / 3:  # too short to be seen alone, where the line was wrapped anew
        return Copy(line) if len(new) <= MOST_NEW else Copy(old, new) if old else None
    return Copy(old, new) if old else None


def drop_copies(text: Text, copies: list[Copy | None]) -> None:
    if not any(copies):
        return
    is_mostly = sum(len(copy.old) for copy in copies if copy) > MOSTLY * sum(map(len, text.lines))
    kept = []
    for line, copy in zip(text.lines, copies, strict=True):
        # "Yes." in a dialogue is no copy, though it came before; "Read more" is.
        if copy and (is_mostly or len(line) >= SHORT or not SENTENCE_END.search(line)):
            text.set_apart("duplicate", [copy.old])
            line = copy.new
        kept += [line] if line else []
    text.lines = kept
