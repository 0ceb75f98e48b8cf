"""The usual start: a vocabulary that is fitted to the corpus, and embeddings made from each token's pieces."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from lmgraft.jobs.grafting.graft import Embeddings, Graft
from lmgraft.jobs.grafting.losses.prediction import Loss, positions_at_once, unmarked
from lmgraft.jobs.grafting.losses.replay import ReplayLoss
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.special_tokens import configured_ids
from lmgraft.jobs.grafting.start.head import STATES_PER_DIMENSION, fit_head
from lmgraft.jobs.grafting.start.initialisations import initial_embeddings
from lmgraft.jobs.grafting.start.inputs import distil_inputs
from lmgraft.jobs.grafting.start.lexicon import translated_embeddings
from lmgraft.jobs.grafting.tokenised import COUNTED_SAMPLE, Counts, Tokenised, vocabulary_sample
from lmgraft.jobs.grafting.vocabulary import Vocabulary, fit_vocabulary
from lmgraft.text.stream import excerpt

ENGLISH_STATES = 1024
MEANING = 0.5  # the weight of a token's translation in its input embedding, beside its pieces


class Start(NamedTuple):
    vocabulary: Vocabulary
    attach: Callable[[Tokenised, Counts, Sequence[Loss]], tuple[Graft, Tensor]]  # with the frequencies of its tokens
    words: dict[str, Any] | None = None  # the fields of WordFacts


def start_from_pieces(setup: Setup) -> Start:
    setup.run.announce("Fitting the vocabulary")
    network, recipe = setup.base.network, setup.recipe
    vocabulary = fit_vocabulary(
        setup.base.tokenizer.backend,
        vocabulary_sample(setup),
        mode=recipe.vocabulary,
        size=recipe.vocabulary_size or 0,
        protected=configured_ids(network.config, network.generation_config),
    )
    return Start(vocabulary, partial(_attach, setup))


def _attach(setup: Setup, text: Tokenised, counts: Counts, losses: Sequence[Loss]) -> tuple[Graft, Tensor]:
    backbone, run = setup.backbone, setup.run
    initial = initial_embeddings(setup.options.init, setup.base, text.vocabulary, setup.material, run)
    distil_inputs(setup, text, initial[0])
    delta_ids, first_new = counts.delta_ids.to(run.device), len(text.vocabulary.moved)
    table = translated_embeddings(setup, text, first_new)
    table = torch.cat([table.new_zeros(1, table.shape[1]), table])  # PyTorch 2.8 pads no empty matrix
    entries = (torch.arange(len(delta_ids), device=run.device) - first_new + 1).clamp(min=0)
    english = _english_hidden(setup, losses)
    rates, dtype = _token_rates(setup, text, delta_ids, english), backbone.base_inputs.dtype
    meaning = MEANING * torch.eye(table.shape[1], initial[0].shape[1], device=run.device)
    inputs = Embeddings(initial[0].to(dtype), delta_ids, table, entries, meaning, rates)
    if setup.recipe.fitted_head:
        run.announce("Fitting the head")
        return Graft(backbone, inputs, fit_head(setup, text, inputs, english)), counts.frequencies
    head = Embeddings(initial[1].to(dtype), delta_ids, table, entries, 0 * meaning, rates) if initial[1:] else inputs
    return Graft(backbone, inputs, head), counts.frequencies


def _token_rates(setup: Setup, text: Tokenised, delta_ids: Tensor, english: Tensor) -> Tensor:
    """A token's embeddings learn the faster, the more it belongs to the new language and not to the base model's.

    Adam moves every embedding about as far, and the replayed text is too little to hold each of English's in place.
    """
    size, head = int(delta_ids.max()) + 1, setup.backbone.base_head
    ids = torch.tensor(excerpt(text.corpus, COUNTED_SAMPLE), device=head.device).long()
    new, old = (delta_ids[ids].bincount(minlength=size) + 0.5) / len(ids), torch.zeros(size, device=head.device)
    hidden, shared = english[:: max(1, len(english) // ENGLISH_STATES)], min(len(head), len(text.vocabulary.moved))
    for part in hidden.split(positions_at_once(head)):
        predicted = setup.backbone.capped(functional.linear(part.to(head.dtype), head).float()).softmax(-1)
        old.index_add_(0, delta_ids[:shared], predicted.sum(0)[:shared] / max(1, len(hidden)))
    return new / (new + setup.recipe.english_damping * old)


def _english_hidden(setup: Setup, losses: Sequence[Loss]) -> Tensor:
    """(positions, hidden size): the base model's last hidden states on some of its own text, if there is any."""
    backbone, size = setup.backbone, setup.backbone.base_head.shape[1]
    found = [torch.empty(0, size, device=setup.run.device)]
    with backbone.reading(setup.run):
        for loss in (loss for loss in losses if isinstance(loss, ReplayLoss)):
            ids = torch.from_numpy(
                unmarked(loss.sequences[: STATES_PER_DIMENSION * size // loss.sequences.shape[1] + 1])
            )
            for part in ids[:, :-1].long().to(setup.run.device).split(1 + setup.base.tokens_at_once // ids.shape[1]):
                found.append(backbone(backbone.base_inputs[part], part)[:, 1:].flatten(0, 1).float())
    return torch.cat(found)
