"""The constraint that a text holds certain phrases, as whole words.

The first token of a missing phrase grows likelier with each step, so that the phrase comes where the model finds
it least out of place. Once begun it is written to its end, and when room runs out it is written at once.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from lmgraft.decoding.drafts import text_after
from lmgraft.decoding.options import LONGEST_STRING
from lmgraft.decoding.pieces import Pieces
from lmgraft.errors import InputError
from lmgraft.text.tokenizer import Tokenizer
from lmgraft.text.words import holds_whole, joins_a_word

STRONGEST_PULL = 12.0  # nats
PATIENCE = 50  # tokens after which the pull is that strong, however much room is left

Ids = tuple[int, ...]


@dataclass(frozen=True)
class Phrase:
    text: str
    spaced: Ids  # as it may follow any text
    bare: Ids  # at the start of a line, or after a space


@dataclass(frozen=True)
class Required:
    pieces: Pieces
    stops: Sequence[str]  # are kept out of the text until the phrases are in it
    missing: tuple[Phrase, ...]
    tail: str  # of the text so far
    room: int  # tokens that are left
    writing: Ids = ()  # the rest of a phrase that has begun
    closing: bool = False  # the phrase that is being written, or has just been, ends in a word
    waited: int = 0  # tokens since the last phrase

    @property
    def met(self) -> bool:
        return not self.missing and not self.writing

    def shape(self, log_probs: Tensor, room: int) -> Tensor:
        if self.writing:
            return _only(log_probs, self.writing[:1])
        if self.closing:
            log_probs = log_probs.masked_fill(self.pieces.joining, -math.inf)
        if self.met:
            return log_probs
        firsts = [ids[0] for _, ids in self.openings()]
        if self._slack < 1:
            return _only(log_probs, firsts)
        free = log_probs.masked_fill(self.pieces.ends | self.pieces.completing(self.tail, self.stops), -math.inf)
        patience = min(PATIENCE, self.waited + self._slack / len(self.missing))
        free[firsts] = log_probs[firsts] + STRONGEST_PULL * (self.waited + 1) / patience
        return free if free.isfinite().any() else torch.zeros_like(free).masked_fill(self.pieces.joining, -math.inf)

    def after(self, token: int) -> "Required":
        tail = (self.tail + self.pieces.texts[token])[-LONGEST_STRING:]
        moved = replace(self, tail=tail, room=self.room - 1, writing=self.writing[1:])
        if self.writing:
            return moved
        for phrase, ids in self.openings():
            if ids[0] == token:
                missing = tuple(other for other in self.missing if other is not phrase)
                return replace(moved, missing=missing, writing=ids[1:], closing=joins_a_word(phrase.text[-1]), waited=0)
        return replace(moved, closing=False, waited=self.waited + 1)

    def openings(self) -> Iterator[tuple[Phrase, Ids]]:
        """Each phrase that can begin here and leave room for the others, with its tokens."""
        after_space, slack = not self.tail or self.tail[-1].isspace(), self._slack
        for phrase in self.missing:
            ids = phrase.spaced
            if self.tail.endswith(" ") and self.pieces.texts[ids[0]] == " ":
                ids = ids[1:]
            elif after_space and len(phrase.bare) <= len(ids) + slack:
                ids = phrase.bare
            # A lone space says nothing of what comes next, so it begins a phrase only when it has to.
            if len(ids) <= len(phrase.spaced) + slack and (slack < 1 or self.pieces.texts[ids[0]] != " "):
                yield phrase, ids

    @property
    def _slack(self) -> int:
        return self.room - sum(len(phrase.spaced) for phrase in self.missing)


def require_phrases(pieces: Pieces, phrases: Sequence[str], *, after: str, stops: Sequence[str], room: int) -> Required:
    """For a text of at most `room` tokens that follows the text `after`."""
    distinct = list(dict.fromkeys(phrases))
    outermost = [one for one in distinct if not any(holds_whole(other, one) for other in distinct if other != one)]
    missing = tuple(_spell(pieces.tokenizer, phrase) for phrase in outermost)
    required = Required(pieces, stops, missing, after[-LONGEST_STRING:], room)
    if (needed := sum(len(phrase.spaced) for phrase in missing)) > room and not any(required.openings()):
        raise InputError(
            f"--require cannot fit: it takes {needed} tokens, and there is room for {room}; raise --max-tokens."
        )
    return required


def _spell(tokenizer: Tokenizer, phrase: str) -> Phrase:
    def following(before: str, text: str) -> Ids | None:
        anchor = tokenizer.encode(before)
        ids = tokenizer.encode(before + text)[len(anchor) :]
        return (
            tuple(ids) if text_after(tokenizer, anchor, ids) == text and set(ids).isdisjoint(tokenizer.ends) else None
        )

    spaced = following("a", " " * (joins_a_word(phrase[0]) or phrase[0] in "([“«¿¡$#@") + phrase)
    if not (spaced := spaced or following("a", " " + phrase)):
        raise InputError(f"--require is {phrase!r}, which this model's tokenizer cannot spell; use other characters.")
    return Phrase(phrase, spaced, following("a\n", phrase) or spaced)


def _only(log_probs: Tensor, tokens: Sequence[int]) -> Tensor:
    scores = torch.full_like(log_probs, -math.inf)
    scores[list(tokens)] = log_probs[list(tokens)].clamp(min=-1e4)
    return scores
