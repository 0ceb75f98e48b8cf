"""Turning embeddings that only say which tokens suit a context into a head that gives probabilities."""

import torch
from torch import Tensor
from torch.nn import functional

from lmgraft.jobs.grafting.zero_shot.embeddings import Tokens
from lmgraft.jobs.grafting.zero_shot.source_language import line_ends
from lmgraft.jobs.grafting.zero_shot.spelling import has_letters
from lmgraft.training.sampled_softmax import SampledSoftmax
from lmgraft.vectors.alignment import least_squares

MARGIN_STATES = 1024
SOFTMAX_SAMPLES = 3000
KIND_RIDGE = 0.15  # high, as real text leads to other hidden states than stand-in text does
BLANK_LINE = 6  # nats


def token_kinds(tokens: Tokens) -> Tensor:
    """A number for each token, shared by those that stand in like places: words, ends of words, digits and so on."""

    def kind(text: str, whole: float) -> object:
        first = text.lstrip(" ")[:1]
        if has_letters(first):
            return text[0] == " ", first.isupper(), whole > 0.5
        return "digit" if first.isdigit() else "line" if first == "\n" else "end" if first in ".?!" else "mark"

    numbers: dict[object, int] = {}
    names = map(kind, tokens.texts, tokens.whole.tolist())
    return torch.tensor([numbers.setdefault(name, len(numbers)) for name in names])


def discourage_blank_lines(embeddings: Tensor, tokens: Tokens, hidden: Tensor, inputs: Tensor) -> None:
    """Make a line end unlikely after another, in place. The centred `hidden` are those that follow `inputs`.

    A backbone that is unsure of a text generates line ends, and each makes the next more likely.
    """
    ends = line_ends(tokens.texts)
    embeddings[ends] -= BLANK_LINE * least_squares(hidden, ends[inputs, None].float()).T


@torch.no_grad()
def calibrate(
    embeddings: Tensor, prior: Tensor, kinds: Tensor, hidden: Tensor, targets: Tensor
) -> tuple[Tensor, Tensor]:
    """Corrected `embeddings` (tokens, hidden size) and a bias, for the whitened, centred `hidden` before `targets`.

    The targets decide only which of the `kinds` of token a hidden state calls for, such as a new word or the rest of
    one. The bias then makes each token as frequent as its `prior`, on average over the hidden states.
    """
    some = hidden[:: max(1, len(hidden) // MARGIN_STATES)]
    odds = (some @ embeddings.T).clamp_(-30, 30).exp_()  # (positions, tokens)
    bias = _match_margins(odds, prior)

    one_of_each = torch.zeros(int(kinds.max()) + 1, dtype=torch.long)
    one_of_each[kinds] = torch.arange(len(kinds))
    listed = SampledSoftmax(prior, SOFTMAX_SAMPLES).draw(one_of_each)
    chances = torch.addmm(bias[listed.tokens] + listed.log_weights, hidden, embeddings[listed.tokens].T).softmax(1)
    offsets = (chances @ functional.one_hot(kinds[listed.tokens]).float()).clamp(min=1e-12).log()
    directions = _regress_kinds(hidden, offsets, kinds[targets])

    for block, factors in zip(odds.split(64), (some @ directions.T).exp().split(64), strict=True):
        block *= factors[:, kinds]
    return embeddings + directions[kinds], _match_margins(odds, prior)


def _match_margins(odds: Tensor, prior: Tensor) -> Tensor:
    """The bias that makes the mean softmax the prior, by iterative proportional fitting."""
    scales = prior / odds.mean(0)
    for _ in range(8):
        scales = prior * len(odds) / ((odds @ scales).reciprocal() @ odds)
    return scales.log()


@torch.enable_grad()
def _regress_kinds(hidden: Tensor, offsets: Tensor, kinds: Tensor) -> Tensor:
    """The weights, (kinds, hidden size), of a logistic regression that fixes what `offsets` get wrong."""
    weights = hidden.new_zeros(offsets.shape[1], hidden.shape[1], requires_grad=True)
    intercepts = hidden.new_zeros(offsets.shape[1], requires_grad=True)
    optimizer = torch.optim.LBFGS([weights, intercepts], max_iter=40, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        value = functional.cross_entropy(functional.linear(hidden, weights, intercepts) + offsets, kinds)
        value = value + KIND_RIDGE * weights.square().sum()
        value.backward()
        return value

    optimizer.step(loss)
    return weights.detach()
