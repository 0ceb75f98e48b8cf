"""Saved folders, opened with stock transformers alone."""

from contextlib import nullcontext
from dataclasses import replace

import pytest
import tiny
import torch
from tokenizers import Tokenizer
from transformers import AutoModelForCausalLM, AutoTokenizer, PhiConfig

from lmgraft import InputError, TransferOptions, load_model, read_corpus, transfer
from lmgraft.jobs.grafting.backbone import find_backbone
from lmgraft.jobs.grafting.export import ExportError, exact_log_probs, export

AWKWARD = "Æbler 🙂 ሰላም č Ö ğ\n"
QUICK = TransferOptions(steps=12, context=32, batch_size=4, device="cpu", precision="fp32")


@pytest.fixture(scope="module", params=tiny.FAMILIES)
def family(request):
    return request.param


@pytest.fixture(scope="module", params=["keep", "extend", "replace"])
def saved(request, family, tiny_model, danish, tmp_path_factory):
    out = tmp_path_factory.mktemp("saved")
    result = transfer(
        tiny_model(family), danish, out=out, options=replace(QUICK, vocabulary=request.param), report=False
    )
    return result, AutoModelForCausalLM.from_pretrained(out), AutoTokenizer.from_pretrained(out)


def test_the_folder_scores_validation_text_as_training_did(saved, danish):
    result, model, tokenizer = saved
    text = read_corpus(danish).split(max_validation_bytes=3000).validation.text()
    start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    ids = torch.tensor([start, *tokenizer(text, add_special_tokens=False).input_ids])
    nats, begun = 0, tokenizer("a").input_ids[0] == tokenizer.bos_token_id
    for first in range(1, len(ids), 32 - begun):
        end = min(first + 32 - begun, len(ids))
        window = ids[None, max(0, end - 33) : end - 1].clone()
        window[0, 0] = start if begun else window[0, 0]
        logits = model(window).logits[0, first - end :]
        nats += torch.nn.functional.cross_entropy(logits, ids[first:end], reduction="sum").item()
    assert nats / 0.693147 / len(text.encode()) == pytest.approx(result.training.bits_per_byte, rel=1e-3)
    assert result.training.bits_per_byte < result.training.untouched_bits_per_byte


def test_the_tied_flag_tells_the_truth_and_gemma_stays_tied(saved, family):
    result, model, tokenizer = saved
    tied = family.startswith("gemma") or (family in ("gpt2", "qwen2") and result.plan.vocabulary == "keep")
    rows, head = model.get_input_embeddings().weight, model.get_output_embeddings().weight
    assert model.config.tie_word_embeddings == torch.equal(rows, head) == tied
    assert len(rows) == len(head) == len(tokenizer) == model.config.vocab_size


def test_both_tokenizer_libraries_agree_and_lose_nothing(saved):
    result, _, tokenizer = saved
    ids = tokenizer(AWKWARD).input_ids
    assert ids == Tokenizer.from_file(f"{result.out}/tokenizer.json").encode(AWKWARD).ids
    assert tokenizer.decode(ids, skip_special_tokens=True) == AWKWARD


def test_begin_and_end_ids_name_the_same_tokens_as_before(saved, family, tiny_model):
    def named(model, tokenizer):
        ids = [getattr(config, f"{name}_token_id", None) for config in configs(model) for name in ("bos", "eos", "pad")]
        return [None if each is None else tokenizer.convert_ids_to_tokens(each) for each in ids]

    def configs(model):
        return model.config, model.generation_config

    _, model, tokenizer = saved
    source = load_model(tiny_model(family))
    assert named(model, tokenizer) == named(source.network, source.tokenizer.backend)
    assert tokenizer.chat_template == source.tokenizer.backend.chat_template


@pytest.mark.parametrize("core", ["frozen", "lora", "full"])
@pytest.mark.parametrize("name", ["gpt2", "llama3", "gpt_neox"])
def test_the_core_changes_only_as_far_as_its_mode_allows(name, core, tiny_model, danish, tmp_path):
    options = replace(QUICK, vocabulary="extend", core=core)
    transfer(tiny_model(name), danish, out=tmp_path, options=options, report=False)
    before, after = (AutoModelForCausalLM.from_pretrained(path).base_model for path in (tiny_model(name), tmp_path))
    pairs = [(old, after.get_parameter(key)) for key, old in before.named_parameters()]
    pairs = [(old, new) for old, new in pairs if old is not before.get_input_embeddings().weight]
    assert any(not torch.equal(old, new) for old, new in pairs if old.ndim == 2) == (core != "frozen")
    assert any(not torch.equal(old, new) for old, new in pairs if old.ndim == 1) == (core == "full")
    assert not list(tmp_path.glob("adapter*"))


@pytest.mark.parametrize("name", ["gpt2", "gemma2"])
def test_new_rows_train(name, tiny_model, danish, tmp_path):
    for steps in (0, 12):
        options = replace(QUICK, vocabulary="extend", core="frozen", steps=steps)
        transfer(tiny_model(name), danish, out=tmp_path / str(steps), options=options, report=False)
    start, trained = (load_model(tmp_path / steps) for steps in ("0", "12"))
    (new,) = trained.tokenizer.encode("x og")[1:]
    assert new >= load_model(tiny_model(name)).tokenizer.size
    assert not torch.equal(*(model.network.get_input_embeddings().weight[new] for model in (start, trained)))


def test_a_folder_that_behaves_otherwise_than_the_graft_is_caught(tiny_model, tmp_path):
    model, probe = load_model(tiny_model(), device="cpu"), torch.arange(40, 60)
    torch.nn.init.normal_(model.network.transformer.h[0].mlp.c_proj.weight)
    expected = model.log_probs(probe)
    model.network.config.activation_function = "sigmoid"
    with pytest.raises(ExportError, match="differs from the trained one"):
        export(model, tmp_path, probe, expected)


@pytest.mark.parametrize("fault", [0, 0.3])
def test_a_small_fault_is_caught_in_bf16_too(fault, tmp_path):
    folder = tiny.save_model("llama3", tmp_path / "source", lively=True)
    model, probe = load_model(folder, device="cpu", precision="bf16"), torch.arange(40, 100)
    expected = exact_log_probs(model, probe)
    model.network.model.norm.weight.data[:4] *= 1 + fault
    assert (exact_log_probs(model, probe) - expected).abs().mean() < 0.2  # which was once allowed
    with pytest.raises(ExportError) if fault else nullcontext():
        export(model, tmp_path, probe, expected)


def test_a_head_with_a_bias_is_refused_before_training(tiny_model):
    config = PhiConfig(vocab_size=50, bos_token_id=0, eos_token_id=0, **tiny.LAYERS)
    network = AutoModelForCausalLM.from_config(config).eval()
    torch.nn.init.normal_(network.lm_head.bias)
    with pytest.raises(InputError, match="has a bias"):
        find_backbone(replace(load_model(tiny_model()), network=network), 32)
