"""Using a trained encoder: the vectors of a text, a word's neighbours, and the words that fit a gap."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmgraft.files.lines import format_suffix
from lmgraft.jobs.encoder.network import WORDS_AT_ONCE, Encoder
from lmgraft.jobs.encoder.options import Kind, Near
from lmgraft.jobs.encoder.pretraining import FLATTENING, splitter
from lmgraft.jobs.encoder.saved import Trained
from lmgraft.text.corpus import Corpus
from lmgraft.text.tagged import LONGEST_SENTENCE
from lmgraft.vectors.files import write_rows

WORDS_SORTED = 20_000  # that are held together, so that each is spelt once and sentences of like length find each other


@torch.no_grad()
def sentence_vectors(encoder: Encoder, sentences: Iterable[Sequence[str]], kinds: Sequence[Kind]) -> Iterator[Tensor]:
    """One tensor a sentence, in order."""
    for chunk in _chunks(sentences):
        yield from (vectors.cpu() for vectors in encoder(chunk, kinds))


def _chunks(sentences: Iterable[Sequence[str]]) -> Iterator[list[Sequence[str]]]:
    chunk, words = [], 0
    for sentence in sentences:
        chunk.append(sentence)
        if (words := words + len(sentence)) >= WORDS_SORTED:
            yield chunk
            chunk, words = [], 0
    if chunk:
        yield chunk


@torch.no_grad()
def word_vectors(encoder: Encoder, words: Sequence[str]) -> Iterator[Tensor]:
    for first in range(0, len(words), WORDS_AT_ONCE):
        yield encoder.words(words[first : first + WORDS_AT_ONCE])


def write_embeddings(trained: Trained, corpus: Corpus, kind: Kind, path: Path) -> int:
    """A row for each running word, but for each distinct one in a .vec file of word vectors. Returns the rows."""

    def sentences() -> Iterator[list[str]]:
        for words in map(splitter(trained.tokenized), corpus.lines()):
            yield from (words[first : first + LONGEST_SENTENCE] for first in range(0, len(words), LONGEST_SENTENCE))

    encoder, as_array = trained.encoder, format_suffix(path) == ".npy"
    words: Iterable[str] = (word for sentence in sentences() for word in sentence)
    if kind == "word" and not as_array:
        words = [word for word, _ in Counter(words).most_common()]
        rows, blocks = len(words), word_vectors(encoder, words)
    else:
        rows, blocks = sum(map(len, sentences())), sentence_vectors(encoder, sentences(), [kind])
    arrays, shape = (block.cpu().numpy() for block in blocks), (rows, encoder.dimensions(kind))
    if as_array:
        with path.open("wb") as file:
            np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": shape})
            file.writelines(array.astype("<f4").tobytes() for array in arrays)
    else:
        write_rows(zip(words, (row for array in arrays for row in array), strict=True), shape, path)
    return rows


def neighbours(trained: Trained, word: str, top: int) -> list[Near]:
    others = [other for other in trained.counts if other != word]
    vectors = normalize(torch.cat(list(word_vectors(trained.encoder, [word, *others]))))
    return _best(others, vectors[1:] @ vectors[0], top)


@torch.no_grad()
def fillers(trained: Trained, before: str, after: str, top: int) -> list[Near]:
    encoder, words = trained.encoder, list(trained.counts)
    left, right = map(splitter(trained.tokenized), (before, after))
    context = encoder([[*left, "_", *right]], ["context"])[0][len(left)]
    scores = torch.cat([encoder.target(block) @ context for block in word_vectors(encoder, words)]).cpu()
    # Negative sampling learns how much likelier a word is here than among the negatives.
    return _best(words, (scores + FLATTENING * torch.tensor(list(trained.counts.values())).log()).softmax(0), top)


def _best(words: Sequence[str], scores: Tensor, top: int) -> list[Near]:
    values, places = scores.topk(min(top, len(words)))
    return [Near(word=words[at], score=value) for value, at in zip(values.tolist(), places.tolist(), strict=True)]
