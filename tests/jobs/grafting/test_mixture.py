import numpy as np
import pytest
import torch

from lmgraft.jobs.grafting.losses.chat import ChatLoss
from lmgraft.jobs.grafting.losses.text import TextLoss
from lmgraft.jobs.grafting.mixture import Mixture, Stages
from lmgraft.training.distributed import World
from lmgraft.training.sampled_softmax import SampledSoftmax

KEPT, CHAT = 900, 901


def mixture(*, parts=1, world=None, begin=None):
    losses = [
        TextLoss(stream=np.arange(4 * 70 + 1, dtype=np.int32), length=4, seed=0, share=0.7),
        TextLoss(stream=np.full(3, KEPT), length=4, seed=0, share=0.1),
        ChatLoss(sequences=np.array([[~CHAT, ~CHAT, ~CHAT, CHAT, CHAT]]), share=0.2),
    ]
    softmax = SampledSoftmax(torch.full((1000,), 1e-3), 50)
    return Mixture(
        losses=losses, softmax=softmax, batch_size=5, accumulation=parts, begin=begin, seed=0, world=world or World()
    )


def test_a_pass_reads_the_corpus_once_with_each_other_text_in_its_share():
    steps = mixture()
    firsts = [first for step in range(len(steps)) for first in steps[step][0].inputs[:, 0].tolist()]
    assert sorted(firsts) == [*range(0, 280, 4), *[KEPT] * 10, *[CHAT] * 20]


def test_marked_tokens_are_read_and_not_learned():
    (batch,) = mixture()[0]
    assert batch.numbers == [[0, 1, 2, 3], [], [0]]
    assert batch.inputs[-1].tolist() == [CHAT] * 4
    assert (batch.weights[-1] > 0).tolist() == [False, False, True, True]
    assert batch.weights.sum() == pytest.approx(1)


def test_processes_and_parts_divide_one_and_the_same_step():
    (whole,) = mixture()[3]
    parts = [part for rank in (0, 1) for part in mixture(parts=2, world=World(rank=rank, size=2))[3]]
    assert sorted(row for part in parts for row in part.inputs.tolist()) == sorted(whole.inputs.tolist())
    assert all(torch.equal(part.tokens, whole.tokens) for part in parts)
    assert sum(part.weights.sum() for part in parts) == pytest.approx(2)


def test_a_model_that_needs_a_begin_token_has_it_in_every_sequence_and_learns_nothing_false_after_it():
    (plain,), (begun,) = mixture()[1], mixture(begin=7)[1]
    assert begun.inputs[:, 0].tolist() == [7] * 5
    assert torch.equal(begun.inputs[:, 1:], plain.inputs[:, 1:])
    assert not begun.weights[:, 0].any()
    assert torch.equal(begun.weights[:, 1:] > 0, plain.weights[:, 1:] > 0)


def test_conversations_are_mostly_read_last_and_have_their_share_of_the_whole():
    stages, chats = Stages(mixture()), []
    for step in range(60):
        stages.advance((step + 0.5) / 60)
        chats.append(len(stages[step][0].numbers[2]))
    assert sum(chats) == pytest.approx(0.2 * 60 * 5, abs=2)
    assert sum(chats[40:]) == pytest.approx(0.5 * 20 * 5, abs=2)
