"""How much of a test text the model may have seen in training."""

from collections.abc import Sequence

from lmgraft.text.corpus import Corpus


def overlap(corpus: Corpus, tests: Sequence[Corpus]) -> list[float]:
    """For each test, the share of its bytes in lines that also stand in the corpus, which is read once."""
    if not tests:
        return []
    shared = {line for test in tests for line in test.lines()}.intersection(corpus.lines())
    return [
        sum(len(line.encode()) + 1 for line in test.lines() if line in shared) / max(test.size, 1) for test in tests
    ]
