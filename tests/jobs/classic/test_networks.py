import numpy as np
import pytest
import torch

from lmgraft.jobs.classic.stateful import MOST_OWN_TOKENS, CarriedLoss, with_own_tokens
from lmgraft.models.feedforward import FeedForward
from lmgraft.models.lstm import Recurrent
from lmgraft.training.batches import Batch
from lmgraft.training.loop import Group, Schedule, fit
from lmgraft.training.run import Run
from lmgraft.training.sampled_softmax import SampledSoftmax


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_a_feedforward_model_sees_its_window_and_no_more():
    network, ids = FeedForward(20, width=8, context=3).eval(), torch.arange(1, 11)[None]
    changed = (network(ids)[0] != network(ids.masked_fill(ids == 4, 15))[0]).any(-1)[0]
    assert changed.nonzero()[:, 0].tolist() == [3, 4, 5]


@pytest.mark.parametrize("regulariser", ["dropout", "weight_dropout", "token_dropout"])
def test_each_dropout_acts_in_training_alone(regulariser):
    network, ids = Recurrent(20, width=16, layers=2, **{regulariser: 0.5}), torch.arange(20)[None]
    assert not torch.equal(network(ids)[0], network(ids)[0])
    assert torch.equal(network.eval()(ids)[0], network(ids)[0])


def test_dropped_recurrent_weights_get_no_gradient():
    network = Recurrent(20, width=32, weight_dropout=0.25)
    network.read(torch.arange(20)[None], None)[0].square().sum().backward()
    assert (network.lstm.weight_hh_l0.grad == 0).float().mean().item() == pytest.approx(0.25, abs=0.03)
    assert network.lstm.weight_ih_l0.grad.all()


def test_the_state_is_carried_only_where_the_rows_continue():
    network, ids = Recurrent(20, width=8), torch.arange(18).view(2, 9)
    loss = CarriedLoss(network, SampledSoftmax.of_stream(np.arange(20), 20, 600, torch.device("cpu")))
    loss(network, Batch(ids[:, :5]))
    loss(network, Batch(ids[:, 4:], continues=True))
    assert torch.allclose(loss.state.cell, network(ids[:, :-1])[1].cell, atol=1e-6)
    loss(network, Batch(ids[:, 4:]))
    assert torch.allclose(loss.state.cell, network(ids[:, 4:-1])[1].cell, atol=1e-6)


def test_scheduled_sampling_feeds_a_growing_share_of_the_models_own_tokens():
    network = Recurrent(20, width=8)
    network.bias.data[7] = 50
    mixed = with_own_tokens(network, torch.ones(100, 21, dtype=torch.long), None, 0.3)
    assert mixed.unique().tolist() == [1, 7]
    assert (mixed[:, 1:] == 7).float().mean().item() == pytest.approx(0.3, abs=0.03)
    loss, shares = CarriedLoss(network, None), []
    for done in (0, 0.5, 1):
        loss.schedule_sampling(done)
        shares.append(loss.own_share / MOST_OWN_TOKENS)
    assert shares == pytest.approx([0, 0.5, 1], abs=0.01)


def test_averaged_weights_lie_nearer_the_optimum_of_a_noisy_loss():
    def distance(averaged):
        torch.manual_seed(0)
        module = torch.nn.Linear(200, 1, bias=False)
        module.weight.data += 1
        fit(
            module,
            torch.randn(300, 200),
            lambda module, noise: (module.weight - noise).square().sum(),
            validate=lambda: module.weight.norm().item(),
            schedule=Schedule(stage="", groups=[Group([module.weight], 0.3)], epochs=1, decay=0.01, averaged=averaged),
            run=Run(),
        )
        return module.weight.norm().item()

    assert distance(True) < 0.85 * distance(False)
