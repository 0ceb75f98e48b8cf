"""A head for the new vocabulary that starts where the base model's left off.

The base model generated a new token's first piece and then the rest. So the token is scored as that piece, less how
seldom the piece goes on in this way. Those corrections act only on hidden states of the new language, and leave
English as it was.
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
from lmgraft.training.sampled_softmax import SampledSoftmax

LENGTH = 128
BLENDED_TOKENS, SOFTMAX_SAMPLES = 2048, 1500
RIDGE = 0.02
UNLIKELY_IN_ENGLISH = 5  # nats, for a new token


@torch.no_grad()
def fit_head(setup: Setup, text: Tokenised, inputs: Embeddings, english: Tensor) -> WhitenedHead:
    """`english` holds hidden states of the base model on its own text, (positions, hidden size), and may be empty."""
    base, pieces, size, run = setup.backbone.base_head, text.vocabulary.pieces, text.tokenizer.size, setup.run
    hidden, targets = _read(Graft(setup.backbone, inputs, inputs), setup, text, run)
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
    hidden, targets = hidden[:BLENDED_TOKENS], targets[:BLENDED_TOKENS]
    initial.addr_(going_on, in_target).addr_(new * (going_on - UNLIKELY_IN_ENGLISH), in_english)

    def contextual(embeddings: Tensor) -> Tensor:
        """Without the part that only raises or lowers a token everywhere."""
        return embeddings - torch.outer(embeddings @ hidden.mean(0), in_target + in_english)

    added = new.nonzero()[:, 0]
    spelt = [pieces[token] for token in added.tolist()]
    others = [mean_of_pieces(base, spelt), base[[min(each[-1], len(base) - 1) for each in spelt]]] if spelt else []
    ways = [contextual((embeddings - centre) @ colouring) for embeddings in others] + [contextual(initial[added])]
    if inputs.table.shape[1] and base.data_ptr() == setup.backbone.base_inputs.data_ptr():
        ways.append(contextual(inputs.table[inputs.entries[added]] @ colouring))

    listed = SampledSoftmax(counts / counts.sum(), SOFTMAX_SAMPLES).draw(targets)
    tokens, place = listed.tokens, (new.cumsum(0) * new)[listed.tokens]
    logits = [hidden @ functional.pad(embeddings, (0, 0, 1, 0))[place].T for embeddings in ways]
    logits.append(torch.outer(hidden @ in_target, new[tokens].float()))
    weights = best_blend(torch.stack(logits), hidden @ initial[tokens].T + listed.log_weights, listed.targets)
    initial[added] += torch.tensordot(weights[: len(ways)], torch.stack(ways), 1)
    initial.addr_(weights[-1] * new, in_target)
    translation = initial.new_zeros(inputs.table.shape[1], initial.shape[1])
    embeddings = Embeddings(
        initial.to(base.dtype), inputs.delta_ids, inputs.table, inputs.entries, translation, inputs.token_rates
    )
    return WhitenedHead(embeddings, whitening, in_target)


def _read(graft: Graft, setup: Setup, text: Tokenised, run: Run) -> tuple[Tensor, Tensor]:
    """Hidden states on a sample of the corpus, (positions, hidden size), and the token after each."""
    wanted, length = max(BLENDED_TOKENS, STATES_PER_DIMENSION * graft.inputs.initial.shape[1]), min(LENGTH, text.length)
    ids, skipped = text.sample(wanted, length, run.seed).to(run.device), int(length > 1)
    with run.autocast():
        hidden = [graft.features(part[:, :-1]) for part in ids.split(max(1, setup.base.tokens_at_once // length))]
    return torch.cat(hidden)[:, skipped:].flatten(0, 1), ids[:, skipped + 1 :].flatten()


def _indicators(*groups: Tensor) -> Tensor:
    """(groups, hidden size): directions whose product with a hidden state is near 1 in its group, else near 0."""
    hidden = torch.cat(groups)
    gram = hidden.T @ hidden + RIDGE * len(hidden) * torch.eye(hidden.shape[1], device=hidden.device)
    return torch.linalg.solve(gram, torch.stack([group.sum(0) for group in groups], 1)).T
