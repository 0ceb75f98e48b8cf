"""Conversations from JSON Lines, as chat templates take them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unicodedata import normalize

from lmgraft.errors import InputError
from lmgraft.files.records import read_json
from lmgraft.files.tables import column_key
from lmgraft.text.formats import encodable

Conversation = list[dict[str, str]]  # each message has a role and a content

_ROLES = {"system": "system", "user": "user", "human": "user"} | dict.fromkeys(
    ["assistant", "gpt", "model", "bot"], "assistant"
)
_FORM = '{"messages": [{"role": "user", "content": "..."}, {"role": "assistant", "content": "..."}]}'


def read_conversations(path: Path, *, answered: bool = True) -> Iterator[Conversation]:
    """One a line, under `messages` with `role` and `content`, or under `conversations` with `from` and `value`."""
    number = 0
    for number, record in read_json(path):
        messages = _field(record, "messages", "conversations", "conversation")
        if not isinstance(messages, list):
            raise InputError(f"{path}, line {number}: there is no list of messages; write {_FORM}.")
        conversation = [_message(message, f"{path}, line {number}") for message in messages]
        if answered and not any(message["role"] == "assistant" and message["content"] for message in conversation[1:]):
            raise InputError(
                f"{path}, line {number}: the assistant says nothing in reply; add that, or remove the line."
            )
        yield conversation
    if not number:
        raise InputError(f"{path} is empty; write one conversation a line, as {_FORM}.")


def _message(message: object, where: str) -> dict[str, str]:
    role, content = _field(message, "role", "from"), _field(message, "content", "value")
    if not isinstance(role, str) or not isinstance(content, str):
        raise InputError(f"{where}: a message lacks a role or a text; write {_FORM}.")
    if column_key(role) not in _ROLES:
        raise InputError(f"{where}: the role {role[:40]!r} is unknown; use system, user or assistant.")
    text = normalize("NFC", encodable(content)).replace("\r\n", "\n").strip()
    return {"role": _ROLES[column_key(role)], "content": text}


def _field(record: object, *names: str) -> Any:
    fields = record.items() if isinstance(record, dict) else ()
    return next((value for key, value in fields if column_key(key) in names), None)
