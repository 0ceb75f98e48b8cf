"""Every command sees the same model in a folder with an adapter, or with tokens that have no row."""

import json
import shutil

import gguf
import peft
import pytest
import tiny
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from lmgraft import ExportOptions, GenerateOptions, InputError, TransferOptions, evaluate, export, generate, transfer
from lmgraft.models.loading import load_pretrained
from lmgraft.models.states import load_states

IDS = torch.arange(40, 70)[None]
KEEP = TransferOptions(steps=1, context=32, batch_size=2, vocabulary="keep", device="cpu", precision="fp32")


def with_adapter(folder, **settings):
    """Put an adapter into the folder, and give the model as PEFT itself runs it."""
    torch.manual_seed(0)
    model = peft.get_peft_model(AutoModelForCausalLM.from_pretrained(folder), peft.LoraConfig(r=2, **settings))
    for weight in filter(lambda each: each.requires_grad, model.parameters()):
        weight.data += 0.1 * torch.randn_like(weight)
    model.save_pretrained(folder, save_embedding_layers=False)
    return model.eval()


@pytest.mark.filterwarnings("ignore:.*tie")
@pytest.mark.parametrize(
    "settings",
    [
        {"target_modules": "all-linear"},
        {"target_modules": ["v_proj", "lm_head"]},
        {"target_modules": ["v_proj", "embed_tokens"]},
        {"target_modules": ["v_proj"], "modules_to_save": ["lm_head"], "use_dora": True},
        {"target_modules": ["v_proj"], "trainable_token_indices": [41, 42]},
    ],
)
def test_an_adapter_is_merged_on_loading_and_in_the_export(settings, tmp_path):
    folder = tiny.save_model("qwen2", tmp_path / "model", lively=True)
    adapted = with_adapter(folder, **settings)
    network = load_pretrained(str(folder)).network
    torch.testing.assert_close(network(IDS).logits, adapted(IDS).logits, atol=1e-4, rtol=0)

    export(folder, gguf=tmp_path / "m.gguf", options=ExportOptions(weights="f32"))
    tensors = {each.name: torch.tensor(each.data) for each in gguf.GGUFReader(tmp_path / "m.gguf").tensors}
    assert torch.equal(tensors["blk.0.attn_v.weight"], network.model.layers[0].self_attn.v_proj.weight)
    assert torch.equal(tensors.get("output.weight", tensors["token_embd.weight"]), network.lm_head.weight)


def test_a_transfer_and_the_hidden_states_start_from_the_adapted_model(danish, tmp_path):
    folder = tiny.save_model("llama3", tmp_path / "model", lively=True)
    expected = with_adapter(folder, target_modules="all-linear").base_model.model.model(IDS).last_hidden_state
    states = load_states(str(folder), torch.device("cpu")).network(IDS).last_hidden_state
    torch.testing.assert_close(states, expected, atol=1e-4, rtol=0)

    options = TransferOptions(**vars(KEEP) | {"core": "frozen"})
    transfer(folder, danish, out=tmp_path / "out", options=options, report=False)
    saved, source = (load_pretrained(str(each)).network.model.layers[1] for each in (tmp_path / "out", folder))
    assert torch.equal(saved.mlp.up_proj.weight, source.mlp.up_proj.weight)
    assert not list((tmp_path / "out").glob("adapter*"))


def test_added_tokens_without_rows_are_read_as_text(tiny_model, danish, tmp_path):
    plain = tiny_model("llama3")
    folder, text = shutil.copytree(plain, tmp_path / "model"), tmp_path / "text.txt"
    tokenizer = AutoTokenizer.from_pretrained(folder)
    tokenizer.add_tokens(["ikke"])
    tokenizer.add_special_tokens({"pad_token": "[PAD]"})
    tokenizer.save_pretrained(folder)
    for path in (folder / "config.json", folder / "generation_config.json"):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"pad_token_id": tokenizer.pad_token_id}))

    text.write_text("Det er ikke [PAD] her.")
    ours, theirs = evaluate([folder, plain], text).results
    assert ours.bits_per_byte == theirs.bits_per_byte
    ours, theirs = (generate(each, "ikke", options=GenerateOptions(max_tokens=5)).samples for each in (folder, plain))
    assert ours == theirs
    transfer(folder, danish, out=tmp_path / "out", options=KEEP, report=False)
    assert (
        AutoTokenizer.from_pretrained(tmp_path / "out").get_vocab() == AutoTokenizer.from_pretrained(plain).get_vocab()
    )
    export(folder, gguf=tmp_path / "m.gguf")
    assert "tokenizer.ggml.padding_token_id" not in gguf.GGUFReader(tmp_path / "m.gguf").fields


@pytest.mark.parametrize("rows", [300, 420])  # without ordinary tokens, and without the end of a text
def test_a_token_that_cannot_be_spared_is_named(rows, tmp_path):
    tiny.save_model("gpt2", tmp_path, vocab_size=rows)
    with pytest.raises(InputError, match=f"more tokens than its {rows} rows"):
        load_pretrained(str(tmp_path))
