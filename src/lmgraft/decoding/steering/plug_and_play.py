"""Plug and Play (Dathathri et al. 2020): gradient steps on the cached keys and values, towards an attribute."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache as once, partial
from typing import Any

import torch
from torch import Tensor
from transformers import Cache

from lmgraft.decoding.steering.attributes import Attribute, Label
from lmgraft.decoding.steering.choice import choice_probs
from lmgraft.errors import InputError
from lmgraft.models.interface import State
from lmgraft.models.pretrained import Pretrained
from lmgraft.text.tokenizer import Tokenizer

ITERATIONS = 3
WORD_STEP, LABEL_STEP = 0.09, 0.08
GRADIENT_POWER = 1.5  # of the norm that a gradient is divided by; for a classifier, 1
WINDOW = 5  # the last positions, which words change; a classifier changes all
KL_WEIGHT = 0.01
FUSION = 0.95  # the steered distribution's weight in the geometric mean


@dataclass(frozen=True)
class _Pasts:
    plain: State
    steered: Cache
    hidden: Tensor  # (batch, width): the sum of the last layer's states, but for the first token's
    written: Tensor

    def select(self, indices: Tensor) -> "_Pasts":
        self.steered.reorder_cache(indices)
        return _Pasts(self.plain.select(indices), self.steered, self.hidden[indices], self.written[indices])


@dataclass(frozen=True)
class PlugAndPlay:
    model: Pretrained
    attributes: Sequence[Attribute]
    strength: float = 1.0

    @property
    def tokenizer(self) -> Tokenizer:
        return self.model.tokenizer

    @torch.no_grad()
    def step(self, ids: Tensor, state: State | None) -> tuple[Tensor, State]:
        cache, hidden, written = None, torch.zeros(()), ids[:, :0]
        if isinstance(state, _Pasts):
            cache, hidden, written = state.steered, state.hidden, torch.cat([state.written, ids], dim=1)
        if (cache.get_seq_length() if cache else 0) + ids.shape[1] >= self.model.positions:
            raise InputError(
                f"Plug and Play cannot go past the {self.model.positions:,} tokens that {self.model.name} reads; "
                "shorten the prompt, or lower --max-tokens."
            )
        plain, past = self.model.step(ids, state.plain if isinstance(state, _Pasts) else None)
        ids = ids.to(self.model.network.device)
        if cache is None and ids.shape[1] == 1:  # there is no past to change yet
            _, states, cache = self._read(ids, None)
            return plain, _Pasts(past, cache, torch.zeros_like(states[:, 0]), written)
        if cache is None:
            _, states, cache = self._read(ids[:, :-1], None)
            ids, hidden = ids[:, -1:], states[:, 1:].sum(1)
        cache = self._perturbed(ids, cache, hidden, written, plain.to(ids.device))
        steered, states, cache = self._read(ids, cache)
        fused = FUSION * steered.cpu() + (1 - FUSION) * plain
        return fused.log_softmax(-1), _Pasts(past, cache, hidden + states.sum(1), written)

    @torch.enable_grad()
    def _perturbed(self, ids: Tensor, cache: Cache, hidden: Tensor, written: Tensor, plain: Tensor) -> Cache:
        chosen = choice_probs(self.attributes, plain.cpu(), written).argmax(1).to(ids.device)
        labels = torch.tensor([isinstance(each, Label) for each in self.attributes], device=ids.device)
        classifies = labels[chosen].view(1, -1, 1, 1, 1)
        size, power = torch.where(classifies, LABEL_STEP, WORD_STEP), torch.where(classifies, 1, GRADIENT_POWER)
        changes = [torch.zeros_like(torch.stack([each.keys, each.values]), requires_grad=True) for each in cache.layers]
        for _ in range(ITERATIONS):
            log_probs, states, after = self._read(ids, _changed(cache, changes))
            probs = log_probs.exp()
            ahead = once(partial(self._mean_ahead, hidden + states.sum(1), probs, after))
            loss = KL_WEIGHT * (probs * (log_probs - plain)).sum(-1)
            for at in chosen.unique().tolist():
                loss = loss - (chosen == at) * self.attributes[at].log_prob(written, probs, ahead)
            for change, gradient in zip(changes, torch.autograd.grad(loss.sum(), changes), strict=True):
                gradient[..., :-WINDOW, :] *= classifies
                # (keys and values, batch, heads, positions, width): each row has its own norm, as if it were alone
                norm = torch.linalg.vector_norm(gradient, dim=(0, 2, 3, 4), keepdim=True).clamp(min=1e-12)
                change.data -= self.strength * size * gradient / norm**power
        return _changed(cache, [change.detach() for change in changes])

    def _mean_ahead(self, total: Tensor, probs: Tensor, cache: Cache) -> Tensor:
        """The mean hidden state once the expected next token has been read too."""
        table = self.model.network.get_input_embeddings().weight[: probs.shape[1]]
        expected, length = (probs.to(table.dtype) @ table)[:, None], cache.get_seq_length()
        output, _ = self.model.forward(cache, self.model.network.base_model, inputs_embeds=expected, use_cache=True)
        return (total + output.last_hidden_state[:, 0].float()) / length

    def _read(self, ids: Tensor, cache: Cache | None) -> tuple[Tensor, Tensor, Any]:
        output, after = self.model.forward(
            cache, input_ids=ids, use_cache=True, logits_to_keep=1, output_hidden_states=True
        )
        log_probs = output.logits[:, -1, : self.tokenizer.size].float().log_softmax(-1)
        return log_probs, output.hidden_states[-1].float(), after


def _changed(cache: Cache, changes: Sequence[Tensor]) -> Cache:
    """A cache of its own, as reading adds to it."""
    changed = copy.copy(cache)
    changed.layers = list(map(copy.copy, cache.layers))
    for layer, (keys, values) in zip(changed.layers, changes, strict=True):
        layer.keys, layer.values = layer.keys + keys, layer.values + values
    return changed
