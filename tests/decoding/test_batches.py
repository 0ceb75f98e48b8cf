from dataclasses import replace

import pytest
import tiny
import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from lmgraft import GenerateOptions, InputError, generate, load_model
from lmgraft.decoding.chat import question, render
from lmgraft.evaluation.batched import sentence_log_probs
from lmgraft.models.loading import as_pretrained

GREEDY = GenerateOptions(temperature=0, max_tokens=10)
OPENING = "In the spring the gardener walks along the rows"
PROMPTS = [f"{OPENING} with a knife, a roll", f"{OPENING} and cuts a", f"{OPENING} of the old tree", f"{OPENING} in"]
SHAPE = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}
HEADS = SHAPE | {"num_attention_heads": 2, "num_key_value_heads": 1}
ARCHITECTURES = {
    "llama": HEADS,
    "mistral": HEADS | {"sliding_window": 4},
    "mamba": SHAPE | {"state_size": 4},
    "lfm2": HEADS | {"layer_types": ["conv", "full_attention"]},
    "jamba": HEADS | {"attn_layer_period": 2, "attn_layer_offset": 1, "num_experts": 1, "mamba_d_state": 4},
    "rwkv": SHAPE,
}


@pytest.fixture(scope="module", params=ARCHITECTURES)
def pair(request, tiny_model):
    tokenizer = AutoTokenizer.from_pretrained(tiny_model())
    torch.manual_seed(0)
    config = AutoConfig.for_model(request.param, vocab_size=len(tokenizer), **ARCHITECTURES[request.param])
    network = AutoModelForCausalLM.from_config(config).eval()
    network.generation_config.eos_token_id = tokenizer.eos_token_id
    for weight in network.parameters():
        weight.data += 0.2 * torch.randn_like(weight)
    return network, tokenizer


@torch.no_grad()
def test_a_batch_writes_what_each_prompt_gives_alone_without_a_cache(pair):
    network, tokenizer = pair
    for prompt, written in zip(PROMPTS, generate(pair, PROMPTS, options=GREEDY).samples, strict=True):
        ids = tokenizer(prompt).input_ids
        for _ in range(GREEDY.max_tokens):
            if (token := int(network(torch.tensor([ids])).logits[0, -1].argmax())) == tokenizer.eos_token_id:
                break
            ids.append(token)
        assert written.rstrip("\ufffd") == tokenizer.decode(ids).rstrip("\ufffd")


@pytest.mark.parametrize("pair", [name for name in ARCHITECTURES if name != "rwkv"], indirect=True)  # it has no Cache
def test_writing_reads_each_token_once(pair):
    network, tokenizer = pair
    model, read = as_pretrained("", *pair), []
    assert model.caches
    with network.get_input_embeddings().register_forward_hook(lambda _, given, rows: read.append(given[0].numel())):
        generate(model, OPENING, options=GREEDY)
    assert sum(read) == len(tokenizer(OPENING).input_ids) + GREEDY.max_tokens - 1


def test_a_model_within_peft_keeps_its_cache(tiny_model):
    network = AutoModelForCausalLM.from_pretrained(tiny_model("llama3"))
    network = get_peft_model(network, LoraConfig(task_type="CAUSAL_LM")).eval()
    model = as_pretrained("", network, AutoTokenizer.from_pretrained(tiny_model("llama3")))
    _, past = model.step(model.probe, None)
    assert model.step(model.probe[:, :1], past)[1].cache.get_seq_length() == model.probe.shape[1] + 1


@torch.no_grad()
def test_a_batch_scores_what_each_text_gives_alone(pair):
    network, tokenizer = pair
    texts = [*PROMPTS, "A", "The tree"]
    for text, total in zip(texts, sentence_log_probs(as_pretrained("", *pair), texts), strict=True):
        ids = torch.tensor([tokenizer.bos_token_id, *tokenizer("\n").input_ids, *tokenizer(text).input_ids])
        log_probs = network(ids[None]).logits[0, 1:-1].log_softmax(-1)
        assert total.item() == pytest.approx(log_probs.gather(1, ids[2:, None]).sum().item(), abs=2e-3)


@pytest.mark.parametrize("changes", [{}, {"samples": 2}, {"beams": 2}, {"require": "hund", "stop": "e"}])
@pytest.mark.parametrize("kind", ["ngram", "lstm"])
def test_a_list_of_prompts_gives_the_samples_of_each_in_turn(kind, changes, trained):
    model, options = load_model(trained(kind)), replace(GREEDY, **changes)
    prompts = ["Det var en kold morgen, og " * 4, "", "Hun", "Det var en"]
    alone = [text for prompt in prompts for text in generate(model, prompt, options=options).samples]
    assert generate(model, prompts, options=options).samples == alone


def test_a_model_in_training_is_used_without_dropout_and_left_training(tiny_model):
    network = AutoModelForCausalLM.from_pretrained(tiny_model(), resid_pdrop=0.9).train()
    written = generate((network, AutoTokenizer.from_pretrained(tiny_model())), "The", options=GREEDY)
    assert written == generate(tiny_model(), "The", options=GREEDY)
    assert all(module.training for module in network.modules())
    with pytest.raises(InputError, match=r"\(model, tokenizer\)"):
        generate(network, "The")


def test_a_system_message_comes_first_and_thinking_is_off(tmp_path):
    model = load_model(tiny.save_model("qwen3", tmp_path))
    model.tokenizer.backend.chat_template += "{% if enable_thinking is false %}<think></think>{% endif %}"
    assert render(model.tokenizer, question("Hi"), awaiting_reply=True).endswith("assistant\n<think></think>")
    read = []
    model.network.register_forward_pre_hook(
        lambda *call: read.append(call[2]["input_ids"][0].tolist()), with_kwargs=True
    )
    generate(model, "Hi", options=replace(GREEDY, system="Be brief."))
    opening = "<|im_start|>system\nBe brief.<|im_end|>\n<|im_start|>user\nHi"
    assert any(model.tokenizer.decode(ids).startswith(opening) for ids in read)
