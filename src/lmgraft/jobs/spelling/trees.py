"""A network's log probabilities after a context, and after each node of a tree of tokens that may follow it."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import groupby, takewhile
from operator import eq
from typing import Any

import torch
from torch import Tensor

from lmgraft.models.interface import LanguageModel

Row = tuple[int, ...]


class InSteps:
    """A step for each depth, which any model can do."""

    def __init__(self, model: LanguageModel) -> None:
        self.model = model
        self._last: tuple[list[int], Any, Any] = ([], None, None)  # a context, its log probabilities and its state

    def read(self, context: list[int], nodes: Sequence[Row]) -> Tensor:
        """(1 + nodes, vocabulary). A node is the path to it; shorter ones come first, and none lacks its parent."""
        known, log_probs, state = self._last
        if context != known:
            goes_on = bool(known) and context[: len(known)] == known
            self._last = [], None, None  # the step uses up the state, even if it is interrupted
            ids = torch.tensor([context[len(known) * goes_on :]])
            log_probs, state = self.model.step(ids, state if goes_on else None)
            self._last = context, log_probs, state
        found, state, above = [log_probs], deepcopy(state) if nodes else state, list[Row]([()])
        for level in (list(level) for _, level in groupby(nodes, len)):
            parents = torch.tensor([above.index(node[:-1]) for node in level])
            log_probs, state = self.model.step(torch.tensor([node[-1:] for node in level]), state.select(parents))
            found, above = [*found, log_probs], level
        return torch.cat(found)


class AtOnce(InSteps):
    """One pass of a transformer, in which a mask shows each node only its ancestors.

    On a CPU, a pass over thirty tokens takes little longer than a step.
    """

    model: Any
    _cached: tuple[list[int], Any] = ([], None)

    @torch.no_grad()
    def read(self, context: list[int], nodes: Sequence[Row]) -> Tensor:
        network, (known, cache), size = self.model.network, self._cached, len(context) + len(nodes)
        if size > self.model.positions:
            return super().read(context, nodes)
        self._cached = [], None
        if kept := sum(takewhile(bool, map(eq, known, context[:-1]))):
            cache.crop(kept - cache.get_seq_length())
        seen = torch.ones(size, size, dtype=torch.bool).tril()
        related = [[node[: len(other)] == other for other in nodes] for node in nodes]
        seen[len(context) :, len(context) :] = torch.tensor(related, dtype=torch.bool)
        mask = torch.zeros(size, size, dtype=network.dtype).masked_fill(~seen, torch.finfo(network.dtype).min)
        output = network(
            input_ids=torch.tensor([context[kept:] + [node[-1] for node in nodes]], device=network.device),
            attention_mask=mask[None, None, kept:].to(network.device),
            position_ids=(seen.sum(1) - 1)[None, kept:].to(network.device),
            cache=cache if kept else None,
            use_cache=True,
            logits_to_keep=1 + len(nodes),
        )
        self._cached = context, output.cache
        return output.logits[0, -1 - len(nodes) :, : self.model.tokenizer.size].float().log_softmax(-1).cpu()


def tree_reader(model: Any) -> InSteps:
    """The faster one, where the architecture takes such a mask and gives what steps give."""
    steps, fast = InSteps(model), AtOnce(model)
    if not hasattr(model, "positions"):
        return steps
    first, second, *context = model.probe[0].tolist()
    nodes = [(first,), (second,), (first, second)]
    try:
        fast.read(context[:-1], nodes)
        found = fast.read(context, nodes)
    except (AssertionError, AttributeError, IndexError, RuntimeError, TypeError, ValueError):
        return steps
    if any(type(layer).__name__ != "DynamicLayer" for layer in fast._cached[1].layers):
        return steps  # a sliding window or a recurrent layer cannot forget the nodes
    expected = steps.read(context, nodes)
    error = (expected.exp() * (found - expected).nan_to_num(0).abs()).sum(1).max()
    return fast if error < (1e-3 if model.network.dtype == torch.float32 else 0.2) else steps
