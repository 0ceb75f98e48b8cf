"""Fusing the runs of small operations in a model's norms and feed-forward blocks, with `torch.compile`.

Each of them reads and writes all states once more. They compile in seconds, and once for all layers.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import torch
from torch import Tensor, nn

LARGEST_GAP = 0.05  # beside the plain form's norm; the two round in other places


def fuse(layers: Sequence[nn.Module], states: Tensor) -> list[nn.Module]:
    """Returns the parts that got a `forward` of their own. `states` is an input to try: (sequences, length, width).

    A kind of part stays plain, with a warning, if it does not compile here or then gives something else.
    """
    kinds = defaultdict(list)
    for part in (part for layer in layers for part in layer.children()):
        if type(part).__name__.endswith(("RMSNorm", "MLP")) and not hasattr(part, "experts"):
            kinds[type(part)].append(part)
    fused = [part for parts in kinds.values() if _agrees(parts[0], states) for part in parts]
    if plain := [kind.__name__ for kind, parts in kinds.items() if parts[0] not in fused]:
        logging.getLogger("lmgraft").warning(
            f"{' and '.join(plain)} could not be compiled here, so training is slower."
        )
    for part in fused:
        vars(part)["forward"] = partial(_forward, part)
    return fused


@cache
def _compiled(forward: Callable[..., Any]) -> Callable[..., Any]:
    return torch.compile(forward)


def _forward(part: nn.Module, *given: Any, **named: Any) -> Any:
    """Scoring has other shapes, which are not worth compiling."""
    forward = type(part).forward
    return (_compiled(forward) if torch.is_grad_enabled() else forward)(part, *given, **named)


@torch.enable_grad()
def _agrees(part: nn.Module, states: Tensor) -> bool:
    def output_and_gradient(forward: Callable[..., Tensor]) -> list[Tensor]:
        output = forward(part, given := states.detach().requires_grad_())
        return [output.float(), torch.autograd.grad(output, given, states.flip(-1).to(output))[0].float()]

    try:
        plain, found = map(output_and_gradient, [type(part).forward, _compiled(type(part).forward)])
    except Exception:  # the compiler's, its tools' or the part's own, if it takes more than states
        return False
    return all((new - old).norm() <= LARGEST_GAP * old.norm() for old, new in zip(plain, found, strict=True))
