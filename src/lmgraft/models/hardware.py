"""Choosing a device and a precision that suit the machine."""

import ctypes
import platform
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
import torch

from lmgraft.errors import InputError

PRECISIONS = {"bf16": torch.bfloat16, "fp16": torch.float16, "fp32": torch.float32}
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def choose_device(name: str) -> torch.device:
    present = torch.accelerator.current_accelerator(check_available=True)
    if name == "auto":
        return present or torch.device("cpu")
    try:
        device = torch.device(name.lower())
    except RuntimeError:
        raise InputError(f"--device is {name!r}, which names no device; use auto, cpu, cuda or cuda:1.") from None
    found = present and device.type == present.type and (device.index or 0) < torch.accelerator.device_count()
    if device.type != "cpu" and not found:
        raise InputError(f"--device is {name!r}, and PyTorch finds no such device here; use --device auto.")
    return device


def memory_of(device: torch.device, processes: int = 1) -> int:
    """Bytes for each of a machine's processes. It is the total and not what is free, so a choice by it repeats."""
    if device.type == "cuda":
        return torch.cuda.get_device_properties(device).total_memory
    if device.type == "mps":
        return torch.mps.recommended_max_memory()
    return host_memory(processes)


def host_memory(processes: int = 1) -> int:
    limit = CONTAINER_LIMIT.read_text().strip() if CONTAINER_LIMIT.exists() else "max"
    return min(psutil.virtual_memory().total, 2**63 if limit == "max" else int(limit)) // processes


def return_free_memory() -> None:
    """glibc keeps the gigabytes that training freed, in pieces that loading another model does not reuse."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def choose_precision(precision: str, device: torch.device, *, timed: bool) -> torch.dtype:
    """bf16 is several times as fast as fp32 on some processors and slower on others, so `auto` tries both.

    Without `timed` it goes by what the processor declares, and so chooses the same every time. A card that has tensor
    cores and no bf16, such as a T4, gets fp16.
    """
    if precision != "auto":
        return PRECISIONS[precision]
    if device.type == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.float16 if torch.cuda.get_device_capability(device) >= (7, 0) else torch.float32
    if timed:
        fast = matmul_rate(torch.bfloat16, device) > 1.2 * matmul_rate(torch.float32, device)
    elif device.type == "cpu":
        fast = _cpu_has_bf16()
    else:
        fast = device.type == "cuda"
    return torch.bfloat16 if fast else torch.float32


def _cpu_has_bf16() -> bool:
    if not hasattr(torch.cpu, "get_capabilities"):  # before PyTorch 2.11
        return torch.cpu._is_avx512_bf16_supported()
    return any(present for feature, present in torch.cpu.get_capabilities().items() if "bf16" in feature)


def matmul_rate(dtype: torch.dtype, device: torch.device) -> float:
    """Operations a second, by the best of a few timings of the three products in a linear layer's step."""
    for size in [384] if device.type == "cpu" else [256, 1024, 4096]:
        left, right = torch.ones(2, size, size, dtype=dtype, device=device)
        timings = []
        for _ in range(5):
            start = time.perf_counter()
            ((left @ right)[0, 0] + (left @ right.T)[0, 0] + (left.T @ right)[0, 0]).item()
            timings.append(time.perf_counter() - start)
        if min(timings) > 0.005:  # so slow a device is busy already
            break
    return 3 * 2 * size**3 / min(timings)


@contextmanager
def rounded(weights: Iterable[torch.Tensor], dtype: torch.dtype) -> Iterator[None]:
    """Hold frozen fp32 weights in the precision of their products. Autocast would round them again at every call."""
    originals = [(weight, weight.data) for weight in weights if weight.dtype == torch.float32]
    for weight, original in originals:
        weight.data = original.to(dtype)
    try:
        yield
    finally:
        for weight, original in originals:
            weight.data = original


def to_device(tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    """From the host, which a copy from pageable memory would keep waiting for the GPU."""
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)
