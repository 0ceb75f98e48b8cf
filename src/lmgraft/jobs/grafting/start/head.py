"""A head for an extended vocabulary that starts where the source's left off.

The source wrote a new token's first piece and then the rest. So the token is scored as that piece, less how seldom
the piece goes on in this way. Those corrections act only on states of the new language, and leave English as it was.
"""

import torch
from torch import Tensor
from torch.nn import functional

from lmgraft.jobs.grafting.graft import Embeddings, Graft, WhitenedHead
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.start.whitening import STATES_PER_DIMENSION, best_blend, whiten
from lmgraft.jobs.grafting.tokenised import COUNTED_SAMPLE, Tokenised
from lmgraft.models.rows import mean_of_pieces
from lmgraft.text.stream import excerpt
from lmgraft.training.run import Run
from lmgraft.training.shortlist import Shortlists

LENGTH = 128
BLENDED_TOKENS, SHORTLIST = 2048, 1500
RIDGE = 0.02
UNLIKELY_IN_ENGLISH = 5  # nats, for a new token


@torch.no_grad()
def fit_head(setup: Setup, text: Tokenised, inputs: Embeddings, english: Tensor, run: Run) -> WhitenedHead:
    """`english` holds states of the source on its own text, (states, width), and may be empty."""
    source, pieces, size = setup.core.source_head, text.vocabulary.pieces, text.tokenizer.size
    states, targets = _read(Graft(setup.core, inputs, inputs), setup, text, run)
    english = english[: len(states)].to(states)
    whitening, colouring = whiten(torch.cat([states, english]))
    states, english = states @ whitening, english @ whitening
    in_target, in_english = _indicators(states, english)

    first = torch.tensor([each[0] for each in pieces], device=run.device).clamp(max=len(source) - 1)
    new = torch.tensor([len(each) > 1 for each in pieces], device=run.device)
    counts = torch.from_numpy(excerpt(text.corpus, COUNTED_SAMPLE)).to(run.device).bincount(minlength=size) + 0.5
    going_on = (counts / (counts.new_zeros(size).index_add_(0, first, counts - 0.5)[first] + 0.5)).log()
    # What all embeddings share changes no probability, but GPT-2's share a hundred nats.
    centre = source.float().mean(0)
    base = torch.cat([(source[part] - centre) @ colouring for part in first.split(4096)])
    states, targets = states[:BLENDED_TOKENS], targets[:BLENDED_TOKENS]
    base.addr_(going_on, in_target).addr_(new * (going_on - UNLIKELY_IN_ENGLISH), in_english)

    def contextual(rows: Tensor) -> Tensor:
        """Without the part that only raises or lowers a token everywhere."""
        return rows - torch.outer(rows @ states.mean(0), in_target + in_english)

    added = new.nonzero()[:, 0]
    spelt = [pieces[token] for token in added.tolist()]
    others = (
        [mean_of_pieces(source, spelt), source[[min(each[-1], len(source) - 1) for each in spelt]]] if spelt else []
    )
    ways = [contextual((rows - centre) @ colouring) for rows in others] + [contextual(base[added])]
    if inputs.table.shape[1] and source.data_ptr() == setup.core.source_inputs.data_ptr():
        ways.append(contextual(inputs.table[inputs.entries[added]] @ colouring))

    listed = Shortlists(counts / counts.sum(), SHORTLIST).draw(targets)
    tokens, place = listed.tokens, (new.cumsum(0) * new)[listed.tokens]
    logits = [states @ functional.pad(rows, (0, 0, 1, 0))[place].T for rows in ways]
    logits.append(torch.outer(states @ in_target, new[tokens].float()))
    weights = best_blend(torch.stack(logits), states @ base[tokens].T + listed.log_weights, listed.targets)
    base[added] += torch.tensordot(weights[: len(ways)], torch.stack(ways), 1)
    base.addr_(weights[-1] * new, in_target)
    translation = base.new_zeros(inputs.table.shape[1], base.shape[1])
    rows = Embeddings(base.to(source.dtype), inputs.slots, inputs.table, inputs.entries, translation, inputs.paces)
    return WhitenedHead(rows, whitening, in_target)


def _read(graft: Graft, setup: Setup, text: Tokenised, run: Run) -> tuple[Tensor, Tensor]:
    """States on a sample of the corpus, (states, width), and the token after each."""
    wanted, length = max(BLENDED_TOKENS, STATES_PER_DIMENSION * graft.inputs.base.shape[1]), min(LENGTH, text.length)
    ids, skipped = text.sample(wanted, length, run.seed).to(run.device), int(length > 1)
    with run.autocast():
        states = [graft.features(part[:, :-1]) for part in ids.split(max(1, setup.source.tokens_at_once // length))]
    return torch.cat(states)[:, skipped:].flatten(0, 1), ids[:, skipped + 1 :].flatten()


def _indicators(*groups: Tensor) -> Tensor:
    """(groups, width): directions whose product with a state is near 1 in their own group, and near 0 in the others."""
    states = torch.cat(groups)
    gram = states.T @ states + RIDGE * len(states) * torch.eye(states.shape[1], device=states.device)
    return torch.linalg.solve(gram, torch.stack([group.sum(0) for group in groups], 1)).T
