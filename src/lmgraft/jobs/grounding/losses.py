"""The losses of grounding. Each is taken in both directions, such as to find the object and to find the subject."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from lmgraft.jobs.grounding.options import Loss

SHARPNESS = 20.0  # one over the softmax's temperature


@dataclass(frozen=True)
class AnalogyBatch:
    """Texts, and analogies among them. The tensors hold places in `texts`."""

    texts: list[str]
    analogies: Tensor  # (analogies, 4): a is to b as c is to d; each comes in both directions
    wrong: Tensor  # (analogies, texts): true for those that are neither an input nor another right answer
    negatives: Tensor  # (analogies, k), of the contrastive loss


def analogy_loss(vectors: Tensor, batch: AnalogyBatch, kind: Loss) -> Tensor:
    with torch.autocast(vectors.device.type, enabled=False):
        unit = functional.normalize(vectors.float())
        gram, (a, b, c, d) = unit @ unit.T, batch.analogies.to(vectors.device).T
        # The estimate is b - a + c, so its length and its cosines all follow from the cosines of the texts.
        lengths = (3 + 2 * (gram[b, c] - gram[a, b] - gram[a, c])).clamp(min=1e-6).sqrt()
        cosines = (gram.index_select(0, b) - gram.index_select(0, a) + gram.index_select(0, c)) / lengths[:, None]
        right = cosines.gather(1, d[:, None])
        if kind == "explicit":  # 3.6
            return (1 - right).mean()
        if kind == "contrastive":  # 3.7
            others = cosines.gather(1, batch.negatives.to(vectors.device))
            return (functional.softplus(-right[:, 0]) + functional.softplus(others).sum(1)).mean()
        rivals = cosines.masked_fill(~batch.wrong.to(vectors.device), -torch.inf)
        return -(SHARPNESS * torch.cat([right, rivals], 1)).log_softmax(1)[:, 0].mean()


def translation_loss(vectors: Tensor) -> Tensor:
    """Rows come in pairs, and each is to find its partner. Its own language competes, so that language counts less."""
    with torch.autocast(vectors.device.type, enabled=False):
        unit = functional.normalize(vectors.float())
        cosines = (unit @ unit.T).fill_diagonal_(-torch.inf)
        return functional.cross_entropy(SHARPNESS * cosines, torch.arange(len(unit), device=unit.device) ^ 1)
