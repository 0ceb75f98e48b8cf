"""What is known of words before the network is trained: their vectors, and how often they follow one another."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from lmgraft.jobs.reordering.examples import Words
from lmgraft.jobs.reordering.sentences import fold
from lmgraft.vectors.table import WordVectors

UNKNOWN, START = 0, 1
RESERVED = 2
MOST_WORDS = 100_000  # of the text
MOST_GIVEN = 50_000  # of the user's vectors
AFFIXES = 4_096  # hash buckets
DIMENSIONS = 64  # of each kind of vector
NEIGHBOURS = 500  # frequent words that serve as contexts
FEWEST = 3  # occurrences; the neighbours of a rarer word would give its sentences away


@dataclass(frozen=True)
class Counts:
    keys: Tensor  # sorted
    counts: Tensor

    def __getitem__(self, keys: Tensor) -> Tensor:
        places = torch.searchsorted(self.keys, keys.contiguous()).clamp(max=len(self.keys) - 1)
        return self.counts[places] * (self.keys[places] == keys)


@dataclass(frozen=True)
class Lexicon:
    spellings: list[str]  # the usual one of each word, frequent words first
    vectors: Tensor  # (ids, dimensions)
    unigrams: Tensor  # (ids,)
    bigrams: Counts
    trigrams: Counts

    @property
    def size(self) -> int:
        return RESERVED + len(self.spellings)

    @cached_property
    def ids(self) -> dict[str, int]:
        return _ids(self.spellings)

    @cached_property
    def elisions(self) -> set[str]:
        """Words such as "l'" that stood alone in training. One that only has a vector did not."""
        return {word for word, at in self.ids.items() if word.endswith("'") and self.unigrams[at]}

    @cached_property
    def lower_case(self) -> set[str]:
        return {fold(spelling) for spelling in self.spellings if spelling.islower()}

    def join(self, history: Tensor, word: Tensor) -> Tensor:
        """The key of an n-gram, from the key of its history."""
        return history * self.size + word

    def encode(self, sentences: Sequence[Words]) -> Tensor:
        """(sentences, words, 5): each word's id, then the buckets of its affixes. The sentences are equally long."""
        rows = {word: (self.ids.get(word, UNKNOWN), *_affixes(word)) for word in set().union(*sentences)}
        return torch.from_numpy(np.array([[rows[word] for word in sentence] for sentence in sentences]))

    def to(self, device: torch.device) -> "Lexicon":
        counts = (Counts(each.keys.to(device), each.counts.to(device)) for each in (self.bigrams, self.trigrams))
        return Lexicon(self.spellings, self.vectors.to(device), self.unigrams.to(device), *counts)


def build_lexicon(sentences: Sequence[Words], given: WordVectors | None) -> Lexicon:
    """`sentences` are as spelled; `given` are the user's vectors, whose words are known too."""
    spellings = _usual_spellings(sentences, given.words if given else ())
    ids, size = _ids(spellings), RESERVED + len(spellings)
    stream = id_stream(sentences, ids)
    bigrams = stream[:-1] * size + stream[1:]
    # As in the network, a first word has START twice for its history.
    trigrams = torch.where(stream[1:-1] == START, START * size + START, bigrams[:-1]) * size + stream[2:]
    trigrams = torch.cat([(START * size + START) * size + stream[1:2], trigrams])
    unigrams = stream.bincount(minlength=size)
    tables = [_neighbour_vectors(stream, unigrams)]
    if given:
        rows = {ids[fold(word)]: row for row, word in reversed(list(enumerate(given.words)))}
        tables.append(_reduce(given.matrix[list(rows.values())], torch.tensor(list(rows)), size))
    vectors = torch.cat(tables, dim=1).half()
    return Lexicon(spellings, vectors, unigrams.int(), _count(bigrams), _count(trigrams))


def id_stream(sentences: Sequence[Words], ids: dict[str, int]) -> Tensor:
    """The ids of the sentences, with START before each and after the last."""
    known = {word: ids.get(fold(word), UNKNOWN) for word in set().union(*sentences)}
    stream = [START]
    for sentence in sentences:
        stream += map(known.__getitem__, sentence)
        stream.append(START)
    return torch.from_numpy(np.array(stream))


def _usual_spellings(sentences: Sequence[Words], others: Sequence[str]) -> list[str]:
    inside = Counter(word for sentence in sentences for word in sentence[1:])
    first = Counter(sentence[0] for sentence in sentences)
    usual: dict[str, str] = {}
    # The capital of a first word says nothing about it.
    for word in [*(word for word, _ in inside.most_common()), *others, *map(str.lower, first)]:
        usual.setdefault(fold(word), word)
    counts: Counter[str] = Counter()
    for word, count in (inside + first).items():
        counts[fold(word)] += count
    kept = dict.fromkeys([*(word for word, _ in counts.most_common(MOST_WORDS)), *map(fold, others)])
    return [usual[word] for word in kept]


def _ids(spellings: Sequence[str]) -> dict[str, int]:
    return {fold(spelling): at for at, spelling in enumerate(spellings, RESERVED)}


def _affixes(word: str) -> list[int]:
    affixes = word[:2] + " ", word[-1:], word[-2:], word[-3:]
    return [zlib.crc32(affix.encode()) % AFFIXES for affix in affixes]


def _count(keys: Tensor) -> Counts:
    distinct, counts = np.unique(keys.numpy(), return_counts=True)
    return Counts(torch.from_numpy(distinct), torch.from_numpy(counts).int())


def _neighbour_vectors(stream: Tensor, unigrams: Tensor) -> Tensor:
    """Vectors from the word just before and the word just after, which tell a word's part in a sentence.

    Skip-gram vectors ignore on which side a context stands, and that is what order is about.
    """
    rows = min(int((unigrams[RESERVED:] >= FEWEST).sum()) + RESERVED, len(unigrams))
    table = torch.zeros(rows, 2 * NEIGHBOURS)
    for words, contexts, offset in (stream[1:], stream[:-1], 0), (stream[:-1], stream[1:], NEIGHBOURS):
        kept = (words < rows) & (contexts < NEIGHBOURS)
        table.index_put_((words[kept], contexts[kept] + offset), torch.ones(()), accumulate=True)
    expected = unigrams[:rows, None] * (table.sum(0) / len(stream))
    return _reduce(table.div_(expected.clamp_(min=1e-9)).log1p_()[1:], torch.arange(1, rows), len(unigrams))


def _reduce(rows: Tensor, ids: Tensor, size: int) -> Tensor:
    """(size, DIMENSIONS): the principal components of the rows at their ids, and zeros elsewhere."""
    rows = torch.nn.functional.normalize(rows, dim=1)
    rows -= rows.mean(0)
    components = torch.svd_lowrank(rows, q=min(2 * DIMENSIONS, *rows.shape))[2][:, :DIMENSIONS]
    table = torch.zeros(size, DIMENSIONS)
    table[ids, : components.shape[1]] = torch.nn.functional.normalize(rows @ components, dim=1) * DIMENSIONS**0.5
    return table
