"""From running text to words and marks that can change places, and back."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TypeVar
from unicodedata import category, normalize

T = TypeVar("T")

_CHUNK = re.compile(r"\S+")
_APOSTROPHE = re.compile("['’]")
_ENDS = ".!?…。！？؟।։።"


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    start: int  # in its line
    clings_left: bool = False  # as a comma does
    clings_right: bool = False  # as an opening bracket does

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_word(self) -> bool:
        return not all(map(_is_mark, self.text))


def fold(word: str) -> str:
    """The form that the network reads. A capital would give the first word away."""
    return normalize("NFC", word).lower().replace("’", "'")


def tokenize(line: str, elisions: Container[str] = ()) -> list[Token]:
    """Split at spaces, and peel off punctuation. A word such as "l'" stands alone if it is among the `elisions`."""
    tokens: list[Token] = []
    for chunk in _CHUNK.finditer(line):
        text, start = chunk.group(), chunk.start()
        if text.isalnum():
            tokens.append(Token(text, start))
            continue
        letters = [at for at, character in enumerate(text) if not _is_mark(character)]
        if not letters:
            tokens += [Token(mark, at, clings_left=at > start) for mark, at in _marks(text, start)]
            continue
        first, last = letters[0], letters[-1] + 1
        tokens += [Token(mark, at, clings_right=True) for mark, at in _marks(text[:first], start)]
        if (elision := _APOSTROPHE.search(text, first, last + 1)) and fold(text[first : elision.end()]) in elisions:
            tokens.append(Token(text[first : elision.end()], start + first, clings_right=elision.end() < last))
            first = elision.end()
        if first < last:
            tokens.append(Token(text[first:last], start + first))
        rest = max(first, last)
        tokens += [Token(mark, at, clings_left=True) for mark, at in _marks(text[rest:], start + rest)]
    return tokens


def split_sentences(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """A sentence ends at a stop, unless that follows an initial or the next word is in lower case."""
    start, stopped = 0, False
    for at, token in enumerate(tokens):
        if stopped and not token.clings_left and token.text not in "»)":
            stopped = False
            if not token.text[0].islower():
                yield tokens[start:at]
                start = at
        if token.text[0] in _ENDS and at > start:
            before = tokens[at - 1].text
            stopped = stopped or not (token.text == "." and len(before) == 1 and before.isupper())
    if tokens:
        yield tokens[start:]


def pieces(items: Sequence[T], longest: int) -> list[Sequence[T]]:
    """The fewest pieces, of about equal length, that are no longer than `longest`."""
    count = -(-len(items) // longest)
    return [items[len(items) * at // count : len(items) * (at + 1) // count] for at in range(count)]


def rewrite(line: str, tokens: Sequence[Token], order: Sequence[int], lower_case: Container[str]) -> str:
    """The stretch of `line` that the tokens cover, with the tokens in `order`.

    A first word hands its capital on to the new one, and loses its own if it is usually written in `lower_case`.
    """
    texts = [token.text for token in tokens]
    if words := [at for at in order if tokens[at].is_word]:
        old, new = min(words), words[0]
        if old != new and texts[old][0].isupper():
            if texts[new].islower():
                texts[new] = texts[new][0].title() + texts[new][1:]
            if texts[old][1:] == texts[old][1:].lower() and fold(texts[old]) in lower_case:
                texts[old] = texts[old].lower()
    parts = [texts[order[0]]]
    for place in range(1, len(order)):
        left, right = order[place - 1], order[place]
        if not (tokens[left].clings_right or tokens[right].clings_left):
            parts.append(line[tokens[place - 1].end : tokens[place].start] or " ")
        parts.append(texts[right])
    return "".join(parts)


def _is_mark(character: str) -> bool:
    return category(character)[0] in "PS"


def _marks(text: str, start: int) -> Iterator[tuple[str, int]]:
    """Each mark and where it starts. A run such as "..." is one."""
    for _, run in groupby(text):
        mark = "".join(run)
        yield mark, start
        start += len(mark)
