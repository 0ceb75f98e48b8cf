"""Conversations and instructions from JSON, a table or Parquet, as chat templates take them."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from unicodedata import normalize

from lmgraft.errors import InputError
from lmgraft.files.tables import by_column_key, column_key
from lmgraft.text.formats import encodable
from lmgraft.text.rows import read_records

Conversation = list[dict[str, str]]  # each message has a role and a content

_ROLES = {"system": "system", "user": "user", "human": "user"} | dict.fromkeys(
    ["assistant", "gpt", "model", "bot"], "assistant"
)
_TURNS = ("messages", "conversations", "conversation")
_PROMPTS = ("instruction", "prompt", "question", "inputs", "input")
_CONTEXTS = ("input", "context")
_REPLIES = ("output", "response", "completion", "answer", "targets")
ANSWERED = {*_TURNS, *_REPLIES}  # a file with one of these columns holds more than prompts
_FORM = '{"messages": [{"role": "user", "content": "..."}, {"role": "assistant", "content": "..."}]}'


def read_conversations(path: Path, *, answered: bool = True) -> Iterator[Conversation]:
    """One a row: a list of messages (OpenAI, ShareGPT), or a prompt and its reply (Alpaca, Dolly, TRL, Aya)."""
    number = 0
    for number, record in read_records(path, [*_PROMPTS, *_TURNS]):
        where = f"{path}, line {number}"
        conversation = [_message(message, where) for message in _messages(record, where)]
        if answered and not any(message["role"] == "assistant" and message["content"] for message in conversation[1:]):
            raise InputError(
                f"{path}, line {number}: the assistant says nothing in reply; add that, or remove the line."
            )
        yield conversation
    if not number:
        raise InputError(f"{path} is empty; write one conversation a line, as {_FORM}.")


def _messages(record: object, where: str) -> list[object]:
    if isinstance(messages := _field(record, *_TURNS), str):  # a table's cell
        with suppress(ValueError, RecursionError):
            messages = json.loads(messages)
    if isinstance(messages, list):
        return messages
    prompt, reply, system = (_field(record, *names) for names in (_PROMPTS, _REPLIES, ("system", "system_prompt")))
    if isinstance(prompt, list) and isinstance(reply, list):
        return prompt + reply
    if messages is not None or prompt is None:
        raise InputError(f"{where}: there is no list of messages, nor a prompt and a completion; write {_FORM}.")
    if isinstance(context := _field(record, *_CONTEXTS), str) and isinstance(prompt, str) and context is not prompt:
        prompt = f"{prompt.strip()}\n\n{context.strip()}"
    turns = {"system": system or None, "user": prompt, "assistant": reply}
    return [
        {"role": role, "content": str(text) if isinstance(text, int | float) else text}
        for role, text in turns.items()
        if text is not None
    ]


def _message(message: object, where: str) -> dict[str, str]:
    role, content = _field(message, "role", "from"), _field(message, "content", "value")
    if not isinstance(role, str) or not isinstance(content, str):
        raise InputError(f"{where}: a message lacks a role or a text; write {_FORM}.")
    if column_key(role) not in _ROLES:
        raise InputError(f"{where}: the role {role[:40]!r} is unknown; use system, user or assistant.")
    text = normalize("NFC", encodable(content)).replace("\r\n", "\n").strip()
    return {"role": _ROLES[column_key(role)], "content": text}


def _field(record: object, *names: str) -> Any:
    """The first of these that is filled, or else that is there."""
    fields = by_column_key(record) if isinstance(record, dict) else {}
    found = [fields[name] for name in names if fields.get(name) is not None]
    return next((each for each in found if each != ""), found[0] if found else None)
