import csv
import json

import pyarrow.parquet
import pytest

from lmgraft import InputError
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
        ({"messages": TALK[1:]}, "the assistant says nothing"),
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
