"""The main commands on an emulated GPU."""

import signal
from dataclasses import replace

import pytest
import tiny
import torch
from emulated_gpu import emulated_gpu
from safetensors.torch import load_file, save_file
from torch.optim.optimizer import register_optimizer_step_post_hook

import lmgraft
from lmgraft.files.samples import sample_path
from lmgraft.models import precision

OPTIONS = lmgraft.TransferOptions(steps=6, context=32, batch_size=4)
CHAT, PARALLEL, ENGLISH, DICTIONARY = map(sample_path, ["da.chat.jsonl", "en-da.test.tsv", "en.txt", "en-da.txt"])
WAYS = {
    "extend": ("llama3", {"vocabulary": "extend", "parallel": PARALLEL, "dictionary": DICTIONARY}),
    "replace": ("gpt2", {"vocabulary": "replace", "vocabulary_size": 300, "keep_text": ENGLISH}),
    "adapter": ("qwen3", {"adapter": True, "chat": CHAT, "gradient_accumulation": 2, "gradient_checkpointing": True}),
    "keep": ("gemma3", {"vocabulary": "keep"}),
}


def gpu(*shape):
    return torch.ones(shape, device="cuda")


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: gpu(2) + torch.ones(2),
        lambda: torch.cat([gpu(2)[:1], torch.ones(2)]),
        lambda: torch.ones(2)[gpu(2).long()],
        lambda: torch.nn.Linear(2, 2).to("cuda")(gpu(2).cpu()),
        lambda: (2 * gpu(2)).numpy(),
        lambda: torch.multinomial(gpu(2), 1, generator=torch.Generator()),
        lambda: torch.rand(2, generator=torch.Generator("cuda")),
    ],
)
def test_the_emulation_refuses_what_a_gpu_refuses(mistake):
    with emulated_gpu(), pytest.raises((RuntimeError, TypeError), match=r"both cuda:0 and cpu|numpy|generator of"):
        mistake()


def test_no_kernels_are_fetched_from_the_hub(tiny_model):
    folder = tiny_model("llama3")
    with emulated_gpu():
        network = lmgraft.load_model(folder).network
        assert (network.device.type, network.use_kernels) == ("cuda", False)


@pytest.mark.parametrize(("way", "card"), [("extend", "A100"), ("replace", "T4"), ("adapter", "A100"), ("keep", "T4")])
def test_a_transfer_learns_there(way, card, tiny_model, danish, tmp_path):
    family, changes = WAYS[way]
    model, options = tiny_model(family), replace(OPTIONS, **changes)
    with emulated_gpu(card):
        result = lmgraft.transfer(model, danish, out=tmp_path, options=options, report=False)
    assert (result.plan.device, result.plan.precision) == ("cuda", {"A100": "bf16", "T4": "fp16"}[card])
    assert result.training.steps == options.steps
    after, before = lmgraft.evaluate([tmp_path, model], danish).results
    assert after.bits_per_byte < before.bits_per_byte


def test_an_interrupted_transfer_is_resumed_and_reported_there(tiny_model, danish, tmp_path):
    model, options, out = tiny_model("qwen2"), replace(OPTIONS, vocabulary="extend", steps=12), tmp_path / "out"
    tests = {"test_pairs": "da.pairs.tsv", "test_parallel": "en-da.test.tsv", "test_labelled": "reviews.tsv"}
    tests = {flag: sample_path(name) for flag, name in (tests | {"test_choices": "da.choices.jsonl"}).items()}

    def interrupt(optimizer, *_):
        if (
            isinstance(optimizer, torch.optim.AdamW)
            and next(iter(optimizer.state.values()))["step"] == options.steps - 2
        ):
            signal.raise_signal(signal.SIGINT)

    with emulated_gpu():
        with register_optimizer_step_post_hook(interrupt):
            assert lmgraft.transfer(model, danish, out=out, options=options).training.stop == "interrupted"
        result = lmgraft.transfer(model, danish, out=out, options=options, resume=True, **tests)
    assert result.training.steps == options.steps
    assert all(aspect.measures for aspect in result.report.scorecard)


def test_a_forecast_is_of_the_card(tiny_model, danish):
    model = tiny_model()
    with emulated_gpu("T4"):
        forecast = lmgraft.forecast_transfer(model, danish, options=replace(OPTIONS, steps=None, minutes=10))
    assert 0 < forecast.memory_bytes < forecast.available_bytes == 15 * 2**30


@pytest.mark.parametrize(
    "changes", [{}, {"beams": 2}, {"require": "tree"}, {"chat": True}, {"toward": sample_path("space-words.txt")}]
)
def test_it_generates_what_the_cpu_does(changes, tiny_model):
    model, options = tiny_model("llama3"), lmgraft.GenerateOptions(temperature=0, max_tokens=6, **changes)
    prompts = ["The orchard", "In the spring the gardener"]
    with emulated_gpu():
        samples = lmgraft.generate(model, prompts, options=options).samples
        assert len(lmgraft.generate(model, prompts, options=replace(options, temperature=1)).samples) == 2
    assert samples == lmgraft.generate(model, prompts, options=options).samples


def peaking_gemma(folder, peak):
    """As in Gemma 3, the begin token alone drives a feed-forward block to `peak`, which the next norm takes back."""
    tiny.save_model("gemma3", folder, tie_word_embeddings=False)
    weights, begin = load_file(folder / "model.safetensors"), lmgraft.load_model(folder, device="cpu").tokenizer.start
    embeddings = weights["model.embed_tokens.weight"]
    embeddings[:, 0] = weights["model.layers.0.self_attn.o_proj.weight"][0] = 0
    embeddings[begin] = 1000 * torch.eye(32)[0]  # 32 ** 0.5 after a norm
    gate, up, down = (weights[f"model.layers.0.mlp.{name}_proj.weight"] for name in ("gate", "up", "down"))
    gate[0] = up[0] = torch.eye(32)[0]
    down[1, 0] = peak / 32
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    return folder


@pytest.mark.parametrize(
    ("peak", "memory", "expected"),
    [(1e4, 1e9, torch.float16), (5e4, 1e9, torch.float32), (8e5, 1e9, torch.float32), (8e5, 2e5, torch.bfloat16)],
)
def test_fp16_is_kept_only_with_room_to_spare(peak, memory, expected, tmp_path, monkeypatch):
    model = lmgraft.load_model(peaking_gemma(tmp_path, peak), device="cpu")
    monkeypatch.setattr(precision, "memory_of", lambda _: memory)
    assert precision.training_precision(model, torch.float16, asked="auto") == expected


@pytest.mark.parametrize(("share", "expected"), [(0.3, "fp32"), (0, "bf16")])
def test_gemma_on_a_t4_gets_a_precision_that_works(share, expected, danish, tmp_path, monkeypatch):
    model = peaking_gemma(tmp_path / "model", 8e5)
    monkeypatch.setattr(precision, "TRAINED_SHARE", share)
    with emulated_gpu("T4"):
        result = lmgraft.transfer(model, danish, out=tmp_path / "out", options=OPTIONS, report=False)
        with pytest.raises(lmgraft.InputError, match="too large for fp16"):
            lmgraft.transfer(model, danish, out=tmp_path / "asked", options=replace(OPTIONS, precision="fp16"))
    assert result.plan.precision == expected
    assert result.training.bits_per_byte < result.training.untouched_bits_per_byte
