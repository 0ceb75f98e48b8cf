"""Fitting an identifier: linear SVMs, naive Bayes and character models, weighed on held-out lines."""

import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from lmgraft.jobs.varieties.characters import Alphabet
from lmgraft.jobs.varieties.distances import Passages
from lmgraft.jobs.varieties.features import LONGEST, Counted, Features, most_features
from lmgraft.jobs.varieties.identifier import Identifier
from lmgraft.jobs.varieties.options import TrainIdentifierOptions
from lmgraft.jobs.varieties.passages import FOLDS, first, size
from lmgraft.jobs.varieties.spelling import SPELLING_ORDER, Spellers, common_words, without_shouting
from lmgraft.jobs.varieties.strangeness import measures, strangeness
from lmgraft.models.smoothed import Floats

MOST_CHARACTERS, TRIAL_CHARACTERS = 8_000_000, 200_000  # of all varieties
BAYES_SMOOTHING = {"characters": 0.01, "words": 0.03}
REFUSED = 0.008  # the share of held-out lines that may be called unknown
PRIOR_LINES = 5  # a variety's spread is drawn towards that of all, as by so many lines


@dataclass(frozen=True)
class Linear:
    """The SVM and naive Bayes on one kind of feature."""

    features: Features
    weights: Floats  # (classifiers, features, varieties)
    biases: Floats  # (classifiers, varieties)
    counted: Counted

    def scores(self, lines: list[str]) -> list[Floats]:
        rows = self.features.of(lines)
        return [rows @ weights + biases for weights, biases in zip(self.weights, self.biases, strict=True)]


@dataclass(frozen=True)
class Fitted:
    linear: list[Linear]
    spellers: Spellers


def fit_identifier(
    names: list[str],
    passages: Passages,
    options: TrainIdentifierOptions,
    deadline: float | None,
    announce: Callable[[str], None],
) -> tuple[Identifier, list[int], float]:
    """The identifier, each variety's lines, and the accuracy on the held-out ones."""
    affordable = MOST_CHARACTERS
    if deadline and options.steps is None:
        start, trial = time.monotonic(), _at_most(passages, TRIAL_CHARACTERS)
        _fit(*_lines(trial), options)
        rate = sum(map(size, trial)) / (time.monotonic() - start)
        affordable = int(np.clip(rate * (deadline - time.monotonic()) / 2.5, TRIAL_CHARACTERS, affordable))
    passages = _at_most(passages, affordable)

    announce("Weighing the classifiers on held-out lines")
    fold = FOLDS - 1
    held = [[passage for passage in own if passage.fold == fold] or own[:1] for own in passages]
    rest = [[passage for passage in own if passage.fold != fold] or own for own in passages]
    early, (lines, labels) = _fit(*_lines(rest), options), _lines(held)
    scores = np.concatenate([each.scores(lines) for each in early.linear])
    texts = list(map(common_words, lines))
    fits, surprises = early.spellers.compare(texts, np.tensordot(_best_blend(scores, labels), scores, 1))
    blend = _best_blend(scores := np.concatenate([scores, [fits]]), labels)
    nearest, lengths = np.tensordot(blend, scores, 1).argmax(1), np.array(list(map(len, texts)))
    own, found = (
        measures(texts, each, surprises, early.spellers, early.linear[-1].counted) for each in (labels, nearest)
    )
    usual = np.stack([_usual(measured, lengths, labels) for measured in own])
    strange = strangeness(found, lengths, usual[:, nearest]).mean(0)
    accuracy = float((nearest == labels).mean())
    del early

    announce("Fitting on all the lines")
    lines, labels = _lines(passages)
    whole = _fit(lines, labels, options)
    shares = list(zip(blend[:-1].reshape(len(whole.linear), -1).astype(np.float32), whole.linear, strict=True))
    identifier = Identifier(
        names=names,
        features=[each.features for each in whole.linear],
        weights=[np.tensordot(share, each.weights, 1) for share, each in shares],
        biases=np.sum([share @ each.biases for share, each in shares], axis=0),
        counted=[each.counted for each in whole.linear],
        spellers=whole.spellers,
        spelling_weight=float(blend[-1]),
        usual=usual,
        limit=max(2.0, float(np.quantile(strange, 1 - REFUSED))),
    )
    return identifier, np.bincount(labels).tolist(), accuracy


def _at_most(passages: Passages, characters: int) -> Passages:
    """The largest varieties are cut first."""
    sizes = np.sort(list(map(size, passages)))
    shares = (characters - (np.cumsum(sizes) - sizes)) // np.arange(len(sizes), 0, -1)
    return [first(own, max(shares.max(), 1_000)) for own in passages]


def _lines(passages: Passages) -> tuple[list[str], NDArray[np.int64]]:
    lines = [[without_shouting(line) for each in own for line in each.text.split("\n") if line] for own in passages]
    return [line for own in lines for line in own], np.repeat(np.arange(len(lines)), list(map(len, lines)))


def _fit(lines: list[str], labels: NDArray[np.int64], options: TrainIdentifierOptions) -> Fitted:
    varieties = labels.max() + 1
    texts = ["".join(common_words(lines[at]) for at in np.flatnonzero(labels == label)) for label in range(varieties)]
    alphabet = Alphabet.of("".join(texts))
    features = (Features.learn(unit, lines, most_features(varieties)) for unit in LONGEST)
    return Fitted(
        [_fit_linear(each, lines, labels, options) for each in features],
        Spellers(alphabet, [alphabet.fit(text, SPELLING_ORDER) for text in texts]),
    )


def _fit_linear(
    features: Features, lines: list[str], labels: NDArray[np.int64], options: TrainIdentifierOptions
) -> Linear:
    """Every variety weighs the same, however many lines it has."""
    rows, counts = features.of(lines), np.bincount(labels)
    machine = LinearSVC(
        class_weight="balanced", dual=True, tol=0.1, max_iter=options.steps or 30, random_state=options.seed
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        machine.fit(rows, labels)
    sides = np.array([-0.5, 0.5]) if len(counts) == 2 else np.ones(len(counts))  # two classes have one boundary
    bayes = MultinomialNB(alpha=BAYES_SMOOTHING[features.unit])
    logs = bayes.fit(rows, labels, sample_weight=(counts.mean() / counts)[labels]).feature_log_prob_.T
    members = csr_array(((counts.mean() / counts)[labels].astype(np.float32), (labels, np.arange(len(labels)))))
    return Linear(
        features,
        np.stack([machine.coef_.T * sides, logs - logs.mean(1, keepdims=True)], dtype=np.float32),
        np.stack([machine.intercept_ * sides, np.zeros(len(counts))]),
        Counted(features, (members @ rows.sign()).T.tocsr()),
    )


def _best_blend(scores: Floats, labels: NDArray[np.int64]) -> Floats:
    """The weights under which the labels are likeliest, which also makes the confidences probabilities."""
    scales, shares = scores.std((1, 2)).clip(min=1e-6), 1 / np.bincount(labels)[labels]

    def loss(weights: Floats) -> float:
        right = log_softmax(np.tensordot(weights / scales, scores, 1), axis=1)[np.arange(len(labels)), labels]
        return -np.average(right, weights=shares) + 0.02 * (weights**2).sum() / len(labels)

    return minimize(loss, np.ones(len(scores)), bounds=[(0.05, None)] * len(scores)).x / scales


def _usual(nats: Floats, lengths: NDArray[np.int64], labels: NDArray[np.int64]) -> Floats:
    """Medians, which a few foreign lines in the corpus do not move."""
    owns = [labels == label for label in range(labels.max() + 1)]
    means = np.array([np.median(nats[own]) for own in owns])
    gaps = 1.48 * np.abs(nats - means[labels])  # their median is the standard deviation of a normal distribution
    pooled = max(np.median(gaps), 0.05)
    spreads = [np.average([np.median(gaps[own]), pooled], weights=[own.sum(), PRIOR_LINES]) for own in owns]
    return np.stack([means, spreads, [np.median(lengths[own]) for own in owns]], axis=1)
