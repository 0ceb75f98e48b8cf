"""The Modelfile as text, and in Ollama itself."""

import json
import shutil
from pathlib import Path

import gguf
import pytest
import servers
import tiny
from transformers import AutoModelForCausalLM, AutoTokenizer

from lmgraft import ExportOptions, export, load_model
from lmgraft.decoding.chat import render
from lmgraft.jobs.runtimes.chat import ChatLayout, find_layout

ODD_SYSTEM = 'Say """ \n{{ .Prompt }} {x} می\u200cخواهم\u00a0\t`'
TURNS = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{{ '<|im_start|>assistant\n' }}"
)
TEMPLATES = {
    "own system message": "{% if messages[0].role != 'system' %}<|im_start|>system\n"
    + ("{% raw %}" + ODD_SYSTEM + "{% endraw %}<|im_end|>\n{% endif %}" + TURNS),
    "system within the question": "{% for m in messages %}{% if m.role == 'system' %}[INST] <<{{ m.content }}>> "
    "{% elif m.role == 'user' %}{{ '' if loop.index0 == 1 else '[INST] ' }}{{ m.content }} [/INST]"
    "{% else %} {{ m.content }}<|im_end|>{% endif %}{% endfor %}",
    "no system": "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}" + TURNS,
    # As Qwen 3's: it names tools and thoughts, and thinks unless it is told not to.
    "reasoning": "{%- if tools %}<|im_start|>system\n{{ tools | tojson }}<|im_end|>\n{% endif %}"
    "{% for m in messages %}<|im_start|>{{ m.role + '\n' }}"
    "{% if m.reasoning_content %}{{ '<think>\n' + m.reasoning_content + '\n</think>\n\n' }}{% endif %}"
    "{{ m.content.split('</think>')[-1] }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}"
    "{% if enable_thinking is defined and enable_thinking is false %}{{ '<think>\n\n</think>\n\n' }}{% endif %}"
    "{% endif %}",
    "numbered": "{% for m in messages %}{{ loop.index }}. {{ m.content }}\n{% endfor %}",
    "broken": "{% for",
}
SYSTEM, QUESTION, ANSWER = ({"role": role, "content": f"Æble {role}"} for role in ("system", "user", "assistant"))


@pytest.fixture
def with_template(lively, tmp_path):
    def copy(name):
        folder = shutil.copytree(lively("qwen3" if name == "reasoning" else "qwen2"), tmp_path / "model")
        config = json.loads((folder / "tokenizer_config.json").read_text())
        config |= {"chat_template": TEMPLATES[name], "eos_token": "<|endoftext|>"}
        (folder / "tokenizer_config.json").write_text(json.dumps(config))
        (folder / "generation_config.json").write_text("{}")
        return folder

    return copy


@pytest.fixture(scope="module")
def ollama():
    if not shutil.which("ollama"):
        pytest.skip("ollama is not on PATH")
    with servers.ollama() as server:
        yield server


def test_a_model_without_a_chat_template_continues_the_prompt(lively, tmp_path):
    done = export(lively("llama2"), gguf=tmp_path / "my model.q8.gguf")
    assert done.modelfile == str(tmp_path / "my model.q8.Modelfile")
    lines = Path(done.modelfile).read_text().splitlines()
    assert lines[1:3] == ["FROM ./my model.q8.gguf", 'TEMPLATE """{{ .Prompt }}"""']
    assert lines[-1] == 'PARAMETER stop "</s>"'


def test_sampling_is_that_of_the_generation_config(lively, tmp_path):
    folder = shutil.copytree(lively("llama2"), tmp_path / "model")
    settings = {"do_sample": True, "temperature": 0.6, "top_k": 20, "repetition_penalty": 1.05}
    (folder / "generation_config.json").write_text(json.dumps(settings))
    lines = Path(export(folder, gguf=tmp_path / "m.gguf").modelfile).read_text().splitlines()
    found = [line.removeprefix("PARAMETER ") for line in lines[3:-1]]
    assert found == ["temperature 0.6", "top_k 20", "top_p 1", "min_p 0", "repeat_penalty 1.05", "repeat_last_n 4096"]


@pytest.mark.parametrize("penalty", [None, 1.5])
def test_ollama_left_to_itself_writes_what_transformers_writes(penalty, ollama, lively, tmp_path):
    folder = shutil.copytree(lively("llama3"), tmp_path / "model")
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForCausalLM.from_pretrained(folder)
    model.lm_head.weight.data[[*servers.part_characters(tokenizer), *tokenizer.added_tokens_decoder]] = 0
    model.generation_config.repetition_penalty = penalty
    model.save_pretrained(folder)
    ollama.create("m", export(folder, gguf=tmp_path / "m.gguf", options=ExportOptions(weights="f32")).modelfile)
    prompt = tokenizer("The orchard", return_tensors="pt")
    written = model.generate(**prompt, max_new_tokens=24)[0, prompt.input_ids.shape[1] :]
    options = {"num_predict": 24, "num_ctx": 512, "num_thread": 1}
    reply = ollama.ask("/api/generate", model="m", prompt="The orchard", raw=True, stream=False, options=options)
    assert reply["response"] == tokenizer.decode(written)


def test_every_end_token_stops_and_the_begin_token_is_left_to_ollama(lively, tmp_path):
    text = Path(export(lively("llama3"), gguf=tmp_path / "m.gguf").modelfile).read_text()
    stops = {line.split('"')[1] for line in text.splitlines() if line.startswith("PARAMETER stop")}
    assert stops == {"<|end_of_text|>", "<|eom_id|>", "<|eot_id|>"}
    assert "<|start_header_id|>assistant<|end_header_id|>" in text
    assert "<|begin_of_text|>" not in text


def test_the_end_of_a_turn_stops_though_no_config_lists_it(with_template, tmp_path):
    text = Path(export(with_template("no system"), gguf=tmp_path / "m.gguf").modelfile).read_text()
    assert text.endswith('PARAMETER stop "<|endoftext|>"\nPARAMETER stop "<|im_end|>"\n')


def test_a_system_message_that_the_template_refuses_goes_before_the_question(with_template):
    user, assistant = "<|im_start|>user\n", "<|im_end|>\n<|im_start|>assistant\n"
    assert find_layout(AutoTokenizer.from_pretrained(with_template("no system"))) == ChatLayout(
        opening=user,
        before_system=user,
        after_system="\n\n",
        before_answer=assistant,
        after_answer="<|im_end|>\n" + user,
        before_reply=assistant,
    )


@pytest.mark.parametrize("name", ["numbered", "broken"])
def test_a_template_that_cannot_be_translated_is_reported(name, with_template, tmp_path):
    done = export(with_template(name), gguf=tmp_path / "m.gguf")
    assert f"The chat template could not be translated for Ollama; edit TEMPLATE in {done.modelfile}." in done.notes


@pytest.mark.parametrize("name", ["own system message", "system within the question"])
def test_ollama_writes_the_prompt_that_transformers_writes(name, ollama, with_template, tmp_path):
    folder = with_template(name)
    ollama.create("chat", export(folder, gguf=tmp_path / "my model.gguf").modelfile)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    for chat in [QUESTION], [SYSTEM, QUESTION], [SYSTEM, QUESTION, ANSWER, QUESTION, ANSWER, QUESTION]:
        expected = tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True)
        assert ollama.prompt_for("chat", chat) == expected


@pytest.fixture
def reasoning(with_template, tmp_path):
    """A Qwen 3 model's export, and the prompts with which lmgraft measures it."""
    folder = with_template("reasoning")
    chats = [[QUESTION], [SYSTEM, QUESTION, ANSWER, QUESTION]]
    prompts = [render(load_model(folder).tokenizer, chat, awaiting_reply=True) for chat in chats]
    assert all(prompt.endswith("</think>\n\n") for prompt in prompts)
    return export(folder, gguf=tmp_path / "m.gguf"), list(zip(chats, prompts, strict=True))


def test_ollama_asks_a_reasoning_model_as_it_was_measured(reasoning, ollama):
    done, prompts = reasoning
    ollama.create("chat", done.modelfile)
    for chat, expected in prompts:
        assert ollama.prompt_for("chat", chat) == expected
    reply = ollama.greedy("chat", 8, messages=[QUESTION])["message"]
    assert reply["content"]
    assert "thinking" not in reply


@pytest.mark.skipif(not shutil.which("llama-server"), reason="llama-server is not on PATH")
@pytest.mark.parametrize("asked", [{}, {"chat_template_kwargs": {"enable_thinking": True}}])
def test_llama_cpp_asks_a_reasoning_model_as_it_was_measured(asked, reasoning):
    """Later releases of Ollama pass such a model's chats on to this server, with thinking on."""
    done, prompts = reasoning
    with servers.llama_cpp(done.gguf) as server:
        for chat, expected in prompts:
            assert server.ask("/apply-template", messages=chat, **asked)["prompt"] == expected
        reply = server.ask("/v1/chat/completions", messages=[QUESTION], max_tokens=8, logit_bias={"A": 99}, **asked)
    assert reply["choices"][0]["message"]["content"] == "A" * 8
    assert "reasoning_content" not in reply["choices"][0]["message"]


@pytest.mark.parametrize(("name", "thinking"), [("reasoning", True), ("no system", False)])
def test_a_template_is_kept_if_it_has_no_switch_or_thinking_is_wanted(name, thinking, with_template, tmp_path):
    done = export(with_template(name), gguf=tmp_path / "m.gguf", options=ExportOptions(thinking=thinking))
    assert gguf.GGUFReader(done.gguf).fields["tokenizer.chat_template"].contents() == TEMPLATES[name]
    assert "think" not in Path(done.modelfile).read_text() + "".join(done.notes)


@pytest.mark.parametrize("name", ["llama3.1", "qwen3", "gemma2", "gemma3.deep", "llama3.olmo3", "llama3.ministral3"])
def test_ollama_reads_as_many_tokens_and_expects_the_same_reply(name, ollama, lively, tmp_path):
    """Ollama runs Qwen 3 and Gemma 3 with an engine and tokenizers of its own."""
    folder = shutil.copytree(lively(name), tmp_path / "model")
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager")
    # Ollama reports no probabilities for a step that writes half a character.
    model.lm_head.weight.data[servers.part_characters(tokenizer)] = 0
    model.save_pretrained(folder)
    ollama.create("m", export(folder, gguf=tmp_path / "m.gguf", options=ExportOptions(weights="f32")).modelfile)
    chat = [{"role": "user", "content": tiny.ENGLISH[:200]}]
    prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt")
    if name == "gemma3.deep":  # that engine's window is one token wider than transformers' and llama.cpp's
        model.config.sliding_window += 1
    expected = model(**prompt).logits[0, -1].log_softmax(-1).topk(10).values
    reply = ollama.greedy("m", 8, messages=chat, logprobs=True, top_logprobs=10)
    assert reply["prompt_eval_count"] == prompt.input_ids.shape[1]
    found = [each["logprob"] for each in reply["logprobs"][0]["top_logprobs"]]
    assert found == pytest.approx(expected.tolist(), abs=0.03)
