"""Which models are taken for chat models, and what parts their documents."""

import json

import pytest
import tiny
import torch

from lmgraft import load_model, read_corpus
from lmgraft.text.stream import token_stream


def with_only_end(family, folder, end, **settings):
    tiny.save_model(family, folder)
    for name in ("generation_config.json", "config.json"):
        (folder / name).write_text(json.dumps(json.loads((folder / name).read_text()) | {"eos_token_id": None}))
    path = folder / "tokenizer_config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"eos_token": end, **settings}))
    return load_model(folder, device="cpu")


@pytest.mark.parametrize(("family", "chats"), [("gpt2", False), ("qwen3", True), ("llama3", True), ("gemma3", True)])
def test_a_model_that_stops_where_its_template_ends_a_turn_chats(family, chats, tiny_model):
    assert load_model(tiny_model(family)).chats == chats


def test_qwens_base_model_has_a_template_and_does_not_chat(tmp_path):
    model = with_only_end("qwen3", tmp_path, "<|endoftext|>")
    assert model.tokenizer.backend.chat_template
    assert not model.chats


def test_a_model_that_ends_its_turn_with_an_unlisted_token_chats(tmp_path):
    model = with_only_end("qwen3", tmp_path, "<|endoftext|>")
    favoured = 10 * torch.nn.functional.one_hot(torch.tensor(model.tokenizer.encode("<|im_end|>")[0]), 448)
    model.network.lm_head.register_forward_hook(lambda head, given, logits: logits + favoured)
    assert model.chats


def between_documents(model, folder):
    (path := folder / "two.jsonl").write_text('{"text": "one"}\n{"text": "two"}\n')
    text = model.tokenizer.decode(token_stream(read_corpus(path), model.tokenizer, every_document=True).tolist())
    return text.partition("one\n")[2].partition("two")[0].strip()


@pytest.mark.parametrize(
    ("family", "expected"),
    [
        ("gpt2", "<|endoftext|>"),
        ("qwen3", "<|endoftext|>"),
        ("llama3", "<|end_of_text|><|begin_of_text|>"),
        ("gemma3", "<eos><bos>"),
    ],
)
def test_documents_are_parted_by_the_end_of_a_text_and_not_of_a_turn(family, expected, tiny_model, tmp_path):
    assert between_documents(load_model(tiny_model(family)), tmp_path) == expected


def test_so_they_are_where_the_model_names_only_the_tokens_of_turns(tmp_path):
    """As SmolLM2's chat models do."""
    model = with_only_end("qwen3", tmp_path, "<|im_end|>", bos_token="<|im_start|>")
    assert between_documents(model, tmp_path) == "<|endoftext|>"
