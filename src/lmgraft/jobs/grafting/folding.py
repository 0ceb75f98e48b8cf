"""Folding a trained graft into an ordinary model."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from lmgraft.jobs.grafting.core import Core
from lmgraft.jobs.grafting.export import MERGING, exact_log_probs, require_same
from lmgraft.jobs.grafting.graft import Graft
from lmgraft.jobs.grafting.outcome import CurvePoint, Plan, Training
from lmgraft.jobs.grafting.prepared import Prepared
from lmgraft.jobs.grafting.vocabulary import Vocabulary, fit_vocabulary, move_token_ids, target_tokenizer
from lmgraft.models.loading import is_packed, unpacked
from lmgraft.models.pretrained import Pretrained
from lmgraft.training.history import History

PROBE_TOKENS = 64


@dataclass(frozen=True, kw_only=True)
class Folded:
    model: Pretrained
    probe: Tensor  # a few tokens, and what the graft made of them with its adapters merged
    probe_log_probs: Tensor


@dataclass(frozen=True, kw_only=True)
class Transferred(Folded):
    plan: Plan
    training: Training


def fold_graft(source: Pretrained, graft: Graft, vocabulary: Vocabulary, text: Tensor) -> Folded:
    """The probe is cut from the tokens of `text`, after the start token."""
    probe = text[: min(PROBE_TOKENS, source.positions // 2) + 1]
    trained = graft.log_probs(probe.to(source.network.device)).cpu()
    rounded = torch.bfloat16 if is_packed(source.network.config) else source.network.dtype  # unpacking rounds
    graft.core.fold()
    probe_log_probs = graft.log_probs(probe.to(source.network.device)).cpu()
    require_same("merging the adapters changed the model", trained, probe_log_probs, rounded, MERGING)
    for config in (source.network.config, source.network.generation_config):
        move_token_ids(config, vocabulary)
    model = replace(source, network=graft.fold(), tokenizer=target_tokenizer(source, vocabulary))
    return Folded(model=model, probe=probe[1:].cpu(), probe_log_probs=probe_log_probs)


def fold(source: Pretrained, core: Core, prepared: Prepared, plan: Plan, history: History) -> Transferred:
    return Transferred(
        **vars(
            fold_graft(source, Graft(core, prepared.inputs, prepared.head), prepared.vocabulary, prepared.validation)
        ),
        plan=plan,
        training=Training(
            steps=history.step,
            tokens=history.step * plan.batch_size * plan.context,
            stop=history.stop,
            curve=[CurvePoint(step=p.step, seconds=p.seconds, bits_per_byte=p.validation) for p in history.points],
            untouched_bits_per_byte=prepared.choice.untouched_bits_per_byte,
            bits_per_byte=history.best.validation,
            fell_back=False,
        ),
    )


def fall_back(transferred: Transferred, source: Pretrained) -> Transferred:
    """The untouched `source` in place of a result that is worse, with the record of what was tried."""
    vocabulary = fit_vocabulary(source.tokenizer.backend, [], mode="keep", size=0)
    model = replace(source, network=unpacked(source.network), tokenizer=target_tokenizer(source, vocabulary))
    probe = torch.tensor(model.tokenizer.encode(transferred.model.tokenizer.decode(transferred.probe.tolist())))
    plan, training = transferred.plan, transferred.training
    reason = f"First choice, {plan.vocabulary}: {plan.reason} That did not beat the untouched model."
    return Transferred(
        model=model,
        probe=probe,
        probe_log_probs=exact_log_probs(model, probe),
        plan=replace(plan, vocabulary="keep", vocabulary_size=model.tokenizer.size, reason=reason),
        training=replace(training, bits_per_byte=training.untouched_bits_per_byte, fell_back=True),
    )
