"""The offset trick, and two baselines that know nothing."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor

from lmgraft.jobs.grounding.questions import Questions

SCORES_AT_ONCE = 2_000_000


def ranks(vectors: Tensor, questions: Questions, *, subject: bool = False) -> tuple[Tensor, Tensor]:
    """The rank of each answer among all rows but the three inputs, plain and filtered. A tie counts against it.

    Rows have unit length, or are zero for an entity without a vector; its analogies rank infinitely far down.
    """
    rows = torch.tensor(questions.analogies)[:, [1, 0, 3, 2] if subject else [0, 1, 2, 3]]  # a : b = c : d
    right = defaultdict(list)
    for name, first, second in questions.known:
        right[name, second if subject else first].append(first if subject else second)
    plain, filtered = torch.empty(2, len(rows))
    size = max(SCORES_AT_ONCE // len(vectors), 16)
    for block in torch.arange(len(rows)).split(16 * size):
        # The score is a sum of three cosines, and neighbouring analogies share most of their entities.
        inputs, places = rows[block, :3].unique(return_inverse=True)
        cosines = vectors[inputs] @ vectors.T
        for chunk, (a, b, c) in zip(block.split(size), (each.T for each in places.split(size)), strict=True):
            scores = cosines.index_select(0, b).sub_(cosines.index_select(0, a)).add_(cosines.index_select(0, c))
            own = scores.gather(1, rows[chunk, 3:])
            ahead = scores.scatter_(1, rows[chunk], -torch.inf) >= own
            plain[chunk] = 1.0 + ahead.sum(1, dtype=torch.int32)
            asked = zip(chunk.tolist(), rows[chunk, 2].tolist(), strict=True)
            others = [right[questions.properties[at], given] for at, given in asked]
            owners = torch.arange(len(chunk)).repeat_interleave(torch.tensor([len(each) for each in others]))
            passed = ahead[owners, torch.tensor([other for each in others for other in each], dtype=torch.long)]
            filtered[chunk] = plain[chunk].index_add(0, owners, -passed.float())
    lost = ~vectors.any(1)[rows].all(1) | (rows[:, :3] == rows[:, 3:]).any(1)
    return plain.masked_fill(lost, torch.inf), filtered.masked_fill(lost, torch.inf)


def overlap_hits(labels: Sequence[str], questions: Questions) -> Tensor:
    """Whether the object is the candidate whose character trigrams are most like the subject's."""
    grams = [{f" {label.casefold()} "[at : at + 3] for at in range(len(label))} for label in labels]
    holders = defaultdict(list)
    for at, own in enumerate(grams):
        for gram in own:
            holders[gram].append(at)
    lengths = torch.tensor([len(own) for own in grams]).sqrt()
    subjects = {analogy[2] for analogy in questions.analogies}
    index = {gram: torch.tensor(holders[gram]) for gram in set().union(*(grams[at] for at in subjects))}
    best = {}
    for at in subjects:
        shared = torch.cat([index[gram] for gram in grams[at]]).bincount(minlength=len(labels))
        best[at] = (shared / lengths).topk(min(4, len(labels))).indices.tolist()
    return torch.tensor([_is_first(best[analogy[2]], analogy) for analogy in questions.analogies])


def most_common_hits(questions: Questions) -> Tensor:
    asked = zip(questions.properties, questions.analogies, strict=True)
    return torch.tensor([_is_first(questions.common.get(name, []), analogy) for name, analogy in asked])


def _is_first(guesses: Sequence[int], analogy: tuple[int, ...]) -> bool:
    return next((guess for guess in guesses if guess not in analogy[:3]), None) == analogy[3]
