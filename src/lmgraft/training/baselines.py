"""The models that a transfer has to beat: trained from nothing, on the same text."""

import torch

from lmgraft.models.ngram import NGram
from lmgraft.models.smoothing import estimate
from lmgraft.models.tied import Neural
from lmgraft.text.corpus import Corpus
from lmgraft.text.stream import token_stream
from lmgraft.text.tokenizer import learn_subwords, suitable_size
from lmgraft.training.recurrent import fit_recurrent
from lmgraft.training.run import Run

# Vocabulary size and order. Small units make better use of a small corpus, and need longer histories.
NGRAM_SHAPES = [(8_000, 5), (2_000, 6), (500, 8)]


def fit_ngram(train: Corpus, validation: Corpus) -> NGram:
    """Modified Kneser-Ney, in the shape that does best on the validation text."""
    lines, text = list(train.lines()), validation.text()
    tokenizers = ((learn_subwords(lines, size), order) for size, order in NGRAM_SHAPES)
    models = (NGram(units, estimate(token_stream(train, units), units.size, n), units.start) for units, n in tokenizers)
    return max(models, key=lambda model: model.log_probs(torch.tensor(model.tokenizer.encode(text))).sum().item())


def fit_lstm(train: Corpus, validation: Corpus, run: Run) -> Neural:
    tokenizer = learn_subwords(list(train.lines()), suitable_size(train.size))
    held_out = torch.tensor([tokenizer.start, *tokenizer.encode(validation.text())])
    network = fit_recurrent(token_stream(train, tokenizer), held_out, tokenizer.size, stage="LSTM baseline", run=run)
    return Neural(tokenizer, network)
