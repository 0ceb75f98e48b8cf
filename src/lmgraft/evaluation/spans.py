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
    accuracy = sum(same) / len(same)
    if not marks_spans({tag for tags in right for tag in tags}):
        return TagScores(f1=accuracy, precision=accuracy, recall=accuracy, accuracy=accuracy)
    wanted, found = _spans(right), _spans(given)
    hits = len(wanted & found)
    return TagScores(
        f1=2 * hits / max(len(wanted) + len(found), 1),
        precision=hits / max(len(found), 1),
        recall=hits / max(len(wanted), 1),
        accuracy=accuracy,
    )


def tagging_score(right: Tags, given: Tags) -> Score:
    """The F1 of `score_tags`, counted by sentence so that it has an interval."""
    pairs = list(zip(right, given, strict=True))
    if marks_spans({tag for tags in right for tag in tags}):
        spans = [(_spans([a]), _spans([b])) for a, b in pairs]
        counts = [(2 * len(wanted & found), len(wanted) + len(found)) for wanted, found in spans]
    else:
        counts = [(sum(a == b for a, b in zip(*pair, strict=True)), len(pair[0])) for pair in pairs]
    return Score(counts=np.array(counts, dtype=float), size=len(pairs), statistic=_f1)


def _f1(sums: np.ndarray) -> float:
    return float(sums[0] / max(sums[1], 1))


def _spans(sentences: Tags) -> set[tuple[int, int, int, str]]:
    """An I- that follows no span of its kind begins one."""
    spans = set()
    for number, tags in enumerate(sentences):
        start, kind, ended = 0, "", True
        for at, tag in enumerate([*tags, "O"]):
            if ended or tag[0] in "BSUO" or tag[2:] != kind:
                if kind:
                    spans.add((number, start, at, kind))
                start, kind = at, tag[2:]
            ended = tag[0] in "ESLU"
    return spans
