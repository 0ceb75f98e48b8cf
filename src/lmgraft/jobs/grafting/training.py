"""Training a prepared graft."""

from pathlib import Path

import torch

from lmgraft.jobs.grafting.core import Core, decoder_layers
from lmgraft.jobs.grafting.footprint import Layout
from lmgraft.jobs.grafting.graft import Graft, WhitenedHead
from lmgraft.jobs.grafting.mixture import Mixture, Stages
from lmgraft.jobs.grafting.objective import Objective
from lmgraft.jobs.grafting.outcome import Plan
from lmgraft.jobs.grafting.prepared import Prepared
from lmgraft.jobs.grafting.vocabulary import target_tokenizer
from lmgraft.models.hardware import PRECISIONS
from lmgraft.models.pretrained import Pretrained, begin_token
from lmgraft.training.checkpoints import Checkpoints
from lmgraft.training.history import History
from lmgraft.training.loop import Group, Schedule, fit
from lmgraft.training.run import Run
from lmgraft.training.sharding import sharded
from lmgraft.training.shortlist import Shortlists

SHORTLIST = 2000
CHECKS = 4  # validations after the first, at least
WARM_UP = 0.05  # of the run
LARGEST_GRADIENT = 1.0
ROW_RATE = 0.012  # of the size of a typical entry
HEAD_RATE = 1.5e-3
BIAS_RATE = 1e-2
UNGUIDED_CORE, UNGUIDED_HEAD = 0.3, 0.4  # of their rates: such a graft has more to lose
MEANING_RATE = 1e-4  # of a translation layer between embeddings of one size, which starts where it should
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
        groups = parameter_groups(graft, core_rate, guided=prepared.choice.guided, chosen_rate=learning_rate)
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


def parameter_groups(graft: Graft, core_rate: float, *, guided: bool, chosen_rate: float | None) -> list[Group]:
    """A rate for each part. One that the user chose is the core's, or else the input rows'; the rest keep in step."""
    core = [parameter for parameter in graft.core.parameters() if parameter.requires_grad]
    rates = [(core, core_rate * (1 if guided else UNGUIDED_CORE))] if core else []
    gentle = 1 if guided else UNGUIDED_HEAD
    for part in dict.fromkeys([graft.inputs, graft.head]):
        rows = part.rows if isinstance(part, WhitenedHead) else part
        rate = gentle * HEAD_RATE if isinstance(part, WhitenedHead) else ROW_RATE * rows.base.std().item()
        rates.append(([rows.own], rate))
        if rows.translation.requires_grad:
            usual = rate / 2 if isinstance(part, WhitenedHead) else 2 * rate
            rates.append(([rows.translation], MEANING_RATE if (graft.inputs.paces < 1).any() else usual))
        if isinstance(part, WhitenedHead):
            rates.append(([part.bias], gentle * BIAS_RATE))
    factor = 1 if chosen_rate is None else chosen_rate / rates[0][1]
    return [Group(parameters, factor * rate) for parameters, rate in rates]
