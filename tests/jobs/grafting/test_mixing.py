"""Kept text and conversations beside the corpus."""

import json
from dataclasses import replace
from itertools import islice

import pytest
import torch
from peft import PeftModel
from transformers import AutoModelForCausalLM
from typer.testing import CliRunner

from lmgraft import GenerateOptions, InputError, TransferOptions, evaluate, export, generate, load_model, transfer
from lmgraft.cli import app
from lmgraft.decoding.chat import question, reply_to
from lmgraft.files.samples import sample_path
from lmgraft.jobs.grafting.losses import replay

OPTIONS = TransferOptions(steps=40, context=48, batch_size=4, vocabulary="extend", device="cpu", precision="fp32")
GREEDY = GenerateOptions(chat=True, temperature=0, max_tokens=20)
REPLY = {"role": "assistant", "content": "Ja, det er godt"}
QUESTIONS = sample_path("questions.test.txt")


def test_kept_text_spares_the_source_language(tiny_model, danish, tmp_path):
    options = replace(OPTIONS, vocabulary="replace")
    transfer(tiny_model(), danish, out=tmp_path / "without", options=options, report=False)
    options = replace(options, keep_text=sample_path("en.txt"), keep_share=0.3)
    result = transfer(tiny_model(), danish, out=tmp_path / "with", options=options)
    kept, lost = evaluate([tmp_path / "with", tmp_path / "without"], QUESTIONS).results
    assert kept.bits_per_byte < 0.9 * lost.bits_per_byte
    assert result.report.kept_bits_per_byte["transferred"] < result.report.kept_bits_per_byte["untouched"]
    assert result.report.replies == []


@pytest.fixture(scope="module")
def polite(tiny_model, danish, tmp_path_factory):
    """A model that was taught one reply to everything."""
    folder = tmp_path_factory.mktemp("polite")
    talks = [[*question(line), REPLY] for line in QUESTIONS.read_text().splitlines()]
    (folder / "chat.jsonl").write_text("\n".join(json.dumps({"messages": talk}) for talk in talks))
    options = replace(OPTIONS, steps=150, context=96, chat=folder / "chat.jsonl", chat_share=0.5, learning_rate=3e-3)
    return transfer(tiny_model("qwen2"), danish, out=folder / "out", options=options)


def test_conversations_teach_a_reply_and_the_report_counts_it(polite):
    assert generate(polite.out, "Who are you?", options=GREEDY).samples == ["Ja, det er godt"]
    english = polite.report.replies[0]
    assert (english.language, english.messages) == ("english", 40)
    assert english.stopped["transferred"] > english.stopped["untouched"]
    assert english.in_target_language["transferred"] > 0.8


def test_each_typed_line_gets_a_reply(polite):
    done = CliRunner().invoke(
        app, ["generate", polite.out, "--chat", "--temperature=0", "--json"], input="Hi?\n\nSo?\n"
    )
    replies = json.loads(done.stdout)["samples"]
    assert (len(replies), replies[0]) == (2, "Ja, det er godt")


def test_a_chat_model_keeps_its_reply_by_rehearsing_it(polite, danish, tmp_path):
    (recipe := tmp_path / "recipe.yaml").write_text("learning_rate: 3e-3")
    asked, options = [*question("Who are you?"), REPLY], replace(OPTIONS, context=96, recipe=recipe)
    (tmp_path / "asked.jsonl").write_text(json.dumps({"messages": asked}))
    (corpus := tmp_path / "new.txt").write_text(danish.read_text("utf-8")[::-1], "utf-8")  # it knows Danish by now
    for name, share in {"kept": 0.25, "lost": 0}.items():
        transfer(polite.out, corpus, out=tmp_path / name, options=replace(options, replay_share=share), report=False)
    kept, lost = evaluate([tmp_path / "kept", tmp_path / "lost"], chat=tmp_path / "asked.jsonl").results
    assert kept.tasks[0].score < 0.5 * lost.tasks[0].score


def test_a_long_run_asks_the_model_for_new_prompts_and_repeats_none(tiny_model):
    prompts = list(islice(replay._prompts(load_model(tiny_model("qwen2")), ["Why so?", "Name one."], 0), 30))
    assert prompts[:2] == ["Why so?", "Name one."]
    assert len(set(prompts)) > 25
    assert all(prompt.startswith(("Why", "Name")) and "\n" not in prompt for prompt in prompts)


@pytest.mark.parametrize("core", ["full", "lora"])
def test_replay_asks_the_base_model_as_it_was_before_training(core, tiny_model, danish, tmp_path, monkeypatch):
    asked, loss = [], replay.ReplayLoss.__call__
    monkeypatch.setattr(replay.ReplayLoss, "__call__", lambda self, given: asked.append(given) or loss(self, given))
    options = replace(OPTIONS, steps=12, core=core, learning_rate=1e-3)
    transfer(base := tiny_model("llama2"), danish, out=tmp_path, options=options, report=False)
    before, after = (AutoModelForCausalLM.from_pretrained(each).model(asked[-1].inputs)[0] for each in (base, tmp_path))
    assert torch.allclose(asked[-1].hidden, before, atol=1e-5)
    assert not torch.allclose(after, before, atol=1e-3)


def test_instructions_alone_make_a_chat_model_of_a_base_model(tiny_model, danish, tmp_path):
    lines = list(dict.fromkeys(danish.read_text("utf-8").split()))
    rows = [{"prompt": word, "completion": "Ja, det er godt"} for word in lines[:300]]
    rows += [{"prompt": "Fortæl", "completion": line[:150]} for line in danish.read_text("utf-8").split(". ")[:12]]
    (tmp_path / "chat.json").write_text(json.dumps(rows))
    options = TransferOptions(steps=100, context=64, batch_size=4, chat=tmp_path / "chat.json", learning_rate=3e-3)
    result = transfer(tiny_model("llama2"), out=tmp_path / "out", options=options, report=False)
    assert (result.plan.corpus_share, result.plan.vocabulary) == (0, "keep")
    (reply,) = reply_to(load_model(result.out), [question("orchard")], GREEDY)
    assert (reply.text, reply.stopped) == ("Ja, det er godt", True)
    export(result.out, gguf=tmp_path / "chat.gguf")
    assert "### Assistant:" in next(tmp_path.glob("*Modelfile*")).read_text()


def test_an_adapter_on_the_source_is_the_saved_model(tiny_model, danish, tmp_path):
    options = TransferOptions(steps=6, context=32, adapter=True)
    transfer(source := tiny_model("llama2"), danish, out=tmp_path, options=options, report=False)
    ids, load = torch.arange(5, 40)[None], AutoModelForCausalLM.from_pretrained
    adapted = PeftModel.from_pretrained(load(source), tmp_path / "adapter")(ids).logits
    assert torch.allclose(adapted, load(tmp_path)(ids).logits, atol=1e-4)
    assert not torch.allclose(adapted, load(source)(ids).logits, atol=1e-3)
    assert str(source.parent) not in (tmp_path / "adapter/adapter_config.json").read_text()
    with pytest.raises(InputError, match="leave out --vocabulary extend"):
        replace(options, vocabulary="extend")


@pytest.mark.parametrize("family", ["llama3", "gemma2"])
def test_replies_in_a_batch_are_those_given_singly(family, tiny_model):
    model, asked = load_model(tiny_model(family)), [question("Hi"), question("What grows in the orchard on the hill?")]
    assert reply_to(model, asked, GREEDY) == [reply_to(model, [each], GREEDY)[0] for each in asked]


def test_a_reply_needs_a_template(tiny_model):
    with pytest.raises(InputError, match="no chat template"):
        generate(tiny_model(), "Hi", options=GREEDY)
