"""The processes that train one model together. The first of them leads: it decides, and it writes."""

import atexit
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed, nn

from lmgraft.errors import InputError

T = TypeVar("T")

TIMEOUT = timedelta(days=2)  # the others wait while the leader prepares a corpus or writes a report


@dataclass(frozen=True, kw_only=True)
class World:
    """By default, one process alone."""

    rank: int = 0
    size: int = 1
    local_size: int = 1
    shards: bool = False  # FSDP: each process holds a part of the weights
    channel: "distributed.ProcessGroup | None" = None  # between the CPUs, where waiting keeps no GPU busy

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def broadcast(self, value: T) -> T:
        """The leader's value, in every process."""
        if self.size == 1:
            return value
        box = [value]
        with _others_alive():
            distributed.broadcast_object_list(box, src=0, group=self.channel, device=torch.device("cpu"))
        return box[0]

    def receive(self) -> Any:
        """A follower's side of `broadcast`."""
        return self.broadcast(None)

    def mean(self, *values: float) -> list[float]:
        """Each value's mean over the processes. It returns once all of them have come here."""
        if self.size == 1:
            return list(values)
        sums = torch.tensor(values, dtype=torch.float64)
        with _others_alive():
            distributed.all_reduce(sums, group=self.channel)
        return (sums / self.size).tolist()

    def barrier(self) -> None:
        self.mean(0)

    def replicate(self, module: nn.Module, device: torch.device) -> nn.Module:
        """The module under DDP, unless it is alone or sharded."""
        if self.size == 1 or self.shards:
            return module
        from accelerate import Accelerator

        return Accelerator(cpu=device.type == "cpu", device_placement=False, mixed_precision="no").prepare(module)

    def average_gradients(self, parameters: Iterable[Tensor]) -> None:
        """FSDP averages the gradients of what it shards. This does so for the rest."""
        for parameter in parameters if self.shards else ():
            if parameter.grad is not None and not hasattr(parameter, "to_local"):
                distributed.all_reduce(parameter.grad)
                parameter.grad /= self.size


def join_world(device: torch.device) -> tuple[World, torch.device]:
    """Meet the other processes of the launch, and take this one's device."""
    from accelerate import PartialState

    if _is_set("ACCELERATE_USE_DEEPSPEED") or _is_set("ACCELERATE_USE_MEGATRON_LM"):
        raise InputError("the Accelerate config asks for DeepSpeed or Megatron-LM; choose multi-GPU or FSDP in it.")
    # With this, transformers would leave the weights empty in all processes but the first.
    os.environ["FSDP_CPU_RAM_EFFICIENT_LOADING"] = "false"
    # Without `cpu`, Accelerate lets each process on a CPU train alone.
    state = PartialState(cpu=device.type == "cpu", timeout=TIMEOUT)
    if state.num_processes == 1:
        raise InputError(f"several processes cannot share work on {device}; start one, or add --device cpu.")
    atexit.register(state.destroy_process_group)
    world = World(
        rank=state.process_index,
        size=state.num_processes,
        local_size=int(os.environ.get("LOCAL_WORLD_SIZE", 1)),
        shards=_is_set("ACCELERATE_USE_FSDP"),
        channel=distributed.new_group(backend="gloo", timeout=TIMEOUT),
    )
    return world, device if device.type == "cpu" else state.device


def _is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() == "true"


@contextmanager
def _others_alive() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise InputError("another process of this run has stopped; its own message says why.") from error
