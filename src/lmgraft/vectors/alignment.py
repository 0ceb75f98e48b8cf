"""Linear maps between two spaces, and finding a word's translation. A map is applied as `rows @ map`."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor
from torch.nn.functional import normalize

BLOCK_CELLS = 2**25  # similarities held at once: 128 MB
GROUP = 32  # columns
NEIGHBOURS = 10
REFINED_WORDS = 10_000  # rarer words have poor vectors, and would add wrong pairs
ROUNDS = 3

Fit = Callable[[Tensor, Tensor], Tensor]  # from the paired rows of two spaces to a map from the first to the second


def standardise(matrix: Tensor) -> Tensor:
    """Unit rows about their mean, since the direction that all words share says nothing of any one."""
    rows = normalize(matrix)
    rows -= rows.mean(0)
    return normalize(rows, out=rows)


def least_squares(source: Tensor, target: Tensor, *, ridge: float = 1e-3) -> Tensor:
    """The map that brings each source row closest to its target row. `ridge` is a share of the mean variance."""
    gram = (source.T @ source).double()
    gram.diagonal().add_(ridge * gram.diagonal().mean())
    return torch.linalg.solve(gram, (source.T @ target).double()).to(source.dtype)


def procrustes(source: Tensor, target: Tensor) -> Tensor:
    """The best rotation (Schönemann 1966). Between unequal dimensions, its rows or its columns are orthonormal."""
    left, _, right = torch.linalg.svd((source.T @ target).double(), full_matrices=False)
    return (left @ right).to(source.dtype)


def hubness(rows: Tensor, others: Tensor, *, neighbours: int = NEIGHBOURS) -> Tensor:
    """Each row's mean cosine to its nearest `others`. All are unit vectors."""
    means = rows.new_empty(len(rows))
    for block, similarity in _similarities(rows, others):
        means[block] = _top(similarity, min(neighbours, len(others)))[0].mean(1)
    return means


def nearest(queries: Tensor, targets: Tensor, count: int = 1, *, hubs: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """The scores and rows, each (queries, count), of the best targets by cosine. All are unit vectors.

    Given the targets' `hubness` among all source words, the order is that of CSLS (Conneau et al. 2018):
    a hub is close to everything, so plain cosine returns it for unrelated words.
    """
    count = min(count, len(targets))
    scores = queries.new_empty(len(queries), count)
    rows = torch.empty_like(scores, dtype=torch.long)
    for block, similarity in _similarities(queries, targets):
        if hubs is not None:
            similarity.sub_(hubs, alpha=0.5)
        scores[block], rows[block] = _top(similarity, count)
    return scores, rows


def csls(queries: Tensor, targets: Tensor, count: int = 1, *, hubs: Tensor) -> tuple[Tensor, Tensor]:
    """As `nearest`, with the scores of CSLS: twice the cosine, less the hubness of both words."""
    scores, rows = nearest(queries, targets, count, hubs=hubs)
    return 2 * scores - hubness(queries, targets)[:, None], rows


def mutual_pairs(source: Tensor, target: Tensor) -> Tensor:
    """The (pairs, 2) rows that are each other's best match by CSLS. Both sides are unit vectors in one space."""
    forward = nearest(source, target, hubs=hubness(target, source))[1][:, 0]
    backward = nearest(target, source, hubs=hubness(source, target))[1][:, 0]
    rows = torch.arange(len(source), device=source.device)
    return torch.stack([rows, forward], 1)[backward[forward] == rows]


def refine(
    source: Tensor,
    target: Tensor,
    pairs: Tensor,
    *,
    fit: Fit = procrustes,
    rounds: int = ROUNDS,
    words: int = REFINED_WORDS,
) -> Tensor:
    """The given (pairs, 2) rows, and those that the map itself finds among the first `words`, round after round."""
    grown = pairs
    for _ in range(rounds):
        mapping = fit(source[grown[:, 0]], target[grown[:, 1]])
        found = mutual_pairs(normalize(source[:words] @ mapping), normalize(target[:words]))
        before, grown = grown, torch.cat([pairs, found]).unique(dim=0)
        if torch.equal(before, grown):
            break
    return grown


def _similarities(rows: Tensor, others: Tensor) -> Iterator[tuple[slice, Tensor]]:
    """Blocks of `rows @ others.T`, each written over the last."""
    step = max(1, BLOCK_CELLS // len(others))
    buffer = rows.new_empty(min(step, len(rows)), len(others))
    for start in range(0, len(rows), step):
        block = rows[start : start + step]
        yield slice(start, start + step), torch.mm(block, others.T, out=buffer[: len(block)])


def _top(scores: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """As `topk`, which is far slower than `amax`. The best columns lie in the groups with the best maxima."""
    groups = scores.shape[1] // GROUP
    if groups <= 4 * count:
        return scores.topk(count)
    best = scores[:, : groups * GROUP].unflatten(1, (GROUP, groups)).amax(1).topk(count, sorted=False).indices
    members = (best[:, :, None] + groups * torch.arange(GROUP, device=scores.device)).flatten(1)
    rest = torch.arange(groups * GROUP, scores.shape[1], device=scores.device).expand(len(scores), -1)
    columns = torch.cat([members, rest], 1)
    values, places = scores.gather(1, columns).topk(count)
    return values, columns.gather(1, places)
