import pytest
import torch

from lmgraft import InputError
from lmgraft.models import hardware

CPU = torch.device("cpu")


@pytest.mark.parametrize(("bf16_seconds", "expected"), [(1, torch.bfloat16), (9, torch.float32)])
def test_auto_takes_the_faster_precision(monkeypatch, bf16_seconds, expected):
    monkeypatch.setattr(hardware, "matmul_rate", lambda dtype, _: 1 / (bf16_seconds if dtype == torch.bfloat16 else 3))
    assert hardware.choose_precision("auto", CPU, timed=True) == expected
    assert hardware.choose_precision("fp32", CPU, timed=True) == torch.float32


@pytest.mark.parametrize(("declared", "expected"), [(True, torch.bfloat16), (False, torch.float32)])
def test_a_repeatable_run_times_nothing(monkeypatch, declared, expected):
    monkeypatch.delattr(hardware, "matmul_rate")
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True, "avx512_bf16": declared}, raising=False)
    assert hardware.choose_precision("auto", CPU, timed=False) == expected
    monkeypatch.delattr(torch.cpu, "get_capabilities")  # as in PyTorch 2.8
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: declared, raising=False)
    assert hardware.choose_precision("auto", CPU, timed=False) == expected


@pytest.mark.parametrize("name", ["gpu", "cuda:99"])
def test_a_device_that_is_not_there_is_refused(name):
    with pytest.raises(InputError, match="--device"):
        hardware.choose_device(name)


@pytest.mark.parametrize(
    ("capability", "expected"), [((6, 1), torch.float32), ((7, 5), torch.float16), ((8, 0), torch.bfloat16)]
)
def test_a_card_without_bf16_gets_fp16_if_it_has_tensor_cores(monkeypatch, capability, expected):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: capability)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: capability >= (8, 0))
    assert hardware.choose_precision("auto", torch.device("cuda"), timed=False) == expected


def test_apples_gpu_is_chosen_and_has_its_own_limit(monkeypatch):
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda check_available: torch.device("mps"))
    monkeypatch.setattr(torch.mps, "recommended_max_memory", lambda: 11)
    assert hardware.memory_of(hardware.choose_device("auto")) == 11
