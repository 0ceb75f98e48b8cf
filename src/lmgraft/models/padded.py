"""A Hugging Face model that goes on from several prompts of unequal length at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import torch
from torch import Tensor
from transformers import Cache

from lmgraft.models.interface import State
from lmgraft.models.pretrained import HubTokenizer, Pretrained


@dataclass(frozen=True)
class _Past:
    cache: Cache
    mask: Tensor  # (rows, length): 0 for padding

    def select(self, rows: Tensor) -> "_Past":
        self.cache.reorder_cache(rows)
        return _Past(self.cache, self.mask[rows])


@dataclass(frozen=True)
class Padded:
    model: Pretrained

    @property
    def tokenizer(self) -> HubTokenizer:
        return self.model.tokenizer

    def log_probs(self, ids: Tensor) -> Tensor:
        return self.model.log_probs(ids)

    def start(self, prompts: Sequence[Sequence[int]]) -> tuple[Tensor, State]:
        """The beginning that the prompts share is read once, and the padding follows it."""
        columns = zip(*(prompt[:-1] for prompt in prompts), strict=False)
        shared, state = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)], None
        if shared:
            state = self.step(torch.tensor([shared]), None)[1].select(torch.zeros(len(prompts), dtype=torch.long))
        longest = max(map(len, prompts))
        rests = torch.tensor([[-1] * (longest - len(prompt)) + list(prompt[len(shared) :]) for prompt in prompts])
        return self.step(rests, state)

    @torch.no_grad()
    def step(self, ids: Tensor, state: State | None) -> tuple[Tensor, State]:
        """A negative id is padding."""
        cache, mask, device = None, (ids >= 0).long(), self.model.network.device
        if isinstance(state, _Past):
            cache, mask = state.cache, torch.cat([state.mask, mask], dim=1)
        output = self.model.network(
            ids.clamp(min=0).to(device),
            attention_mask=mask.to(device),
            position_ids=(mask.cumsum(1) - 1).clamp(min=0)[:, -ids.shape[1] :].to(device),
            cache=cache,
            use_cache=True,
            logits_to_keep=1,
        )
        return output.logits[:, -1, : self.tokenizer.size].float().log_softmax(-1).cpu(), _Past(output.cache, mask)
