"""A poem's metres, inferred from all its lines, and the metre that each line is read in."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from lmgraft.jobs.poetry.reading import HENDECASYLLABLE, LICENCE

# fmt: off
NAMES = {
    3: "trisillabo", 4: "quadrisillabo", 5: "quinario", 6: "senario", 7: "settenario", 8: "ottonario", 9: "novenario",
    10: "decasillabo", 11: "endecasillabo", 12: "dodecasillabo", 14: "martelliano",
}
# fmt: on
MOST_METRES = 8
FEW_LINES = 3  # so few say little, and are read as hendecasyllables where they can be
LEAST_GAIN = 0.1  # a line, by which a further metre must lower the cost
LEAST_FITTING = 0.75  # of the lines of verse
LEAST_UNFORCED, FORCED = 0.65, 3.0  # so many fit for less than this cost, which is that of a plain licence
MOST_JITTER = 0.2  # of the lines may be one syllable off the line before
MOST_LEANING = 0.12  # of the lines of verse end in an article or the like; prose is broken anywhere
NEAR = 20  # lines on either side, which say how common each metre is just there

Costs = Mapping[int, float]  # of each length that a line can be read in, beyond that of its most natural reading


def is_prose(leaning: Sequence[bool]) -> bool:
    return sum(leaning) > max(1, MOST_LEANING * len(leaning))


def infer_metres(lines: Sequence[Costs]) -> list[int]:
    """The fewest that explain the lines, the commonest first; none if the lines are too irregular."""
    if len(lines) <= FEW_LINES and all(HENDECASYLLABLE in line for line in lines):
        return [HENDECASYLLABLE]
    costs = {metre: np.array([line.get(metre, np.inf) for line in lines]) for metre in NAMES}

    def cost(metres: list[int]) -> float:
        """Each line pays for its licence, or for fitting no metre, and for the choice among the metres."""
        each = np.stack([costs[metre] for metre in metres])
        shares = (np.bincount(each.argmin(0)[np.isfinite(each.min(0))], minlength=len(metres)) + 0.5) / len(lines)
        return float((each - np.log(shares / shares.sum())[:, None]).min(0).clip(max=LICENCE + 1).sum())

    metres = [min(NAMES, key=lambda metre: (cost([metre]), abs(metre - HENDECASYLLABLE)))]
    while len(metres) < MOST_METRES:
        more = min(([*metres, metre] for metre in NAMES if metre not in metres), key=cost)
        if cost(metres) - cost(more) < LICENCE + 1.5 + LEAST_GAIN * len(lines):  # more than one odd line can gain
            break
        # Any text fits enough neighbouring lengths. Poets change between those by stanzas, and not line by line.
        chosen = filter(None, choose_metres(lines, more))
        if sum(abs(one - other) == 1 for one, other in pairwise(chosen)) > MOST_JITTER * len(lines):
            break
        metres = more
    fitted = [(metre, line[metre]) for metre, line in zip(choose_metres(lines, metres), lines, strict=True) if metre]
    unforced = sum(licence < FORCED for _, licence in fitted)
    if len(fitted) < LEAST_FITTING * len(lines) or unforced < LEAST_UNFORCED * len(lines):
        return []
    return [metre for metre, _ in Counter(metre for metre, _ in fitted).most_common()]


def choose_metres(lines: Sequence[Costs], metres: Sequence[int]) -> list[int | None]:
    """For each line the cheapest, where a metre that is rare nearby costs more. None if it fits none."""
    if not metres:
        return [None] * len(lines)
    costs = np.array([[line.get(metre, np.inf) for line in lines] for metre in metres])
    weights = np.exp(-costs)
    for _ in range(3):
        belief = weights / weights.sum(0).clip(min=1e-12)
        nearby = np.stack([np.convolve(row, np.ones(2 * NEAR + 1))[NEAR:-NEAR] for row in belief]) - belief
        weights = np.exp(-costs) * (nearby.clip(0) + 0.1)
    return [metres[column.argmax()] if column.any() else None for column in weights.T]
