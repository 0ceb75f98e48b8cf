"""Training a prepared graft."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path

import torch
from safetensors.numpy import load_file, save_file

from lmgraft.jobs.grafting.backbone import Backbone, decoder_layers
from lmgraft.jobs.grafting.graft import Graft, WhitenedHead
from lmgraft.jobs.grafting.losses.prediction import Loss
from lmgraft.jobs.grafting.losses.synthetic import InstructionsLoss, SyntheticLoss
from lmgraft.jobs.grafting.losses.translation import translator_of, with_best_ways
from lmgraft.jobs.grafting.mixture import Stages, mixture_of
from lmgraft.jobs.grafting.objective import Objective
from lmgraft.jobs.grafting.recipe import Recipe
from lmgraft.jobs.grafting.setup import Prepared
from lmgraft.jobs.grafting.vocabulary import target_tokenizer
from lmgraft.models.pretrained import Pretrained, begin_token
from lmgraft.models.translator import Translator
from lmgraft.training.checkpoints import Checkpoints
from lmgraft.training.history import History
from lmgraft.training.loop import Group, Schedule, fit
from lmgraft.training.run import Run
from lmgraft.training.sharding import sharded


def train(
    base: Pretrained, backbone: Backbone, prepared: Prepared, recipe: Recipe, run: Run, checkpoints: Path
) -> History:
    """Every process of the run does this. The base model's network, which is the backbone, is changed in place."""
    torch.manual_seed(run.seed)
    run = replace(run, steps=recipe.fixed_steps)
    changes = recipe.backbone == "full" or run.world.shards
    frozen = backbone.frozen_copy(run.precision if changes else None) if recipe.share_of("replay", "replies") else None
    backbone.unfreeze(recipe.backbone, recipe.lora_rank, recipe.trained_layers)
    backbone.release_embeddings()
    with sharded(backbone, decoder_layers, run) as working:
        if recipe.gradient_checkpointing:
            working.recompute_layers()
        graft = Graft(working, prepared.inputs, prepared.head)
        model = replace(base, tokenizer=target_tokenizer(base, prepared.vocabulary))
        begin = begin_token(model.tokenizer)
        objective = Objective(graft, (frozen or backbone).forward, prepared, recipe.context, begin, run)
        stages = Stages(mixture_of(prepared, recipe, begin, run), _maker(model, graft, prepared, run, checkpoints))
        return fit(
            objective,
            stages,
            lambda module, batch: module(batch),
            micro_batches=lambda batches: batches,
            validate=objective.validate,
            schedule=Schedule(
                stage="Training",
                groups=_groups(graft, recipe),
                epochs=recipe.epochs or 0,
                checks=recipe.validations,
                patience=None,
                warm_up=recipe.warmup,
                decay=recipe.decay,
                largest_gradient=recipe.max_grad_norm,
            ),
            run=run,
            before_step=stages.advance,
            checkpoints=Checkpoints(checkpoints, run),
        )


def _maker(
    model: Pretrained, graft: Graft, prepared: Prepared, run: Run, checkpoints: Path
) -> Callable[[int, Loss], Loss]:
    """Each process makes the same synthetic text. Shards cannot generate, so they take the phrase table's drafts."""

    @cache
    def translator() -> Translator:
        found = translator_of(prepared)
        assert found
        return with_best_ways(model, found, [] if run.world.shards else prepared.choosing)

    def make(number: int, loss: Loss) -> Loss:
        assert isinstance(loss, SyntheticLoss)
        if (path := checkpoints / f"synthetic-{number}.safetensors").exists():
            sequences = load_file(path)["sequences"]
        else:
            run.announce("Translating text to train on")
            with ExitStack() as stack:
                if not run.world.shards:
                    stack.enter_context(graft.as_network())
                    stack.enter_context(graft.backbone.reading(run))
                elif isinstance(loss, InstructionsLoss):
                    loss = replace(loss, passages=[])
                sequences = loss.made(model, translator(), len(prepared.losses[0].sequence(0)) - 1)
            if run.world.is_main:
                save_file({"sequences": sequences}, path.with_suffix(".part"))
                path.with_suffix(".part").replace(path)
        # Where little survived, it is read no more often than other text.
        return replace(loss, sequences=sequences, share=loss.share * min(1, len(sequences) / loss.expected))

    return make


def _groups(graft: Graft, recipe: Recipe) -> list[Group]:
    """Checkpoints know the parameters by this order."""
    inputs, head = graft.inputs, graft.head.embeddings if isinstance(graft.head, WhitenedHead) else graft.head
    rates = [
        (graft.backbone.parameters(), recipe.learning_rate),
        ([inputs.deltas], recipe.embedding_rate),
        ([inputs.translation], recipe.translation_rate),
    ]
    if head is not inputs:
        rates += [([head.deltas], recipe.head_rate), ([head.translation], recipe.head_translation_rate)]
    if isinstance(graft.head, WhitenedHead):
        rates.append(([graft.head.bias], recipe.bias_rate))
    groups = (Group([each for each in parameters if each.requires_grad], rate) for parameters, rate in rates)
    return [group for group in groups if group.parameters]
