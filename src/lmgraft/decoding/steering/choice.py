"""Choosing among several attributes at each token (Garneau's equations 3.2 and 3.3)."""

from collections.abc import Sequence

import torch
from torch import Tensor

from lmgraft.decoding.steering.attributes import Attribute
from lmgraft.models.pretrained import Pretrained

USED = 6.0  # nats that each hit takes from an attribute, so that those which have not come up go first


def choice_probs(attributes: Sequence[Attribute], log_probs: Tensor, written: Tensor) -> Tensor:
    """p(v_i | H_t, the attributes used so far): (batch, attributes). Its argmax steers the next token.

    With p(v | token) in proportion to exp(pull), p(v | H_t) is the mean of that over the model's next tokens.
    """
    scores = [(log_probs + each.pull(written)).logsumexp(-1) - USED * each.hits(written) for each in attributes]
    return torch.stack(scores, 1).softmax(1)


@torch.no_grad()
def choices_along(model: Pretrained, attributes: Sequence[Attribute], prompt: list[int], text: list[int]) -> Tensor:
    """`choice_probs` before each token of a finished text, or once for an empty one: (tokens, attributes)."""
    written, (log_probs, state) = torch.tensor([text], dtype=torch.long), model.step(torch.tensor([prompt]), None)
    found = [choice_probs(attributes, log_probs, written[:, :0])]
    for at in range(1, len(text)):
        log_probs, state = model.step(written[:, at - 1 : at], state)
        found.append(choice_probs(attributes, log_probs, written[:, :at]))
    return torch.cat(found)
