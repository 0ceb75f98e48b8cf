"""The ways of saving memory, and the forecast."""

from dataclasses import replace
from pathlib import Path

import pytest
import tiny
import torch
from safetensors.torch import load_file, save_file

from lmgraft import InputError, TransferOptions, forecast_transfer, transfer
from lmgraft.jobs.grafting import memory, objective, planning
from lmgraft.jobs.grafting.losses import prediction
from lmgraft.training.checkpoints import Checkpoints

OPTIONS = TransferOptions(steps=8, context=32, batch_size=4, vocabulary="extend", device="cpu", precision="fp32")


def curve(result):
    return [point.bits_per_byte for point in result.training.curve]


@pytest.mark.parametrize(
    ("family", "core", "vocabulary"),
    [("gpt2", "full", "replace"), ("qwen3", "lora", "extend"), ("gemma2", "frozen", "extend")],
)
def test_saving_memory_changes_no_result(family, core, vocabulary, tiny_model, danish, tmp_path, monkeypatch):
    options = replace(OPTIONS, core=core, vocabulary=vocabulary)
    plain = transfer(tiny_model(family), danish, out=tmp_path / "plain", options=options, report=False)
    monkeypatch.setattr(prediction, "LOGITS_AT_ONCE", 20_000)
    options = replace(options, gradient_accumulation=3, gradient_checkpointing=True)
    frugal = transfer(tiny_model(family), danish, out=tmp_path / "frugal", options=options, report=False)
    assert (frugal.plan.gradient_accumulation, plain.plan.gradient_accumulation) == (3, 1)
    assert curve(frugal) == pytest.approx(curve(plain), rel=1e-4)
    assert curve(frugal)[-1] < curve(frugal)[0]


@pytest.mark.parametrize("family", ["gpt2", "llama3", "gemma3"])
def test_a_large_model_gets_adapters_and_stays_in_bf16(family, tiny_model, danish, tmp_path, monkeypatch):
    for module in (memory, planning):
        monkeypatch.setattr(module, "LARGE", 1000)
    result = transfer(
        tiny_model(family), danish, out=tmp_path, options=replace(OPTIONS, precision="bf16"), report=False
    )
    assert result.plan.core == "lora"
    assert curve(result)[-1] < curve(result)[0]
    assert {tensor.dtype for tensor in load_file(tmp_path / "model.safetensors").values()} == {torch.bfloat16}


def test_fp16_learns_as_fp32_does(tiny_model, danish, tmp_path):
    options = replace(OPTIONS, vocabulary="keep", steps=4)
    half, whole = (
        transfer(tiny_model(), danish, out=tmp_path / each, options=replace(options, precision=each), report=False)
        for each in ("fp16", "fp32")
    )
    assert half.plan.precision == "fp16"
    assert curve(half)[0] - curve(half)[-1] == pytest.approx(curve(whole)[0] - curve(whole)[-1], rel=0.02)


def test_a_model_that_overflows_fp16_is_refused(danish, tmp_path):
    folder = tiny.save_model("llama3", tmp_path / "model")
    weights = load_file(path := folder / "model.safetensors")
    save_file(
        {name: each * 10_000 if "mlp" in name else each for name, each in weights.items()}, path, {"format": "pt"}
    )
    with pytest.raises(InputError, match="too large for fp16"):
        transfer(folder, danish, out=tmp_path / "out", options=replace(OPTIONS, precision="fp16"))


def test_running_out_of_memory_says_what_to_change(tiny_model, danish, tmp_path, monkeypatch):
    monkeypatch.setattr(objective.Objective, "forward", lambda *_: torch.empty(2**60, dtype=torch.uint8))
    with pytest.raises(InputError, match="ran out of memory on cpu; try --gradient-checkpointing"):
        transfer(tiny_model(), danish, out=tmp_path / "out", options=OPTIONS)


def test_a_forecast_gives_the_recipe_of_the_real_run(tiny_model, danish, tmp_path):
    options = replace(OPTIONS, steps=9)
    forecast = forecast_transfer(tiny_model(), danish, options=options)
    result = transfer(tiny_model(), danish, out=tmp_path, options=options, report=False)
    assert (forecast.recipe, forecast.plan, forecast.corpus) == (result.recipe, result.plan, result.corpus)
    assert (forecast.steps, result.training.steps) == (9, 9)


def test_a_forecast_without_a_budget_counts_the_useful_epochs(tiny_model, danish, tmp_path):
    options = replace(OPTIONS, steps=None, context=128, vocabulary="keep")
    forecast = forecast_transfer(tiny_model(), danish, options=options)
    training = transfer(tiny_model(), danish, out=tmp_path, options=options, report=False).training
    assert (training.stop, training.steps) == ("passes", pytest.approx(forecast.steps, rel=0.1))


def test_the_disk_that_a_run_takes_is_what_was_asked_for(tiny_model, danish, tmp_path, monkeypatch):
    used, rename = [], Path.rename

    def measure(path, target):
        used.append(sum(each.stat().st_size for each in tmp_path.rglob("*") if each.is_file()))
        return rename(path, target)

    monkeypatch.setattr(Checkpoints, "due", lambda self: True)
    monkeypatch.setattr(Path, "rename", measure)
    needed = forecast_transfer(tiny_model(), danish, options=OPTIONS).disk_bytes
    transfer(tiny_model(), danish, out=tmp_path / "out", options=OPTIONS, report=False)
    assert 0.6 * needed < max(used) < 1.1 * needed
