"""Sentences out of order, each with the permutation that fixes it."""

import random
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass

from lmgraft.jobs.reordering.sentences import fold, pieces, split_sentences, tokenize

LONGEST = 100  # tokens that are ordered at once; the cost grows with the square

Words = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Example:
    words: Words  # folded
    order: Sequence[int]  # words[order[0]] belongs first

    @property
    def ordered(self) -> Words:
        return tuple(self.words[at] for at in self.order)


def read_sentences(lines: Iterable[str], elisions: Container[str] = (), longest: int = LONGEST) -> Iterator[Words]:
    """The sentences as they are spelled, if they have an order to learn."""
    for line in lines:
        for sentence in split_sentences(tokenize(line, elisions)):
            if len(sentence) > 1:
                yield from (tuple(token.text for token in piece) for piece in pieces(sentence, longest))


def folded(sentence: Iterable[str]) -> Words:
    return tuple(map(fold, sentence))


def shuffled(sentences: Iterable[Words], seed: int) -> list[Example]:
    """Copies of a word cannot be told apart, so they are taken from left to right."""
    generator, examples = random.Random(seed), []
    for sentence in sentences:
        words = tuple(generator.sample(sentence, len(sentence)))
        places = defaultdict(list)
        for at in reversed(range(len(words))):
            places[words[at]].append(at)
        examples.append(Example(words, [places[word].pop() for word in sentence]))
    return examples
