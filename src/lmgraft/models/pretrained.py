"""A Hugging Face causal model behind the shared interface."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from typing import Any

import torch
from jinja2 import TemplateError
from torch import Tensor, nn
from torch.nn import functional
from transformers import Cache, PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

from lmgraft.models.hardware import memory_of
from lmgraft.models.interface import State
from lmgraft.models.windows import TOKENS_AT_ONCE, stride_of, windows

ROWS_AT_ONCE = 64  # on a CPU
MOST_TOKENS, MOST_ROWS = 32_768, 512  # at once; no GPU gains from more
_LENGTHS = ["max_position_embeddings", "max_seq_len", "max_target_positions"]
_ENDS_OF_TEXT = {"<|endoftext|>", "<|end_of_text|>", "<eos>", "</s>"}
_CHAT = [
    {"role": "user", "content": "What is the capital of France?"},
    {"role": "assistant", "content": "The capital of France is Paris."},
    {"role": "user", "content": "And of Spain?"},
]
LIKELY_END = 0.02  # a base model has never seen the token that ends a turn, and gives it next to nothing
_ATTENTION = (DynamicLayer, DynamicSlidingWindowLayer)
_CACHE_NAMES = ["cache", "past_key_values", "cache_params"]  # by the model and the release of transformers
_EXACT, _ROUNDED = 2e-3, 0.5  # nats that rounding may cost: any token in float32, and the likely ones in fewer bits


@dataclass(frozen=True)
class HubTokenizer:
    backend: PreTrainedTokenizerBase
    ends: tuple[int, ...]

    @cached_property
    def size(self) -> int:
        return len(self.backend)

    @property
    def start(self) -> int:
        return self.ends[0] if self.backend.bos_token_id is None else self.backend.bos_token_id

    @cached_property
    def starts_prompts(self) -> bool:
        """As in transformers: Llama's does, and GPT-2's does not."""
        return self.backend("a").input_ids[0] == self.backend.bos_token_id

    @cached_property
    def turn_closers(self) -> list[int] | None:
        """The added tokens between a reply and the next question, or None without a chat template."""
        if self.backend.chat_template is None:
            return None
        try:
            text = self.backend.apply_chat_template(_CHAT, tokenize=False)
        except (TemplateError, ValueError, TypeError):
            return []
        between = text.partition(_CHAT[1]["content"])[2].partition(_CHAT[2]["content"])[0]
        added = self.backend.added_tokens_decoder
        return [token for token in self.encode(between) if token in added and added[token].content.strip()]

    @cached_property
    def boundary(self) -> list[int]:
        """What parts two documents, as in pretraining. A chat model's own end token mostly ends a turn instead."""
        of_turns = self.turn_closers or []
        known = [token for token, added in self.backend.added_tokens_decoder.items() if added.content in _ENDS_OF_TEXT]
        end = next((token for token in [*self.ends, *known] if token not in of_turns), self.ends[0])
        begins = self.starts_prompts or self.start not in [*of_turns, *self.ends]
        return list(dict.fromkeys([end, self.start] if begins else [end]))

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
    limits = (getattr(config.get_text_config(), name, None) or 0 for name in _LENGTHS)
    return next((limit for limit in limits if limit > 0), 2**20)


@dataclass(frozen=True)
class Past:
    ids: Tensor  # (batch, length): what the cache holds
    cache: Cache | None  # without one, all of `ids` is read again

    def select(self, indices: Tensor) -> "Past":
        if self.cache is not None:
            self.cache.reorder_cache(indices)
        return Past(self.ids[indices], self.cache)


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

    @property
    def probe(self) -> Tensor:
        """A few ordinary tokens to try the network on: (1, length)."""
        ids = self.tokenizer.encode("It is a quiet day, and we sit in the sun.") * 8
        return torch.tensor([ids[: min(8, self.positions)]], device=self.network.device)

    @cached_property
    def chats(self) -> bool:
        """Whether it ends a turn as its template does. Qwen's base models have a template, and were never taught it."""
        tokenizer = self.tokenizer
        if not (closers := tokenizer.turn_closers) or not set(closers).isdisjoint(tokenizer.ends):
            return closers is not None
        # Some chat models do not list that token among their ends.
        ids = tokenizer.encode(tokenizer.backend.apply_chat_template(_CHAT[:2], tokenize=False))
        if closers[0] not in ids:
            return True
        reply = ids[: len(ids) - ids[::-1].index(closers[0])]
        return bool(self.log_probs(torch.tensor(reply[reply[0] == tokenizer.start :]))[-1].exp() > LIKELY_END)

    @cached_property
    def tokens_at_once(self) -> int:
        """As many as fill a GPU, with their logits and activations. A CPU is fastest with what its caches hold."""
        if self.network.device.type == "cpu":
            return TOKENS_AT_ONCE
        rows, width = self.network.get_input_embeddings().weight.shape
        return min(MOST_TOKENS, max(TOKENS_AT_ONCE, self._spare_bytes // (12 * rows + 400 * width)))

    def rows_at_once(self, length: int) -> int:
        """How many texts of so many tokens are written together. Each has a cache, and scores in double precision."""
        config, (rows, width) = self.network.config.get_text_config(), self.network.get_input_embeddings().weight.shape
        shared_heads = (getattr(config, "num_key_value_heads", None) or 0) / getattr(config, "num_attention_heads", 1)
        values = 2 * getattr(config, "num_hidden_layers", 32) * width * (shared_heads or 1) + 16 * width
        row_bytes = min(length, self.positions) * values * self.network.dtype.itemsize + 48 * rows
        most = ROWS_AT_ONCE if self.network.device.type == "cpu" else MOST_ROWS
        return min(most, max(1, int(self._spare_bytes / row_bytes)))

    @cached_property
    def _spare_bytes(self) -> int:
        return (memory_of(self.network.device) - self.network.get_memory_footprint()) // 3

    def log_probs(self, ids: Tensor) -> Tensor:
        return self._windows(functional.pad(ids, (1, 0), value=self.tokenizer.start), first=1)

    def stream_log_probs(self, pieces: Iterable[Tensor]) -> Iterator[Tensor]:
        length = min(self.window, self.positions)
        stride = stride_of(length, overlap=self.overlap, begun=begin_token(self.tokenizer) is not None)
        held, first = torch.tensor([self.tokenizer.start]), 1  # the tokens before `first` are scored
        batch = stride * max(1, self.tokens_at_once // stride)
        for ids in pieces:
            held = torch.cat([held, ids])
            if ready := (len(held) - first) // batch * batch:
                yield self._windows(held[: first + ready], first=first)
                dropped = max(0, first + ready - length - 1)
                held, first = held[dropped:], first + ready - dropped
        yield self._windows(held, first=first)

    @torch.no_grad()
    def _windows(self, stream: Tensor, *, first: int) -> Tensor:
        stream, length = stream.to(self.network.device), min(self.window, self.positions)
        # Filled in place: a small tensor kept from each batch would split the large blocks that the next could reuse.
        scores, done = torch.empty(len(stream) - first, device=stream.device), 0
        for inputs, targets in windows(
            stream,
            length,
            overlap=self.overlap,
            begin=begin_token(self.tokenizer),
            first=first,
            at_once=self.tokens_at_once,
        ):
            logits = self.network(input_ids=inputs, logits_to_keep=targets.shape[1], use_cache=False).logits
            logits = logits[:, -targets.shape[1] :].flatten(0, 1).float()
            scores[done : done + len(logits)] = -functional.cross_entropy(logits, targets.flatten(), reduction="none")
            done += len(logits)
        return scores.cpu()

    def step(self, ids: Tensor, state: State | None) -> tuple[Tensor, Past]:
        log_probs, past = self.step_on_device(ids, state)
        return log_probs.cpu(), past

    def step_on_device(self, ids: Tensor, state: State | None) -> tuple[Tensor, Past]:
        return self._step(ids, state, caching=self.caches)

    @cached_property
    def caches(self) -> bool:
        """Whether writing with a cache gives what reading all again does. For some architectures it fails or errs."""
        ids, order = torch.cat([self.probe, self.probe.flip(1)]), torch.tensor([1, 1, 0], device=self.network.device)
        expected, _ = self._step(ids[order], None, caching=False)
        try:
            _, past = self._step(ids[:, :-1], None, caching=True)
            found, _ = self._step(ids[order, -1:], past.select(order), caching=True)
        except (AttributeError, IndexError, RuntimeError, ValueError):
            return False
        exact = self.network.dtype == torch.float32 and not ids.is_cuda and not torch.is_autocast_enabled("cpu")
        gaps = (found - expected).nan_to_num(0).abs()
        return bool(gaps.max() < _EXACT if exact else (expected.exp() * gaps).sum(1).mean() < _ROUNDED)

    @torch.no_grad()
    def _step(self, ids: Tensor, state: State | None, *, caching: bool) -> tuple[Tensor, Past]:
        seen, cache = (torch.cat([state.ids, ids], dim=1), state.cache) if isinstance(state, Past) else (ids, None)
        if seen.shape[1] > self.positions:  # start again from the recent text, with room to go on
            seen, cache = seen[:, -(self.positions * 3 // 4) :], None
        if cache is not None and ids.shape[1] > 1 and not _only_attends(cache):
            cache = None  # some recurrent layers go on from their state by one token only
        ids = (seen if cache is None else ids).to(self.network.device)
        output, cache = self.forward(cache, input_ids=ids, use_cache=caching, logits_to_keep=1)
        # Rows past the tokenizer's end are padding, which no text can hold.
        logits = output.logits[:, -1, : self.tokenizer.size]
        return logits.float().log_softmax(-1), Past(seen, cache if caching else None)

    def forward(self, cache: Cache | None, part: nn.Module | None = None, **inputs: Any) -> tuple[Any, Any]:
        """The output of the network, or of a `part` such as its backbone, and the cache after it if there is one."""
        output = (part or self.network)(**inputs, **{self._cache_name: cache})
        return output, next((each for each in output.values() if isinstance(each, Cache)), None)

    @cached_property
    def _cache_name(self) -> str:
        """A network ignores a cache under any other name, in silence. It may be wrapped, as by PEFT."""
        models = (each for each in self.network.modules() if isinstance(each, PreTrainedModel))
        taken = (name for each in models for name in signature(each.forward).parameters)
        return next((name for name in taken if name in _CACHE_NAMES), _CACHE_NAMES[0])


def _only_attends(cache: Cache) -> bool:
    return all(type(layer) in _ATTENTION for layer in getattr(cache, "self_attention_cache", cache).layers)
