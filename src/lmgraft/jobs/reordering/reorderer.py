"""A trained positional layer at work, on words and on running text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from lmgraft.jobs.reordering.batches import by_length
from lmgraft.jobs.reordering.examples import LONGEST, Words, folded
from lmgraft.jobs.reordering.lexicon import Lexicon
from lmgraft.jobs.reordering.network import Pointer
from lmgraft.jobs.reordering.options import Reordered
from lmgraft.jobs.reordering.search import beam_search, consensus
from lmgraft.jobs.reordering.sentences import Token, pieces, rewrite, split_sentences, tokenize
from lmgraft.models.smoothed import Smoothed

BEAMS = 16
BATCH_WORDS = 500

_LINE = re.compile(r"[^\r\n]+")


@dataclass(frozen=True)
class Reorderer:
    network: Pointer
    bigram: Smoothed  # of the same text, to compare with

    @property
    def lexicon(self) -> Lexicon:
        return self.network.lexicon

    @property
    def aligned(self) -> bool:
        """Whether it was trained on word alignments, and not on shuffled sentences."""
        return self.network.positional

    def orders(self, sentences: Sequence[Words], zones: Sequence[Sequence[int]] | None = None) -> list[list[int]]:
        """For each sentence of folded words, their indices in the best order. No word leaves its zone."""
        spans = [(at, span) for at, words in enumerate(sentences) for span in pieces(range(len(words)), LONGEST)]
        parts = [tuple(sentences[at][place] for place in span) for at, span in spans]
        limits = [[zones[at][place] if zones else 0 for place in span] for at, span in spans]
        found: dict[int, list[int]] = {}
        device = self.lexicon.vectors.device
        for batch in by_length(parts, BATCH_WORDS):
            words = self.lexicon.encode([parts[at] for at in batch]).to(device)
            beams, totals = beam_search(self.network, words, words.new_tensor([limits[at] for at in batch]), BEAMS)
            # Aligned words are nearly in order already, and a doubtful long move costs more than it can gain.
            best = consensus(beams, totals) if self.aligned else beams[:, 0]
            found.update(zip(batch, best.tolist(), strict=True))
        orders: list[list[int]] = [[] for _ in sentences]
        for part, (at, span) in enumerate(spans):
            orders[at] += [span[place] for place in found[part]]
        return orders

    def reorder_sentences(self, lines: Sequence[str]) -> list[Reordered]:
        """Each line is one sentence, in which punctuation moves as words do."""
        sentences = [tokenize(line, self.lexicon.elisions) for line in lines]
        orders = self.orders([folded(token.text for token in tokens) for tokens in sentences])
        return [
            Reordered(
                text=rewrite(line, tokens, order, self.lexicon.lower_case) if tokens else "",
                words=[token.text for token in tokens],
                permutation=order,
            )
            for line, tokens, order in zip(lines, sentences, orders, strict=True)
        ]

    def reorder_text(self, text: str, *, keep: int = 0) -> str:
        """Reorder each sentence. Punctuation, line breaks and the first `keep` characters stay as they are."""
        sentences = [
            (line, tokens)
            for line in _LINE.finditer(text)
            for tokens in split_sentences(tokenize(line.group(), self.lexicon.elisions))
        ]
        orders = self.orders(
            [folded(token.text for token in tokens) for _, tokens in sentences],
            [_zones(tokens, keep - line.start()) for line, tokens in sentences],
        )
        parts, done = [], 0
        for (line, tokens), order in zip(sentences, orders, strict=True):
            parts.append(text[done : line.start() + tokens[0].start])
            parts.append(rewrite(line.group(), tokens, order, self.lexicon.lower_case))
            done = line.start() + tokens[-1].end
        return "".join([*parts, text[done:]])


def _zones(tokens: Sequence[Token], keep: int) -> list[int]:
    """A zone for each token that must stay, and one for each run of words between them."""
    stays = [not token.is_word or token.start < keep for token in tokens]
    return list(accumulate((left or right for left, right in pairwise(stays)), initial=0))
