import math
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
import torch

from lmgraft.decoding.drafts import Draft, Page
from lmgraft.decoding.particles import weighed_drafts
from lmgraft.models.interface import Recent

# After the start or end token 0, the tokens 1 and 2 are as likely. Only 2 is likely to be followed by 3.
BIGRAMS = torch.tensor([[0, 0.5, 0.5, 0], [0.9, 0, 0, 0.1], [0.1, 0, 0, 0.9], [1.0, 0, 0, 0]]).log()
MODEL = SimpleNamespace(step=lambda ids, state: (BIGRAMS[ids[:, -1]], Recent(ids)))


@dataclass(frozen=True)
class SecondIs:
    token: int
    written: int = 0
    met = True

    def shape(self, log_probs, room):
        return log_probs.masked_fill(torch.arange(4) != self.token, -math.inf) if self.written == 1 else log_probs

    def after(self, token):
        return SecondIs(self.token, self.written + 1)


def drafts(token, seed):
    page, generator = Page(SimpleNamespace(ends=(0,)), [0]), torch.Generator().manual_seed(seed)
    return weighed_drafts(MODEL, page, Draft(SecondIs(token)), count=32, room=5, temperature=1, generator=generator)


def test_an_early_token_is_drawn_in_the_light_of_a_later_constraint():
    firsts = [drafts(3, seed)[0].ids for seed in range(300)]
    assert set(firsts) == {(1, 3), (2, 3)}
    assert firsts.count((2, 3)) / 300 == pytest.approx(0.9, abs=0.05)  # masking alone gives a half


def test_a_constraint_that_cannot_be_met_gives_nothing():
    assert drafts(1, seed=0) == []
