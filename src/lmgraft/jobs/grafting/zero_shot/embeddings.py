"""The input and output embedding of each token, from what it translates to."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from lmgraft.jobs.grafting.zero_shot.bridge import Bridge
from lmgraft.jobs.grafting.zero_shot.source_language import CAPITAL, OPENING, USUAL
from lmgraft.jobs.grafting.zero_shot.spelling import has_letters
from lmgraft.jobs.grafting.zero_shot.word_list import WordList
from lmgraft.models.rows import mean_of_pieces
from lmgraft.vectors.alignment import least_squares

LINEAR_IN, LINEAR_OUT = 0.2, 0.3  # at 1, a word's embedding is E · T and nothing else
RESTORE = 0.5  # of the length that an embedding loses by being a mean, in the logarithm
PHRASE_REST = 0.6
# The backbone expects its own language's order, so its preferences are toned down.
TRUST_WORD, TRUST_PIECE, TRUST_MARK = 0.7, 0.45, 0.7

Phrased = list[tuple[int, list[int], float]]  # a token, the phrase that it means, and its weight beside single words


@dataclass(frozen=True, kw_only=True, eq=False)
class Tokens:
    """What each token of the new vocabulary stands for."""

    texts: list[str]
    pieces: list[list[int]]  # the base model's tokens that spell it
    entries: Tensor  # its row in the word list, or -1
    whole: Tensor  # the part of its uses in which it is a word or an expression, and not a piece of one
    forms: Tensor  # USUAL, CAPITAL or OPENING


def describe_tokens(texts: list[str], pieces: list[list[int]], whole: Tensor, words: WordList) -> Tokens:
    def form(text: str) -> int:
        if text[:1].isupper():
            return OPENING
        # A word that mostly has a capital, as German nouns do, means no more by it.
        return CAPITAL if text[1:2].isupper() and words.usual.get(text[1:].lower()) != text[1:] else USUAL

    entries = torch.tensor([words.index.get(text.removeprefix(" ").lower(), -1) for text in texts])
    return Tokens(texts=texts, pieces=pieces, entries=entries, whole=whole, forms=torch.tensor(list(map(form, texts))))


def input_embeddings(embedding: Tensor, tokens: Tokens, phrased: Phrased, bridge: Bridge) -> tuple[Tensor, Tensor]:
    """The embeddings, (tokens, hidden size), and T_in."""
    embeddings = mean_of_pieces(embedding, tokens.pieces)
    at, translated, translation = _translate(embedding, tokens, bridge, LINEAR_IN, RESTORE)
    embeddings[at] = embeddings[at].lerp(translated, tokens.whole[at, None])
    for token, phrase, weight in phrased:  # the last word counts twice, as what comes next follows it
        embeddings[token].lerp_(embedding[[*phrase, phrase[-1]]].mean(0), weight)
    return embeddings, translation


def output_embeddings(head: Tensor, tokens: Tokens, phrased: Phrased, bridge: Bridge) -> tuple[Tensor, Tensor]:
    """The embeddings and T_out. They say which tokens suit a context, not how frequent those are."""
    frequencies = bridge.language.frequencies
    head = head - frequencies[: len(head)] @ head[: len(frequencies)]
    embeddings = mean_of_pieces(head, [pieces[:1] for pieces in tokens.pieces])
    embeddings *= torch.tensor([TRUST_PIECE if has_letters(text) else TRUST_MARK for text in tokens.texts])[:, None]
    at, translated, translation = _translate(head, tokens, bridge, LINEAR_OUT, 0)
    embeddings[at] = embeddings[at].lerp(TRUST_WORD * translated, tokens.whole[at, None])
    # The chance of a phrase is a product of its words' chances, so their embeddings add up.
    for token, phrase, weight in phrased:
        rest = PHRASE_REST * head[phrase[1:]].mean(0) if phrase[1:] else 0
        embeddings[token].lerp_(TRUST_WORD * (head[phrase[0]] + rest), weight)
    return embeddings, TRUST_WORD * translation


def _translate(matrix: Tensor, tokens: Tokens, bridge: Bridge, linear: float, restore: float) -> tuple[Tensor, ...]:
    """The tokens that are words, their embeddings, and the translation layer T from the table to `matrix`.

    An embedding is E · T, plus most of what that misses of the mean embedding of the word's translations.
    """

    def mean(ids: Tensor, chances: Tensor) -> Tensor:
        return functional.embedding_bag(ids, centred, per_sample_weights=chances, mode="sum")

    words, lexicon, language = bridge.words, bridge.lexicon, bridge.language
    centre = matrix[language.forms[:, USUAL]].mean(0)
    centred = matrix - centre
    usual = mean(language.forms[lexicon.candidates, USUAL], lexicon.chances)
    usual -= usual.mean(0)
    translation = least_squares(words.table, usual)

    at = ((tokens.entries >= 0) & (tokens.whole > 0)).nonzero()[:, 0]
    entries = tokens.entries[at]
    ids, chances = language.forms[lexicon.candidates[entries], tokens.forms[at, None]], lexicon.chances[entries]
    embeddings = mean(ids, chances) + linear * (words.table @ translation - usual)[entries]
    lengths = (centred.norm(dim=1)[ids] * chances).sum(1)
    embeddings *= (lengths / embeddings.norm(dim=1).clamp(min=1e-9))[:, None] ** restore
    return at, embeddings + centre, translation
