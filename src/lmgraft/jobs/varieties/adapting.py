"""Adapting to the text being labelled: naive Bayes goes on learning from its surest answers (self-training)."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from lmgraft.jobs.varieties.features import Counted, Features, batches, most_features
from lmgraft.jobs.varieties.spelling import Numbers
from lmgraft.models.smoothed import Floats

FEWEST_LINES = 100
MOST_CHARACTERS = 3_000_000  # that are learned from
SHARES = (0.4, 0.7, 0.9, 0.9)  # of the lines that are learned from, in each round
SMOOTHING = 0.5
DISCOUNT = 3  # lines. So few prove nothing: they would confirm their own labels, or tie a topic to a variety
WEIGHTS = {"characters": 0.5, "words": 1.0}


def adapt(lines: list[str], scores: Floats, trained: Sequence[Counted]) -> Floats:
    """The scores, (lines, varieties), and what naive Bayes adds to them once it has learned from the lines."""
    distinct = np.random.default_rng(0).permutation(list({line: at for at, line in enumerate(lines)}.values()))
    chosen = distinct[np.cumsum([len(lines[at]) for at in distinct]) <= MOST_CHARACTERS]
    if len(chosen) < FEWEST_LINES:
        return scores
    learners = [_Bayes(each, [lines[at] for at in chosen]) for each in trained]
    current = scores[chosen]
    for share in SHARES:
        second, best = np.sort(current, axis=1)[:, -2:].T
        surest = np.argsort(second - best, kind="stable")[: int(share * len(chosen))]
        for learner in learners:
            learner.learn(surest, current[surest].argmax(1))
        current = scores[chosen] + sum(learner.scores(learner.rows) for learner in learners)
    if len(chosen) == len(lines):
        return current[np.argsort(chosen)]
    added = [sum(learner.scores(learner.features.of(part)) for learner in learners) for part in batches(lines)]
    return scores + np.concatenate(added)


class _Bayes:
    """On the sequences of the text being labelled, whether or not training had them."""

    def __init__(self, trained: Counted, lines: list[str]) -> None:
        self.features = Features.learn(trained.features.unit, lines, most_features(trained.counts.shape[1]))
        self.rows = self.features.of(lines)
        self.present = self.rows.sign()
        self.trained = trained.of(self.features.keys) + SMOOTHING  # (features, varieties)
        # Of all of training's sequences. With only the text's, a variety would lose by having many lines in it.
        self.totals = trained.counts.sum(0) + SMOOTHING * len(self.trained)

    def learn(self, lines: Numbers, labels: Numbers) -> None:
        """From training and these lines, in place of any earlier ones."""
        shape = (self.trained.shape[1], self.rows.shape[0])
        members = csr_array((np.ones(len(lines), np.float32), (labels, lines)), shape=shape)
        counts = np.maximum((members @ self.present).toarray().T - DISCOUNT, 0)
        self.change = np.log1p(counts / self.trained) - np.log1p(counts.sum(0) / self.totals)

    def scores(self, rows: csr_array) -> Floats:
        """What learning has added to them."""
        return WEIGHTS[self.features.unit] * (rows @ self.change)
