"""Published ways to give a new vocabulary its first embeddings.

Each takes the base model's input and output embeddings, and returns a matrix of (vocabulary, hidden size) for each.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize
from transformers import PreTrainedTokenizerBase

from lmgraft.errors import InputError
from lmgraft.jobs.grafting.material import Material
from lmgraft.jobs.grafting.options import Initialisation
from lmgraft.jobs.grafting.vocabulary import Vocabulary
from lmgraft.models.pretrained import Pretrained
from lmgraft.models.rows import mean_of_pieces
from lmgraft.text.corpus import Corpus
from lmgraft.training.run import Run
from lmgraft.vectors.alignment import nearest, procrustes
from lmgraft.vectors.dictionary import Pair, usable_pairs
from lmgraft.vectors.options import TrainVectorsOptions
from lmgraft.vectors.sentences import number_words
from lmgraft.vectors.table import WordVectors
from lmgraft.vectors.word2vec import train_word2vec

# The defaults of the authors' packages.
FOCUS_VECTORS = TrainVectorsOptions(kind="fasttext", dimensions=100, min_count=10)
FOCUS_EPOCHS, FOCUS_NEGATIVES = 3, 10
WECHSEL_NEIGHBOURS, WECHSEL_TEMPERATURE = 10, 0.1

FOCUS_SAMPLE = 100_000_000  # bytes
FOCUS_SHARE = 0.2  # of the budget, at most
BLOCK = 1024  # tokens or lines at once


def initial_embeddings(
    init: Initialisation, base: Pretrained, vocabulary: Vocabulary, material: Material, run: Run
) -> list[Tensor]:
    """The vocabulary's input embeddings, and then its output embeddings unless the base model ties the two."""
    embedding, head = base.network.get_input_embeddings().weight, base.network.get_output_embeddings().weight
    matrices = [embedding] if head is embedding else [embedding, head]
    if init == "mean":
        return [mean_of_pieces(matrix, vocabulary.pieces) for matrix in matrices]
    if init == "random":
        return random_embeddings(matrices, vocabulary, seed=run.seed)
    if init == "focus":
        text = material.split.train.sample(FOCUS_SAMPLE, seed=run.seed)
        return focus_embeddings(
            matrices, vocabulary, focus_vectors(vocabulary, text, run.share(FOCUS_SHARE)), seed=run.seed
        )
    words = material.words
    assert words is not None
    assert words.source_vectors is not None
    run.announce("Aligning the word vectors")
    return wechsel_embeddings(
        matrices,
        base.tokenizer.backend,
        vocabulary,
        words.source_vectors,
        words.vectors,
        words.pairs,
        seed=run.seed,
        dictionary=words.dictionary_name,
    )


@torch.no_grad()
def random_embeddings(matrices: Sequence[Tensor], vocabulary: Vocabulary, *, seed: int) -> list[Tensor]:
    """Normal embeddings with the mean and spread of each of the base model's columns."""
    return [_copy(_noise(base, vocabulary, seed), base, _kept(vocabulary)) for base in matrices]


def focus_vectors(vocabulary: Vocabulary, corpus: Corpus, run: Run) -> WordVectors:
    """FOCUS's auxiliary space: fastText's CBOW on the corpus, with the new tokens as its words."""
    names = vocabulary.tokenizer.convert_ids_to_tokens(list(range(len(vocabulary.pieces))))
    lines = ([names[token] for token in ids] for ids in _encode(vocabulary.tokenizer, corpus.lines()))
    sentences = number_words(lines, min_count=FOCUS_VECTORS.min_count)
    if not sentences.words:
        raise InputError(f"{corpus.name} is too small for --init focus, as no token occurs ten times; use --init mean.")
    run = replace(run, steps=None if run.steps is None else FOCUS_EPOCHS)
    matrix, _ = train_word2vec(sentences, FOCUS_VECTORS, run, passes=FOCUS_EPOCHS, sg=False, negative=FOCUS_NEGATIVES)
    return WordVectors(sentences.words, matrix)


@torch.no_grad()
def focus_embeddings(
    matrices: Sequence[Tensor], vocabulary: Vocabulary, auxiliary: WordVectors, *, seed: int
) -> list[Tensor]:
    """FOCUS (Dobler and de Melo 2023). A token that the base model has keeps its embedding.

    A new one blends those, by a sparsemax of their cosines in `auxiliary`. One without a vector is random.
    """
    shared = {new: old for old, new in vocabulary.moved.items() if old < len(matrices[0])}
    results = [_copy(_noise(base, vocabulary, seed), base, shared) for base in matrices]
    ids = vocabulary.tokenizer.get_vocab()
    placed = {ids[name]: row for name, row in auxiliary.index.items() if name in ids}
    anchors, new = [token for token in placed if token in shared], [token for token in placed if token not in shared]
    if not anchors:
        return results
    space = normalize(auxiliary.matrix).to(matrices[0].device)
    anchor_vectors = space[[placed[token] for token in anchors]]
    anchor_embeddings = [result[anchors] for result in results]
    for start in range(0, len(new), BLOCK):
        tokens = new[start : start + BLOCK]
        weights = sparsemax(space[[placed[token] for token in tokens]] @ anchor_vectors.T)
        for result, embeddings in zip(results, anchor_embeddings, strict=True):
            result[tokens] = weights @ embeddings
    return results


def sparsemax(scores: Tensor) -> Tensor:
    """Each row's nearest probability distribution, in which low scores get exactly 0 (Martins and Astudillo 2016)."""
    sums = scores.sort(descending=True).values.cumsum(1)
    thresholds = (sums - 1) / torch.arange(1, scores.shape[1] + 1, device=scores.device)
    return (scores - thresholds.amax(1, keepdim=True)).clamp(min=0)


@torch.no_grad()
def wechsel_embeddings(
    matrices: Sequence[Tensor],
    base_tokenizer: PreTrainedTokenizerBase,
    vocabulary: Vocabulary,
    source_vectors: WordVectors,
    target_vectors: WordVectors,
    pairs: Sequence[Pair],
    *,
    seed: int,
    dictionary: str = "the dictionary",
) -> list[Tensor]:
    """WECHSEL (Minixhofer et al. 2022), in its form for vectors without character n-grams.

    A token blends the base model's nearest tokens in the aligned word spaces. One that no word holds is random.
    `dictionary` names the pairs in an error.
    """
    rotation = _rotation(source_vectors, target_vectors, pairs, dictionary)
    old = normalize(_token_vectors(base_tokenizer, source_vectors)[: len(matrices[0])] @ rotation)
    new = normalize(_token_vectors(vocabulary.tokenizer, target_vectors))
    placed = new.any(1)
    cosines, neighbours = nearest(new[placed], old, WECHSEL_NEIGHBOURS)
    weights = (cosines / WECHSEL_TEMPERATURE).softmax(1)
    results = []
    for base in matrices:
        embeddings, device = _noise(base, vocabulary, seed), base.device
        embeddings[placed] = embedding_bag(
            neighbours.to(device), base.float(), mode="sum", per_sample_weights=weights.to(device)
        )
        results.append(_copy(embeddings, base, _kept(vocabulary)))
    return results


def _rotation(source: WordVectors, target: WordVectors, pairs: Sequence[Pair], name: str) -> Tensor:
    def places(vectors: WordVectors, word: str) -> list[int]:
        return [vectors.index[form] for form in (word, word.lower(), word.title()) if form in vectors.index]

    usable = usable_pairs(pairs, lambda a: bool(places(source, a)), lambda b: bool(places(target, b)), name=name)
    matches = torch.tensor([match for a, b in usable for match in product(places(source, a), places(target, b))])
    return procrustes(source.matrix[matches[:, 0]], target.matrix[matches[:, 1]])


def _token_vectors(tokenizer: PreTrainedTokenizerBase, vectors: WordVectors) -> Tensor:
    """For each token, the sum of the words that it helps to spell, weighted by 1 / rank as Zipf's law has it."""
    holders: list[list[int]] = [[] for _ in range(max(tokenizer.get_vocab().values()) + 1)]
    for space in ("", " "):
        for row, ids in enumerate(_encode(tokenizer, (space + word for word in vectors.words))):
            for token in set(ids):
                holders[token].append(row)
    words = torch.tensor([word for each in holders for word in each])
    starts = torch.tensor([0, *map(len, holders[:-1])]).cumsum(0)
    return embedding_bag(words, vectors.matrix, starts, mode="sum", per_sample_weights=1 / (words + 1))


def _encode(tokenizer: PreTrainedTokenizerBase, texts: Iterable[str]) -> Iterator[list[int]]:
    remaining = iter(texts)
    while batch := list(islice(remaining, BLOCK)):
        yield from tokenizer(batch, add_special_tokens=False, return_attention_mask=False, verbose=False).input_ids


def _noise(base: Tensor, vocabulary: Vocabulary, seed: int) -> Tensor:
    noise = torch.randn(len(vocabulary.pieces), base.shape[1], generator=torch.Generator().manual_seed(seed))
    return noise.to(base.device) * base.float().std(0) + base.float().mean(0)


def _kept(vocabulary: Vocabulary) -> dict[int, int]:
    """New id -> base id, of the tokens that are not new: in a replaced vocabulary, only the special ones."""
    special = vocabulary.tokenizer.added_tokens_decoder
    return {new: old for old, new in vocabulary.moved.items() if vocabulary.mode != "replace" or new in special}


def _copy(embeddings: Tensor, base: Tensor, shared: dict[int, int]) -> Tensor:
    shared = {new: old for new, old in shared.items() if old < len(base)}  # some tokens have no embedding
    embeddings[list(shared)] = base[list(shared.values())].float()
    return embeddings
