import numpy as np
import pytest
import torch

from lmgraft.training.batches import ContiguousBatches, Windows
from lmgraft.training.sampled_softmax import SampledSoftmax


def test_a_pass_predicts_every_token_once():
    batches = Windows(np.arange(97), batch_size=3, length=8, seed=0)
    targets = torch.cat([batches[step].targets.flatten() for step in range(len(batches))])
    assert sorted(targets.tolist()) == list(range(1, 97))
    assert targets.tolist() != list(range(1, 97))


def test_a_batch_depends_on_its_step_and_not_on_what_was_asked_before():
    used, fresh = (Windows(np.arange(100), batch_size=2, length=8, seed=1) for _ in range(2))
    in_order = [used[step].ids for step in range(20)]
    assert torch.equal(in_order[19], fresh[19].ids)
    assert not torch.equal(in_order[0], in_order[len(used)])


def test_a_stream_shorter_than_a_batch_is_one_window():
    assert Windows(np.arange(5), batch_size=4, length=256, seed=0)[3].ids.tolist() == [[0, 1, 2, 3, 4]]


def test_a_shortlist_estimates_the_whole_softmax_sum():
    torch.manual_seed(0)
    frequencies = 1 / torch.arange(1.0, 3001)
    frequencies /= frequencies.sum()
    logits = frequencies.log() + torch.randn(3000)
    softmax, sums = SampledSoftmax(frequencies, 200), []
    for _ in range(300):
        targets = torch.multinomial(frequencies, 64, replacement=True)
        listed = softmax.draw(targets)
        assert torch.equal(listed.tokens[listed.targets], targets)
        assert len(listed.tokens) in {192, 256, 320}
        sums.append((logits[listed.tokens] + listed.log_weights).exp().sum())
    assert torch.stack(sums).mean().item() == pytest.approx(logits.exp().sum().item(), rel=0.02)


def test_each_sequence_goes_on_where_it_stopped_and_a_pass_reads_everything():
    stream = ContiguousBatches(np.arange(1200, dtype=np.int32), batch_size=4, lengths=(4, 6, 10), seed=0)
    batches = [stream[step] for step in range(len(stream))]
    read = torch.cat([batch.targets for batch in batches], dim=1)
    assert (read.diff() % 1200 == 1).all()
    assert sorted(read.flatten().tolist()) == list(range(1200))
    assert {batch.inputs.shape[1] for batch in batches} == {4, 6, 10}
    assert [stream[step].continues for step in (0, 1, len(stream))] == [False, True, False]
