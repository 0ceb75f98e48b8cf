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
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True, "avx512_bf16": declared})
    assert hardware.choose_precision("auto", CPU, timed=False) == expected


@pytest.mark.parametrize("name", ["gpu", "cuda:99"])
def test_a_device_that_is_not_there_is_refused(name):
    with pytest.raises(InputError, match="--device"):
        hardware.choose_device(name)
