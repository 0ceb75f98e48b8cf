"""Conversations and instructions from JSON, a table or Parquet, as chat templates take them."""

import json
import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from unicodedata import normalize

from lmgraft.errors import InputError
from lmgraft.files.tables import by_column_key, column_key
from lmgraft.text.formats import encodable
from lmgraft.text.rows import read_records

# A message has a role and a content. The assistant's may have tool_calls and a weight of 0, and the first the tools.
Message = dict[str, Any]
Conversation = list[Message]

_ROLES = {
    name: role
    for role, names in {
        "system": "system developer",
        "user": "user human",
        "assistant": "assistant gpt model bot function_call",
        "tool": "tool function observation ipython",
    }.items()
    for name in names.split()
}
_TURNS = ("messages", "conversations", "conversation")
_PROMPTS = ("instruction", "prompt", "question", "query", "inputs", "input")
_CONTEXTS = ("context", "passage", "choices", "options")
_REPLIES = ("output", "response", "completion", "answer", "targets", "chosen")
_FORM = '{"messages": [{"role": "user", "content": "..."}, {"role": "assistant", "content": "..."}]}'
COLUMNS = (*_PROMPTS, *_TURNS, "chosen")  # a file of conversations or instructions has one of these


class _Unusable(Exception):
    """A row that is left out. The message completes "rows ..."."""


def read_conversations(path: Path, *, answered: bool = True) -> Iterator[Conversation]:
    """One a row: a list of messages (OpenAI, ShareGPT), or a prompt and its reply (Alpaca, Dolly, TRL, Aya)."""
    rows, skipped = 0, Counter[str]()
    for number, record in read_records(path, COLUMNS):
        where, rows = f"{path}, line {number}", rows + 1
        try:
            conversation = _conversation(by_column_key(record), where)
        except _Unusable as cause:
            skipped[str(cause)] += 1
            continue
        if not answered or learned_replies(conversation):
            yield conversation
        elif any("weight" in message for message in conversation):
            skipped["whose replies are marked as not to be learned"] += 1
        else:
            raise InputError(f"{where}: the assistant says nothing in reply; add that, or remove the line.")
    if not rows:
        raise InputError(f"{path} is empty; write one conversation a line, as {_FORM}.")
    if skipped.total() == rows:
        raise InputError(f"{path} has only rows {' or '.join(skipped)}; write {_FORM}.")
    for kind, count in skipped.items():
        logging.getLogger("lmgraft").warning(f"{path}: left out {count:,} of {rows:,} rows, those {kind}.")


def is_learned(message: Message) -> bool:
    return message["role"] == "assistant" and message.get("weight") != 0


def learned_replies(conversation: Conversation) -> list[str]:
    return list(filter(None, map(_spelt, filter(is_learned, conversation[1:]))))


def spoken(conversation: Conversation) -> str:
    """Its messages, without the system's, which many conversations share."""
    return "\n".join(message["content"] for message in conversation if message["role"] != "system")


def with_tools_as_text(conversation: Conversation) -> Conversation:
    """For a chat template that knows no tools. The tags are Hermes's, which Qwen uses too."""
    plain: Conversation = []
    for message in conversation:
        role, text = "user" if message["role"] == "tool" else message["role"], _spelt(message)
        if message["role"] == "tool" and plain and plain[-1]["role"] == "user":  # some templates insist on turns
            text = f"{plain.pop()['content']}\n{text}"
        plain.append({"role": role, "content": text})
    return plain


def _spelt(message: Message) -> str:
    def tagged(tag: str, value: object) -> str:
        return f"<{tag}>\n{value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}\n</{tag}>"

    parts = [tagged("tools", message["tools"])] if "tools" in message else []
    parts.append(tagged("tool_response", message["content"]) if message["role"] == "tool" else message["content"])
    parts += [tagged("tool_call", call["function"]) for call in message.get("tool_calls", ())]
    return "\n".join(filter(None, parts))


def _conversation(row: dict[str, Any], where: str) -> Conversation:
    conversation = [_message(message, where) for message in _messages(row, where)]
    if not any(message["role"] == "user" and message["content"] for message in conversation):
        raise _Unusable("in which the user says nothing")
    if (system := _field(row, "system", "system_prompt")) and conversation[0]["role"] != "system":
        conversation.insert(0, _message({"role": "system", "content": system}, where))
    if isinstance(tools := _decoded(_field(row, "tools", "functions")), list) and tools:
        conversation[0]["tools"] = tools
    # KTO's data sets hold bad replies too. Outside TRL's columns, a label of 0 is the name of a class.
    label = column_key(str(_field(row, "kto_tag", "label")))
    if label == "false" or (label == "0" and "completion" in row):
        conversation = [each | {"weight": 0} if each["role"] == "assistant" else each for each in conversation]
    return conversation


def _messages(row: dict[str, Any], where: str) -> list[object]:
    opening, reply = _decoded(_field(row, *_TURNS)), _field(row, *_REPLIES)
    if opening is None and _are_messages(prompt := _decoded(_field(row, *_PROMPTS))):
        opening = prompt
    elif opening is None and prompt is not None:
        opening = [{"role": "user", "content": _prompt(row)}]
    if _are_messages(closing := _decoded(reply)):
        if _role(closing[0]) in ("system", "user"):  # the whole conversation, as in UltraFeedback
            return closing
    else:
        closing = [] if reply is None else [{"role": "assistant", "content": reply}]
    if not isinstance(opening, list):
        raise InputError(f"{where}: there is no list of messages, nor a prompt and a completion; write {_FORM}.")
    if opening and _role(opening[-1]) == "assistant":
        closing = []
    return [*_history(_decoded(_field(row, "history")) or [], where), *opening, *closing]


def _prompt(row: dict[str, Any]) -> str:
    """Every column that asks or gives context, but for a long one that another holds, as a filled template does."""
    cells = [row[name] for name in (*_PROMPTS, *_CONTEXTS) if row.get(name) is not None]
    texts = ("\n".join(map(str, cell)) if isinstance(cell, list) else str(cell).strip() for cell in cells)
    parts = list(dict.fromkeys(filter(None, texts)))
    return "\n\n".join(a for a in parts if len(a) < 20 or not any(a in b for b in parts if b is not a))


def _history(history: Any, where: str) -> list[object]:
    """Alpaca's earlier turns."""
    if _are_messages(history):
        return history
    if not isinstance(history, list) or not all(isinstance(pair, list) and len(pair) == 2 for pair in history):
        raise InputError(f'{where}: "history" is no list of exchanges; write [["a prompt", "its reply"]].')
    turns = (zip(("user", "assistant"), pair, strict=True) for pair in history)
    return [{"role": role, "content": text} for pair in turns for role, text in pair]


def _message(given: object, where: str) -> Message:
    role, content = _field(given, "role", "from"), _field(given, "content", "value", "parts")
    calls = _field(given, "tool_calls", "function_call") or []
    if role == "function_call":
        content, calls = "", _decoded(content)
    if not isinstance(role, str) or (content is None and not calls):
        raise InputError(f"{where}: a message lacks a role or a text; write {_FORM}.")
    if _role(given) is None:
        raise InputError(f"{where}: the role {role[:40]!r} is unknown; use system, user, assistant or tool.")
    if _role(given) == "tool" and not isinstance(content, str) and not _field(_listed(content)[0], "text"):
        content = json.dumps(content, ensure_ascii=False)
    text = normalize("NFC", encodable("\n".join(map(_text, _listed(content)))))
    message: Message = {"role": _role(given), "content": text.replace("\r\n", "\n").strip()}
    if calls:
        message["tool_calls"] = [_call(call, where) for call in _listed(calls)]
    if _role(given) == "tool" or calls:
        message |= {key: value for key in ("name", "tool_call_id") if (value := _field(given, key))}
    if _role(given) == "assistant" and _field(given, "weight", "train", "training") in (0, "0", "false"):
        message["weight"] = 0
    return message


def _text(part: object) -> str:
    text = _field(part, "text", "refusal") if isinstance(part, dict) else part
    if isinstance(part, list) or (isinstance(part, dict) and not isinstance(text, str)):
        raise _Unusable("with pictures, sound or files")
    return "" if text is None else str(text)


def _call(call: object, where: str) -> dict[str, Any]:
    """In the form of transformers, whose arguments are an object where OpenAI's are a string."""
    function = _field(call, "function") or call
    if not isinstance(name := _field(function, "name"), str):
        raise InputError(f'{where}: a tool call has no name; write {{"name": "...", "arguments": {{}}}}.')
    known = {"id": _field(call, "id")} if _field(call, "id") else {}
    arguments = _decoded(_field(function, "arguments", "parameters")) or {}
    return {**known, "type": "function", "function": {"name": name, "arguments": arguments}}


def _role(message: object) -> str | None:
    return _ROLES.get(column_key(str(_field(message, "role", "from"))))


def _are_messages(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and _role(value[0]) is not None


def _listed(value: object) -> list[Any]:
    return (value or [""]) if isinstance(value, list) else [value]


def _decoded(cell: Any) -> Any:
    """A table's cell holds a list or an object as JSON."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell) if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")) else cell
    return cell


def _field(record: object, *names: str) -> Any:
    """The first of these that is filled, or else that is there."""
    fields = by_column_key(record) if isinstance(record, dict) else {}
    found = [fields[name] for name in names if fields.get(name) is not None]
    return next((each for each in found if each != ""), found[0] if found else None)
