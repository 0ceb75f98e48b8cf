"""Fitting a small transformer."""

from contextlib import ExitStack

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from lmgraft.jobs.classic.material import Material
from lmgraft.jobs.classic.networks import SOFTMAX_SAMPLES, fit_network, step_scale, suitable_dropout
from lmgraft.jobs.classic.options import TrainOptions
from lmgraft.models.blueprint import Blueprint
from lmgraft.models.loading import load_pretrained
from lmgraft.models.pretrained import Pretrained
from lmgraft.models.rows import mean_of_pieces
from lmgraft.models.tied import locked_dropout
from lmgraft.models.transformer import new_transformer
from lmgraft.training.batches import Batch, Windows
from lmgraft.training.history import History
from lmgraft.training.run import Run
from lmgraft.training.sampled_softmax import SampledSoftmax

RATE = 2e-3  # at a width of 256
TOKENS_A_STEP = 1024
DROPOUT = 0.5  # of the recurrent model's, as it acts in more places


def fit_transformer(
    blueprint: Blueprint, material: Material, options: TrainOptions, run: Run
) -> tuple[PreTrainedModel, History]:
    network = _first_network(blueprint, material).to(run.device)
    softmax = SampledSoftmax.of_stream(material.train, material.tokenizer.size, SOFTMAX_SAMPLES, run.device)
    dropout = DROPOUT * suitable_dropout(len(material.train)) if options.dropout is None else options.dropout
    core, length = network.base_model, network.config.max_position_embeddings
    batch_size = max(1, TOKENS_A_STEP * step_scale(material, run) // length)

    def loss(module: nn.Module, batch: Batch) -> Tensor:
        listed = softmax.draw(batch.targets.flatten().to(run.device))
        hidden = core(batch.inputs.to(run.device), use_cache=False).last_hidden_state.flatten(0, 1)
        logits = functional.linear(hidden, core.embed_tokens.weight.index_select(0, listed.tokens)).float()
        return functional.cross_entropy(logits + listed.log_weights, listed.targets)

    def drop(module: nn.Module, inputs: tuple, output: Tensor) -> Tensor:
        return locked_dropout(output, dropout, module.training)

    # Llama has no dropout of its own on what joins the residual stream.
    dropped = [core.embed_tokens, *(part for layer in core.layers for part in (layer.self_attn.o_proj, layer.mlp))]
    with ExitStack() as hooks:
        for part in dropped:
            hooks.enter_context(part.register_forward_hook(drop))
        history = fit_network(
            network,
            Windows(material.train, batch_size=batch_size, length=length, seed=run.seed),
            loss,
            Pretrained(name="", network=network, tokenizer=material.tokenizer).log_probs,  # type: ignore[arg-type]
            material,
            run,
            usual_rate=RATE * (256 / network.config.hidden_size) ** 0.5,
            chosen_rate=options.learning_rate,
        )
    return network, history


@torch.no_grad()
def _first_network(blueprint: Blueprint, material: Material) -> PreTrainedModel:
    if material.earlier is None:
        return new_transformer(blueprint, material.tokenizer.size)
    network = load_pretrained(str(material.earlier)).network
    if material.spellings:
        added = mean_of_pieces(network.get_input_embeddings().weight, material.spellings)
        network.resize_token_embeddings(material.tokenizer.size, mean_resizing=False).weight[-len(added) :] = added
    return network
