"""How much of a test text the model may have seen in training."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from lmgraft.text.corpus import Corpus
from lmgraft.text.sequences import Sequences, Sought, in_batches, passages


def overlap(corpus: Corpus, tests: Sequence[Corpus]) -> list[float]:
    """For each test, the share of its bytes in passages that have a near copy in the corpus, which is read once."""
    if not tests:
        return []
    hashes = (batch.hashes for test in tests for batch in _batches(test))
    sought = Sought(np.concatenate([np.zeros(0, np.uint64), *hashes]))
    sought.count_in(corpus.lines())
    return [_copied_share(test, sought) for test in tests]


def _batches(test: Corpus) -> Iterator[Sequences]:
    return in_batches(part for line in test.lines() for part in passages(line))


def _copied_share(test: Corpus, sought: Sought) -> float:
    copied = total = 0
    for batch in _batches(test):
        sizes = [len(part.encode()) + 1 for part in batch.lines]
        copied += sum(compress(sizes, batch.copied(sought.counts(batch) > 0)))
        total += sum(sizes)
    return copied / max(total, 1)
