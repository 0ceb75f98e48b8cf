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
PULL = 6.0  # nats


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
        if slot != NOWHERE and not self.plan.measure.leaning[verse.first]:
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
    barred: str = ""  # the word before, if it is an article or the like, which is not said twice

    @property
    def slot_after_word(self) -> int:
        """NOWHERE, unless what is written is a whole word that may stand here."""
        plan = self.rules.plan
        whole = self.depth and plan.measure.tokens[self.first, self.depth] == END
        new = whole and plan.measure.words[self.first].lower() != self.barred
        return int(plan.moves[self.slot, self.first]) if new else NOWHERE

    @property
    def met(self) -> bool:
        return END in (self.slot, self.slot_after_word)

    def shape(self, log_probs: Tensor, room: int) -> Tensor:
        scores = log_probs.masked_fill(self.rules.forbidden(self), -math.inf)
        return scores + self._pull() if len(self.rules.plan.wanted) else scores

    def _pull(self) -> Tensor:
        """Towards the required word, which would else come only where it must.

        A draft that turns away from the word gives the gain back, so all that end have gained the same.
        """
        plan, gains = self.rules.plan, torch.zeros(self.rules.size + 1)  # END indexes the last
        slots, slot = len(plan.measure.moves), self.slot_after_word
        if not 0 <= self.slot < slots or slot == END or slot >= slots:
            return gains[:-1]
        begun = plan.wanted[(self.first <= plan.wanted) & (plan.wanted < self.last)]
        gains[plan.measure.tokens[begun, self.depth]] = PULL
        if slot >= 0:
            gains[plan.measure.tokens[plan.wanted, 0]] = PULL
        return gains[:-1] - PULL * bool(self.depth and len(begun))

    def after(self, token: int) -> "Verse":
        measure = self.rules.plan.measure
        barred = measure.words[self.first].lower() if self.depth and measure.leaning[self.first] else ""
        between = replace(self.rules.begin(), slot=self.slot_after_word, barred=barred)
        if token == self.rules.line_end:
            return replace(between, slot=END)
        if token in self.rules.marks.values():
            return between
        column = measure.tokens[self.first : self.last, self.depth]
        first, last = (self.first + int(at) for at in np.searchsorted(column, [token, token + 1]))
        return replace(self, first=first, last=last, depth=self.depth + 1) if first < last else between.after(token)
