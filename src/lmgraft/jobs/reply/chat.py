"""The shape in which an instruction-tuned model reports what it read, and such a model in this process."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import regex
import torch
from torch import Tensor

from lmgraft.decoding.chat import render
from lmgraft.decoding.drafts import Draft, Page
from lmgraft.decoding.options import GenerateOptions
from lmgraft.decoding.sampling import sample
from lmgraft.errors import InputError
from lmgraft.models.any_kind import load_model
from lmgraft.models.pretrained import HubTokenizer, Pretrained
from lmgraft.text.conversations import Conversation

LONGEST_QUOTE = 160  # characters


@dataclass(frozen=True)
class Shape:
    """{"found": [{"quote": ..., "shows": one of the items}]}, as a JSON schema and as a pattern."""

    items: Sequence[str]
    most: int

    @property
    def schema(self) -> dict[str, Any]:
        def record(**keys: Any) -> dict[str, Any]:
            return {"type": "object", "properties": keys, "required": list(keys), "additionalProperties": False}

        each = record(quote={"type": "string", "maxLength": LONGEST_QUOTE}, shows={"enum": list(self.items)})
        return record(found={"type": "array", "items": each, "maxItems": self.most})

    @property
    def pattern(self) -> str:
        items = "|".join(regex.escape(json.dumps(each, ensure_ascii=False)) for each in self.items)
        each = rf'\{{"quote": "(?:[^"\\\x00-\x1f]|\\["\\]){{0,{LONGEST_QUOTE}}}", "shows": (?:{items})\}}'
        return rf'\{{"found": \[(?:{each}(?:, {each}){{0,{self.most - 1}}})?\]\}}'


@dataclass(frozen=True)
class _Matching:
    """A constraint for greedy decoding: it leaves only the likeliest token with which the text can still match."""

    tokenizer: HubTokenizer
    pattern: str
    ids: tuple[int, ...] = ()

    @property
    def met(self) -> bool:
        return bool(regex.fullmatch(self.pattern, self.tokenizer.decode(self.ids)))

    def shape(self, log_probs: Tensor, room: int) -> Tensor:
        ranked = [] if self.met else log_probs.argsort(descending=True).tolist()
        token = next(filter(self._fits, ranked), self.tokenizer.ends[0])
        return torch.full_like(log_probs, -torch.inf).index_fill(0, torch.tensor(token), 0)

    def after(self, token: int) -> "_Matching":
        return replace(self, ids=(*self.ids, token))

    def _fits(self, token: int) -> bool:
        text = self.tokenizer.decode([*self.ids, token])
        return token not in self.tokenizer.ends and bool(regex.fullmatch(self.pattern, text, partial=True))


class LocalModel:
    def __init__(self, name: str, device: str) -> None:
        model = load_model(name, device=device)
        if not isinstance(model, Pretrained) or not model.chats:
            raise InputError(f"{name} is no chat model; give --model an instruction-tuned one.")
        self.model = model

    def complete(self, messages: Conversation, room: int, shape: Shape | None = None) -> str:
        """The greedy reply, of up to `room` tokens."""
        tokenizer = self.model.tokenizer
        page = Page(tokenizer, tokenizer.encode(render(tokenizer, messages, awaiting_reply=True)))
        if len(page.prompt) >= self.model.positions:
            raise InputError(
                f"{self.model.name} cannot read {len(page.prompt):,} tokens; use a model with more context."
            )
        blank = Draft(_Matching(tokenizer, shape.pattern) if shape else None)
        ((_, draft),) = sample(self.model, [page], [blank], GenerateOptions(temperature=0, max_tokens=room))
        return tokenizer.decode(draft.ids)
