"""Exports read back with the gguf package."""

import json
import shutil
import tracemalloc
from pathlib import Path

import gguf
import numpy as np
import pytest
import tiny
import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, normalizers, pre_tokenizers
from transformers import AutoConfig, AutoModelForCausalLM

from lmgraft import ExportOptions, InputError, export
from lmgraft.jobs.runtimes import weights as weights_module

DOWN = "model.layers.1.mlp.down_proj.weight"


@pytest.fixture
def copy(lively, tmp_path):
    return lambda name: shutil.copytree(lively(name), tmp_path / "model")


@pytest.fixture
def read_back(tmp_path):
    """The fields and tensors of a folder's export."""

    def read(folder, weights="f32"):
        done = export(folder, gguf=tmp_path / "m.gguf", options=ExportOptions(weights=weights), overwrite=True)
        reader = gguf.GGUFReader(done.gguf)
        fields = {name: field.contents() for name, field in reader.fields.items()}
        return fields, {tensor.name: tensor for tensor in reader.tensors}

    return read


def values(tensor):
    return torch.tensor(gguf.dequantize(tensor.data, tensor.tensor_type))


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text("utf-8")) | changes))


def edit_weights(folder, change):
    weights = {name: weight.clone() for name, weight in load_file(folder / "model.safetensors").items()}
    change(weights)
    save_file(weights, folder / "model.safetensors")


@pytest.mark.parametrize("family", ["llama2", "llama3", "qwen2", "qwen3", "gemma2", "gemma3"])
def test_transformers_reads_the_same_weights_from_the_file(family, lively, tmp_path):
    export(lively(family), gguf=tmp_path / "m.gguf", options=ExportOptions(weights="f32"))
    source = AutoModelForCausalLM.from_pretrained(lively(family)).state_dict()
    config = AutoConfig.from_pretrained(tmp_path, gguf_file="m.gguf")
    if family == "qwen3":  # transformers ignores the file's head size, and takes that of the published models
        config.head_dim = 16
    loaded = AutoModelForCausalLM.from_pretrained(tmp_path, gguf_file="m.gguf", config=config).state_dict()
    torch.testing.assert_close(loaded, source)


@pytest.mark.parametrize(
    ("family", "model", "splitter", "begins"),
    [
        ("llama2", "llama", "default", True),
        ("llama3", "gpt2", "llama-bpe", True),
        ("qwen3", "gpt2", "qwen2", False),
        ("gemma3", "llama", "default", True),
    ],
)
def test_each_row_has_its_token(family, model, splitter, begins, lively, read_back):
    fields, tensors = read_back(lively(family))
    tokenizer = Tokenizer.from_file(str(lively(family) / "tokenizer.json"))
    tokens, rows = fields["tokenizer.ggml.tokens"], len(tensors["token_embd.weight"].data)
    assert tokens == [tokenizer.id_to_token(index) or f"[PAD{index}]" for index in range(rows)]
    assert [fields[f"tokenizer.ggml.{key}"] for key in ("model", "pre", "add_bos_token")] == [model, splitter, begins]
    assert fields.get("tokenizer.ggml.add_space_prefix", False) == (family == "llama2")
    assert ("tokenizer.chat_template" in fields) == (family != "llama2")


def test_token_types_and_scores_of_a_sentencepiece_vocabulary(lively, read_back):
    fields, _ = read_back(lively("gemma2"))
    tokens = fields["tokenizer.ggml.tokens"]
    types = dict(zip(tokens, fields["tokenizer.ggml.token_type"], strict=True))
    found = [gguf.TokenType(types[token]).name for token in ("<bos>", "<table>", "<0x41>", "▁▁", "▁the")]
    assert found == ["CONTROL", "USER_DEFINED", "BYTE", "NORMAL", "NORMAL"]
    merges = json.loads((lively("gemma2") / "tokenizer.json").read_text("utf-8"))["model"]["merges"]
    scores = [fields["tokenizer.ggml.scores"][tokens.index(left + right)] for left, right in merges]
    assert scores == sorted(set(scores), reverse=True)
    assert [tokens[end] for end in fields["tokenizer.ggml.eos_token_ids"]] == ["<eos>", "<end_of_turn>"]


@pytest.mark.parametrize(("digits_apart", "name"), [(False, "gpt-2"), (True, "smollm")])
def test_the_splitter_is_the_one_that_tokenizer_json_follows(digits_apart, name, copy, read_back):
    folder = copy("qwen2")  # whose class would put Qwen's own rule in its place
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    steps = [pre_tokenizers.Digits(individual_digits=True)] * digits_apart
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([*steps, pre_tokenizers.ByteLevel(add_prefix_space=False)])
    tokenizer.save(str(folder / "tokenizer.json"))
    assert read_back(folder)[0]["tokenizer.ggml.pre"] == name


@pytest.mark.parametrize(
    ("family", "part", "step"),
    [
        ("llama3", "pre_tokenizer", pre_tokenizers.ByteLevel(add_prefix_space=True)),
        ("qwen2", "normalizer", normalizers.Lowercase()),
        ("gemma2", "pre_tokenizer", pre_tokenizers.Punctuation()),
    ],
)
def test_a_tokenizer_that_llama_cpp_cannot_follow_is_refused(family, part, step, copy, read_back):
    folder = copy(family)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    setattr(tokenizer, part, step)
    tokenizer.save(str(folder / "tokenizer.json"))
    with pytest.raises(InputError, match="would give other ids"):
        read_back(folder)


def test_a_stale_tokenizer_model_is_never_used(copy, read_back):
    folder = copy("llama2")
    before = read_back(folder)[0]
    (folder / "tokenizer.model").write_bytes(b"of another vocabulary")
    assert read_back(folder)[0] == before
    (folder / "tokenizer.json").unlink()
    with pytest.raises(InputError, match=r"has no tokenizer\.json"):
        read_back(folder)


def test_llama_3_slows_only_its_low_frequencies(lively, read_back):
    # Wavelengths are 2π·5000^(i/8): 6.3 is under 64/4 and stays, 18.2 and 52.8 lie between, and the rest pass 64.
    share = (64 / (2 * np.pi * 5000 ** (np.array([1, 2]) / 8)) - 1) / 3
    expected = [1, *(1 / ((1 - share) / 8 + share)), *[8] * 5]
    assert values(read_back(lively("llama3.1"))[1]["rope_freqs.weight"]).tolist() == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(("weights", "error"), [("f32", 0), ("f16", 2**-11), ("bf16", 2**-8), ("q8_0", 1 / 220)])
def test_matrices_take_the_type_and_vectors_stay_exact(weights, error, lively, read_back):
    source, (_, tensors) = load_file(lively("qwen2") / "model.safetensors"), read_back(lively("qwen2"), weights)
    assert {(len(each.shape), each.tensor_type.name) for each in tensors.values()} == {(1, "F32"), (2, weights.upper())}
    assert (values(tensors["blk.1.ffn_down.weight"]) - source[DOWN]).abs().max() <= error * source[DOWN].abs().max()


def test_rows_that_q8_0_cannot_divide_stay_f16(read_back, tmp_path):
    _, tensors = read_back(tiny.save_model("llama2", tmp_path / "model", intermediate_size=40), "q8_0")
    assert [tensors[f"blk.0.ffn_{name}.weight"].tensor_type.name for name in ("up", "down")] == ["Q8_0", "F16"]


def test_an_untied_head_is_not_quantised(lively, read_back):
    assert read_back(lively("qwen3"), "q8_0")[1]["output.weight"].tensor_type.name == "F16"


def test_the_default_is_f16_but_a_sharded_bf16_folder_loses_nothing(copy, read_back):
    folder = copy("qwen3")
    assert read_back(folder, "auto")[0]["general.file_type"] == gguf.LlamaFileType.MOSTLY_F16
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.bfloat16)
    (folder / "model.safetensors").unlink()
    model.save_pretrained(folder, max_shard_size="20kB")
    assert len(list(folder.glob("*.safetensors"))) > 2
    _, tensors = read_back(folder, "auto")
    assert tensors["output.weight"].tensor_type.name == "BF16"
    assert torch.equal(values(tensors["output.weight"]), model.lm_head.weight.float())


@pytest.mark.parametrize("shift", [0, 1])
def test_a_saved_head_is_left_out_only_if_it_equals_the_embedding(shift, copy, read_back):
    folder = copy("qwen2")
    edit_weights(folder, lambda each: each.update({"lm_head.weight": each["model.embed_tokens.weight"] + shift}))
    assert ("output.weight" in read_back(folder)[1]) == bool(shift)


def test_gemma_3_with_vision_gives_its_text_model(copy, tmp_path):
    folder = copy("gemma3.deep")
    vision = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    text = AutoConfig.from_pretrained(folder).to_dict()
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model("gemma3", text_config=text, vision_config=vision))
    model.config.text_config.tie_word_embeddings = True
    model.save_pretrained(folder)
    done = export(folder, gguf=tmp_path / "m.gguf", options=ExportOptions(weights="f32"))
    tensors = {tensor.name: tensor for tensor in gguf.GGUFReader(done.gguf).tensors}
    assert torch.equal(values(tensors["blk.6.ffn_up.weight"]), model.model.language_model.layers[6].mlp.up_proj.weight)
    assert done.notes == ["Only the text model is exported, so it takes no images."]


def test_small_blocks_give_the_same_file(lively, monkeypatch, tmp_path):
    whole = export(lively("llama3.1"), gguf=tmp_path / "whole.gguf")
    monkeypatch.setattr(weights_module, "BLOCK", 700)
    assert Path(export(lively("llama3.1"), gguf=tmp_path / "m.gguf").gguf).read_bytes() == Path(whole.gguf).read_bytes()


def test_tensors_do_not_pile_up_in_memory(tmp_path):
    folder = tiny.save_model("llama2", tmp_path / "model", num_hidden_layers=8, intermediate_size=8192)
    tracemalloc.start()  # it sees NumPy's arrays, in which converted tensors are held
    done = export(folder, gguf=tmp_path / "m.gguf", options=ExportOptions(weights="f32"))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < done.bytes / 4


@pytest.mark.parametrize(
    ("family", "changes", "message"),
    [
        ("llama2", {"hidden_act": "relu"}, "the activation relu"),
        ("llama2", {"rope_parameters": {"rope_type": "dynamic", "factor": 2.0, "rope_theta": 1e4}}, "dynamic RoPE"),
        ("llama2", {"num_hidden_layers": 3}, r"lacks weights such as model\.layers\.2"),
        ("llama2", {"intermediate_size": 96}, "has the shape"),
        ("llama2", {"vocab_size": 300}, "more tokens than"),
        ("llama2", {"quantization_config": {"bits": 4}}, "quantised"),
        ("llama2", {"hidden_size": "wide"}, r"config\.json cannot be read"),
        ("qwen3", {"use_sliding_window": True, "layer_types": ["sliding_attention"] * 2}, "sliding-window"),
        ("gemma2", {"layer_types": ["full_attention", "sliding_attention"]}, "sliding-window"),
        ("gemma2", {"final_logit_softcapping": None}, "uncapped"),
    ],
)
def test_what_would_run_wrongly_is_refused(family, changes, message, copy, read_back):
    folder = copy(family)
    edit_json(folder / "config.json", **changes)
    with pytest.raises(InputError, match=message):
        read_back(folder)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("generation_config.json", {"eos_token_id": "2"}),
        ("generation_config.json", {"eos_token_id": [1.0]}),
        ("tokenizer_config.json", {"model_max_length": "512"}),
    ],
)
def test_a_number_of_the_wrong_type_names_its_file(name, changes, copy, read_back):
    folder = copy("llama2")
    edit_json(folder / name, **changes)
    with pytest.raises(InputError, match=f"{name} cannot be read"):
        read_back(folder)


def test_an_untied_gemma_2_is_refused(read_back, tmp_path):
    with pytest.raises(InputError, match="untied head"):
        read_back(tiny.save_model("gemma2", tmp_path / "model", tie_word_embeddings=False))


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"])
def test_a_file_that_was_cut_short_is_named(name, copy, read_back):
    path = copy("qwen2") / name
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match=f"{name} cannot be read"):
        read_back(path.parent)


@pytest.mark.parametrize(("value", "message"), [(float("nan"), "NaN"), (1e5, "too large for f16; use --weights bf16")])
def test_a_failure_halfway_leaves_the_earlier_export_and_nothing_else(value, message, copy, tmp_path):
    folder, out = copy("llama2"), tmp_path / "out"
    export(folder, gguf=out / "m.gguf")
    before = {path: path.read_bytes() for path in out.iterdir()}
    edit_weights(folder, lambda weights: weights[DOWN][3].fill_(value))
    with pytest.raises(InputError, match=message):
        export(folder, gguf=out / "m.gguf", overwrite=True)
    assert {path: path.read_bytes() for path in out.iterdir()} == before
