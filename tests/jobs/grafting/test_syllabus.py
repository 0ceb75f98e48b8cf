import numpy as np
import pytest
import torch

from lmgraft.jobs.grafting.syllabus import Aside, Syllabus
from lmgraft.training.batches import Windows
from lmgraft.training.distributed import World
from lmgraft.training.shortlist import Shortlists

KEPT, CHAT = 900, 901


def syllabus(*, parts=1, world=None):
    asides = [
        Aside(lambda number: torch.full((5,), KEPT), 0.1),
        Aside(lambda number: torch.tensor([~CHAT, ~CHAT, ~CHAT, CHAT, CHAT]), 0.2),
    ]
    corpus = Windows(np.arange(4 * 70 + 1, dtype=np.int32), batch_size=1, length=4, seed=0)
    shortlists = Shortlists(torch.full((1000,), 1e-3), 50)
    return Syllabus(corpus, asides, shortlists, rows=5, parts=parts, world=world or World())


def test_a_pass_reads_the_corpus_once_with_each_aside_in_its_share():
    lessons = syllabus()
    firsts = [first for step in range(len(lessons)) for first in lessons[step][0].inputs[:, 0].tolist()]
    assert sorted(firsts) == [*range(0, 280, 4), *[KEPT] * 10, *[CHAT] * 20]


def test_marked_tokens_are_read_and_not_learned():
    (lesson,) = syllabus()[0]
    chat = lesson.inputs[:, 0] == CHAT
    assert (lesson.weights[chat] > 0).tolist() == [[False, False, True, True]]
    assert lesson.weights.sum() == pytest.approx(1)
    assert not lesson.of_corpus[chat].any()


def test_processes_and_parts_divide_one_and_the_same_step():
    (whole,) = syllabus()[3]
    parts = [part for rank in (0, 1) for part in syllabus(parts=2, world=World(rank=rank, size=2))[3]]
    assert sorted(row for part in parts for row in part.inputs.tolist()) == sorted(whole.inputs.tolist())
    assert all(torch.equal(part.tokens, whole.tokens) for part in parts)
    assert sum(part.weights.sum() for part in parts) == pytest.approx(2)
