"""What every fitted head needs: whitened hidden states, and the best blend of a few ways to score tokens."""

import torch
from torch import Tensor
from torch.nn import functional

STATES_PER_DIMENSION = 6  # hidden states that are sampled for the whitening and the regressions
VARIANCE_FLOOR = 0.05  # of the median; a direction scaled up further would amplify rounding in the export


def whiten(hidden: Tensor) -> tuple[Tensor, Tensor]:
    """W and C, such that `hidden` · W has a second moment of 1 in every direction, and (h · W) · (r · C) = h · r."""
    precise = hidden.cpu().double()
    variances, directions = torch.linalg.eigh(precise.T @ precise / len(precise))
    # With fewer hidden states than dimensions, the median of all the variances would be zero.
    typical = variances[-len(precise) :].median().clamp(min=1e-6 * variances.mean())
    spreads = (variances.clamp(min=0) + VARIANCE_FLOOR * typical).sqrt()
    return (directions / spreads).to(hidden), (directions * spreads).to(hidden)


@torch.enable_grad()
def best_blend(logits: Tensor, offsets: Tensor, targets: Tensor) -> Tensor:
    """The weights of a sum of logits, (parts, positions, tokens), that with `offsets` fit the targets best."""
    scales = logits.flatten(1).std(1).clamp(min=1e-3)
    weights = torch.zeros_like(scales, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=20, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        value = functional.cross_entropy(torch.tensordot(weights / scales, logits, 1) + offsets, targets)
        value = value + 1e-3 * weights.square().sum()  # a part that the targets say nothing of stays at zero
        value.backward()
        return value

    optimizer.step(loss)
    return weights.detach() / scales
