import csv
import json
from itertools import cycle

import numpy as np
import pyarrow.parquet
import pytest

from lmgraft import InputError, load_model
from lmgraft.decoding.chat import encode_conversation
from lmgraft.evaluation.suite import read_tasks
from lmgraft.text.conversations import read_conversations

TALK = [{"role": "user", "content": "Hvad er æbler?"}, {"role": "assistant", "content": "Frugt."}]
SHARED = [{"From": "Human", "Value": "Hvad er æbler? "}, {"From": "GPT", "Value": "Frugt."}]


@pytest.mark.parametrize(
    "record", [{"messages": TALK}, {"prompt": TALK[:1], "completion": TALK[1:]}, {"id": 1, "Conversations": SHARED}]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_both_usual_forms_are_read_however_they_were_saved(record, encoding, tmp_path):
    (tmp_path / "chat.jsonl").write_bytes((f"{json.dumps(record, ensure_ascii=False)}\r\n\r\n" * 2).encode(encoding))
    assert list(read_conversations(tmp_path / "chat.jsonl")) == [TALK, TALK]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"text": "Hej"}, "no list of messages"),
        ({"messages": TALK[:1]}, "the assistant says nothing"),
        ({"messages": ["Hej"]}, "lacks a role"),
        ({"messages": [{"role": "judge", "content": "Hej"}]}, "'judge' is unknown"),
    ],
)
def test_a_bad_line_is_named(record, cause, tmp_path):
    (tmp_path / "chat.jsonl").write_text(f"{json.dumps({'messages': TALK})}\n{json.dumps(record)}\n")
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        list(read_conversations(tmp_path / "chat.jsonl"))


@pytest.mark.parametrize("suffix", ["json", "jsonl", "csv", "parquet"])
@pytest.mark.parametrize(
    ("row", "asked"),
    [
        ({"instruction": "Oversæt.", "input": "apple, pear", "output": "Frugt."}, "Oversæt.\n\napple, pear"),
        ({"instruction": "Hvad er æbler?", "input": "", "output": "Frugt."}, "Hvad er æbler?"),
        (
            {"Instruction": "Hvad?", "Context": "Æbler\nPærer", "Response": "Frugt.", "category": "qa"},
            "Hvad?\n\nÆbler\nPærer",
        ),
        ({"prompt": "Hvad er æbler?", "completion": " Frugt."}, "Hvad er æbler?"),
        ({"input": "Hvad er æbler?", "output": "Frugt."}, "Hvad er æbler?"),
    ],
)
def test_instructions_are_read_in_each_usual_shape_and_format(row, asked, suffix, tmp_path):
    path = tmp_path / f"chat.{suffix}"
    if suffix == "parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row, row]), path)
    elif suffix == "csv":
        with path.open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream, delimiter=";").writerows([row, row.values(), row.values()])
    else:
        path.write_text(json.dumps([row, row]) if suffix == "json" else f"{json.dumps(row)}\n" * 2)
    assert list(read_conversations(path)) == [[{"role": "user", "content": asked}, TALK[1]]] * 2


def read(tmp_path, *records, **settings):
    (tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, records)))
    return list(read_conversations(tmp_path / "chat.jsonl", **settings))


def turns(*texts):
    return [{"role": role, "content": text} for role, text in zip(cycle(["user", "assistant"]), texts, strict=False)]


BRIEF = {"role": "system", "content": "Kort."}
PARTS = [{"type": "text", "text": "a"}, {"type": "text", "text": "b"}]


@pytest.mark.parametrize(
    ("record", "conversation"),
    [
        ({"instruction": "c", "output": "d", "history": [["a", "b"]], "system": "Kort."}, [BRIEF, *turns(*"abcd")]),
        ({"conversations": SHARED, "system": "Kort."}, [BRIEF, *TALK]),
        ({"instruction": "a", "question": "b", "context": "c", "answer": 0}, turns("a\n\nb\n\nc", "0")),
        ({"question": "a", "choices": ["b", "c"], "answer": "c", "label": 0}, turns("a\n\nb\nc", "c")),
        ({"messages": [BRIEF | {"role": "developer"}, *turns(PARTS, PARTS[:1])]}, [BRIEF, *turns("a\nb", "a")]),
        ({"prompt": "a", "chosen": "b", "rejected": "c"}, turns("a", "b")),
        ({"prompt": "a", "chosen": turns("a", "b"), "rejected": turns("a", "c")}, turns("a", "b")),
        ({"prompt": turns("a"), "completion": "b", "label": True}, turns("a", "b")),
    ],
)
def test_no_column_of_a_conversation_is_lost(record, conversation, tmp_path):
    assert read(tmp_path, record) == [conversation]


@pytest.mark.parametrize(
    "unwanted",
    [
        {"prompt": "a", "completion": "b", "label": False},
        {"prompt": "a", "completion": "b", "label": 0},
        {"messages": TALK, "label": "False"},
        {"messages": TALK[1:]},
        {"input": "", "output": "Frugt."},
        {"messages": [TALK[0], TALK[1] | {"weight": 0}]},
        {"messages": turns([*PARTS, {"type": "image_url", "image_url": {"url": "a.png"}}], "b")},
    ],
)
def test_a_row_that_is_not_to_be_learned_is_left_out_and_counted(unwanted, tmp_path, caplog):
    assert read(tmp_path, unwanted, {"messages": TALK}) == [TALK]
    assert "left out 1 of 2 rows" in caplog.text
    with pytest.raises(InputError, match="has only rows"):
        read(tmp_path, unwanted)


def learned(conversation, tokenizer):
    ids = encode_conversation(conversation, tokenizer)
    return tokenizer.decode(ids[ids >= 0].tolist()), tokenizer.decode(np.maximum(ids, ~ids).tolist())


def test_a_turn_of_weight_0_is_read_and_not_learned(tmp_path, tiny_model):
    talk = turns("Hej", "Forkert", "Igen", "Rigtigt")
    (conversation,) = read(tmp_path, {"messages": [talk[0], talk[1] | {"weight": 0}, talk[2], talk[3] | {"weight": 1}]})
    targets, whole = learned(conversation, load_model(tiny_model("qwen2")).tokenizer)
    assert (targets, "Forkert" in whole) == ("Rigtigt<|im_end|>", True)


CALL = {"name": "vejr", "arguments": '{"by": "Århus"}'}
NATIVE = (
    "{{ tools[0].name }}{% for m in messages %}{{ m.role }}:{{ m.content }}"
    "{% for call in m.tool_calls %}{{ call.function.arguments.by }}{% endfor %}<|im_end|>{% endfor %}"
    "{{ 'assistant:' if add_generation_prompt }}"
)


@pytest.mark.parametrize(
    "call",
    [
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1", "type": "function", "function": CALL}]},
        {"from": "function_call", "value": json.dumps(CALL)},
    ],
)
def test_tool_calls_are_learned_in_the_templates_form_or_else_as_text(call, tmp_path, tiny_model):
    messages = [TALK[0], call, {"role": "tool", "content": "regn"}, TALK[1]]
    (conversation,) = read(tmp_path, {"messages": messages, "tools": '[{"name": "udsigt"}]'})
    tokenizer = load_model(tiny_model("qwen2")).tokenizer
    as_text = '<tool_call>\n{"name": "vejr", "arguments": {"by": "Århus"}}\n</tool_call>'
    for template, written in [(tokenizer.backend.chat_template, as_text), (NATIVE, "Århus")]:
        tokenizer.backend.chat_template = template
        targets, whole = learned(conversation, tokenizer)
        assert (targets, "regn" in whole, "udsigt" in whole) == (f"{written}<|im_end|>Frugt.<|im_end|>", True, True)


@pytest.mark.parametrize(
    ("record", "text_field", "asked"),
    [
        ({"instruction": "Oversæt.", "input": "Jeg er træt."}, None, "Oversæt.\n\nJeg er træt."),
        ({"instruction": "Oversæt.", "input": "Jeg er træt."}, "Input", "Jeg er træt."),
        ({"da": "Hvem er du?", "sv": "Vem är du?"}, "sv", "Vem är du?"),
        ({"prompt": "Hvem er du?"}, "body", "Hvem er du?"),
    ],
)
def test_prompts_to_evaluate_need_no_reply_and_follow_the_text_field(record, text_field, asked, tmp_path):
    (tmp_path / "prompts.jsonl").write_text(json.dumps(record))
    assert read_tasks(chat=tmp_path / "prompts.jsonl", text_field=text_field)[0].prompts.conversations == [turns(asked)]
