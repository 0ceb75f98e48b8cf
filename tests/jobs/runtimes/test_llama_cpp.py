"""Exports in llama.cpp itself, against transformers."""

import random
import shutil
import subprocess

import gguf
import pytest
import servers
import tiny
import torch
from tokenizers import AddedToken, Tokenizer, models, pre_tokenizers, trainers
from transformers import AutoModelForCausalLM, AutoTokenizer

from lmgraft import ExportOptions, TransferOptions, export, transfer
from lmgraft.text.pretokenizers import CUT_AT_MARKS_IN_LLAMA_CPP, NAMED, PROBE, byte_level

pytestmark = pytest.mark.skipif(not shutil.which("llama-server"), reason="llama.cpp's llama-server is not on PATH")

FAMILIES = ["llama2", "llama3", "qwen2", "qwen3", "gemma2", "gemma3"]
VARIANTS = ["llama3.1", "llama3.biased", "qwen3.yarn", "gemma2.scaled", "gemma3.deep"]
VARIANTS += ["llama2.mistral", "llama3.ministral3", "llama3.phi", "llama2.phi3", "llama3.phi3.long"]
VARIANTS += ["llama3.olmo", "llama3.olmo2", "llama3.olmo3", "llama3.granite"]
AWKWARD = "It'S 1234567  or\t½,   č Ö ሰላም 🙂\r\n\n\n <table> <tool_call> 1968 ok\n"


def log_prob_gap(server, folder, text):
    """The largest difference among the likeliest tokens to follow `text`."""
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager", dtype=torch.float32)
    ids = tokenizer(text).input_ids[:200]
    top, found = server.next_log_probs(ids, likeliest=50, of_token=tokenizer.convert_tokens_to_ids("a"))
    return (model(torch.tensor([ids])).logits[0, -1].log_softmax(-1)[top] - found).abs().max().item()


@pytest.mark.parametrize("name", FAMILIES + VARIANTS)
def test_ids_probabilities_and_greedy_tokens_are_the_same(name, lively, danish_test, tmp_path):
    folder, text = lively(name), tiny.ENGLISH + AWKWARD + danish_test.read_text("utf-8")
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager")
    prompt = tokenizer("The orchard stands", return_tensors="pt")
    banned = servers.part_characters(tokenizer)  # the server refuses to return a reply that is not UTF-8
    whole = model.generate(**prompt, max_new_tokens=12, do_sample=False, suppress_tokens=banned)
    written = whole[0, prompt.input_ids.shape[1] :]
    done = export(folder, gguf=tmp_path / "m.gguf", options=ExportOptions(weights="f32"))
    with servers.llama_cpp(done.gguf) as server:
        assert server.encode(text) == tokenizer(text).input_ids
        assert server.decode(tokenizer.encode(text, add_special_tokens=False)).removeprefix(" ") == text
        assert log_prob_gap(server, folder, text) < 0.01
        assert server.greedy("The orchard stands", 12, banned=banned)["tokens"] == written.tolist()


@pytest.mark.parametrize("mode", ["extend", "replace"])
@pytest.mark.parametrize("family", ["llama2", "llama3", "qwen2", "gemma3"])
def test_a_new_vocabulary_gives_the_same_ids(family, mode, lively, danish, danish_test, tmp_path):
    options = TransferOptions(vocabulary=mode, steps=1, context=32, batch_size=2, device="cpu", precision="fp32")
    transfer(lively(family), danish, out=tmp_path / "da", options=options, report=False)
    text = danish_test.read_text("utf-8") + AWKWARD + tiny.ENGLISH
    done = export(tmp_path / "da", gguf=tmp_path / "da.gguf", options=ExportOptions(weights="f32"))
    with servers.llama_cpp(done.gguf) as server:
        assert server.encode(text) == AutoTokenizer.from_pretrained(tmp_path / "da")(text).input_ids
        assert log_prob_gap(server, tmp_path / "da", text) < 0.01


@pytest.mark.parametrize(("family", "mode"), [("llama3", "extend"), ("llama3", "replace"), ("qwen2", "extend")])
def test_a_vocabulary_that_keeps_marks_gives_the_same_ids(family, mode, lively, tmp_path):
    words = tiny.MARKED.split()
    (tmp_path / "text").write_text("\n".join(" ".join(random.Random(n).sample(words, 9)) for n in range(150)), "utf-8")
    options = TransferOptions(vocabulary=mode, vocabulary_size=600, steps=1, context=32, batch_size=2, precision="fp32")
    transfer(lively(family), tmp_path / "text", out=tmp_path / "out", options=options, report=False)
    text, tokenizer = tiny.MARKED + AWKWARD + PROBE + tiny.ENGLISH, AutoTokenizer.from_pretrained(tmp_path / "out")
    assert len(tokenizer.tokenize(" किताबें")) == 1
    done = export(tmp_path / "out", gguf=tmp_path / "m.gguf", options=ExportOptions(weights="f32"))
    with servers.llama_cpp(done.gguf) as server:
        assert server.encode(text) == tokenizer(text).input_ids
        assert log_prob_gap(server, tmp_path / "out", text) < 0.01


@pytest.mark.parametrize("name", NAMED)
def test_each_named_pre_tokenizer_is_llama_cpps(name, tmp_path):
    """Each word of the text is a token, so that any other cut shows."""
    folder = tiny.save_model("llama3", tmp_path / "model", vocab_size=1200)
    text = tiny.ENGLISH + AWKWARD + PROBE + tiny.MARKED
    if name in CUT_AT_MARKS_IN_LLAMA_CPP:
        text = tiny.ENGLISH + PROBE.partition("Ærø")[0]
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = byte_level(NAMED[name][0])
    trainer = trainers.BpeTrainer(
        vocab_size=1200, initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), show_progress=False
    )
    tokenizer.train_from_iterator([text], trainer)
    tokenizer.model.ignore_merges = NAMED[name][1]
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "PreTrainedTokenizerFast"}')
    with servers.llama_cpp(export(folder, gguf=tmp_path / "m.gguf").gguf) as server:
        assert server.encode(text) == tokenizer.encode(text).ids


def test_special_tokens_swallow_spaces_where_phi_3s_do(tmp_path):
    folder = tmp_path / "my-phi3"
    for strips in (False, True):
        tiny.save_model("llama2", folder, model_type="phi3", vocab_size=448)
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.add_special_tokens(["<|endoftext|>", AddedToken("<|end|>", rstrip=strips, normalized=False)])
        tokenizer.save(str(folder / "tokenizer.json"))
        with servers.llama_cpp(export(folder, gguf=tmp_path / "m.gguf", overwrite=True).gguf) as server:
            assert server.encode("the<|end|>\nthe") == tokenizer.encode("the<|end|>\nthe").ids


@pytest.mark.parametrize("digits_apart", [False, True])
def test_smollm_with_and_without_its_digit_rule(digits_apart, lively, tmp_path):
    folder = shutil.copytree(lively("llama3"), tmp_path / "model")
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    steps = [pre_tokenizers.Digits(individual_digits=True)] * digits_apart
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([*steps, pre_tokenizers.ByteLevel(add_prefix_space=False)])
    tokenizer.model.ignore_merges = False
    tokenizer.save(str(folder / "tokenizer.json"))
    with servers.llama_cpp(export(folder, gguf=tmp_path / "m.gguf").gguf) as server:
        assert server.encode(tiny.ENGLISH + AWKWARD) == tokenizer.encode(tiny.ENGLISH + AWKWARD).ids


@pytest.mark.parametrize(("weights", "nats"), [("f16", 0.02), ("bf16", 0.1), ("q8_0", 0.3)])
def test_smaller_weights_stay_close(weights, nats, lively, tmp_path):
    done = export(lively("qwen2"), gguf=tmp_path / "m.gguf", options=ExportOptions(weights=weights))
    with servers.llama_cpp(done.gguf) as server:
        assert log_prob_gap(server, lively("qwen2"), tiny.ENGLISH) < nats


@pytest.mark.skipif(not shutil.which("llama-quantize"), reason="llama.cpp's llama-quantize is not on PATH")
def test_q8_0_is_what_llama_quantize_makes(lively, tmp_path):
    for weights in ("f32", "q8_0"):
        export(lively("llama3"), gguf=tmp_path / weights, options=ExportOptions(weights=weights))
    subprocess.run(
        ["llama-quantize", "--output-tensor-type", "f16", tmp_path / "f32", tmp_path / "peer", "Q8_0", "1"], check=True
    )
    ours, peers = (
        {tensor.name: tensor.data.tobytes() for tensor in gguf.GGUFReader(tmp_path / name).tensors}
        for name in ("q8_0", "peer")
    )
    assert ours == peers
