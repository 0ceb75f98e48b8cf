"""GloVe (Pennington et al. 2014): vectors whose products give the logarithm of how often two words meet."""

import numpy as np
import torch
from torch import Tensor

from lmgraft.training.run import Run
from lmgraft.vectors.options import TrainVectorsOptions
from lmgraft.vectors.sentences import Sentences

CHUNK_WORDS = 1_000_000
BATCH_PAIRS = 4096
FULL_WEIGHT_COUNT = 10  # the paper's 100 is for billions of words
LEARNING_RATE = 0.3  # the paper's 0.05 is for 50 passes or more; 0.7 is already too high


def cooccurrences(sentences: Sentences, window: int, run: Run) -> tuple[Tensor, Tensor]:
    """The (2, pairs) words that meet, the more frequent one first, and their counts. At distance d, one counts 1/d."""
    size = len(sentences.words)
    keys, counts = torch.empty(0, dtype=torch.long), torch.empty(0)
    for start in range(0, len(sentences.ids), CHUNK_WORDS):
        ids = torch.from_numpy(sentences.ids[start : start + CHUNK_WORDS + window]).long()
        sentence = torch.from_numpy(np.searchsorted(sentences.bounds, start + np.arange(len(ids)), side="right"))
        all_keys, all_counts = [keys], [counts]
        for distance in range(1, window + 1):
            together = (sentence[:-distance] == sentence[distance:])[:CHUNK_WORDS]
            left, right = ids[:-distance][:CHUNK_WORDS][together], ids[distance:][:CHUNK_WORDS][together]
            met, times = (left.minimum(right) * size + left.maximum(right)).unique(return_counts=True)
            all_keys.append(met)
            all_counts.append(times / distance)
        keys, places = torch.cat(all_keys).unique(return_inverse=True)
        counts = torch.zeros(len(keys)).index_add_(0, places, torch.cat(all_counts))
        if run.seconds_left == 0:
            break
    pairs = torch.stack([keys // size, keys % size])
    return pairs, torch.where(pairs[0] == pairs[1], 2 * counts, counts)  # a word beside itself is seen from both sides


def train_glove(sentences: Sentences, options: TrainVectorsOptions, run: Run, *, passes: int) -> tuple[Tensor, float]:
    """The sum of each word's two vectors, and the passes that were made.

    A step touches few rows, so this is the paper's sparse AdaGrad; `fit` would update the whole table each time.
    """
    run.announce("Counting neighbours")
    pairs, counts = (each.to(run.device) for each in cooccurrences(sentences, options.window, run.share(0.5)))
    size, width = len(sentences.words), options.dimensions
    random = torch.Generator().manual_seed(run.seed)
    # Words, then contexts. The last column is the bias.
    table = ((torch.rand(2 * size, width + 1, generator=random) - 0.5) / width).to(run.device)
    squares = torch.ones(2 * size, 2, device=run.device)  # AdaGrad's sums, for a row's vector and for its bias
    weights, wanted = (counts / FULL_WEIGHT_COUNT).clamp(max=1) ** 0.75, counts.log()
    seen, cells = 0, 2 * len(counts)  # each pair stands on both sides of the diagonal
    for _ in range(passes):
        for batch in torch.randperm(cells, generator=random).to(run.device).split(BATCH_PAIRS):
            side, pair = batch % 2, batch // 2
            rows = torch.stack([pairs[side, pair], size + pairs[1 - side, pair]])  # (2, batch)
            loss = _step(table, squares, rows, weights[pair], wanted[pair])
            seen += len(batch)
            run.progress("Training word vectors", seen / (passes * cells), f"loss {loss:.3f}")
            if run.seconds_left == 0:
                break
        if run.seconds_left == 0:
            break
    return (table[:size, :width] + table[size:, :width]).cpu(), seen / max(cells, 1)


def _step(table: Tensor, squares: Tensor, rows: Tensor, weights: Tensor, wanted: Tensor) -> float:
    touched, places = rows.flatten().unique(return_inverse=True)
    word, context = table.index_select(0, rows[0]), table.index_select(0, rows[1])
    error = (word[:, :-1] * context[:, :-1]).sum(1) + word[:, -1] + context[:, -1] - wanted
    slopes = torch.stack([context, word])
    slopes[..., -1] = 1
    slopes *= (weights * error)[:, None]
    gradient = table.new_zeros(len(touched), table.shape[1]).index_add_(0, places, slopes.flatten(0, 1))
    squares.index_add_(0, touched, torch.stack([gradient[:, :-1].square().mean(1), gradient[:, -1].square()], 1))
    scale = squares[touched].rsqrt()
    gradient[:, :-1] *= scale[:, :1]
    gradient[:, -1] *= scale[:, 1]
    table.index_add_(0, touched, gradient.mul_(-LEARNING_RATE))
    return (weights * error.square()).mean().item()
