"""Translating with a network that was trained on sentence pairs: its prompts, and the search."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

import regex
from torch import Tensor

from lmgraft.decoding.chat import question, render
from lmgraft.decoding.drafts import Draft, Page
from lmgraft.decoding.options import GenerateOptions
from lmgraft.decoding.sampling import sample
from lmgraft.decoding.writing import prompt_ids
from lmgraft.models.phrase_table import is_verbatim, words_of
from lmgraft.models.pretrained import Pretrained
from lmgraft.models.translator import Direction
from lmgraft.text.loops import loops
from lmgraft.text.sentences import sentences_of
from lmgraft.text.words import WITHOUT_SPACES, spaced

REQUESTS = ["Translate into {}: ", "Translate to {}: ", "Translate into {}:\n", "Translate this sentence into {}: "]
LONGEST_SENTENCE = 60  # words; a longer one is translated in parts
SENTENCES_AT_ONCE = 1024  # that are sorted by length together
PULL, REACH = 2.0, 8  # nats, towards the next token of the draft; and tokens, within which an edit finds back to it
SHORTEST = 0.8  # of the draft's length; a shorter edit has left something out

_ABBREVIATION = regex.compile(r"(?:\b\p{Lu}\p{L}?|\b\p{Lu}[^\Waeiouy]{2}|\b\d\d?|\p{L}\.\p{L})\.$")
_MARGINS = regex.compile(r"(\s*(?:(?:[-*•–—>#]+|\d{1,3}[.)]|[a-z]\)|\[[ x]\])\s+)*)(.*?)(\s*)", regex.DOTALL)


@dataclass(frozen=True)
class Translated:
    text: str
    looped: bool = False  # the network did, so this is the draft, or for the plain way what it wrote


def editing_prompt(direction: Direction, text: str, draft: str) -> str:
    return f"{direction.source_name}: {text}\nDraft: {draft}\n{direction.target_name}:"


def translate_lines(
    model: Pretrained, direction: Direction, lines: Sequence[str], done: Callable[[float], None] = lambda share: None
) -> list[Translated]:
    """Sentence by sentence. A line keeps its tabs, its indentation, and any bullet or number."""
    cells = [regex.split(r"(?<=[\t\n])", line) for line in lines]
    found = iter(_cells(model, direction, [cell for each in cells for cell in each], done))
    rows = (list(islice(found, len(each))) for each in cells)
    return [Translated("".join(cell.text for cell in row), any(cell.looped for cell in row)) for row in rows]


def _cells(
    model: Pretrained, direction: Direction, lines: Sequence[str], done: Callable[[float], None]
) -> list[Translated]:
    margins = [_MARGINS.fullmatch(line).groups() for line in lines]  # type: ignore[union-attr]
    parts = [list(_parts(text)) for _, text, _ in margins]
    wanted = list(dict.fromkeys(part for each in parts for part in each if any(map(str.isalpha, part))))
    found = {}
    for first in range(0, len(wanted), SENTENCES_AT_ONCE):
        some = wanted[first : first + SENTENCES_AT_ONCE]
        for at, translated in _sentences(model, direction, some):
            found[some[at]] = translated
            done(len(found) / len(wanted))
    written = [[found.get(part) or Translated(part) for part in each] for each in parts]
    return [
        Translated(before + " ".join(each.text for each in own) + after, any(each.looped for each in own))
        for (before, _, after), own in zip(margins, written, strict=True)
    ]


def _parts(line: str) -> Iterator[str]:
    sentences = list[str]()
    for each in sentences_of(line):
        if sentences and (_ABBREVIATION.search(sentences[-1][-8:]) or each[0].islower()):
            sentences[-1] += f" {each}"
        else:
            sentences.append(each)
    for sentence in sentences:
        if len(words := spaced(sentence).split()) <= LONGEST_SENTENCE:
            yield " ".join(sentence.split())
            continue
        rest = iter(words)
        while part := list(islice(rest, LONGEST_SENTENCE // 2)):
            while len(part) < LONGEST_SENTENCE and part[-1][-1].isalnum() and (word := next(rest, None)):
                part.append(word)
            yield ("" if all(map(WITHOUT_SPACES.match, part)) else " ").join(part)


def _sentences(model: Pretrained, direction: Direction, texts: Sequence[str]) -> Iterator[tuple[int, Translated]]:
    """In any order, each with its number."""
    drafts, tokenizer = list(map(direction.table.draft, texts)), model.tokenizer
    expected = tokenizer.encode_all([f" {each}" for each in drafts])
    if direction.way == "plain":
        asked = [REQUESTS[0].format(direction.target_name) + text for text in texts]
        chats = [
            tokenizer.encode(render(tokenizer, question(each), awaiting_reply=True)) for each in asked * model.chats
        ]
        prompts = chats or [prompt_ids(tokenizer, f"{each}\n") for each in asked]
    else:
        prompts = [prompt_ids(tokenizer, editing_prompt(direction, *each)) for each in zip(texts, drafts, strict=True)]
    rooms = [len(ids) * 3 // 2 + 12 for ids in expected]
    fits = [direction.way != "draft" and len(a) + b <= model.positions for a, b in zip(prompts, rooms, strict=True)]
    yield from ((at, Translated(draft)) for at, draft in enumerate(drafts) if not fits[at])
    if not (places := [at for at in range(len(texts)) if fits[at]]):
        return
    guided = direction.way == "edited"
    pages = [Page(tokenizer, prompts[at], ["\n"]) for at in places]
    blanks = [Draft(_Following(tuple(expected[at]) * guided, tokenizer.ends[0], rooms[at])) for at in places]
    for number, written in sample(model, pages, blanks, GenerateOptions(temperature=0, max_tokens=max(rooms) + 1)):
        text, at = " ".join(pages[number].text(written).split()), places[number]
        looped = (len(written.ids) >= rooms[at] or loops(text)) and not loops(texts[at])
        kept = all(word in text for word in words_of(texts[at]) if is_verbatim(word) and regex.search(r"\p{L}", word))
        is_sound = kept and not looped and len(text) >= SHORTEST * len(drafts[at])
        yield at, Translated(text if is_sound or not guided else drafts[at], looped)


@dataclass(frozen=True)
class _Following:
    """A network that has seen few pairs skips words of its draft, or strays from it. This draws it back."""

    ahead: tuple[int, ...]  # the draft's tokens from the last one that was written
    end: int
    room: int  # tokens, after which it must end
    strayed: bool = False
    met = True

    def shape(self, log_probs: Tensor, room: int) -> Tensor:
        scores = log_probs.clone()
        scores[list(self.ahead[: REACH if self.strayed else 1])] += PULL / (1 + self.strayed)
        if self.room <= 0:
            scores[self.end] = scores.max() + 1
        return scores

    def after(self, token: int) -> Self:
        passed = self.ahead.index(token) + 1 if token in self.ahead[:REACH] else 0
        return replace(self, ahead=self.ahead[passed:], room=self.room - 1, strayed=not passed)
