"""Training a prepared graft."""

from pathlib import Path

import torch

from lmgraft.jobs.grafting.core import Core, decoder_layers
from lmgraft.jobs.grafting.footprint import Layout
from lmgraft.jobs.grafting.graft import Graft
from lmgraft.jobs.grafting.mixture import Mixture, Stages
from lmgraft.jobs.grafting.objective import Objective
from lmgraft.jobs.grafting.outcome import Plan
from lmgraft.jobs.grafting.prepared import Prepared
from lmgraft.jobs.grafting.rates import factors, parameter_groups
from lmgraft.jobs.grafting.vocabulary import target_tokenizer
from lmgraft.models.hardware import PRECISIONS
from lmgraft.models.pretrained import Pretrained, begin_token
from lmgraft.training.checkpoints import Checkpoints
from lmgraft.training.history import History
from lmgraft.training.loop import Schedule, fit
from lmgraft.training.run import Run
from lmgraft.training.sharding import sharded
from lmgraft.training.shortlist import Shortlists

SHORTLIST = 2000
CHECKS = 4  # validations after the first, at least
WARM_UP = 0.05  # of the run
LARGEST_GRADIENT = 1.0
TRAINING = "Training"


def train(
    source: Pretrained,
    core: Core,
    prepared: Prepared,
    layout: Layout,
    run: Run,
    *,
    learning_rate: float | None = None,
    checkpoints: Path | None = None,
    checks: int = CHECKS,
) -> tuple[Plan, History]:
    """Every process of the run does this. The source's network, which is the graft's core, is changed in place."""
    torch.manual_seed(run.seed)
    core_rate = core.unfreeze(layout.core)
    core.release_embeddings()
    with sharded(core, decoder_layers, run) as working_core:
        if layout.checkpointing:
            working_core.recompute_layers()
        graft = Graft(working_core, prepared.inputs, prepared.head)
        groups = parameter_groups(graft, core_rate, factors(prepared.choice, plain=prepared.plain), learning_rate)
        objective = Objective(
            graft, prepared, layout.context, begin_token(target_tokenizer(source, prepared.vocabulary)), run
        )
        state = {name: tensor for loss in prepared.losses for name, tensor in loss.state.items()}
        stages = Stages(mixture_of(prepared, layout, run, objective.begin))
        history = fit(
            objective,
            stages,
            lambda module, batch: module(batch),
            parts=lambda parts: parts,
            validate=objective.validate,
            schedule=Schedule(
                stage=TRAINING,
                groups=groups,
                passes=prepared.choice.passes,
                checks=checks,
                warm_up=WARM_UP,
                largest_gradient=LARGEST_GRADIENT,
            ),
            run=run,
            before_step=stages.advance,
            checkpoints=Checkpoints(checkpoints, run, state) if checkpoints else None,
        )
    plan = Plan(
        vocabulary=prepared.choice.mode,
        reason=prepared.choice.reason,
        vocabulary_size=len(prepared.vocabulary.tokenizer),
        source_vocabulary_size=source.tokenizer.size,
        core=layout.core,
        context=len(prepared.losses[0].sequence(0)) - 1,
        batch_size=layout.batch_size,
        gradient_accumulation=layout.accumulation,
        gradient_checkpointing=layout.checkpointing,
        learning_rate=groups[0].learning_rate,
        keep_share=prepared.share_of("kept"),
        chat_share=prepared.share_of("chat"),
        replay_share=prepared.share_of("replay"),
        parallel_share=prepared.share_of("parallel"),
        device=str(run.device),
        processes=run.world.size,
        precision=precision_name(run),
    )
    return plan, history


def precision_name(run: Run) -> str:
    return next(name for name, dtype in PRECISIONS.items() if dtype == run.precision)


def mixture_of(prepared: Prepared, layout: Layout, run: Run, begin: int | None = None) -> Mixture:
    return Mixture(
        losses=prepared.losses,
        shortlists=Shortlists(prepared.frequencies.cpu(), SHORTLIST),
        batch_size=layout.batch_size,
        parts=layout.accumulation,
        begin=begin,
        seed=run.seed,
        world=run.world,
    )
