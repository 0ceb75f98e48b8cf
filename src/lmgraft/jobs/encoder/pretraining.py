"""Training the encoder: a context learns to tell its word from ten others, as in context2vec."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lmgraft.errors import InputError
from lmgraft.jobs.encoder.network import EDGE, SHAPES, Encoder
from lmgraft.jobs.encoder.options import TrainEncoderOptions
from lmgraft.jobs.encoder.saved import Trained
from lmgraft.text.corpus import Corpus, Split
from lmgraft.text.words import split_words
from lmgraft.training.history import History
from lmgraft.training.loop import Group, Schedule, fit
from lmgraft.training.run import Run
from lmgraft.vectors.sentences import number_words

NEGATIVES, FLATTENING = 10, 0.75  # the others are drawn by their counts to this power
BATCH_SIZE, WINDOW = 48, 34  # the first and last word of a window are only read
POOL = 256  # words that a batch draws its negatives from, so that few must be spelt
MISSPELT = 0.03  # the share of the words around a gap that get a typing error
LEARNING_RATE, EPOCHS, FEWEST_STEPS = 3e-3, 5, 300
FEWEST_WORDS, LARGEST_ALPHABET, LISTED_WORDS = 1_000, 8_000, 50_000


def splitter(tokenized: bool) -> Callable[[str], list[str]]:
    return str.split if tokenized else split_words


def misspelt(word: str, generator: np.random.Generator) -> str:
    """With a character lost, doubled, swapped with the next, or replaced by another of the word's."""
    if len(word) < 3:
        return word
    at, other = generator.integers(len(word), size=2)
    head, own, tail = word[:at], word[at], word[at + 1 :]
    slips = [tail, own + own + tail, tail[:1] + own + tail[1:], word[other] + tail]
    return head + slips[generator.integers(len(slips))]


@dataclass(frozen=True)
class Batch:
    words: list[str]  # the distinct ones; the tensors hold places in this list
    read: Tensor  # (batch, window)
    targets: Tensor  # (gaps, 1 + NEGATIVES), the right word first


class Batches:
    """Windows of the running text, in which EDGE parts the lines."""

    def __init__(self, corpus: Corpus, tokenized: bool, seed: int) -> None:
        text = number_words(self._lines(corpus, tokenized), min_count=1)
        self.words, self.counts, self.ids, self.seed = text.words, text.counts, text.ids, seed
        self.noise = np.cumsum(text.counts**FLATTENING)
        self.window = min(WINDOW, len(self.ids))
        starts = np.arange(0, len(self.ids) - self.window + 1, WINDOW - 2)
        self.starts = np.random.default_rng(seed).permutation(starts)

    @staticmethod
    def _lines(corpus: Corpus, tokenized: bool) -> Iterator[list[str]]:
        yield [EDGE]
        yield from ([*words, EDGE] for words in map(splitter(tokenized), corpus.lines()))

    def __len__(self) -> int:
        return -(-len(self.starts) // BATCH_SIZE)

    def __getitem__(self, step: int) -> Batch:
        generator = np.random.default_rng([self.seed, step])
        starts = self.starts.take(range(step * BATCH_SIZE, (step + 1) * BATCH_SIZE), mode="wrap")
        shift = generator.integers(WINDOW) if step >= len(self) else 0
        text = self.ids.take(starts[:, None] + shift + np.arange(self.window), mode="wrap")
        pool = np.searchsorted(self.noise, generator.random(POOL) * self.noise[-1])
        distinct, places = np.unique(np.concatenate([text.ravel(), pool]), return_inverse=True)
        read, words = places[: text.size].reshape(text.shape), [self.words[at] for at in distinct]
        right = read[:, 1:-1].reshape(-1, 1)
        targets = np.hstack([right, generator.choice(places[text.size :], (len(right), NEGATIVES))])
        for row, column in np.argwhere(generator.random(text.shape) < MISSPELT):
            words.append(misspelt(words[read[row, column]], generator))
            read[row, column] = len(words) - 1
        return Batch(words, torch.from_numpy(read), torch.from_numpy(targets))


def batch_loss(encoder: Encoder, batch: Batch) -> Tensor:
    words, targets = encoder.words(batch.words), batch.targets.to(encoder.device)
    batch_size, window = batch.read.shape
    states = encoder.reader(
        functional.embedding(batch.read.to(encoder.device), words), torch.full((batch_size,), window)
    )
    scores = (encoder.around(*states).flatten(0, 1) @ encoder.target(words).T).gather(1, targets).float()
    return (functional.softplus(-scores[:, 0]) + functional.softplus(scores[:, 1:]).sum(1)).mean()


def pretrain(split: Split, options: TrainEncoderOptions, run: Run) -> tuple[Trained, History, int]:
    """Also returns the number of words in the training text."""
    torch.manual_seed(run.seed)
    run.announce("Counting words")
    batches, held = Batches(split.train, options.tokenized, run.seed), Batches(split.validation, options.tokenized, 0)
    counts = {word: int(count) for word, count in zip(batches.words, batches.counts, strict=True) if word != EDGE}
    if (total := sum(counts.values())) < FEWEST_WORDS:
        raise InputError(f"{split.train.name} has {total:,} words, and an encoder needs {FEWEST_WORDS:,}; add text.")
    letters = Counter(character for word, count in counts.items() for character in word * min(count, 2))
    # A character that occurs once trains the vector of the unknown ones.
    alphabet = "".join(sorted(letter for letter, count in letters.most_common(LARGEST_ALPHABET) if count > 1))
    encoder = Encoder(alphabet, SHAPES[options.size]).to(run.device)
    validation = [held[step] for step in range(len(held))]

    def validate() -> float:
        return sum(batch_loss(encoder, batch).item() for batch in validation) / len(validation)

    def loss(_: nn.Module, batch: Batch) -> Tensor:
        return batch_loss(encoder, batch)

    rate = LEARNING_RATE * SHAPES["small"].context / encoder.shape.context
    schedule = Schedule(
        stage="Training the encoder",
        groups=[Group(list(encoder.parameters()), rate, 0.02)],
        epochs=max(EPOCHS, FEWEST_STEPS / len(batches)),
        largest_gradient=1.0,
    )
    history = fit(encoder, batches, loss, validate=validate, schedule=schedule, run=run)
    return Trained(encoder, dict(list(counts.items())[:LISTED_WORDS]), options.tokenized), history, total
