"""What describes each variety beside the distances: its statistics, its telling sequences and its place on a map."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from lmgraft.jobs.varieties.characters import code_points, rolling_hashes
from lmgraft.jobs.varieties.distances import Passages, Scored
from lmgraft.jobs.varieties.inputs import Varieties
from lmgraft.jobs.varieties.options import VarietyStatistics
from lmgraft.jobs.varieties.passages import Passage, first, size
from lmgraft.models.smoothed import Floats
from lmgraft.text.words import terms

MARKERS, MARKER_LENGTHS, MARKER_SAMPLE = 12, (2, 3, 4, 5), 2_000_000  # the last in characters, of all varieties
PROFILE_WIDTH = 2048
MAPPED = 250  # works of a variety


def statistics(
    varieties: Varieties, passages: Passages, repeats: list[int], trained: Passages, scored: Sequence[Scored]
) -> list[VarietyStatistics]:
    words = [Counter(word for document in own for word in terms(document.text)) for own in varieties.documents]
    return [
        VarietyStatistics(
            documents=len(varieties.documents[at]),
            words=words[at].total(),
            share=words[at].total() / max(1, sum(each.total() for each in words)),
            distinct_words=len(words[at]),
            repeated_lines=repeats[at],
            train_characters=size(trained[at]),
            test_characters=size(scored[at].passages),
            markers=found,
        )
        for at, found in enumerate(markers(passages))
    ]


def markers(passages: Passages) -> list[list[str]]:
    """By the z-score of the log odds against the other varieties (Monroe et al. 2008). None is part of another."""
    texts = [
        " ".join("".join(p.text for p in first(own, MARKER_SAMPLE // len(passages))).lower().split())
        for own in passages
    ]
    whole, owners = "".join(texts), np.repeat(np.arange(len(texts)), list(map(len, texts)))
    ranked: list[list[tuple[float, str]]] = [[] for _ in texts]
    for length in MARKER_LENGTHS:
        hashes = rolling_hashes(code_points(whole), length)
        _, places, kinds, totals = np.unique(hashes, return_index=True, return_inverse=True, return_counts=True)
        for number, text in enumerate(texts):
            own = np.bincount(kinds[owners[: len(kinds)] == number], minlength=len(totals)) + 0.5
            rest = totals - own + 1
            scores = np.log(own / len(text) / (rest / (len(whole) - len(text)))) / np.sqrt(1 / own + 1 / rest)
            best = np.argsort(-scores, kind="stable")[: 5 * MARKERS]
            ranked[number] += [(-scores[at], whole[places[at] : places[at] + length]) for at in best if scores[at] > 0]
    found: list[list[str]] = [[] for _ in texts]
    for chosen, candidates in zip(found, ranked, strict=True):
        for _, sequence in sorted(candidates):
            if len(chosen) < MARKERS and not any(sequence in other or other in sequence for other in chosen):
                chosen.append(sequence)
    return found


def profiles(passages: list[Passage]) -> Floats:
    """An n-gram has no hidden state, so the shares of a passage's character trigrams stand in."""
    hashes = (rolling_hashes(code_points(f"  {each.text}".lower()), 3) % PROFILE_WIDTH for each in passages)
    return np.stack([np.sqrt(np.bincount(each.astype(int), minlength=PROFILE_WIDTH) / len(each)) for each in hashes])


def map_points(passages: Passages, vectors: Sequence[Floats]) -> list[Floats]:
    """The first two principal components of the works' mean vectors: (works, 2) for each variety."""
    from sklearn.decomposition import PCA

    means = []
    for own, rows in zip(passages, vectors, strict=True):
        works, lengths = np.array([each.work for each in own]), np.array([len(each.text) for each in own])
        chosen = list(dict.fromkeys(works))[:MAPPED]
        means.append([np.average(rows[works == work], 0, lengths[works == work]) for work in chosen])
    points = PCA(2, random_state=0).fit_transform(np.concatenate(means))
    return np.split(points, np.cumsum(list(map(len, means[:-1]))))
