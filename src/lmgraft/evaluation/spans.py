"""Scores of tagging: the F1 of whole spans, as conlleval counts it, and the share of right tags."""

from collections.abc import Sequence
from dataclasses import dataclass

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
