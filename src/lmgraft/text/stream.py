"""A corpus as one long array of token ids."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lmgraft.text.corpus import Corpus
from lmgraft.text.tokenizer import Tokenizer

Stream = NDArray[np.int32]

# Where every row of a table is a document, an end token after each would teach a model to stop at every line.
SHORTEST_TEXT = 4_000  # characters between two end tokens
LONGEST_PASSAGE = 20_000  # characters handed to the tokenizer as one string, unless a line is longer
PASSAGES_AT_ONCE = 64


def token_stream(corpus: Corpus, tokenizer: Tokenizer, *, every_document: bool = False) -> Stream:
    """The start token and the text, with an end token and a new start between documents."""
    return np.concatenate(list(_pieces(corpus, tokenizer, 0 if every_document else SHORTEST_TEXT)))


def write_stream(corpus: Corpus, tokenizer: Tokenizer, path: Path) -> Stream:
    """The same, written piece by piece to a file and mapped from there, so that it takes no memory."""
    with path.open("wb") as file:
        for piece in _pieces(corpus, tokenizer, SHORTEST_TEXT):
            file.write(piece.tobytes())
    return open_stream(path)


def open_stream(path: Path) -> Stream:
    return np.memmap(path, np.int32, "r")


def excerpt(stream: Stream, length: int) -> Stream:
    """About `length` tokens in memory: blocks spread evenly over the stream, or all of a shorter one."""
    if length >= len(stream):
        return np.array(stream)
    blocks = min(256, length // 1000 + 1)
    starts = np.arange(blocks) * len(stream) // blocks
    return np.concatenate([stream[start : start + length // blocks] for start in starts])


def _pieces(corpus: Corpus, tokenizer: Tokenizer, shortest: int) -> Iterator[Stream]:
    boundary = getattr(tokenizer, "boundary", None) or list(dict.fromkeys([tokenizer.ends[0], tokenizer.start]))
    yield np.array([tokenizer.start], dtype=np.int32)
    passages = _passages(corpus, shortest)
    while batch := list(islice(passages, PASSAGES_AT_ONCE)):
        for ids, (_, ends) in zip(tokenizer.encode_all([text for text, _ in batch]), batch, strict=True):
            yield np.array(ids + boundary if ends else ids, dtype=np.int32)


def _passages(corpus: Corpus, shortest: int) -> Iterator[tuple[str, bool]]:
    """Runs of whole lines, and whether a text ends after each."""
    lines: list[str] = []
    held = since_end = 0
    for document in corpus:
        for line in document.lines():
            if held >= LONGEST_PASSAGE:
                yield "".join(lines), False
                lines, held = [], 0
            lines.append(line + "\n")
            held += len(line)
        since_end += len(document.text)
        if since_end >= shortest:
            yield "".join(lines), True
            lines, held, since_end = [], 0, 0
    if lines:
        yield "".join(lines), True
