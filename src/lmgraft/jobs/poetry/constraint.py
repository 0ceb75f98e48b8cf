"""The constraint that a verse is made of the poet's words, scans, and ends on one of certain words."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from lmgraft.jobs.poetry.measure import END, NOWHERE, Plan, spellings
from lmgraft.text.tokenizer import Tokenizer

PAUSES, FULL_STOPS = ",;:", ".!?"  # no quotes or brackets, which would have to be closed


class Rules:
    """What all the drafts of one verse share."""

    def __init__(self, plan: Plan, tokenizer: Tokenizer, *, ends_poem: bool) -> None:
        self.plan, self.size, self.ends_poem = plan, tokenizer.size, ends_poem
        self.line_end, *marks = (ids[-1] for ids in spellings(tokenizer, "1", list("\n" + PAUSES + FULL_STOPS)))
        self.marks = dict(zip(PAUSES + FULL_STOPS, marks, strict=True))
        self.forbidden = lru_cache(256)(self._forbidden)

    def begin(self) -> "Verse":
        return Verse(self, 0, 0, len(self.plan.measure.words), 0)

    def _forbidden(self, verse: "Verse") -> Tensor:
        tokens, allowed = self.plan.measure.tokens, np.zeros(self.size + 1, bool)  # END indexes the last
        slot = verse.slot_after_word
        if verse.slot != END:
            span = slice(verse.first, verse.last)
            allowed[tokens[span, verse.depth][self.plan.moves[verse.slot, span] != NOWHERE]] = True
        if slot != NOWHERE and not self.plan.measure.vowelless[verse.first]:
            allowed[[self.marks[mark] for mark in FULL_STOPS + PAUSES * (slot != END or not self.ends_poem)]] = True
        if slot >= 0:
            allowed[tokens[self.plan.moves[slot] != NOWHERE, 0]] = True
        allowed[self.line_end] = verse.slot == END or (slot == END and not self.ends_poem)
        return torch.from_numpy(~allowed[:-1])


@dataclass(frozen=True)
class Verse:
    rules: Rules
    slot: int  # before the word that is being written
    first: int  # it is one of the words from this
    last: int  # up to this
    depth: int  # of its tokens, so many are written

    @property
    def slot_after_word(self) -> int:
        """NOWHERE, unless what is written is a whole word that may stand here."""
        plan = self.rules.plan
        whole = self.depth and plan.measure.tokens[self.first, self.depth] == END
        return int(plan.moves[self.slot, self.first]) if whole else NOWHERE

    @property
    def met(self) -> bool:
        return END in (self.slot, self.slot_after_word)

    def shape(self, log_probs: Tensor, room: int) -> Tensor:
        return log_probs.masked_fill(self.rules.forbidden(self), -math.inf)

    def after(self, token: int) -> "Verse":
        between = replace(self.rules.begin(), slot=self.slot_after_word)
        if token == self.rules.line_end:
            return replace(between, slot=END)
        if token in self.rules.marks.values():
            return between
        column = self.rules.plan.measure.tokens[self.first : self.last, self.depth]
        first, last = (self.first + int(at) for at in np.searchsorted(column, [token, token + 1]))
        return Verse(self.rules, self.slot, first, last, self.depth + 1) if first < last else between.after(token)
