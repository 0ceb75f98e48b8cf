"""Kept text and conversations beside the corpus."""

import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from lmgraft import GenerateOptions, InputError, TransferOptions, evaluate, generate, load_model, transfer
from lmgraft.cli import app
from lmgraft.decoding.chat import question, reply_to
from lmgraft.files.samples import sample_path
from lmgraft.jobs.grafting.losses import chat

OPTIONS = TransferOptions(steps=40, context=48, batch_size=4, vocabulary="extend", device="cpu", precision="fp32")
GREEDY = GenerateOptions(chat=True, temperature=0, max_tokens=20)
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
    talks = [
        [*question(line), {"role": "assistant", "content": "Ja, det er godt"}]
        for line in QUESTIONS.read_text().splitlines()
    ]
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


def test_a_chat_model_rehearses_its_own_replies(polite, danish, tmp_path, monkeypatch):
    learned, encode = [], chat.encode_conversation
    monkeypatch.setattr(chat, "encode_conversation", lambda talk, units: learned.append(talk) or encode(talk, units))
    assert transfer(polite.out, danish, out=tmp_path, options=OPTIONS, report=False).plan.chat_share > 0
    assert "Ja, det er godt" in {talk[1]["content"] for talk in learned}


@pytest.mark.parametrize("family", ["llama3", "gemma2"])
def test_replies_in_a_batch_are_those_given_singly(family, tiny_model):
    model, asked = load_model(tiny_model(family)), [question("Hi"), question("What grows in the orchard on the hill?")]
    assert reply_to(model, asked, GREEDY) == [reply_to(model, [each], GREEDY)[0] for each in asked]


def test_chat_needs_a_template(polite, tiny_model, danish, tmp_path):
    with pytest.raises(InputError, match="no chat template"):
        generate(tiny_model(), "Hi", options=GREEDY)
    with pytest.raises(InputError, match="no chat template"):
        transfer(
            tiny_model(), danish, out=tmp_path / "out", options=replace(OPTIONS, chat=f"{polite.out}/../chat.jsonl")
        )
    assert not list(tmp_path.iterdir())
