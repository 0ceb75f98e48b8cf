"""One architecture of each kind. `benchmarks/architectures.py` puts all of them to the same check."""

import json
import re
import shutil
from dataclasses import replace
from functools import cache, partial

import pytest
import torch
from architecture_check import KEEPS, OPTIONS, TRANSFERS, check, check_scores, write_texts
from tiny_architectures import save_architecture
from torch.utils._python_dispatch import TorchDispatchMode
from transformers import AutoModelForCausalLM, BitsAndBytesConfig

from lmgraft import InputError, evaluate, load_model, transfer
from lmgraft.jobs.grafting import backbone as backbones
from lmgraft.jobs.grafting.backbone import find_backbone
from lmgraft.jobs.grafting.shape import Shape
from lmgraft.models import fusing
from lmgraft.training import loop


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_texts(tmp_path_factory.mktemp("texts"))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return cache(lambda kind: save_architecture(kind, tmp_path_factory.mktemp(kind)))


@pytest.mark.parametrize(
    ("kind", "way", "outcome"),
    [
        ("mistral3", "lora", TRANSFERS),  # with vision, and not registered as causal
        ("qwen3_moe", "lora", TRANSFERS),
        ("falcon_h1", "lora", TRANSFERS),  # Mamba beside attention, with scaled embeddings and logits
        ("gemma4_text", "lora", KEEPS),  # per-layer embeddings
        ("qwen4_exp_text", "lora", TRANSFERS),  # several streams side by side
        ("mbart", "full", TRANSFERS),  # text never reaches its cross-attention
        ("phi", "lora", "Only scored: its head has a bias"),
        ("xlnet", "lora", "Refused: it sees the tokens that it is to predict"),
    ],
)
def test_it_transfers_or_is_refused_with_a_cause(kind, way, outcome, saved, corpus, tmp_path):
    assert check(saved(kind), corpus, tmp_path / "out", way) == outcome


@pytest.mark.parametrize(
    ("kind", "caches"), [("llama", True), ("falcon_h1", True), ("bamba", False), ("minimax", False)]
)
def test_a_cache_is_used_unless_it_errs_or_fails(kind, caches, saved):
    model = load_model(saved(kind), device="cpu")
    assert (model.step(model.probe, None)[1].cache is not None) == caches
    check_scores(model)


def test_a_model_with_vision_keeps_its_processor_and_its_image_token(saved, corpus, tmp_path):
    folder, out = shutil.copytree(saved("gemma3"), tmp_path / "model"), tmp_path / "out"
    (folder / "preprocessor_config.json").write_text(settings := '{"processor_class": "Gemma3Processor"}')
    assert check(folder, corpus, out, "full") == TRANSFERS
    assert (out / "preprocessor_config.json").read_text() == settings
    model = load_model(out)
    assert model.tokenizer.decode([model.network.config.image_token_id]) == "<image>"


@pytest.mark.parametrize("kind", ["qwen3_moe", "mistral3"])
def test_the_adapters_are_as_large_as_forecast(kind, saved):
    backbone = find_backbone(load_model(saved(kind), device="cpu"), 32)
    backbone.unfreeze("lora", 32)
    trained = sum(each.numel() for each in backbone.parameters() if each.requires_grad)
    assert trained == 32 * Shape.of(backbone.network.config).adapted


@pytest.mark.parametrize("method", ["awq", "gptq"])
def test_a_quantised_checkpoint_names_the_way_out(method, tiny_model, corpus, tmp_path):
    path = shutil.copytree(tiny_model("llama3"), tmp_path / "model") / "config.json"
    settings = {"quantization_config": {"quant_method": method, "bits": 4}}
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))
    with pytest.raises(InputError, match=rf"is quantised \({method}\).*use the model that it was made from"):
        transfer(path.parent, corpus, out=tmp_path / "out", options=replace(OPTIONS, core="lora"))
    with pytest.raises(InputError, match=rf"is quantised \({method}\), which does not run here"):
        evaluate(path.parent, corpus)


def test_adapters_train_on_packed_weights_and_are_saved_in_ordinary_ones(saved, corpus, tmp_path, monkeypatch):
    pytest.importorskip("bitsandbytes")
    folder, out = shutil.copytree(saved("llama"), tmp_path / "packed"), tmp_path / "out"
    packing = BitsAndBytesConfig(load_in_4bit=True, bnb_4bit_quant_type="nf4")
    AutoModelForCausalLM.from_pretrained(saved("llama"), quantization_config=packing).save_pretrained(folder)
    with pytest.raises(InputError, match="cannot be trained whole; add --core lora"):
        transfer(folder, corpus, out=out, options=replace(OPTIONS, core="full"))

    held, backward = set(), loop._backward

    def note(module, *others):
        held.update(each.element_size() for name, each in module.named_parameters() if "base_layer" in name)
        return backward(module, *others)

    monkeypatch.setattr(loop, "_backward", note)
    assert transfer(folder, corpus, out=out, options=replace(OPTIONS, steps=4), report=False).plan.core == "lora"
    assert held == {1}
    before = AutoModelForCausalLM.from_pretrained(folder).dequantize().model.layers[0].mlp.up_proj.weight
    after = AutoModelForCausalLM.from_pretrained(out).model.layers[0].mlp.up_proj.weight
    assert 0 < (after - before).norm() < 0.1 * before.norm()
    trained, packed = evaluate([out, folder], corpus).results
    assert trained.bits_per_byte < packed.bits_per_byte
    assert packed.transfer_memory_bytes


@pytest.mark.parametrize("compiler", ["sound", "wrong", "missing"])
def test_fused_layers_train_as_plain_ones_do(compiler, saved, monkeypatch, caplog):
    calls = []

    def backend(graph, inputs):
        if compiler == "missing":
            raise RuntimeError("Cannot find a working triton installation")
        return lambda *given: calls.append(1) or [each * (1 + (compiler == "wrong")) for each in graph(*given)]

    def gradients(devices):
        monkeypatch.setattr(backbones, "FUSING", devices)
        backbone = find_backbone(load_model(saved("llama"), device="cpu"), 32)
        backbone.unfreeze("full", 32)
        backbone.recompute_layers()
        calls.clear()
        backbone(backbone.base_inputs[backbone.probe]).sum().backward()
        found = [each.grad for each in backbone.parameters() if each.requires_grad]
        assert not [each for each in backbone.merge().modules() if "forward" in vars(each)]
        return found

    torch.compiler.reset()
    monkeypatch.setattr(fusing, "_compiled", cache(partial(torch.compile, backend=backend)))
    torch.testing.assert_close(gradients(set()), gradients({"cpu"}))
    assert bool(calls) == (compiler == "sound") != ("could not be compiled" in caplog.text)


def test_a_step_reads_no_value_that_a_gpu_would_make_it_wait_for(saved, corpus, tmp_path, monkeypatch):
    """But for the one flag that transformers reads before the first layer, in the graft and in the base model."""
    reads, backward = [], loop._backward

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, given=(), named=None):
            masks = given[1] if "index" in str(operation) and isinstance(given[1], list | tuple) else []
            masked = any(each is not None and each.dtype == torch.bool for each in masks)
            if masked or re.search("local_scalar|nonzero|unique|masked_select|equal", str(operation)):
                reads.append(operation)
            return operation(*given, **named or {})

    def watched(*given):
        with Watch():
            return backward(*given)

    monkeypatch.setattr(loop, "_backward", watched)
    transfer(saved("llama"), corpus, out=tmp_path / "out", options=replace(OPTIONS, vocabulary="extend"), report=False)
    assert len(reads) == 2 * OPTIONS.steps, reads
