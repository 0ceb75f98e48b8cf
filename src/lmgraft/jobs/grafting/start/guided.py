"""The start of a replaced vocabulary: the source's pieces, and translation layers fitted to a teacher's table."""

from dataclasses import replace

import torch
from torch import Tensor

from lmgraft.jobs.grafting.graft import Embeddings, Graft, WhitenedHead
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.start.whitening import STATES_PER_DIMENSION, best_blend, whiten
from lmgraft.jobs.grafting.teacher import Teacher
from lmgraft.jobs.grafting.tokenised import RARE, Tokenised
from lmgraft.training.run import Run
from lmgraft.training.shortlist import Shortlists

RIDGE = 0.05


@torch.no_grad()
def attach_guided(setup: Setup, text: Tokenised, bases: list[Tensor], teacher: Teacher, run: Run) -> Graft:
    """`bases` holds the vocabulary's input embeddings, and then its output embeddings unless they are the same."""
    core, base, table, slots = setup.core, bases[0], teacher.table, teacher.slots
    if core.must_stay_tied:
        tied = Embeddings(base, slots, table, slots, base.new_zeros(table.shape[1], base.shape[1]))
        return Graft(core, tied, tied)
    # The core has never seen the table, so any rotation of it serves as T_in, at the size of the rows it joins.
    rotation = torch.nn.init.orthogonal_(torch.empty(table.shape[1], base.shape[1])).to(run.device)
    size = (base - base.mean(0)).norm(dim=1).mean()
    inputs = Embeddings(base, teacher.slots, table, teacher.slots, size * rotation)

    def read(ids: Tensor) -> Tensor:
        with run.autocast():
            return torch.cat([core(inputs(part)) for part in ids.split(512 // ids.shape[1])]).flatten(0, 1).float()

    length = min(text.length, 128)
    sample = text.sample(STATES_PER_DIMENSION * base.shape[1], length, run.seed)[:, :-1].to(run.device)
    held_out = replace(text, corpus=text.validation.numpy()).sample(1024, length, run.seed).to(run.device)
    head = _fit_head(
        bases[-1],
        torch.tensor([len(pieces) > 1 for pieces in text.vocabulary.pieces], device=run.device),
        teacher,
        read(sample),
        teacher.hidden(sample).flatten(0, 1),
        read(held_out[:, :-1]),
        held_out[:, 1:].flatten(),
    )
    return Graft(core, inputs, head)


def _fit_head(
    base: Tensor,
    new: Tensor,
    teacher: Teacher,
    states: Tensor,
    teacher_states: Tensor,
    held_out: Tensor,
    targets: Tensor,
) -> WhitenedHead:
    """Blend what the source's rows, the table and the token counts each predict, in the best proportions."""
    whitening, colouring = whiten(states)
    white = states @ whitening
    mean = white.mean(0)
    constant = mean / mean.square().sum()

    # T_out: predict the teacher's state from the core's; the table then scores tokens as it does in the teacher.
    centred = white - torch.outer(white @ constant, mean)
    gram = centred.T @ centred + RIDGE * len(centred) * torch.eye(len(mean), device=mean.device)
    translation = torch.linalg.solve(gram, centred.T @ (teacher_states - teacher_states.mean(0))).T
    translation *= teacher.network.table.std() / teacher.table.std()

    rows = (base - teacher.frequencies @ base) @ colouring
    source_prior = rows @ mean
    rows -= torch.outer(source_prior, constant)
    log_frequencies = teacher.frequencies.log()
    priors = torch.stack(
        [source_prior, log_frequencies - teacher.frequencies @ log_frequencies, new, teacher.slots == RARE]
    )

    listed = Shortlists(teacher.frequencies, 1500).draw(targets)
    tokens, features = listed.tokens, held_out @ whitening
    contexts = [features @ rows[tokens].T, features @ translation.T @ teacher.table[teacher.slots[tokens]].T]
    logits = torch.stack([*contexts, *(torch.outer(features @ constant, prior) for prior in priors[:, tokens])])
    weights = best_blend(logits, listed.log_weights, listed.targets)
    rows = weights[0] * rows + torch.outer(weights[2:] @ priors, constant)
    return WhitenedHead(
        Embeddings(rows, teacher.slots, teacher.table, teacher.slots, weights[1] * translation), whitening, constant
    )
