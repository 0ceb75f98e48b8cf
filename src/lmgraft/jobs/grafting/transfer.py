"""The transfer, from the vocabulary to the merge. `stages.py` loads, plans, saves and resumes around it."""

from collections.abc import Callable, Sequence
from pathlib import Path

import torch

from lmgraft.jobs.grafting.evidence import bits_per_byte, context_gain
from lmgraft.jobs.grafting.losses.alignment import alignment_loss
from lmgraft.jobs.grafting.losses.chat import chat_loss
from lmgraft.jobs.grafting.losses.prediction import Loss
from lmgraft.jobs.grafting.losses.replay import replay_loss, replies_loss
from lmgraft.jobs.grafting.losses.synthetic import back_translation_loss, instructions_loss
from lmgraft.jobs.grafting.losses.text import corpus_loss, kept_text_loss
from lmgraft.jobs.grafting.losses.translation import translation_loss
from lmgraft.jobs.grafting.merging import Merged, merge
from lmgraft.jobs.grafting.recipe import Kind, Part
from lmgraft.jobs.grafting.setup import Prepared, Setup
from lmgraft.jobs.grafting.start.attach import Start
from lmgraft.jobs.grafting.start.warm_up import warm_up_head
from lmgraft.jobs.grafting.tokenised import Tokenised, count_tokens, tokenise, validation_text
from lmgraft.jobs.grafting.training import train

# Each gives its loss, or none where it finds no text.
LOSSES: dict[Kind, Callable[[Setup, Tokenised, Part], Sequence[Loss]]] = {
    "corpus": corpus_loss,
    "chat": chat_loss,
    "kept": kept_text_loss,
    "translation": translation_loss,
    "parallel": alignment_loss,
    "back_translation": back_translation_loss,
    "instructions": instructions_loss,
    "replay": replay_loss,
    "replies": replies_loss,
}
Once = Callable[[Callable[[], Prepared]], Prepared]  # it prepares, unless an earlier run did


def transfer(setup: Setup, start: Callable[[Setup], Start], once: Once, checkpoints: Path, adapters: Path) -> Merged:
    """The base model's network is changed in place. Any adapters that were asked for are saved in `adapters`."""
    base, recipe, run, pairs = setup.base, setup.recipe, setup.run, setup.material.bilingual

    def prepare() -> Prepared:
        torch.manual_seed(run.seed)
        vocabulary, attach, words = start(setup)
        text, held_out = tokenise(setup, vocabulary), validation_text(setup)
        losses = [loss for part in recipe.mixture for loss in LOSSES[part.kind](setup, text, part)]
        graft, frequencies = attach(text, count_tokens(setup, text, losses), losses)
        prepared = Prepared(
            vocabulary=text.vocabulary,
            inputs=graft.inputs,
            head=graft.head,
            losses=losses,
            frequencies=frequencies,
            validation=torch.tensor([text.tokenizer.start, *text.tokenizer.encode(held_out)]),
            validation_bytes=len(held_out.encode()),
            base_bits_per_byte=bits_per_byte(base, held_out, recipe.context),
            base_context_gain=context_gain(base, held_out, recipe.long_context),
            words=words,
            choosing=[list(pair) for pair in pairs.choosing[: recipe.choosing_pairs]] if pairs else [],
        )
        warm_up_head(setup, text, graft, prepared)
        return prepared

    prepared = once(prepare)
    history = train(base, setup.backbone, prepared, recipe, run, checkpoints) if prepared.losses else None
    return merge(setup, prepared, history, adapters)
