"""A pointer network (Vinyals et al. 2015): step by step, it points at the word that comes next."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from lmgraft.jobs.reordering.lexicon import AFFIXES, RESERVED, START, UNKNOWN, Counts, Lexicon

WIDTH = 96
HEADS = 8
PAIR = 24  # features of a pair of words
RIVALS = 4  # features that look ahead, in each direction
LEARNED = 2_000  # frequent words that get a vector of their own on top of the fixed one
REACH = 10  # distances beyond this count alike


@dataclass(frozen=True)
class Encoded:
    """Sentences of n words. Where an axis has n + 1 places, the first is the start of the sentence."""

    ids: Tensor  # (sentences, n + 1)
    inputs: Tensor  # (sentences, n + 1, WIDTH), for the decoder
    keys: Tensor  # (sentences, n, WIDTH)
    pairs: Tensor  # (sentences, n + 1, n, PAIR): one word right before another
    rivals: Tensor  # (sentences, n, n * 2 * RIVALS): what a word that is still unplaced means for each candidate
    counted: Tensor | None  # (sentences, n + 2): the ids in their true order after two STARTs, if in the counts


class Pointer(nn.Module):
    """Unless it is `positional`, it sees a bag of words, and the order in which they come makes no difference."""

    def __init__(self, lexicon: Lexicon, *, positional: bool, dropout: float = 0.0) -> None:
        super().__init__()
        self.lexicon, self.positional = lexicon, positional
        self.dropout = nn.Dropout(dropout)
        self.fixed = nn.Linear(lexicon.vectors.shape[1], WIDTH)
        self.learned = nn.Embedding(RESERVED + LEARNED, WIDTH)
        self.affixes = nn.EmbeddingBag(AFFIXES, WIDTH, mode="sum")
        self.word = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))
        self.bag = nn.Linear(WIDTH, WIDTH)
        self.roles = nn.Linear(WIDTH, 3 * WIDTH)
        self.sides = nn.Linear(WIDTH + 1, 2 * PAIR)
        self.pair = nn.Linear(HEADS + 3, PAIR, bias=False)
        self.rival = nn.Linear(PAIR, 2 * RIVALS)
        self.decoder = nn.LSTM(WIDTH, WIDTH, batch_first=True)
        self.query = nn.Linear(WIDTH + 2, WIDTH + PAIR)
        self.step = nn.Linear(HEADS + 2 * RIVALS + 2, PAIR, bias=False)
        self.score = nn.Linear(PAIR, 1, bias=False)

        self.encoder = nn.LSTM(WIDTH, WIDTH // 2, batch_first=True, bidirectional=True)
        self.context = nn.Linear(WIDTH, WIDTH, bias=False)
        self.jump = nn.Embedding(2 * REACH + 1, PAIR)
        self.skipped = nn.Embedding(4 * (REACH + 1), PAIR)
        # It starts out leaving the order alone, so a few pairs are enough not to do harm.
        self.prior = nn.Parameter(-3 * torch.arange(REACH + 1.0).log1p())
        for table in self.learned, self.affixes:
            nn.init.normal_(table.weight, std=0.05)
        for part in self.context, self.jump, self.skipped:
            nn.init.zeros_(part.weight)

    def forward(self, words: Tensor, order: Tensor, *, counted: bool = False) -> Tensor:
        """The log-probability of each step of `order`, (sentences, n). `words` come from Lexicon.encode."""
        truth = functional.pad(words[..., 0].gather(1, order), (2, 0), value=START)
        encoded = self.encode(words, truth if counted else None)
        history = functional.pad(order + 1, (2, 0))
        previous, before = history[:, 1:-1], history[:, :-2]
        states, _ = self.decoder(select(encoded.inputs, previous))
        remaining = order.argsort()[:, None] >= torch.arange(order.shape[1], device=order.device)[:, None]
        log_probs = self.point(encoded, self.dropout(states), previous, before, remaining)
        return log_probs.gather(2, order[..., None])[..., 0]

    def encode(self, words: Tensor, counted: Tensor | None = None) -> Encoded:
        ids, n = functional.pad(words[..., 0], (1, 0), value=START), words.shape[1]
        affixes = self.affixes(words[..., 1:].flatten(0, 1)).view(-1, n, WIDTH)
        vectors = self.fixed(self.lexicon.vectors[ids].float()) + functional.pad(affixes, (0, 0, 1, 0))
        vectors = self.dropout(vectors + self.learned(ids.where(ids < RESERVED + LEARNED, UNKNOWN)))
        vectors = vectors + self.word(vectors) + self.bag(vectors.mean(1, keepdim=True))
        if self.positional:
            vectors = vectors + self.context(self.dropout(self.encoder(vectors)[0]))
        left, right, keys = self.roles(vectors).chunk(3, dim=-1)

        # A training sentence is left out of the counts, or the network would trust them more than new text allows.
        unigrams = self.lexicon.unigrams[ids]
        if counted is not None:
            unigrams = unigrams - (ids[..., None] == ids[:, None]).sum(-1)
        unigrams = unigrams * (ids != UNKNOWN)
        own = None if counted is None else self.lexicon.join(counted[:, 1:-1], counted[:, 2:])
        bigrams = _seen(self.lexicon.bigrams, self.lexicon.join(ids[..., None], ids[:, None, 1:]), own)
        chance = unigrams[..., None] * (unigrams[:, None, 1:] / self.lexicon.unigrams.sum())
        counts = torch.stack([bigrams.log1p(), bigrams.clamp(max=1), ((bigrams + 0.3) / (chance + 0.3)).log()], dim=-1)

        first, second = self.sides(torch.cat([vectors, unigrams.log1p()[..., None] / 4], dim=-1)).chunk(2, dim=-1)
        pairs = self.pair(torch.cat([_match(left, right[:, 1:]), counts], dim=-1))
        pairs = pairs + first[:, :, None] + second[:, None, 1:]
        if self.positional:
            places = torch.arange(n + 1, device=ids.device)
            pairs = pairs + self.jump((places[1:] - places[:, None]).clamp(-REACH, REACH) + REACH)

        # A word should wait if another one would precede it better, or if nothing left could follow it.
        before, after = self.rival(pairs[:, 1:].relu()).float().clamp(max=15).exp().chunk(2, dim=-1)
        rivals = torch.cat([before, after.transpose(1, 2)], dim=-1) * (1 - torch.eye(n, device=ids.device))[..., None]
        return Encoded(ids, vectors, keys[:, 1:], pairs, rivals.flatten(2), counted)

    def point(self, encoded: Encoded, states: Tensor, previous: Tensor, before: Tensor, remaining: Tensor) -> Tensor:
        """The log-probability that each word comes next, (sentences, rows, n). A row is a step or a beam.

        `previous` and `before` are the last two choices, counted from 1; `remaining` marks the unplaced words.
        """
        join, ids, counted = self.lexicon.join, encoded.ids, encoded.counted
        own = None if counted is None else join(join(counted[:, :-2], counted[:, 1:-1]), counted[:, 2:])
        history = join(ids.gather(1, before), ids.gather(1, previous))
        trigrams = _seen(self.lexicon.trigrams, join(history[..., None], ids[:, None, 1:]), own)[..., None]

        unplaced = remaining.float()
        left = unplaced.sum(-1, keepdim=True)
        queries, state = self.query(torch.cat([states, left.log(), 2 / left], dim=-1)).split([WIDTH, PAIR], dim=-1)
        rivals = (unplaced @ encoded.rivals + 0.1).log().unflatten(2, (-1, 2 * RIVALS))
        features = [_match(queries, encoded.keys), rivals, trigrams.log1p(), trigrams.clamp(max=1)]
        hidden = self.step(torch.cat(features, dim=-1)) + select(encoded.pairs, previous) + state[:, :, None]
        if self.positional:
            skipped = (remaining.cumsum(-1) - 1).clamp(0, REACH)
            neighbours = functional.pad(remaining.long(), (1, 1))
            hidden = hidden + self.skipped(4 * skipped + 2 * neighbours[..., :-2] + neighbours[..., 2:])
            scores = self.score(hidden.relu())[..., 0] + self.prior[skipped]
        else:
            scores = self.score(hidden.relu())[..., 0]
            earlier_copy = (ids[:, 1:, None] == ids[:, None, 1:]) & (ids[:, 1:, None] != UNKNOWN)
            remaining = remaining & (unplaced @ earlier_copy.float().triu(1) == 0)
        return scores.float().masked_fill(~remaining, -torch.inf).log_softmax(-1)


def select(values: Tensor, places: Tensor) -> Tensor:
    """For each sentence, its values at its own places."""
    offsets = torch.arange(len(values), device=places.device)[:, None] * values.shape[1]
    return values.flatten(0, 1).index_select(0, (places + offsets).flatten()).unflatten(0, places.shape)


def _match(queries: Tensor, keys: Tensor) -> Tensor:
    """(sentences, queries, keys, HEADS)"""
    queries, keys = queries.unflatten(-1, (HEADS, -1)), keys.unflatten(-1, (HEADS, -1))
    return torch.einsum("sqhd,skhd->sqkh", queries / queries.shape[-1] ** 0.5, keys)


def _seen(counts: Counts, keys: Tensor, own: Tensor | None) -> Tensor:
    """How often each n-gram stands in the text, apart from the sentence's `own` n-grams."""
    found = counts[keys]
    if own is not None:
        sentence, row, column = found.nonzero(as_tuple=True)
        found[sentence, row, column] -= (own[sentence] == keys[sentence, row, column, None]).sum(-1, dtype=found.dtype)
    return found.float()
