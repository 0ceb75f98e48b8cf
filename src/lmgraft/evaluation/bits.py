"""How well a model predicts a text, in units that do not depend on its vocabulary."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import torch

from lmgraft.evaluation.task import Done, Scorable, Score, unwatched
from lmgraft.models.interface import LanguageModel
from lmgraft.models.masked import Masked
from lmgraft.text.corpus import Corpus
from lmgraft.text.tokenizer import Tokenizer
from lmgraft.text.words import count_words

BLOCKS = 200  # of a text, for the bootstrap
SHORTEST_PART, LONGEST_PART = 60, 20_000  # characters that are tokenised together
MARGIN = 200  # characters on either side of a cut that could change the tokens at it


@dataclass(frozen=True, kw_only=True, eq=False)
class Bits(Score):
    """Its counts are the bits and bytes of each block of the text."""

    tokens: int
    words: int
    lossless: bool  # a tokenizer that drops characters looks better than it is
    lower_is_better: bool = True

    @classmethod
    def pooled(cls, texts: list["Bits"]) -> "Bits":
        return Bits(
            counts=np.concatenate([each.counts for each in texts]),
            size=sum(each.size for each in texts),
            tokens=sum(each.tokens for each in texts),
            words=sum(each.words for each in texts),
            lossless=all(each.lossless for each in texts),
        )

    @property
    def bits(self) -> float:
        return float(self.counts[:, 0].sum())

    @property
    def bytes(self) -> int:
        return self.size

    @property
    def bits_per_byte(self) -> float:
        return self.value

    @property
    def tokens_per_word(self) -> float:
        return self.tokens / max(1, self.words)

    @property
    def perplexity_per_token(self) -> float:
        return 2 ** (self.bits / max(1, self.tokens))

    @property
    def perplexity_per_word(self) -> float | None:
        """None where it passes the range of a float."""
        return 2 ** (self.bits / self.words) if self.bits < 1000 * self.words else None


@dataclass(frozen=True)
class BitsPerByte:
    name: ClassVar[str] = "bits_per_byte"
    file: str
    text: Corpus

    @property
    def size(self) -> int:
        return self.text.size

    def sample(self, size: int) -> Self:
        return self if size >= self.size else replace(self, text=self.text.sample(size))

    def score(self, model: Scorable, done: Done = unwatched) -> Bits | None:
        return None if isinstance(model, Masked) else _score(model, (each.text for each in self.text), self.size, done)


def score(model: LanguageModel, text: str) -> Bits:
    return _score(model, [text], len(text.encode()), unwatched)


@dataclass(frozen=True)
class _Run:
    """Parts of the text that have their tokens to themselves: one part, unless a token spans a cut."""

    parts: list[str]
    ids: list[int]
    lossless: bool


def _score(model: LanguageModel, texts: Iterable[str], size: int, done: Done) -> Bits:
    """As if the text were tokenised as one string, though only a few parts of it are in memory."""
    runs: deque[_Run] = deque()  # that the model has been given and has not yet scored

    def pieces() -> Iterator[torch.Tensor]:
        for run in _runs(_parts(texts, min(LONGEST_PART, max(SHORTEST_PART, size // BLOCKS))), model.tokenizer):
            runs.append(run)
            yield torch.tensor(run.ids, dtype=torch.long)

    counts, held = np.zeros((BLOCKS, 2)), np.zeros(0)
    offset, tokens, words, lossless, last = 0, 0, 0, True, " "
    for log_probs in model.stream_log_probs(pieces()):
        held = np.concatenate([held, log_probs.double().numpy()])
        while runs and len(runs[0].ids) <= len(held):
            run = runs.popleft()
            own, held = np.split(held, [len(run.ids)])
            sizes = [len(part.encode()) for part in run.parts]
            for part, length in zip(run.parts, sizes, strict=True):
                counts[offset * BLOCKS // size] += -own.sum() / math.log(2) * length / sum(sizes), length
                words += count_words(last + part) - count_words(last)
                offset, last = offset + length, part[-MARGIN:]
            tokens, lossless = tokens + len(run.ids), lossless and run.lossless
        done(offset / size)
    return Bits(counts=counts[counts[:, 1] > 0], size=size, tokens=tokens, words=words, lossless=lossless)


def _parts(texts: Iterable[str], length: int) -> Iterator[str]:
    """Of `length` characters or more: cut after a line or, in a long one, before a space."""
    rest, reach = "", 2 * length
    for text in texts:
        text, start = rest + text, 0
        while len(text) - start > length:
            end = text.find("\n", start + length - 1, start + reach) + 1
            if not end and len(text) - start < reach:
                break
            end = end or text.rfind(" ", start + length, start + reach)
            end = end if end > 0 else start + reach
            yield text[start:end]
            start = end
        rest = text[start:]
    if rest:
        yield rest


def _runs(parts: Iterable[str], tokenizer: Tokenizer) -> Iterator[_Run]:
    """Each is tokenised behind the text before it, as a tokenizer may treat the start of a string in its own way."""
    before, waiting = "", list[str]()

    def run() -> _Run:
        text = before + "".join(waiting)
        ids = tokenizer.encode(text)
        return _Run(waiting, ids[len(tokenizer.encode(before)) if before else 0 :], tokenizer.decode(ids) == text)

    for part in parts:
        if waiting and (margin := (before + "".join(waiting[-MARGIN:]))[-MARGIN:].lstrip()):
            alone = tokenizer.encode(margin)
            if tokenizer.encode(margin + part[:MARGIN])[: len(alone)] == alone:
                yield run()
                before, waiting = margin, []
        waiting.append(part)
    yield run()
