"""Sequences of like length, in groups that need little padding."""

import math
from collections.abc import Sequence


def by_length(lengths: Sequence[int], room: int, *, slack: float = math.inf) -> list[list[int]]:
    """Places in `lengths`. A padded group fills at most `room`, and its longest is at most `slack` × its shortest."""
    groups: list[list[int]] = []
    for at in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not groups or (len(groups[-1]) + 1) * lengths[at] > room or lengths[at] > slack * lengths[groups[-1][0]]:
            groups.append([])
        groups[-1].append(at)
    return groups
