"""Fitting a model of any kind, and writing its folder."""

import math
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import nn

from lmgraft.jobs.classic.material import Material
from lmgraft.jobs.classic.options import TrainOptions
from lmgraft.jobs.classic.stateful import fit_stateful
from lmgraft.models.blueprint import Blueprint, write_blueprint
from lmgraft.models.saved import save_counts, save_neural
from lmgraft.training.history import History
from lmgraft.training.run import Run

SAVING_SECONDS = 0.5


@dataclass(frozen=True, kw_only=True)
class Fitted:
    blueprint: Blueprint
    material: Material
    parameters: int
    bits_per_byte: float  # of the validation text
    history: History | None


def fit_and_save(blueprint: Blueprint, material: Material, options: TrainOptions, run: Run, folder: Path) -> Fitted:
    torch.manual_seed(run.seed)
    fitted = (_ngram if blueprint.kind == "ngram" else _network)(blueprint, material, options, run, folder)
    write_blueprint(fitted.blueprint, folder)
    return fitted


def _ngram(blueprint: Blueprint, material: Material, options: TrainOptions, run: Run, folder: Path) -> Fitted:
    from lmgraft.jobs.classic.ngram import fit_counts, save_arpa

    run.announce("Counting")
    counted = fit_counts(blueprint, material)
    run.announce("Saving the model")
    save_counts(material.tokenizer, counted.counts, folder)
    if options.arpa:
        save_arpa(counted, folder)
    nats = -counted.model.log_probs(material.validation[1:]).sum().item()
    return Fitted(
        blueprint=counted.blueprint,
        material=material,
        parameters=sum(len(grams.keys) for grams in counted.counts.levels),
        bits_per_byte=nats / math.log(2) / material.validation_bytes,
        history=None,
    )


def _network(blueprint: Blueprint, material: Material, options: TrainOptions, run: Run, folder: Path) -> Fitted:
    network: nn.Module
    if blueprint.kind == "transformer":  # transformers takes seconds to import
        from lmgraft.jobs.classic.transformer import fit_transformer
        from lmgraft.models.transformer import save_transformer

        network, history = fit_transformer(blueprint, material, options, run.reserve(SAVING_SECONDS))
        save_transformer(network, material.tokenizer, folder)
    else:
        model, history = fit_stateful(blueprint, material, options, run.reserve(SAVING_SECONDS))
        save_neural(model, folder)
        network = model.network
    return Fitted(
        blueprint=blueprint,
        material=material,
        parameters=sum(parameter.numel() for parameter in network.parameters()),
        bits_per_byte=history.best.validation,
        history=history,
    )
