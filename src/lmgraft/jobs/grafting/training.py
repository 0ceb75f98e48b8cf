"""Training a prepared graft."""

from pathlib import Path

import torch

from lmgraft.jobs.grafting.core import Core, decoder_layers
from lmgraft.jobs.grafting.footprint import Layout
from lmgraft.jobs.grafting.graft import Graft, WhitenedHead
from lmgraft.jobs.grafting.losses.distillation import DistillationLoss
from lmgraft.jobs.grafting.mixture import Mixture
from lmgraft.jobs.grafting.objective import Objective
from lmgraft.jobs.grafting.outcome import Plan
from lmgraft.jobs.grafting.prepared import Prepared
from lmgraft.models.pretrained import Pretrained
from lmgraft.training.checkpoints import Checkpoints
from lmgraft.training.history import History
from lmgraft.training.loop import Group, Schedule, fit
from lmgraft.training.run import Run
from lmgraft.training.sharding import sharded
from lmgraft.training.shortlist import Shortlists

SHORTLIST = 2000
ROW_RATE = 0.012  # of the size of a typical entry
HEAD_RATE = 1.5e-3
BIAS_RATE = 1e-2
UNGUIDED_RATE = 0.6  # of the rates above: such a graft has more to lose, and single tokens are noisier targets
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
    checks: int = Schedule.checks,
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
        objective, first = Objective(graft, prepared, layout.context, run), prepared.losses[0]
        state = {"distillation_weight": first.weight} if isinstance(first, DistillationLoss) else {}
        history = fit(
            objective,
            mixture_of(prepared, layout, run),
            lambda module, batch: module(batch),
            parts=lambda parts: parts,
            validate=objective.validate,
            schedule=Schedule(stage=TRAINING, groups=groups, passes=prepared.choice.passes, checks=checks),
            run=run,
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
        keep_share=prepared.kept_share,
        chat_share=prepared.chat_share,
        device=str(run.device),
        processes=run.world.size,
        precision=precision_name(run),
    )
    return plan, history


def precision_name(run: Run) -> str:
    return "bf16" if run.precision == torch.bfloat16 else "fp32"


def mixture_of(prepared: Prepared, layout: Layout, run: Run) -> Mixture:
    return Mixture(
        losses=prepared.losses,
        shortlists=Shortlists(prepared.frequencies.cpu(), SHORTLIST),
        batch_size=layout.batch_size,
        parts=layout.accumulation,
        seed=run.seed,
        world=run.world,
    )


def parameter_groups(graft: Graft, core_rate: float, *, guided: bool, chosen_rate: float | None) -> list[Group]:
    """A rate for each part. One that the user chose is the core's, or else the input rows'; the rest keep in step."""
    core = [parameter for parameter in graft.core.parameters() if parameter.requires_grad]
    rates = [(core, core_rate)] if core else []
    for part in dict.fromkeys([graft.inputs, graft.head]):
        if isinstance(part, WhitenedHead):
            rates += [([part.rows.own], HEAD_RATE), ([part.rows.translation], HEAD_RATE / 2), ([part.bias], BIAS_RATE)]
        else:
            rate = ROW_RATE * part.base.std().item()
            rates += [([part.own], rate), ([part.translation], 2 * rate)]
    factor = (1 if guided else UNGUIDED_RATE) if chosen_rate is None else chosen_rate / rates[0][1]
    return [Group(parameters, factor * rate) for parameters, rate in rates]
