"""Leaving out of the training material whatever a test holds too, sentence by sentence."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, groupby
from typing import TypeVar

import numpy as np

from lmgraft.text.corpus import Corpus
from lmgraft.text.sentences import sentences_of
from lmgraft.text.sequences import LETTERS, Sequences, Sought, in_batches, passages
from lmgraft.text.split import remaining

T = TypeVar("T")

MOST_COPIES = 5  # what stands more often in the training material is a stock phrase or a template
FRAGMENT, LONG_SENTENCE = 12, 40  # bytes
_BATCH = 100_000  # characters


def corpus_without(tests: Sequence[str], corpus: Corpus) -> Corpus:
    """The corpus without its copies of the tests' sentences. Finding them reads it once."""
    remains = _remains(tests, corpus.lines(), long_ones_always=True)
    return Corpus(lambda: remaining(corpus, remains), corpus.name, corpus.paths) if remains else corpus


def items_without(tests: Sequence[str], items: Sequence[T], text_of: Callable[[T], str]) -> list[T]:
    """The pairs or conversations that share no sentence with a test, but for an instruction that many repeat."""
    texts = list(map(text_of, items))
    copies = {*tests, *_remains(tests, dict.fromkeys(texts), long_ones_always=False)} if items else ()
    return [item for item, text in zip(items, texts, strict=True) if text not in copies]


def _remains(tests: Sequence[str], texts: Iterable[str], *, long_ones_always: bool) -> dict[str, list[str]]:
    """For each text that holds a copy, the stretches of it that are left."""
    if not tests:
        return {}
    tested = list(in_batches(part for text in tests for part in _sentences(text)))
    sought = Sought(np.concatenate([np.zeros(0, np.uint64), *(batch.hashes for batch in tested)]))

    def telling(batch: Sequences) -> np.ndarray:
        counts = sought.counts(batch)
        rare = counts <= MOST_COPIES
        if long_ones_always:  # a crawl may hold a test's page many times
            rare[-len(batch.lines) :] |= np.array([len(part.encode()) >= LONG_SENTENCE for part in batch.lines])
        return rare & (counts > 0)

    suspects: dict[str, None] = {}
    for batch, owners in _batches(texts):
        if sought.count(batch):
            suspects.update(dict.fromkeys(owners[at] for at in np.unique(batch.owners[telling(batch)])))
    copied = [batch.hashes[telling(batch) & batch.copied(sought.counts(batch) > 0)[batch.owners]] for batch in tested]
    seen, copies = Sought(np.concatenate([np.zeros(0, np.uint64), *copied])), dict[str, set[str]]()
    for batch, owners in _batches(suspects):
        shares = batch.covered(seen.among(batch))
        for part, share, text in compress(zip(batch.lines, shares, owners, strict=True), shares):
            if share > 0.5 or share * len(part.encode()) >= LETTERS:
                copies.setdefault(text, set()).add(part)
    return {
        text: list(_stretches(text, parts))
        for text, parts in copies.items()
        # An abbreviation or a bare answer is no copy by itself, unless it is a whole line of the corpus or a prompt.
        if len("".join(parts).encode()) >= FRAGMENT or text.partition("\n")[0] in parts
    }


def _sentences(text: str) -> list[str]:
    return [part for line in text.split("\n") for each in sentences_of(line) for part in passages(each)]


def _batches(texts: Iterable[str]) -> Iterator[tuple[Sequences, list[str]]]:
    """Sentences, and the text of each."""
    parts, owners, size = list[str](), list[str](), 0
    for text in texts:
        for part in _sentences(text):
            parts.append(part)
            owners.append(text)
            if (size := size + len(part)) >= _BATCH:
                yield Sequences(parts), owners
                parts, owners, size = [], [], 0
    if parts:
        yield Sequences(parts), owners


def _stretches(text: str, copies: set[str]) -> Iterator[str]:
    end = 0
    for is_copy, parts in groupby(_sentences(text), copies.__contains__):
        start = end
        for part in parts:
            end = text.index(part, end) + len(part)
        if not is_copy:
            yield text[start:end].strip()
