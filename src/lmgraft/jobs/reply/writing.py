"""A sentence for each item, from a frozen model that is steered by the item's vector and held to its key words."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from lmgraft.decoding.chat import render
from lmgraft.decoding.drafts import Draft, Page
from lmgraft.decoding.options import GenerateOptions
from lmgraft.decoding.phrases import Required, require_phrases
from lmgraft.decoding.pieces import Pieces
from lmgraft.decoding.sampling import continue_drafts
from lmgraft.decoding.steering.attributes import Direction
from lmgraft.decoding.steering.space import TokenSpace
from lmgraft.errors import InputError
from lmgraft.jobs.reply.checks import CLOSING_WORDS, REQUEST_WORDS, fault, key_phrases
from lmgraft.jobs.reply.wording import plain_request
from lmgraft.models.pretrained import Pretrained
from lmgraft.text.words import terms

CANDIDATES, ASKS_AT_ONCE = 4, 8
STRENGTH = 0.2  # of the steering
FRAME_TOKENS = 18  # that a sentence may take beside its ask
SAMPLING = GenerateOptions(temperature=0.8, top_k=20, top_p=0.95)

TASK = "Write one polite sentence that asks the broker for the item."
SHOWN = {
    "the year the boiler was installed": "Could you tell us the year the boiler was installed?",
    "a copy of the alarm certificate": "Please send us a copy of the alarm certificate.",
    "who owns the garage": "Can you let us know who owns the garage?",
    "whether the pool is fenced": "We also need to know whether the pool is fenced.",
}


@dataclass(frozen=True)
class Sentence:
    text: str
    by_model: bool = False
    rejected: str | None = None


@dataclass(frozen=True)
class _Asking:
    """The constraint on one sentence. It keeps to the tokens of the allowed words; `fault` then checks the words."""

    required: Required
    forbidden: Tensor
    forbidden_after: Tensor  # once the key words are written
    direction: Direction
    ids: tuple[int, ...] = ()

    @property
    def met(self) -> bool:
        return self.required.met

    def shape(self, log_probs: Tensor, room: int) -> Tensor:
        if self.met and self.required.tail.endswith((".", "?")):
            return torch.zeros_like(log_probs).masked_fill(~self.required.pieces.ends, -math.inf)
        pull = self.direction.pull(torch.tensor([self.ids], dtype=torch.long))[0]
        forbidden = self.forbidden_after if self.met else self.forbidden
        return self.required.shape((log_probs + STRENGTH * pull).masked_fill(forbidden, -math.inf), room)

    def after(self, token: int) -> "_Asking":
        return replace(self, required=self.required.after(token), ids=(*self.ids, token))


def prompt_for(ask: str, model: Pretrained, *, examples: bool) -> list[int]:
    """A model with a house style needs no examples."""
    tokenizer, turns = model.tokenizer, [*(SHOWN.items() if examples else ()), (ask, "")]
    if tokenizer.backend.chat_template is None:
        lines = "\n\n".join(f"Item: {item}\nRequest: {request}" for item, request in turns)
        return [tokenizer.start, *tokenizer.encode(f"{TASK}\n\n{lines}".rstrip())]
    said = [text for item, request in turns for text in (f"Item: {item}", request)][:-1]
    said[0] = f"{TASK}\n{said[0]}"
    conversation = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(said)]
    return tokenizer.encode(render(tokenizer, conversation, awaiting_reply=True))


class Writer:
    def __init__(self, model: Pretrained, house_leads: Collection[str] | None = None) -> None:
        """`house_leads` come with a model that has learnt a house style."""
        self.model, self.styled, self.house_leads = model, house_leads is not None, house_leads or ()
        self.pieces, self.space = Pieces(model.tokenizer), TokenSpace(model)
        self.common = self._tokens([*REQUEST_WORDS, *terms(" ".join(self.house_leads)), ",", "'d"])
        self.closing = self._tokens([*CLOSING_WORDS, *".?,"])

    def sentences(self, asks: Sequence[str], seed: int) -> list[Sentence]:
        generator, chosen, openings = torch.Generator().manual_seed(seed), [], set[tuple[str, ...]]()
        for first in range(0, len(asks), ASKS_AT_ONCE):
            some = asks[first : first + ASKS_AT_ONCE]
            for ask, candidates in zip(some, self._candidates(some, generator), strict=True):
                faults = [fault(each, ask, self.house_leads) for each in candidates]
                sound = [each for each, found in zip(candidates, faults, strict=True) if not found]
                if not sound:
                    chosen.append(Sentence(plain_request(ask), rejected=f'"{candidates[0]}": {faults[0]}'))
                    continue
                best = min(sound, key=lambda text: _awkwardness(text, openings))
                openings.add(tuple(terms(best)[:3]))
                chosen.append(Sentence(best, by_model=True))
        return chosen

    def _candidates(self, asks: Sequence[str], generator: torch.Generator) -> list[list[str]]:
        prompts = [prompt_for(ask, self.model, examples=not self.styled) for ask in asks]
        room = FRAME_TOKENS + max(sum(len(self.space.spell(word)) for word in ask.split()) for ask in asks)
        if max(map(len, prompts)) + room > self.model.positions:
            raise InputError(f"{self.model.name} reads only {self.model.positions} tokens; choose another --model.")
        blanks = [Draft(self._constraint(ask, room)) for ask in asks]
        rows, options = [at for at in range(len(asks)) for _ in range(CANDIDATES)], replace(SAMPLING, max_tokens=room)
        pages = [Page(self.model.tokenizer, prompts[at]) for at in rows]
        drafts = continue_drafts(self.model, pages, [blanks[at] for at in rows], options, generator)
        texts = [page.text(draft).strip() for page, draft in zip(pages, drafts, strict=True)]
        return [texts[first : first + CANDIDATES] for first in range(0, len(texts), CANDIDATES)]

    def _constraint(self, ask: str, room: int) -> _Asking:
        phrases = key_phrases(ask)
        required = require_phrases(self.pieces, phrases, after="", stops=(), room=room)
        own = self._tokens([ask, *phrases, *ask.split()])
        return _Asking(required, ~(self.common | own), ~self.closing, Direction(self.space, self.space.vector(phrases)))

    def _tokens(self, words: Sequence[str]) -> Tensor:
        forms = {form for word in words for form in (word, word.capitalize())}
        texts = [before + form for form in sorted(forms) for before in ("", "a", "a ", "a\n")]
        tokens = sorted({token for ids in self.model.tokenizer.encode_all(texts) for token in ids})
        found = torch.zeros_like(self.pieces.ends)
        found[[token for token in tokens if "\n" not in self.pieces.texts[token]]] = True
        return found


def _awkwardness(text: str, openings: Collection[tuple[str, ...]]) -> tuple[bool, bool]:
    """Best is an opening that the reply has not used yet."""
    words = terms(text)
    misplaced = not openings and not {"also", "addition", "additionally", "finally", "lastly"}.isdisjoint(words)
    return misplaced, tuple(words[:3]) in openings
