"""Training a prepared graft, and folding it into an ordinary model."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from lmgraft.jobs.grafting.core import decoder_layers
from lmgraft.jobs.grafting.footprint import Layout
from lmgraft.jobs.grafting.graft import Graft
from lmgraft.jobs.grafting.lessons import SHORTLIST, Lessons, parameter_groups
from lmgraft.jobs.grafting.outcome import CurvePoint, Plan, Training
from lmgraft.jobs.grafting.prepared import Prepared
from lmgraft.jobs.grafting.syllabus import Aside, Syllabus
from lmgraft.jobs.grafting.vocabulary import Vocabulary, fit_vocabulary, move_token_ids, target_tokenizer
from lmgraft.models.pretrained import Pretrained
from lmgraft.training.batches import Windows
from lmgraft.training.checkpoints import Checkpoints
from lmgraft.training.history import History
from lmgraft.training.loop import Schedule, fit
from lmgraft.training.run import Run
from lmgraft.training.sharding import sharded
from lmgraft.training.shortlist import Shortlists

PROBE_TOKENS = 64
TRAINING = "Training"


@dataclass(frozen=True, kw_only=True)
class Folded:
    model: Pretrained
    probe: Tensor  # a few tokens, and what the graft made of them before it was folded
    probe_log_probs: Tensor


@dataclass(frozen=True, kw_only=True)
class Transferred(Folded):
    plan: Plan
    training: Training


def train(
    source: Pretrained,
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
    facts, core = prepared.facts, prepared.graft.core
    core_rate = core.unfreeze(layout.core)
    core.release_rows()
    with sharded(core, decoder_layers, run) as working_core:
        if layout.checkpointing:
            working_core.recompute_layers()
        graft = Graft(working_core, prepared.graft.inputs, prepared.graft.head)
        groups = parameter_groups(graft, core_rate, guided=facts.choice.guided, chosen_rate=learning_rate)
        lessons = Lessons(
            graft,
            prepared.pilot,
            prepared.validation,
            validation_bytes=facts.validation_bytes,
            context=layout.context,
            guided=facts.choice.guided,
            world=run.world,
        )
        history = fit(
            lessons,
            syllabus_of(prepared, layout, run),
            lambda module, lesson: module(lesson),
            parts=lambda parts: parts,
            validate=lessons.validate,
            schedule=Schedule(stage=TRAINING, groups=groups, passes=facts.choice.passes, checks=checks),
            run=run,
            checkpoints=Checkpoints(checkpoints, run, {"trust": lessons.trust}) if checkpoints else None,
        )
    plan = Plan(
        vocabulary=facts.choice.mode,
        reason=facts.choice.reason,
        vocabulary_size=len(prepared.vocabulary.tokenizer),
        source_vocabulary_size=source.tokenizer.size,
        core=layout.core,
        context=facts.length,
        batch_size=layout.rows,
        gradient_accumulation=layout.accumulation,
        gradient_checkpointing=layout.checkpointing,
        learning_rate=groups[0].learning_rate,
        keep_share=facts.kept_share,
        chat_share=facts.chat_share,
        device=str(run.device),
        processes=run.world.size,
        precision=precision_name(run),
    )
    return plan, history


def precision_name(run: Run) -> str:
    return "bf16" if run.precision == torch.bfloat16 else "fp32"


def syllabus_of(prepared: Prepared, layout: Layout, run: Run) -> Syllabus:
    facts, asides = prepared.facts, []
    if (kept := prepared.kept) is not None:
        enough = kept if len(kept) > facts.length else np.resize(kept, facts.length + 1)
        windows = Windows(enough, batch_size=1, length=facts.length, seed=run.seed)
        asides.append(Aside(lambda number: windows[number].ids[0], facts.kept_share))
    if facts.chat_share:
        shuffled = torch.from_numpy(np.random.default_rng(run.seed).permutation(prepared.chat))
        asides.append(Aside(lambda number: shuffled[number % len(shuffled)].long(), facts.chat_share))
    return Syllabus(
        Windows(prepared.corpus, batch_size=1, length=facts.length, seed=run.seed),
        asides,
        Shortlists(prepared.pilot.frequencies, SHORTLIST),
        rows=layout.rows,
        parts=layout.accumulation,
        world=run.world,
    )


def fold_graft(source: Pretrained, graft: Graft, vocabulary: Vocabulary, text: Tensor) -> Folded:
    """The probe is cut from the tokens of `text`, after the start token."""
    probe = text[: min(PROBE_TOKENS, source.positions // 2) + 1]
    probe_log_probs = graft.log_probs(probe.to(source.network.device)).cpu()
    for config in (source.network.config, source.network.generation_config):
        move_token_ids(config, vocabulary)
    model = replace(source, network=graft.fold(), tokenizer=target_tokenizer(source, vocabulary))
    return Folded(model=model, probe=probe[1:], probe_log_probs=probe_log_probs)


def fold(source: Pretrained, prepared: Prepared, plan: Plan, history: History) -> Transferred:
    return Transferred(
        **vars(fold_graft(source, prepared.graft, prepared.vocabulary, prepared.validation)),
        plan=plan,
        training=Training(
            steps=history.step,
            tokens=history.step * plan.batch_size * plan.context,
            stop=history.stop,
            curve=[CurvePoint(step=p.step, seconds=p.seconds, bits_per_byte=p.validation) for p in history.points],
            untouched_bits_per_byte=prepared.facts.untouched_bits_per_byte,
            bits_per_byte=history.best.validation,
            fell_back=False,
        ),
    )


def fall_back(transferred: Transferred, source: Pretrained) -> Transferred:
    """The untouched `source` in place of a result that is worse, with the record of what was tried."""
    vocabulary = fit_vocabulary(source.tokenizer.backend, [], mode="keep", size=0)
    model = replace(source, tokenizer=target_tokenizer(source, vocabulary))
    probe = torch.tensor(model.tokenizer.encode(transferred.model.tokenizer.decode(transferred.probe.tolist())))
    plan, training = transferred.plan, transferred.training
    reason = f"First choice, {plan.vocabulary}: {plan.reason} That did not beat the untouched model."
    return Transferred(
        model=model,
        probe=probe,
        probe_log_probs=model.log_probs(probe),
        plan=replace(plan, vocabulary="keep", vocabulary_size=model.tokenizer.size, reason=reason),
        training=replace(training, bits_per_byte=training.untouched_bits_per_byte, fell_back=True),
    )
