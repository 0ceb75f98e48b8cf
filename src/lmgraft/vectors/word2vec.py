"""Skip-gram, CBOW and fastText, trained by gensim within a run's budget."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lmgraft.training.run import Run
from lmgraft.vectors.options import TrainVectorsOptions
from lmgraft.vectors.sentences import Sentences

LEARNING_RATE = 0.05
CHUNK_WORDS = 200_000  # between two looks at the clock
BUCKETS_PER_WORD = 20  # for character n-grams; fastText's fixed two million take 800 MB at 100 dimensions
MOST_BUCKETS = 2_000_000


def train_word2vec(
    sentences: Sentences, options: TrainVectorsOptions, run: Run, *, passes: int, **overrides: Any
) -> tuple[Tensor, float]:
    """The words' vectors, and the passes that were made. `overrides` are settings of gensim's."""
    from gensim.models import FastText, Word2Vec

    settings = {
        "vector_size": options.dimensions,
        "window": options.window,
        "sg": options.kind != "cbow",
        "min_count": 1,
        "sample": 1e-4 if len(sentences.ids) > 100_000 else 1e-3,
        "seed": run.seed,
        "workers": torch.get_num_threads() if run.steps is None else 1,  # threads race, so only one repeats exactly
        **overrides,
    }
    if options.kind == "fasttext":
        model = FastText(bucket=min(BUCKETS_PER_WORD * len(sentences.words), MOST_BUCKETS), **settings)
        model._clear_post_train = lambda: None  # it would rebuild every word's vector after each chunk
    else:
        model = Word2Vec(**settings)
    model.build_vocab_from_freq(dict(zip(sentences.words, sentences.counts.tolist(), strict=True)))

    total, seen, done, seconds = passes * len(sentences.ids), 0, 0.0, run.seconds_left
    pace = 0.0  # seconds a word
    for chunk in _chunks(sentences, passes, np.random.default_rng(run.seed)):
        start, size = time.monotonic(), sum(map(len, chunk))
        after = (seen + size) / total
        if seconds and run.steps is None:  # the learning rate must reach zero by the deadline
            after = min(1, max(after, 1 - ((run.seconds_left or 0) - pace * size) / seconds))
        rates = {"start_alpha": LEARNING_RATE * (1.001 - done), "end_alpha": LEARNING_RATE * (1.001 - after)}
        model.min_alpha_yet_reached = model.alpha = LEARNING_RATE * 2  # or gensim warns of a rate that it did not set
        model.train(chunk, total_examples=len(chunk), epochs=1, **rates)
        seen, done, pace = seen + size, max(done, after), (time.monotonic() - start) / size
        run.progress("Training word vectors", done, f"pass {seen / len(sentences.ids):.1f}")
        if done >= 1 or run.seconds_left == 0:
            break
    if options.kind == "fasttext":
        model.wv.adjust_vectors()
    return torch.from_numpy(model.wv[sentences.words]), seen / len(sentences.ids)


def _chunks(sentences: Sentences, passes: int, random: np.random.Generator) -> Iterator[list[list[str]]]:
    """In a new order each pass, so that a run which the clock ends has seen all parts of the corpus."""
    words = np.array(sentences.words, dtype=object)
    chunk, size = [], 0
    for _ in range(passes):
        for at in random.permutation(len(sentences)):
            chunk.append(words[sentences.ids[sentences.bounds[at] : sentences.bounds[at + 1]]].tolist())
            size += len(chunk[-1])
            if size >= CHUNK_WORDS:
                yield chunk
                chunk, size = [], 0
    if chunk:
        yield chunk
