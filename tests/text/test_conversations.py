import json

import pytest

from lmgraft import InputError
from lmgraft.text.conversations import read_conversations

TALK = [{"role": "user", "content": "Hvad er æbler?"}, {"role": "assistant", "content": "Frugt."}]
SHARED = [{"From": "Human", "Value": "Hvad er æbler? "}, {"From": "GPT", "Value": "Frugt."}]


@pytest.mark.parametrize("record", [{"messages": TALK}, {"id": 1, "Conversations": SHARED}])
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
