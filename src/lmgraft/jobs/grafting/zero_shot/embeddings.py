"""The input and output embedding of each token, from what it translates to."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from lmgraft.jobs.grafting.zero_shot.lexicon import Lexicon
from lmgraft.jobs.grafting.zero_shot.source_language import CAPITAL, OPENING, USUAL, SourceLanguage
from lmgraft.jobs.grafting.zero_shot.spelling import has_letters, is_elided
from lmgraft.jobs.grafting.zero_shot.word_list import WordList
from lmgraft.models.rows import mean_of_pieces
from lmgraft.vectors.alignment import least_squares

LINEAR_IN, LINEAR_OUT = 0.2, 0.3  # at 1, a word's embedding is E · T and nothing else
RESTORE = 0.5  # of the length that an embedding loses by being a mean, in the logarithm
ELISION_MARK = 0.7
FIRST_PIECE = 0.7
PHRASE_REST = 0.6
# The backbone expects its own language's order, so its preferences are toned down.
TRUST_WORD, TRUST_PIECE, TRUST_MARK = 0.7, 0.45, 0.7


@dataclass(frozen=True, kw_only=True, eq=False)
class Tokens:
    """What each token of the new vocabulary stands for."""

    texts: list[str]
    pieces: list[list[int]]  # the base model's tokens that spell it
    entries: Tensor  # its row in the word list, or -1
    whole: Tensor  # the part of its uses in which it is a word or an expression, and not a piece of one
    forms: Tensor  # USUAL, CAPITAL or OPENING


@dataclass(frozen=True, kw_only=True, eq=False)
class Phrased:
    """The tokens that translate to a phrase."""

    tokens: Tensor
    sources: list[list[int]]  # the phrase, in the form of the token
    weights: Tensor  # beside its one-word translations
    embeddings: Tensor  # how the backbone reads the phrase


def describe_tokens(texts: list[str], pieces: list[list[int]], whole: Tensor, words: WordList) -> Tokens:
    def form(text: str) -> int:
        if text[:1].isupper():
            return OPENING
        # A word that mostly has a capital, as German nouns do, means no more by it.
        return CAPITAL if text[1:2].isupper() and words.usual.get(text[1:].lower()) != text[1:] else USUAL

    entries = torch.tensor([words.index.get(text.removeprefix(" ").lower(), -1) for text in texts])
    return Tokens(texts=texts, pieces=pieces, entries=entries, whole=whole, forms=torch.tensor(list(map(form, texts))))


def input_embeddings(
    embedding: Tensor, tokens: Tokens, phrased: Phrased, words: WordList, lexicon: Lexicon, language: SourceLanguage
) -> tuple[Tensor, Tensor]:
    """The embeddings, (tokens, hidden size), and T_in."""
    embeddings = mean_of_pieces(embedding, tokens.pieces)
    at, translated, translation = _translate(embedding, tokens, words, lexicon, language, LINEAR_IN, RESTORE)
    embeddings[at] = embeddings[at].lerp(translated, tokens.whole[at, None])
    embeddings[phrased.tokens] = embeddings[phrased.tokens].lerp(phrased.embeddings, phrased.weights[:, None])
    # No space follows an opening bracket either.
    elided = [token for token in at.tolist() if is_elided(tokens.texts[token])]
    embeddings[elided] += ELISION_MARK * (embedding[language.texts.index("(")] - embedding.mean(0))
    return embeddings, translation


def output_embeddings(
    head: Tensor, tokens: Tokens, phrased: Phrased, words: WordList, lexicon: Lexicon, language: SourceLanguage
) -> tuple[Tensor, Tensor]:
    """The embeddings and T_out. They say which tokens suit a context, not how frequent those are."""
    head = head - language.frequencies[: len(head)] @ head[: len(language.frequencies)]
    embeddings = mean_of_pieces(head, tokens.pieces)
    embeddings.lerp_(mean_of_pieces(head, [pieces[:1] for pieces in tokens.pieces]), FIRST_PIECE)
    embeddings *= torch.tensor([TRUST_PIECE if has_letters(text) else TRUST_MARK for text in tokens.texts])[:, None]
    at, translated, translation = _translate(head, tokens, words, lexicon, language, LINEAR_OUT, 0)
    embeddings[at] = embeddings[at].lerp(TRUST_WORD * translated, tokens.whole[at, None])
    # The chance of a phrase is a product of its words' chances, so their embeddings add up.
    for token, source, weight in zip(phrased.tokens, phrased.sources, phrased.weights, strict=True):
        rest = PHRASE_REST * head[source[1:]].mean(0) if source[1:] else 0
        embeddings[token] = embeddings[token].lerp(TRUST_WORD * (head[source[0]] + rest), weight)
    return embeddings, TRUST_WORD * translation


def _translate(
    matrix: Tensor,
    tokens: Tokens,
    words: WordList,
    lexicon: Lexicon,
    language: SourceLanguage,
    linear: float,
    restore: float,
) -> tuple[Tensor, Tensor, Tensor]:
    """The tokens that are words, their embeddings, and the translation layer T from the table to `matrix`.

    An embedding is E · T, plus most of what that misses of the mean embedding of the word's translations.
    """

    def mean(ids: Tensor, chances: Tensor) -> Tensor:
        return functional.embedding_bag(ids, centred, per_sample_weights=chances, mode="sum")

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
