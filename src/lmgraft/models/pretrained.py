"""A Hugging Face causal model behind the shared interface."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional
from transformers import Cache, PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase

from lmgraft.models.interface import State
from lmgraft.models.windows import windows


@dataclass(frozen=True)
class HubTokenizer:
    backend: PreTrainedTokenizerBase
    ends: tuple[int, ...]

    @property
    def size(self) -> int:
        return len(self.backend)

    @property
    def start(self) -> int:
        return self.ends[0] if self.backend.bos_token_id is None else self.backend.bos_token_id

    @property
    def starts_prompts(self) -> bool:
        """As in transformers: Llama's does, and GPT-2's does not."""
        return self.backend("a").input_ids[0] == self.backend.bos_token_id

    def encode(self, text: str) -> list[int]:
        return self.encode_all([text])[0]

    def encode_all(self, texts: Sequence[str]) -> list[list[int]]:
        return self.backend(list(texts), add_special_tokens=False, return_attention_mask=False, verbose=False).input_ids

    def decode(self, ids: Sequence[int]) -> str:
        return self.backend.decode(list(ids), clean_up_tokenization_spaces=False)


def begin_token(tokenizer: object) -> int | None:
    """What must open every row that a pretrained model reads, in training as in scoring, if anything must."""
    return tokenizer.start if isinstance(tokenizer, HubTokenizer) and tokenizer.starts_prompts else None


def positions_of(config: PreTrainedConfig) -> int:
    return getattr(config.get_text_config(), "max_position_embeddings", None) or 2**20


@dataclass(frozen=True)
class Past:
    ids: Tensor  # (rows, length): what the cache holds
    cache: Cache

    def select(self, rows: Tensor) -> "Past":
        self.cache.reorder_cache(rows)
        return Past(self.ids[rows], self.cache)


@dataclass(frozen=True, kw_only=True)
class Pretrained:
    name: str
    network: PreTrainedModel
    tokenizer: HubTokenizer
    window: int = 256  # tokens seen at once when scoring
    overlap: bool = True  # score only the second half of each window, at twice the cost

    @property
    def positions(self) -> int:
        """The longest sequence that the network can read."""
        return positions_of(self.network.config)

    @torch.no_grad()
    def log_probs(self, ids: Tensor) -> Tensor:
        stream = functional.pad(ids, (1, 0), value=self.tokenizer.start).to(self.network.device)
        # Filled in place: a small tensor kept from each batch would split the large blocks that the next could reuse.
        scores, done = torch.empty(len(ids), device=stream.device), 0
        length, begin = min(self.window, self.positions), begin_token(self.tokenizer)
        for inputs, targets in windows(stream, length, overlap=self.overlap, begin=begin):
            logits = self.network(inputs, logits_to_keep=targets.shape[1], use_cache=False).logits
            logits = logits[:, -targets.shape[1] :].flatten(0, 1).float()
            scores[done : done + len(logits)] = -functional.cross_entropy(logits, targets.flatten(), reduction="none")
            done += len(logits)
        return scores.cpu()

    @torch.no_grad()
    def step(self, ids: Tensor, state: State | None) -> tuple[Tensor, Past]:
        seen, cache = (torch.cat([state.ids, ids], dim=1), state.cache) if isinstance(state, Past) else (ids, None)
        if seen.shape[1] > self.positions:  # start again from the recent text, with room to go on
            seen = ids = seen[:, -(self.positions * 3 // 4) :]
            cache = None
        output = self.network(ids.to(self.network.device), cache=cache, use_cache=True, logits_to_keep=1)
        # Rows past the tokenizer's end are padding, which no text can hold.
        logits = output.logits[:, -1, : self.tokenizer.size]
        return logits.float().log_softmax(-1).cpu(), Past(seen, output.cache)
