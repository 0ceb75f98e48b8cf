"""A head for the new vocabulary that starts where the base model's left off.

The base model generated a new token's first piece and then the rest. So the token is scored as that piece, less how
seldom the piece goes on in this way. Those corrections act only on hidden states of the new language, and leave
English as it was.
"""

import torch
from torch import Tensor

from lmgraft.jobs.grafting.graft import Embeddings, Graft, WhitenedHead
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.tokenised import COUNTED_SAMPLE, Tokenised
from lmgraft.text.stream import excerpt
from lmgraft.training.run import Run

LENGTH = 128
STATES_PER_DIMENSION, FEWEST_STATES = 6, 2048  # hidden states that are sampled for the whitening and the regressions
VARIANCE_FLOOR = 0.05  # of the median; a direction scaled up further would amplify rounding in the export
RIDGE = 0.02
UNLIKELY_IN_ENGLISH = 5  # nats, for a new token


@torch.no_grad()
def fit_head(setup: Setup, text: Tokenised, inputs: Embeddings, english: Tensor) -> WhitenedHead:
    """`english` holds hidden states of the base model on its own text, (positions, hidden size), and may be empty."""
    base, pieces, size, run = setup.backbone.base_head, text.vocabulary.pieces, text.tokenizer.size, setup.run
    hidden = _read(Graft(setup.backbone, inputs, inputs), setup, text, run)
    english = english[: len(hidden)].to(hidden)
    whitening, colouring = whiten(torch.cat([hidden, english]))
    hidden, english = hidden @ whitening, english @ whitening
    in_target, in_english = _indicators(hidden, english)

    first = torch.tensor([each[0] for each in pieces], device=run.device).clamp(max=len(base) - 1)
    new = torch.tensor([len(each) > 1 for each in pieces], device=run.device)
    counts = torch.from_numpy(excerpt(text.corpus, COUNTED_SAMPLE)).to(run.device).bincount(minlength=size) + 0.5
    going_on = (counts / (counts.new_zeros(len(base)).index_add_(0, first, counts - 0.5)[first] + 0.5)).log()
    # What all embeddings share changes no probability, but in GPT-2 it amounts to a hundred nats.
    centre = base.float().mean(0)
    initial = torch.cat([(base[part] - centre) @ colouring for part in first.split(4096)])
    initial.addr_(going_on, in_target).addr_(new * (going_on - UNLIKELY_IN_ENGLISH), in_english)
    translation = initial.new_zeros(inputs.table.shape[1], initial.shape[1])
    embeddings = Embeddings(
        initial.to(base.dtype), inputs.delta_ids, inputs.table, inputs.entries, translation, inputs.token_rates
    )
    return WhitenedHead(embeddings, whitening, in_target)


def whiten(hidden: Tensor) -> tuple[Tensor, Tensor]:
    """W and C, such that `hidden` · W has a second moment of 1 in every direction, and (h · W) · (r · C) = h · r."""
    precise = hidden.cpu().double()
    variances, directions = torch.linalg.eigh(precise.T @ precise / len(precise))
    # With fewer hidden states than dimensions, the median of all the variances would be zero.
    typical = variances[-len(precise) :].median().clamp(min=1e-6 * variances.mean())
    spreads = (variances.clamp(min=0) + VARIANCE_FLOOR * typical).sqrt()
    return (directions / spreads).to(hidden), (directions * spreads).to(hidden)


def _read(graft: Graft, setup: Setup, text: Tokenised, run: Run) -> Tensor:
    """Hidden states on a sample of the corpus: (positions, hidden size)."""
    wanted, length = max(FEWEST_STATES, STATES_PER_DIMENSION * graft.inputs.initial.shape[1]), min(LENGTH, text.length)
    ids, skipped = text.sample(wanted, length, run.seed).to(run.device), int(length > 1)
    with run.autocast():
        hidden = [graft.features(part[:, :-1]) for part in ids.split(max(1, setup.base.tokens_at_once // length))]
    return torch.cat(hidden)[:, skipped:].flatten(0, 1)


def _indicators(*groups: Tensor) -> Tensor:
    """(groups, hidden size): directions whose product with a hidden state is near 1 in its group, else near 0."""
    hidden = torch.cat(groups)
    gram = hidden.T @ hidden + RIDGE * len(hidden) * torch.eye(hidden.shape[1], device=hidden.device)
    return torch.linalg.solve(gram, torch.stack([group.sum(0) for group in groups], 1)).T
