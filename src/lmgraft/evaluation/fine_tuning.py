"""Fine-tuning as in XTREME (Hu et al. 2020): a copy of a model learns to label words or texts, with a linear head."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, layer_norm

from lmgraft.evaluation.spans import Tags
from lmgraft.models.states import States
from lmgraft.training.batches import Shuffled
from lmgraft.training.loop import Group, Schedule, fit
from lmgraft.training.run import Run

T = TypeVar("T")

BATCH, MOST_VALIDATION = 16, 50  # sentences
EPOCHS, FEWEST_STEPS = 3, 100
LEARNING_RATE, HEAD_RATE = 5e-5, 2e-3


def fine_tune(
    model: States, read: Callable[[States, Sequence[T]], Sequence[Tensor]], inputs: Sequence[T], tags: Tags, run: Run
) -> Callable[[Sequence[T]], list[list[str]]]:
    """`read` gives a vector for each tag of each input. The result tags other inputs.

    The embeddings stay frozen: only the rows of the training language would move, away from all the others.
    """
    own = replace(model, network=deepcopy(model.network).requires_grad_(True))
    own.network.get_input_embeddings().requires_grad_(False)
    names = sorted({tag for each in tags for tag in each})
    right = [torch.tensor([names.index(tag) for tag in each], device=run.device) for each in tags]
    with torch.no_grad():
        head = nn.Linear(read(own, inputs[:1])[0].shape[1], len(names), device=run.device)
        head.weight.zero_()
        head.bias.copy_(torch.cat(right).bincount().log())

    def scores(vectors: Tensor) -> Tensor:
        return head(layer_norm(vectors.to(run.device), vectors.shape[1:])).float()

    def loss(_: nn.Module, batch: list[int]) -> Tensor:
        vectors = torch.cat(list(read(own, [inputs[at] for at in batch])))
        return cross_entropy(scores(vectors), torch.cat([right[at] for at in batch]))

    @torch.no_grad()
    def tag(others: Sequence[T]) -> list[list[str]]:
        with run.autocast():
            return [[names[at] for at in scores(each).argmax(1).tolist()] for each in read(own, others)]

    order = torch.randperm(len(inputs), generator=torch.Generator().manual_seed(run.seed)).tolist()
    cut = min(max(len(order) // 10, 1), MOST_VALIDATION)
    body = [each for each in own.network.parameters() if each.requires_grad]
    groups = [Group(body, LEARNING_RATE, 0.01), Group(list(head.parameters()), HEAD_RATE)]
    batches = Shuffled(order[cut:], size=BATCH, seed=run.seed)
    passes = max(EPOCHS, FEWEST_STEPS / len(batches))
    stage = f"Fine-tuning, seed {run.seed}"  # the time left is reckoned from when a stage's name first shows
    fit(
        nn.ParameterList([*body, *head.parameters()]),
        batches,
        loss,
        validate=lambda: loss(head, order[:cut]).item(),
        schedule=Schedule(stage=stage, groups=groups, epochs=passes, checks=1, largest_gradient=1.0),
        run=run,
    )
    return tag
