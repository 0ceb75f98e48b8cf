"""Merging a trained graft into an ordinary model."""

from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor

from lmgraft.jobs.grafting.adapter import save_adapter
from lmgraft.jobs.grafting.evidence import context_gain
from lmgraft.jobs.grafting.export import AWKWARD_TEXT, MERGING, exact_log_probs, require_same
from lmgraft.jobs.grafting.graft import Graft
from lmgraft.jobs.grafting.losses.translation import translator_of, with_best_ways
from lmgraft.jobs.grafting.outcome import ContextGain, CurvePoint, Training, WordFacts
from lmgraft.jobs.grafting.setup import Prepared, Setup
from lmgraft.jobs.grafting.special_tokens import move_configured_ids
from lmgraft.jobs.grafting.vocabulary import fit_vocabulary, target_tokenizer
from lmgraft.models.loading import is_packed, unpacked
from lmgraft.models.pretrained import Pretrained
from lmgraft.models.translator import Translator
from lmgraft.training.history import History

PROBE_TOKENS = 64


@dataclass(frozen=True, kw_only=True)
class Merged:
    model: Pretrained
    probe: Tensor  # a few tokens, and what the graft made of them with its adapters merged
    probe_log_probs: Tensor
    training: Training | None
    words: WordFacts | None
    translator: Translator | None


def merge(setup: Setup, prepared: Prepared, history: History | None, adapters: Path) -> Merged:
    base, recipe, device = setup.base, setup.recipe, setup.run.device
    setup.run.announce("Saving and checking the model")
    if setup.options.adapter:
        save_adapter(base, adapters)
    graft, tokenizer = (
        Graft(setup.backbone, prepared.inputs, prepared.head),
        target_tokenizer(base, prepared.vocabulary),
    )
    probe = torch.tensor([*prepared.validation[:PROBE_TOKENS].tolist(), *tokenizer.encode(AWKWARD_TEXT)], device=device)
    probe = probe[: min(PROBE_TOKENS, base.positions // 2)]
    trained = graft.log_probs(probe).cpu()
    rounded = torch.bfloat16 if is_packed(base.network.config) else base.network.dtype  # as 4 bits are on the way out
    graft.backbone.merge()
    probe_log_probs = graft.log_probs(probe).cpu()
    require_same("merging the adapters changed the model", trained, probe_log_probs, rounded, MERGING)
    for config in (base.network.config, base.network.generation_config):
        move_configured_ids(config, prepared.vocabulary.moved)
    model, training, gain = replace(base, network=graft.merge(), tokenizer=tokenizer), None, None
    if prepared.base_context_gain is not None:
        after = context_gain(model, tokenizer.decode(prepared.validation[1:].tolist()), recipe.long_context)
        gain = ContextGain(tokens=recipe.long_context, untouched=prepared.base_context_gain, transferred=after or 0)
    if history:
        training = Training(
            steps=history.step,
            tokens=history.step * recipe.batch_size * (len(prepared.losses[0].sequence(0)) - 1),
            stop=history.stop,
            curve=[CurvePoint(step=p.step, seconds=p.seconds, bits_per_byte=p.validation) for p in history.points],
            untouched_bits_per_byte=prepared.base_bits_per_byte,
            bits_per_byte=history.best.validation,
            fell_back=False,
            context_gain=gain,
        )
    words = WordFacts(**prepared.words) if prepared.words else None
    if translator := translator_of(prepared):
        setup.run.announce("Choosing how to translate")
        with torch.no_grad():
            translator = with_best_ways(model, translator, prepared.choosing)
    return Merged(
        model=model,
        probe=probe[1:].cpu(),
        probe_log_probs=probe_log_probs,
        training=training,
        words=words,
        translator=translator,
    )


def fall_back(merged: Merged, base: Pretrained) -> Merged:
    """The `base` model in place of a result that is worse, with the record of what was tried."""
    assert merged.training
    vocabulary = fit_vocabulary(base.tokenizer.backend, [], mode="keep", size=0)
    model = replace(base, network=unpacked(base.network), tokenizer=target_tokenizer(base, vocabulary))
    probe = torch.tensor(model.tokenizer.encode(merged.model.tokenizer.decode(merged.probe.tolist())))
    before = merged.training.untouched_bits_per_byte
    training = replace(merged.training, bits_per_byte=before, fell_back=True, context_gain=None)
    return replace(merged, model=model, probe=probe, probe_log_probs=exact_log_probs(model, probe), training=training)
