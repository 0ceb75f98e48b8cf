import json
import shutil

import pytest
from safetensors.torch import load_file, save_file
from transformers import BertConfig, T5Config, ViTConfig

from lmgraft import InputError, load_model


@pytest.fixture
def folder(tiny_model, tmp_path):
    return shutil.copytree(tiny_model("qwen3"), tmp_path / "model")


@pytest.mark.parametrize("config", [BertConfig, T5Config, ViTConfig])
def test_a_model_that_is_not_causal_is_refused_before_its_weights_are_read(config, tmp_path):
    config().save_pretrained(tmp_path)
    with pytest.raises(InputError, match="not a causal language model"):
        load_model(tmp_path)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="nowhere is no folder"):
        load_model(tmp_path / "nowhere")


def test_a_folder_of_other_things_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"no config\.json"):
        load_model(tmp_path)


def test_cut_off_weights_are_refused(folder):
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:5000])
    with pytest.raises(InputError, match="cannot be loaded"):
        load_model(folder)


def test_a_missing_head_is_not_made_up(folder):
    weights = load_file(folder / "model.safetensors")
    save_file({name: value.clone() for name, value in weights.items() if "lm_head" not in name}, folder / "new")
    (folder / "new").replace(folder / "model.safetensors")
    with pytest.raises(InputError, match="lacks weights such as lm_head"):
        load_model(folder)


def test_a_folder_without_a_tokenizer_is_refused(folder):
    for path in folder.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(InputError, match="tokenizer"):
        load_model(folder)


def test_remote_code_does_not_run_unasked(folder):
    config = {"model_type": "homemade", "auto_map": {"AutoConfig": "code.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "code.py").write_text(f"open({str(folder / 'ran')!r}, 'w').close()")
    with pytest.raises(InputError, match="--trust-remote-code"):
        load_model(folder)
    assert not (folder / "ran").exists()
