"""FSDP for the time of training: a module's weights are divided among the processes, and then made whole again."""

import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from lmgraft.training.run import Run

M = TypeVar("M", bound=nn.Module)


def local(tensor: Tensor) -> Tensor:
    """This process's part of a tensor, which is all of it unless it is sharded. They share their memory."""
    return tensor.to_local() if hasattr(tensor, "to_local") else tensor


@contextmanager
def sharded(module: M, units: Callable[[M], Sequence[nn.Module]], run: Run) -> Iterator[M]:
    """A stand-in for `module` whose `units` are gathered one at a time. The leader's module gets its weights back.

    FSDP cannot be taken off a module again, so it is put on a copy.
    """
    if not run.world.shards:
        yield module
        return
    from torch.distributed.device_mesh import init_device_mesh
    from torch.distributed.fsdp import MixedPrecisionPolicy, fully_shard

    whole = {name: parameter for name, parameter in module.named_parameters() if parameter.numel()}
    twin = copy.deepcopy(module, {id(parameter): parameter for parameter in module.parameters()})
    settings: dict[str, Any] = {
        "mesh": init_device_mesh(run.device.type, (run.world.size,)),
        "mp_policy": MixedPrecisionPolicy(param_dtype=run.precision, reduce_dtype=torch.float32),
        "reshard_after_forward": True,
        "ignored_params": {parameter for parameter in module.parameters() if not parameter.numel()},
    }
    for unit in units(twin):
        fully_shard(unit, **settings)
    fully_shard(twin, **settings)
    parts: dict[str, Any] = dict(twin.named_parameters())
    for parameter in whole.values():
        parameter.data = parameter.new_empty(0)
    yield twin
    for name, parameter in whole.items():
        gathered = parts[name].detach().full_tensor()
        if run.world.is_main:
            parameter.data = gathered
