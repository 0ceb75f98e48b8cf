"""A graft from word vectors and a dictionary, in closed form."""

import numpy as np
import torch
from torch import Tensor

from lmgraft.errors import InputError
from lmgraft.jobs.grafting.graft import Embeddings, Graft, WhitenedHead
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.start.attach import Start
from lmgraft.jobs.grafting.start.head import FEWEST_STATES, whiten
from lmgraft.jobs.grafting.tokenised import Counts
from lmgraft.jobs.grafting.zero_shot.calibration import calibrate, discourage_blank_lines, token_kinds
from lmgraft.jobs.grafting.zero_shot.embeddings import input_embeddings, output_embeddings
from lmgraft.jobs.grafting.zero_shot.phrases import phrased_tokens
from lmgraft.jobs.grafting.zero_shot.stand_in import stand_in
from lmgraft.jobs.grafting.zero_shot.wording import Wording, fit_wording
from lmgraft.training.batches import Windows

STATES_PER_DIMENSION = 8
LENGTH = 128  # tokens of the sequences that the head is calibrated on
GUESS_WEIGHT = 20_000  # tokens of a corpus that count as much as the guess from the word list


def start_from_words(setup: Setup) -> Start:
    name = setup.base.name
    if setup.backbone.reads_ids:
        raise InputError(f"the layers of {name} look up its own tokens, so --vectors cannot help it; use another.")
    if setup.backbone.must_stay_tied:
        raise InputError(
            f"{name} cannot have a head apart from its input embeddings, which a start from word vectors needs; "
            "use a model of the GPT-2, Llama, Qwen or GPT-NeoX family."
        )
    wording = fit_wording(setup)
    return Start(wording.vocabulary, lambda text, counts, losses: _attach(setup, wording, counts), vars(wording.facts))


@torch.no_grad()
def _attach(setup: Setup, wording: Wording, counts: Counts) -> tuple[Graft, Tensor]:
    """A corpus's counts and hidden states take the place of guesses."""
    base, backbone, run = setup.base, setup.backbone, setup.run
    run.announce("Fitting the translation layers")
    tokens, bridge = wording.tokens, wording.bridge
    embedding = backbone.network.get_input_embeddings().weight.float().cpu()
    head = backbone.network.get_output_embeddings().weight.float().cpu()
    phrased = phrased_tokens(bridge, tokens, wording.facts.expressions)
    inputs, into = input_embeddings(embedding, tokens, phrased, bridge)
    outputs, out_of = output_embeddings(head, tokens, phrased, bridge)

    run.announce("Calibrating the head")
    wanted, frequencies = max(FEWEST_STATES, STATES_PER_DIMENSION * embedding.shape[1]), wording.shares
    corpus = counts.sample if setup.recipe.mixture else stand_in(wording, wanted + LENGTH, run.seed)
    seen = torch.from_numpy(np.bincount(counts.sample, minlength=len(frequencies)))
    frequencies = (seen + GUESS_WEIGHT * frequencies) / (len(counts.sample) + GUESS_WEIGHT)
    length = min(LENGTH, base.positions)
    sample = Windows(corpus, batch_size=wanted // length, length=length, seed=run.seed)[0]
    with run.autocast():
        parts = inputs[sample.inputs].split(max(1, 1024 // length))
        hidden = torch.cat([backbone(part.to(run.device)).float().cpu() for part in parts]).flatten(0, 1)
    whitening, colouring = whiten(hidden)
    white = hidden @ whitening
    mean = white.mean(0)
    constant = mean / mean.square().sum()
    # Without its part along the mean hidden state, an embedding has no bias of its own.
    colouring -= torch.outer(colouring @ mean, constant)
    centred = white - torch.outer(white @ constant, mean)
    outputs = outputs @ colouring
    discourage_blank_lines(outputs, tokens, centred, sample.inputs.flatten())
    outputs, bias = calibrate(outputs, frequencies, token_kinds(tokens), centred, sample.targets.flatten())
    outputs.addr_(bias - frequencies @ bias - outputs @ mean, constant)

    entries = (tokens.entries + 1) * (tokens.whole > 0.5)  # a piece of a word has the first row, of zeros
    table = torch.cat([torch.zeros_like(bridge.words.table[:1]), bridge.words.table])

    def embeddings(final: Tensor, translation: Tensor) -> Embeddings:
        """The same embeddings as E · T and a remainder, so that training T moves the words that a corpus lacks too."""
        parts = final.addmm_(table[entries], translation, alpha=-1), counts.delta_ids, table, entries, translation
        return Embeddings(*(part.to(run.device) for part in parts))

    white_head = WhitenedHead(
        embeddings(outputs, out_of @ colouring), whitening.to(run.device), constant.to(run.device)
    )
    return Graft(backbone, embeddings(inputs, into), white_head), frequencies.to(run.device)
