"""Choosing the start that suits the vocabulary, the model and what the user gave."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from lmgraft.jobs.grafting.choice import Choice
from lmgraft.jobs.grafting.graft import Embeddings, Graft
from lmgraft.jobs.grafting.losses.prediction import Loss, positions_at_once
from lmgraft.jobs.grafting.losses.replay import ReplayLoss
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.start.guided import attach_guided
from lmgraft.jobs.grafting.start.head import fit_head
from lmgraft.jobs.grafting.start.initialisations import first_rows
from lmgraft.jobs.grafting.start.inputs import distil_inputs
from lmgraft.jobs.grafting.start.lexicon import translated_embeddings
from lmgraft.jobs.grafting.start.whitening import STATES_PER_DIMENSION
from lmgraft.jobs.grafting.teacher import Teacher
from lmgraft.jobs.grafting.tokenised import COUNTED_SAMPLE, Counts, Tokenised
from lmgraft.jobs.grafting.zero_shot.start import start_from_words
from lmgraft.jobs.grafting.zero_shot.wording import Wording
from lmgraft.text.stream import excerpt
from lmgraft.training.run import Run

ENGLISH_WEIGHT = 4  # of a token's frequency in the source's text, against that in the corpus
ENGLISH_STATES = 1024
MEANING = 0.5  # the weight of a token's translation in its input embedding, beside its pieces


def attach(
    setup: Setup,
    text: Tokenised,
    counts: Counts,
    others: Sequence[Loss],
    teacher: Teacher | None,
    wording: Wording | None,
    choice: Choice,
    run: Run,
) -> tuple[Graft, Tensor]:
    """The graft, and the frequencies of the tokens that it will meet."""
    core, slots = setup.core, counts.slots.to(run.device)
    if wording:
        run.announce("Fitting the translation layers")
        start = start_from_words(setup.source, core, wording, run, counts.sample, slots)
        return start.graft, start.frequencies
    bases = first_rows(setup.options.init, setup.source, text.vocabulary, setup.material, run)
    if teacher:
        run.announce("Fitting the translation layers")
        return attach_guided(setup, text, bases, teacher, run), counts.frequencies

    first_new, own_start = len(text.vocabulary.moved), choice.mode == "extend" and setup.options.init == "mean"
    if own_start:
        bases[0][first_new:] = distil_inputs(setup, text, bases[0][first_new:], choice, run)
    table = functional.pad(translated_embeddings(setup, text, first_new), (0, 0, 1, 0))
    entries = (torch.arange(len(slots), device=run.device) - first_new + 1).clamp(min=0)
    english = _english_states(setup, others).to(run.device)
    paces = _paces(setup, text, slots, english) * (not setup.options.adapter)  # which holds no embeddings
    meaning, dtype = MEANING * torch.eye(table.shape[1], bases[0].shape[1], device=run.device), core.source_inputs.dtype
    inputs = Embeddings(bases[0].to(dtype), slots, table, entries, meaning, paces)
    if (own_start or choice.own_head) and not core.must_stay_tied:
        run.announce("Fitting the head")
        return Graft(core, inputs, fit_head(setup, text, inputs, english, run)), counts.frequencies
    head = Embeddings(bases[1].to(dtype), slots, table, entries, 0 * meaning, paces) if bases[1:] else inputs
    return Graft(core, inputs, head), counts.frequencies


def _paces(setup: Setup, text: Tokenised, slots: Tensor, english: Tensor) -> Tensor:
    """A token's embeddings learn the faster, the more it belongs to the new language and not to the source's.

    Adam moves every embedding about as far, and the replayed text is too little to hold each of English's in place.
    """
    size, head = int(slots.max()) + 1, setup.core.source_head
    ids = torch.tensor(excerpt(text.corpus, COUNTED_SAMPLE), device=slots.device).long()
    new, old = (slots[ids].bincount(minlength=size) + 0.5) / len(ids), torch.zeros(size, device=slots.device)
    states, shared = english[:: max(1, len(english) // ENGLISH_STATES)], min(len(head), len(text.vocabulary.moved))
    for part in states.split(positions_at_once(head)):
        predicted = setup.core.capped(functional.linear(part.to(head.dtype), head).float()).softmax(-1)
        old.index_add_(0, slots[:shared], predicted.sum(0)[:shared] / max(1, len(states)))
    return new / (new + ENGLISH_WEIGHT * old)


def _english_states(setup: Setup, others: Sequence[Loss]) -> Tensor:
    width = setup.core.source_head.shape[1]
    stores = [loss.states[: len(loss)] for loss in others if isinstance(loss, ReplayLoss)]
    samples = [store[: STATES_PER_DIMENSION * width // store.shape[1] + 1, 1:] for store in stores]
    return torch.cat([torch.empty(0, width), *(torch.tensor(each).flatten(0, 1).float() for each in samples)])
