"""Scores of tagging: the F1 of whole spans, as conlleval counts it, and the share of right tags."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lmgraft.evaluation.task import Score
from lmgraft.text.tagged import marks_spans

Tags = Sequence[Sequence[str]]  # one list a sentence


@dataclass(frozen=True, kw_only=True)
class TagScores:
    """Where tags mark no spans, as with parts of speech, each word is a span and all four are equal."""

    f1: float
    precision: float
    recall: float
    accuracy: float


def score_tags(right: Tags, given: Tags) -> TagScores:
    same = [a == b for pair in zip(right, given, strict=True) for a, b in zip(*pair, strict=True)]
    hits, wanted, found = sums = _counts(right, given).sum(0)
    return TagScores(
        f1=_f1(sums),
        precision=float(hits / max(found, 1)),
        recall=float(hits / max(wanted, 1)),
        accuracy=sum(same) / len(same),
    )


def tagging_score(right: Tags, given: Tags) -> Score:
    """The F1, with its interval."""
    return Score(counts=_counts(right, given), size=len(right), statistic=_f1)


def _counts(right: Tags, given: Tags) -> np.ndarray:
    """(sentences, 3): the spans that were found rightly, that were wanted, and that were found."""
    spans = _spans if marks_spans({tag for tags in right for tag in tags}) else _words
    pairs = ((spans(a), spans(b)) for a, b in zip(right, given, strict=True))
    return np.array([(len(wanted & found), len(wanted), len(found)) for wanted, found in pairs], dtype=float)


def _f1(sums: np.ndarray) -> float:
    hits, wanted, found = sums
    return float(2 * hits / max(wanted + found, 1))


def _words(tags: Sequence[str]) -> set[tuple[int, int, str]]:
    return {(at, at + 1, tag) for at, tag in enumerate(tags)}


def _spans(tags: Sequence[str]) -> set[tuple[int, int, str]]:
    """An I- that follows no span of its kind begins one."""
    spans, start, kind, ended = set(), 0, "", True
    for at, tag in enumerate([*tags, "O"]):
        if ended or tag[0] in "BSUO" or tag[2:] != kind:
            if kind:
                spans.add((start, at, kind))
            start, kind = at, tag[2:]
        ended = tag[0] in "ESLU"
    return spans
