"""Means, intervals and agreement of raters' marks."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, pvariance, stdev, variance

from scipy.special import stdtrit

from lmgraft.jobs.scoring.rating.key import Key
from lmgraft.jobs.scoring.rating.options import Rating, ScoreRatingsResult
from lmgraft.jobs.scoring.rating.sheet import Marks


def summarise(sheets: Sequence[Marks], key: Key) -> ScoreRatingsResult:
    ratings, agreement = [], {}
    for criterion in key.criteria:
        given = {label: [s[label, criterion] for s in sheets if (label, criterion) in s] for label in key.texts}
        agreement[criterion] = krippendorff_alpha(list(given.values()))
        for system in sorted({origin.system for origin in key.texts.values()}):
            texts = [marks for label, marks in given.items() if marks and key.texts[label].system == system]
            means = list(map(fmean, texts))
            # Student's t interval, 95%.
            reach = float(stdtrit(len(means) - 1, 0.975)) * stdev(means) / sqrt(len(means)) if len(means) > 1 else None
            ratings.append(
                Rating(
                    system=system,
                    criterion=criterion,
                    texts=len(texts),
                    marks=sum(map(len, texts)),
                    mean=fmean(means) if means else None,
                    low=None if reach is None else max(1.0, fmean(means) - reach),
                    high=None if reach is None else min(float(key.scale), fmean(means) + reach),
                )
            )
    unmarked = len(sheets) * len(key.texts) * len(key.criteria) - sum(map(len, sheets))
    return ScoreRatingsResult(
        raters=len(sheets), scale=key.scale, ratings=ratings, agreement=agreement, unmarked=unmarked
    )


def krippendorff_alpha(texts: Sequence[Sequence[float]]) -> float | None:
    """For an interval scale, from each text's marks: 1 is full agreement, and 0 no more than chance gives."""
    shared = [marks for marks in texts if len(marks) > 1]
    every = [mark for marks in shared for mark in marks]
    if not every or not pvariance(every):
        return None
    return 1 - sum(len(marks) * variance(marks) for marks in shared) / len(every) / variance(every)
