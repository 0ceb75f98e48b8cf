"""The transfer, step by step. `stages.py` wraps it with saving, resuming and other processes."""

import torch

from lmgraft.jobs.grafting.choice import Choice, choose
from lmgraft.jobs.grafting.losses.alignment import alignment_loss
from lmgraft.jobs.grafting.losses.chat import chat_loss
from lmgraft.jobs.grafting.losses.distillation import corpus_loss
from lmgraft.jobs.grafting.losses.replay import rehearsal_loss, replay_loss
from lmgraft.jobs.grafting.losses.text import kept_text_loss
from lmgraft.jobs.grafting.losses.turns import turns_loss
from lmgraft.jobs.grafting.prepared import Prepared
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.start.attach import attach
from lmgraft.jobs.grafting.start.warm_up import warm_up_head
from lmgraft.jobs.grafting.teacher import fit_teacher
from lmgraft.jobs.grafting.tokenised import count_tokens, learn_vocabulary, tokenise, with_template
from lmgraft.training.run import Run


def prepare(setup: Setup, run: Run, choice: Choice | None = None) -> Prepared:
    """All that comes before `train`, which mixes the losses, and `fold`. The source stays as it is."""
    torch.manual_seed(run.seed)
    choice = choice or choose(setup, run)
    vocabulary, wording = learn_vocabulary(setup, choice, run)
    text = tokenise(setup, with_template(vocabulary, setup, choice), run)
    others = [
        *kept_text_loss(setup, text, run),
        *turns_loss(setup, text, choice, run),
        *replay_loss(setup, text, choice, run),
        *rehearsal_loss(setup, text, choice, run),
        *alignment_loss(setup, text, choice, run),
    ]
    others = [*chat_loss(setup, text, others, choice, run), *others]
    counts = count_tokens(text, others)
    teacher = fit_teacher(counts, text.validation, run) if choice.guided else None
    graft, frequencies = attach(setup, text, counts, others, teacher, wording, choice, run)
    prepared = Prepared(
        choice=choice,
        vocabulary=text.vocabulary,
        inputs=graft.inputs,
        head=graft.head,
        losses=[*corpus_loss(setup, text, others, teacher, choice, run), *others],
        frequencies=frequencies,
        validation=text.validation,
        validation_bytes=setup.material.split.validation.size,
        words=vars(wording.facts) if wording else None,
    )
    warm_up_head(setup, text, graft, prepared, run)
    return prepared
