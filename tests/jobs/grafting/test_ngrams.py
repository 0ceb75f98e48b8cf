import numpy as np
import pytest
import torch

from lmgraft.jobs.grafting.ngrams import ORDER, Ngrams
from lmgraft.models.smoothing import estimate

SIZE = 30
CORPUS, TEXT = (np.random.default_rng(seed).zipf(1.3, 2000).astype(np.int32) % 25 for seed in (0, 1))
NGRAMS = Ngrams.of(CORPUS, SIZE, torch.device("cpu"))
HISTORIES = NGRAMS.histories(torch.from_numpy(TEXT).long()[None, :-1])[0]


def test_the_targets_are_kneser_neys_where_the_base_is_uniform():
    listed = torch.tensor([1, 2, 3, 5, 8, 13, 21, 29, 29])  # as padded
    found = NGRAMS.probabilities(HISTORIES[:200], listed, torch.full((200, 9), 1 / SIZE), torch.ones(9))
    model = estimate(CORPUS, SIZE, ORDER)
    expected = np.array([model.next_probabilities(TEXT[: at + 1])[listed] for at in range(200)])
    assert found.numpy() == pytest.approx(expected, rel=1e-4)


def test_tokens_that_the_corpus_lacks_stand_as_the_base_has_them():
    base = torch.arange(1.0, SIZE + 1) / (SIZE * (SIZE + 1) / 2)
    found = NGRAMS.probabilities(HISTORIES, torch.arange(SIZE), base.expand(len(HISTORIES), -1), torch.ones(SIZE))
    assert found.sum(1).numpy() == pytest.approx(1, rel=1e-4)
    assert (found[:, 29] / found[:, 26]).numpy() == pytest.approx(30 / 27, rel=1e-4)
