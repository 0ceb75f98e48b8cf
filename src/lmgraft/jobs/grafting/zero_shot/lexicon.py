"""A translation for every word that has a vector, from a dictionary that covers only some."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmgraft.jobs.grafting.zero_shot.source_language import USUAL, SourceLanguage
from lmgraft.jobs.grafting.zero_shot.word_list import WordList
from lmgraft.vectors import alignment
from lmgraft.vectors.dictionary import Pair

FOUND, LISTED = 12, 4  # candidates for a word: its neighbours, and from the dictionary
SEARCHED_WORDS = 16_000  # of the base model; a rarer one is a translation only if the dictionary says so
TEMPERATURE = 0.04  # of cosines
LISTED_BONUS, IDENTICAL_BONUS = 4.0, 3.0  # nats
SHORTEST_COGNATE = 5  # shorter words are mostly spelt alike by chance
PRIOR = 0.5  # the weight of a source word's log frequency
BALANCE = 0.7  # at 1, each source word would be used exactly as often as it occurs


@dataclass(frozen=True, kw_only=True, eq=False)
class Lexicon:
    """The likely translations of each word, in the order of the word list."""

    candidates: Tensor  # (words, candidates): places in the source language's words
    chances: Tensor  # (words, candidates): each row sums to 1

    @property
    def best(self) -> Tensor:
        return self.candidates.gather(1, self.chances.argmax(1, keepdim=True))[:, 0]


def induce_lexicon(
    words: WordList, pairs: Sequence[Pair], language: SourceLanguage, embedding: Tensor, *, refine: bool
) -> Lexicon:
    """Match the words with the base model's, whose vectors are the model's own `embedding`.

    Without `refine`, the map between the two spaces is fitted to the dictionary's pairs alone.
    """
    source = alignment.standardise(embedding[language.forms[:, USUAL]])
    listed = [(words.index[b], language.index[a]) for a, b in pairs if a in language.index and b in words.index]
    # Dictionaries have no entry for "l'", and its vector is more like that of "d'" than that of "le".
    means = torch.tensor([words.index[words.in_full.get(word, word)] for word in words.words])
    shares = torch.zeros_like(words.shares).index_add_(0, means, words.shares)
    bonuses = dict.fromkeys(sorted(listed), LISTED_BONUS)
    if refine:
        bonuses |= {pair: IDENTICAL_BONUS for pair in _spelt_alike(words, language) if pair not in bonuses}
    known = anchors = torch.tensor(list(bonuses))
    given, bonus = _by_word(bonuses, len(words.words))

    def match(count: int) -> Lexicon:
        left, _, right = torch.linalg.svd(words.table[anchors[:, 0]].T @ source[anchors[:, 1]], full_matrices=False)
        target, onto = normalize(words.table @ left), normalize(source @ right.T)  # Procrustes, in the smaller space
        candidates, scores = _score(target[:count], onto, given[:count], bonus[:count], language.shares)
        return Lexicon(candidates=candidates, chances=_balance(candidates, scores, shares[:count], language))

    if refine:
        found = match(alignment.REFINED_WORDS)
        sure = (found.chances.amax(1) > 0.5).nonzero()[:, 0]
        anchors = torch.cat([known, torch.stack([sure, found.best[sure]], 1)])
    found = match(len(words.words))
    return Lexicon(candidates=found.candidates[means], chances=found.chances[means])


def _spelt_alike(words: WordList, language: SourceLanguage) -> list[tuple[int, int]]:
    named = (language.capitalised > 0.9).tolist()
    alike = [(row, language.index[word]) for word, row in words.index.items() if word in language.index]
    return [(row, place) for row, place in alike if len(words.words[row]) >= (3 if named[place] else SHORTEST_COGNATE)]


def _by_word(bonuses: dict[tuple[int, int], float], count: int) -> tuple[Tensor, Tensor]:
    """Each word's first few known translations and their bonuses, both (words, LISTED). Gaps have minus infinity."""
    rows: list[list[tuple[int, float]]] = [[] for _ in range(count)]
    for (row, place), bonus in bonuses.items():
        rows[row].append((place, bonus))
    padded = torch.tensor([(row + [(0, -torch.inf)] * LISTED)[:LISTED] for row in rows])
    return padded[..., 0].long(), padded[..., 1]


def _score(target: Tensor, source: Tensor, given: Tensor, bonus: Tensor, shares: Tensor) -> tuple[Tensor, Tensor]:
    """Each word's candidates and their log odds: CSLS, with a lean to frequent words and to the `given` ones."""
    hubs = alignment.hubness(source, target[: alignment.REFINED_WORDS // 2]) - 2 * TEMPERATURE * PRIOR * shares.log()
    similar, found = alignment.nearest(target, source[:SEARCHED_WORDS], FOUND, hubs=hubs[:SEARCHED_WORDS])
    twice = ((found[:, :, None] == given[:, None]) & bonus[:, None].isfinite()).any(2)
    listed = torch.einsum("wd,wcd->wc", target, source[given]) - hubs[given] / 2
    scores = [(similar / TEMPERATURE).masked_fill(twice, -torch.inf), listed / TEMPERATURE + bonus]
    return torch.cat([found, given], 1), torch.cat(scores, 1)


def _balance(candidates: Tensor, scores: Tensor, shares: Tensor, language: SourceLanguage) -> Tensor:
    """The chance of each candidate, such that every source word is used about as often as it occurs.

    This is optimal transport by Sinkhorn's scaling, with a loose second margin. It finds the function words that
    dictionaries leave out: something as frequent as "of" must translate it.
    """
    wanted = language.shares * shares.sum() / language.shares.sum()
    scales = torch.zeros_like(wanted)
    for _ in range(30):
        flow = (scores + scales[candidates]).softmax(1) * shares[:, None]
        used = torch.zeros_like(wanted).index_add_(0, candidates.flatten(), flow.flatten())
        scales = BALANCE * (scales - (used / wanted + 0.1).log())
    return (scores + scales[candidates]).softmax(1)
