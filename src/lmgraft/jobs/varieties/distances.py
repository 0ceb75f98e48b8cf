"""Cross perplexities, and the distance and the ratio that are read from them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lmgraft.jobs.varieties.characters import Alphabet, sums
from lmgraft.jobs.varieties.options import Interval, Intervals
from lmgraft.jobs.varieties.passages import FOLDS, Passage, first, size
from lmgraft.models.smoothed import Floats

MOST_TRAINED, MOST_TRAINED_IN_ALL = 3_000_000, 20_000_000  # characters
MOST_TESTED, MOST_SCORED_IN_ALL = 1_200_000, 4_800_000  # the second counts a text once for each model
RESAMPLINGS = 500

Passages = list[list[Passage]]  # of each variety


@dataclass(frozen=True)
class Scored:
    """The test passages of one variety, under every variety's model."""

    passages: list[Passage]
    nats: Floats  # (models, passages)


def training_text(passages: Passages, fold: int, *, equal: bool) -> Passages:
    rest = [[passage for passage in own if passage.fold != fold] for own in passages]
    most = min(MOST_TRAINED, MOST_TRAINED_IN_ALL // len(rest), *(map(size, rest) if equal else ()))
    return [first(own, most) for own in rest]


def testing_text(passages: Passages, fold: int, folds: int) -> Passages:
    """`folds` is how many of them are scored in all."""
    most = max(20_000, min(MOST_TESTED, MOST_SCORED_IN_ALL // len(passages) ** 2)) // folds
    return [first([passage for passage in own if passage.fold == fold], most) for own in passages]


def score_by_ngrams(passages: Passages, order: int, *, equal: bool) -> list[Scored]:
    """Each fold is scored by models of the other four."""
    tested: Passages = [[] for _ in passages]
    nats: list[list[Floats]] = [[] for _ in passages]
    for fold in range(FOLDS):
        texts = ["".join(passage.text for passage in own) for own in training_text(passages, fold, equal=equal)]
        alphabet, tests = Alphabet.of("".join(texts)), testing_text(passages, fold, FOLDS)
        every = [passage.text for own in tests for passage in own]
        lengths = list(map(len, every))
        scores = np.stack([sums(alphabet.nats(alphabet.fit(text, order), every, "\n"), lengths) for text in texts])
        for number, part in enumerate(np.split(scores, np.cumsum(list(map(len, tests[:-1]))), axis=1)):
            tested[number] += tests[number]
            nats[number].append(part)
    return [Scored(own, np.concatenate(parts, axis=1)) for own, parts in zip(tested, nats, strict=True)]


def perplexities(scored: Sequence[Scored]) -> Floats:
    """(models, texts)."""
    return np.exp(np.stack([each.nats.sum(1) / size(each.passages) for each in scored], axis=1))


def pld(perplexity: Floats) -> Floats:
    return (perplexity + perplexity.swapaxes(-1, -2)) / 2


def plr(perplexity: Floats) -> Floats:
    return perplexity / perplexity.swapaxes(-1, -2)


def bootstrap(scored: Sequence[Scored], seed: int) -> Intervals:
    """Whole works are drawn, as the passages of one are alike."""
    chance, columns = np.random.default_rng(seed), []
    for each in scored:
        works = np.unique([passage.work for passage in each.passages], return_inverse=True)[1]
        lengths = np.bincount(works, [len(passage.text) for passage in each.passages])
        nats = np.stack([np.bincount(works, row) for row in each.nats], axis=1)
        times = chance.multinomial(len(lengths), np.full(len(lengths), 1 / len(lengths)), RESAMPLINGS)
        columns.append(np.exp(times @ nats / (times @ lengths)[:, None]))
    drawn = np.stack(columns, axis=2)  # (resamplings, models, texts)

    def interval(values: Floats) -> Interval:
        low, high = np.quantile(values, [0.025, 0.975], axis=0).tolist()
        return Interval(low=low, high=high)

    return Intervals(perplexity=interval(drawn), pld=interval(pld(drawn)), plr=interval(plr(drawn)))
