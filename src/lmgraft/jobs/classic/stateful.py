"""Fitting the feed-forward model and the AWD-LSTM, which both carry a state from one window to the next."""

import math
from statistics import fmean

import torch
from torch import Tensor, nn
from torch.nn import functional

from lmgraft.jobs.classic.material import Material
from lmgraft.jobs.classic.networks import SOFTMAX_SAMPLES, fit_network, step_scale, suitable_dropout
from lmgraft.jobs.classic.options import TrainOptions
from lmgraft.models.blueprint import Blueprint
from lmgraft.models.lstm import Memory, Recurrent
from lmgraft.models.rows import mean_of_pieces
from lmgraft.models.saved import load_neural, new_network
from lmgraft.models.tied import Neural, TiedNetwork
from lmgraft.training.batches import Batch, ContiguousBatches
from lmgraft.training.history import History
from lmgraft.training.run import Run
from lmgraft.training.sampled_softmax import SampledSoftmax

RATES = {"lstm": 6e-3, "feedforward": 3e-3}  # at a width of 256
LENGTHS = (16, 24, 32, 32, 40, 48)  # few, as a CPU compiles a kernel for each shape
WEIGHT_DROPOUT, TOKEN_DROPOUT = 1.25, 0.25  # beside the locked dropout, in the proportions of Merity et al.
ACTIVATION_PENALTY, CHANGE_PENALTY = 2.0, 1.0  # their α and β
MOST_OWN_TOKENS = 0.25  # the share of inputs that scheduled sampling comes to draw from the model
STEEPNESS = 10


def fit_stateful(blueprint: Blueprint, material: Material, options: TrainOptions, run: Run) -> tuple[Neural, History]:
    softmax = SampledSoftmax.of_stream(material.train, material.tokenizer.size, SOFTMAX_SAMPLES, run.device)
    network = _first_network(blueprint, material, softmax.frequencies.log(), run.device)
    dropout = suitable_dropout(len(material.train)) if options.dropout is None else options.dropout
    network.dropout = dropout
    if isinstance(network, Recurrent):
        network.weight_dropout, network.token_dropout = WEIGHT_DROPOUT * dropout, TOKEN_DROPOUT * dropout
    model, loss = Neural(material.tokenizer, network), CarriedLoss(network, softmax)
    batch_size = (32 if len(material.train) > 100_000 else 16) * step_scale(material, run)
    history = fit_network(
        network,
        ContiguousBatches(material.train, batch_size=batch_size, lengths=LENGTHS, seed=run.seed),
        loss,
        model.log_probs,
        material,
        run,
        usual_rate=RATES[blueprint.kind] * min(1, 256 / network.table.shape[1]) ** 0.5,
        chosen_rate=options.learning_rate,
        before_step=loss.schedule_sampling if options.scheduled_sampling else None,
    )
    return model, history


def _first_network(blueprint: Blueprint, material: Material, prior: Tensor, device: torch.device) -> TiedNetwork:
    if material.earlier is None:
        network = new_network(blueprint, len(prior)).to(device)
        network.bias.data = prior
        return network
    network = load_neural(material.earlier, blueprint, device).network
    if material.spellings:
        table, bias = network.table.data, network.bias.data
        network.table = nn.Parameter(torch.cat([table, mean_of_pieces(table, material.spellings)]))
        network.bias = nn.Parameter(torch.cat([bias, prior[len(bias) :] + (bias - prior[: len(bias)]).median()]))
    return network


class CarriedLoss:
    """The loss of one batch after another. The state passes between them, and the gradient does not."""

    def __init__(self, network: TiedNetwork, softmax: SampledSoftmax) -> None:
        self.network, self.softmax = network, softmax
        self.state: Memory | None = None
        self.own_share = 0.0

    def schedule_sampling(self, done: float) -> None:
        """The share of true inputs decays as an inverse sigmoid (Bengio et al. 2015)."""
        self.own_share = MOST_OWN_TOKENS / (1 + math.exp(STEEPNESS * (0.5 - done)))

    def __call__(self, module: nn.Module, batch: Batch) -> Tensor:
        network, ids = self.network, batch.ids.to(self.network.table.device)
        state = self.state if batch.continues else None
        inputs = with_own_tokens(network, ids[:, :-1], state, self.own_share) if self.own_share else ids[:, :-1]
        penalty: Tensor | float = 0.0
        if isinstance(network, Recurrent):
            outputs, self.state = network.read(inputs, state)
            features = network.features(outputs)
            penalty = (
                ACTIVATION_PENALTY * outputs.square().mean() + CHANGE_PENALTY * outputs.diff(dim=1).square().mean()
            )
        else:
            features, self.state = network(inputs, state)
        listed = self.softmax.draw(ids[:, 1:].flatten())
        logits = network.logits(features.flatten(0, 1), listed.tokens) + listed.log_weights
        # A token weighs the same in a short window as in a long one.
        return (functional.cross_entropy(logits, listed.targets) + penalty) * inputs.shape[1] / fmean(LENGTHS)


def with_own_tokens(network: TiedNetwork, inputs: Tensor, state: Memory | None, share: float) -> Tensor:
    """`inputs`, with this share replaced by what the network draws after the tokens before, replaced ones included."""
    inputs, own = inputs.clone(), torch.rand(inputs.shape, device=inputs.device) < share
    network.eval()
    with torch.no_grad():
        for at in range(1, inputs.shape[1]):
            hidden, state = network(inputs[:, at - 1, None], state)
            if (drawing := own[:, at]).any():
                cumulative = network.logits(hidden[drawing, 0]).softmax(-1).cumsum(-1)
                drawn = torch.searchsorted(cumulative, torch.rand_like(cumulative[:, :1]) * cumulative[:, -1:])
                inputs[drawing, at] = drawn[:, 0]
    network.train()
    torch.clear_autocast_cache()  # it holds copies of the weights that were made without a gradient
    return inputs
