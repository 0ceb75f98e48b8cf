"""Where a graft starts: rows from the source's pieces, and translation layers fitted in closed form."""

import torch
from torch import Tensor
from torch.nn import functional

from lmgraft.jobs.grafting.core import Core
from lmgraft.jobs.grafting.graft import Embeddings, Graft, WhitenedHead
from lmgraft.jobs.grafting.teacher import RARE, Teacher
from lmgraft.jobs.grafting.vocabulary import Vocabulary
from lmgraft.text.stream import Stream
from lmgraft.training.batches import Windows
from lmgraft.training.run import Run
from lmgraft.training.shortlist import Shortlists

STATES_PER_DIMENSION = 6  # hidden states that are sampled for the whitening and the regression
VARIANCE_FLOOR = 0.05  # of the median; a direction scaled up further would amplify rounding in the export
RIDGE = 0.05


def attach_plainly(core: Core, bases: list[Tensor], teacher: Teacher) -> Graft:
    """A graft that starts as `bases`, with translation layers of zero. A tied source stays tied.

    `bases` holds the vocabulary's input rows, and then its output rows unless they are the same.
    """
    table = teacher.table
    sides = [
        Embeddings(base, teacher.slots, table, teacher.slots, base.new_zeros(table.shape[1], base.shape[1]))
        for base in bases
    ]
    return Graft(core, sides[0], sides[-1])


@torch.no_grad()
def attach_guided(
    core: Core,
    vocabulary: Vocabulary,
    bases: list[Tensor],
    teacher: Teacher,
    train: Stream,
    validation: Tensor,
    context: int,
    run: Run,
) -> Graft:
    """A graft that starts with what the teacher knows, and has a head of its own."""
    base, table = bases[0], teacher.table
    # The core has never seen the table, so any rotation of it serves as T_in, at the size of the rows it joins.
    rotation = torch.nn.init.orthogonal_(torch.empty(table.shape[1], base.shape[1])).to(run.device)
    size = (base - base.mean(0)).norm(dim=1).mean() if vocabulary.mode == "replace" else 0
    inputs = Embeddings(base, teacher.slots, table, teacher.slots, size * rotation)

    def read(ids: Tensor) -> Tensor:
        with run.autocast():
            return torch.cat([core(inputs(part)) for part in ids.split(512 // ids.shape[1])]).flatten(0, 1).float()

    length = min(context, 128)
    rows = STATES_PER_DIMENSION * base.shape[1] // length + 1
    sample = Windows(train, batch_size=rows, length=length, seed=run.seed)[0].inputs.to(run.device)
    held_out = Windows(validation.numpy(), batch_size=1024 // length, length=length, seed=run.seed)[0]
    head = _fit_head(
        bases[-1],
        torch.tensor([len(pieces) > 1 for pieces in vocabulary.pieces], device=run.device),
        teacher,
        read(sample),
        teacher.hidden(sample).flatten(0, 1),
        read(held_out.inputs.to(run.device)),
        held_out.targets.flatten().to(run.device),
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
    weights = _best_blend(logits, listed.log_weights, listed.targets)
    rows = weights[0] * rows + torch.outer(weights[2:] @ priors, constant)
    return WhitenedHead(
        Embeddings(rows, teacher.slots, teacher.table, teacher.slots, weights[1] * translation), whitening, constant
    )


def whiten(states: Tensor) -> tuple[Tensor, Tensor]:
    """W and C, such that states · W have a second moment of 1 in every direction, and (h · W) · (r · C) = h · r."""
    precise = states.cpu().double()
    variances, directions = torch.linalg.eigh(precise.T @ precise / len(precise))
    # With fewer states than dimensions, the median of all the variances would be zero.
    typical = variances[-len(precise) :].median().clamp(min=1e-6 * variances.mean())
    spreads = (variances.clamp(min=0) + VARIANCE_FLOOR * typical).sqrt()
    return (directions / spreads).to(states), (directions * spreads).to(states)


@torch.enable_grad()
def _best_blend(logits: Tensor, offsets: Tensor, targets: Tensor) -> Tensor:
    """The weights of a sum of logits, (parts, positions, tokens), that give the targets the least loss."""
    scales = logits.flatten(1).std(1).clamp(min=1e-3)
    weights = torch.zeros_like(scales, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=20, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        value = functional.cross_entropy(torch.tensordot(weights / scales, logits, 1) + offsets, targets)
        value = value + 1e-3 * weights.square().sum()  # a part that the targets say nothing of stays at zero
        value.backward()
        return value

    optimizer.step(loss)
    return weights.detach() / scales
