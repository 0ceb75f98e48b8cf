"""Masked models, such as XLM-R. They give no probability to a text, so they are no `LanguageModel`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from lmgraft.models.pretrained import positions_of

TOKENS_AT_ONCE = 2048
FRAME = 4  # positions that the special tokens and RoBERTa's padding take


@dataclass(frozen=True, kw_only=True)
class Masked:
    network: PreTrainedModel
    tokenizer: PreTrainedTokenizerBase
    window: int = 256  # a longer line is scored in parts

    @property
    def positions(self) -> int:
        return positions_of(self.network.config)

    def pseudo_log_probs(self, line: str) -> Iterator[tuple[Tensor, Tensor]]:
        """Batches of a line's tokens, and the log probability of each given all the others (Salazar et al. 2020)."""
        encoded = self.tokenizer(line, return_special_tokens_mask=True, verbose=False)
        ids, own = torch.tensor(encoded.input_ids), torch.tensor(encoded.special_tokens_mask).eq(0).nonzero()[:, 0]
        if not len(own):
            return
        before, after = ids[: own[0]], ids[own[-1] + 1 :]
        for part in ids[own].tensor_split(-(-len(own) // min(self.window, self.positions - FRAME))):
            framed = torch.cat([before, part, after])
            for places in (len(before) + torch.arange(len(part))).split(max(1, TOKENS_AT_ONCE // len(framed))):
                yield framed[places], self._fill(framed.to(self.network.device), places.to(self.network.device))

    @torch.no_grad()
    def _fill(self, ids: Tensor, places: Tensor) -> Tensor:
        rows = torch.arange(len(places), device=ids.device)
        masked = ids.repeat(len(places), 1)
        masked[rows, places] = self.tokenizer.mask_token_id

        def only_masks(module: nn.Module, inputs: Any, output: Any) -> None:
            """With a large vocabulary, the head at every position would cost more than all the layers."""
            output.last_hidden_state = output.last_hidden_state[rows, places, None]

        with self.network.base_model.register_forward_hook(only_masks):
            logits = self.network(masked, attention_mask=torch.ones_like(masked)).logits[:, 0]
        return -functional.cross_entropy(logits.float(), ids[places], reduction="none").cpu()
