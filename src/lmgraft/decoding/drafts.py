"""A text while it is written: its tokens, what constrains the next, and whether it has ended."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self

import torch
from torch import Tensor

from lmgraft.text.tokenizer import Tokenizer

LOOKBACK = 4  # tokens; so many hold any one character


class Constraint(Protocol):
    """A rule that a text must keep. It never changes, so beams can share one."""

    @property
    def met(self) -> bool:
        """Whether the text may end here."""

    def shape(self, log_probs: Tensor, room: int) -> Tensor:
        """Scores for the next of at most `room` tokens, -inf for those that would break the rule: (vocabulary,)."""

    def after(self, token: int) -> Self: ...


@dataclass(frozen=True)
class Draft:
    constraint: Constraint | None = None
    ids: tuple[int, ...] = ()  # without the end token
    protected: int = 0  # so many were written before the constraint was met, and no stop string cuts them
    ended: bool = False


@dataclass(frozen=True)
class Page:
    """What the drafts of one prompt share."""

    tokenizer: Tokenizer
    prompt: Sequence[int]
    stops: Sequence[str] = ()

    def extend(self, draft: Draft, token: int) -> Draft:
        if token in self.tokenizer.ends:
            return replace(draft, ended=True)
        ids, rule = (*draft.ids, token), draft.constraint
        protected = len(ids) if rule and not rule.met else draft.protected
        ended = False
        if self.stops:
            reach = max(len(stop.encode()) for stop in self.stops) + LOOKBACK
            tail = self._text_from(ids, max(protected, len(ids) - reach))
            ended = any(stop in tail for stop in self.stops)
        return Draft(rule and rule.after(token), ids, protected, ended)

    def text(self, draft: Draft) -> str:
        """What follows the prompt, up to any stop string. A character that the budget cut in two is left out."""
        text = self._text_from(draft.ids, 0)
        if self.stops:
            safe = len(self._text_from(draft.ids[: draft.protected], 0))
            text = text[: min((at for stop in self.stops if (at := text.find(stop, safe)) >= 0), default=None)]
        return text if draft.ended else text.rstrip("\ufffd")

    def settled(self, draft: Draft) -> str:
        """The beginning of `text` that later tokens cannot change."""
        text = self.text(draft)
        begun = (size for stop in self.stops for size in range(len(stop)) if text.endswith(stop[:size]))
        return text if draft.ended else text[: len(text) - max(begun, default=0)]

    def _text_from(self, ids: Sequence[int], first: int) -> str:
        """Decoded alone, tokens would lose their first space in a SentencePiece vocabulary."""
        before = [*self.prompt[-LOOKBACK:], *ids[:first]][-LOOKBACK:]
        # A run of byte tokens decodes as a whole or not at all, so it must not begin inside a character.
        while before and self.tokenizer.decode(before).startswith("\ufffd"):
            del before[0]
        return text_after(self.tokenizer, before, ids[first:])


def text_after(tokenizer: Tokenizer, before: Sequence[int], ids: Sequence[int]) -> str:
    opening, whole = tokenizer.decode(before), tokenizer.decode([*before, *ids])
    return whole[len(opening) :] if whole.startswith(opening) else tokenizer.decode(ids)


def constrained(log_probs: Tensor, drafts: Sequence[Draft], max_tokens: int) -> Tensor:
    """Each row as its draft's constraint leaves it, normalised again."""
    if not any(draft.constraint for draft in drafts):
        return log_probs
    rows = [
        draft.constraint.shape(row, max_tokens - len(draft.ids)) if draft.constraint else row
        for row, draft in zip(log_probs, drafts, strict=True)
    ]
    return torch.stack(rows).log_softmax(-1)
