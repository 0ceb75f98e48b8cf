"""One architecture of each kind. `benchmarks/architectures.py` puts all of them to the same check."""

import json
import shutil
from dataclasses import replace
from functools import cache

import pytest
from architecture_check import KEEPS, OPTIONS, TRANSFERS, check, write_texts
from tiny_architectures import save_architecture

from lmgraft import InputError, evaluate, load_model, transfer
from lmgraft.jobs.grafting.core import LORA_RANK, find_core
from lmgraft.jobs.grafting.footprint import Shape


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
        ("mbart", "full", TRANSFERS),  # text never reaches its cross-attention
        ("phi", "lora", "Only scored: its head has a bias"),
        ("xlnet", "lora", "Refused: it sees the tokens that it is to predict"),
    ],
)
def test_it_transfers_or_is_refused_with_a_cause(kind, way, outcome, saved, corpus, tmp_path):
    assert check(saved(kind), corpus, tmp_path / "out", way) == outcome


def test_a_model_with_vision_keeps_its_processor_and_its_image_token(saved, corpus, tmp_path):
    folder, out = shutil.copytree(saved("gemma3"), tmp_path / "model"), tmp_path / "out"
    (folder / "preprocessor_config.json").write_text(settings := '{"processor_class": "Gemma3Processor"}')
    assert check(folder, corpus, out, "full") == TRANSFERS
    assert (out / "preprocessor_config.json").read_text() == settings
    model = load_model(out)
    assert model.tokenizer.decode([model.network.config.image_token_id]) == "<image>"


@pytest.mark.parametrize("kind", ["qwen3_moe", "mistral3"])
def test_the_adapters_are_as_large_as_forecast(kind, saved):
    core = find_core(load_model(saved(kind), device="cpu"), 32)
    core.unfreeze("lora")
    trained = sum(each.numel() for each in core.parameters() if each.requires_grad)
    assert trained == LORA_RANK * Shape.of(core.network.config).adapted


@pytest.mark.parametrize("method", ["awq", "gptq"])
def test_a_quantised_checkpoint_names_the_way_out(method, tiny_model, corpus, tmp_path):
    path = shutil.copytree(tiny_model("llama3"), tmp_path / "model") / "config.json"
    settings = {"quantization_config": {"quant_method": method, "bits": 4}}
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))
    with pytest.raises(InputError, match=rf"is quantised \({method}\).*use the model that it was made from"):
        transfer(path.parent, corpus, out=tmp_path / "out", options=replace(OPTIONS, core="lora"))
    with pytest.raises(InputError, match=rf"is quantised \({method}\), which does not run here"):
        evaluate(path.parent, corpus)
