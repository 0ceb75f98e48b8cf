"""A Jinja chat template reduced to the fixed texts between messages, which any template language can write."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from jinja2 import TemplateError
from transformers import PreTrainedTokenizerBase

from lmgraft.decoding.chat import NO_THINKING

_SYSTEM, _QUESTION, _ANSWER = (("system", "@S@"), ("user", "@Q@"), ("assistant", "@A@"))
_MESSAGE = re.compile("@[SQA]@")


@dataclass(frozen=True, kw_only=True)
class ChatLayout:
    opening: str  # up to the first question, with the template's own system message if it has one
    before_system: str
    after_system: str  # up to the first question
    before_answer: str
    after_answer: str  # up to the next question
    before_reply: str  # the answer that the model is to write


def switch_thinking_off(tokenizer: PreTrainedTokenizerBase) -> bool:
    """Within the template itself, if it has a switch. A default would not do: llama.cpp passes the switch as on."""
    switches = [
        name
        for name in NO_THINKING
        if _prompt(tokenizer, [_QUESTION], **{name: True}) != _prompt(tokenizer, [_QUESTION], **{name: False})
    ]
    off, templates = "".join(f"{{% set {name} = false %}}" for name in switches), tokenizer.chat_template
    named = isinstance(templates, dict)
    tokenizer.chat_template = {name: off + each for name, each in templates.items()} if named else off + templates
    return bool(switches)


def _prompt(tokenizer: PreTrainedTokenizerBase, messages: Sequence[tuple[str, str]], **switches: bool) -> str:
    """Empty if the template refuses."""
    chat = [{"role": role, "content": content} for role, content in messages]
    try:
        return tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True, **switches)
    except (TemplateError, ValueError, TypeError):
        return ""


def find_layout(tokenizer: PreTrainedTokenizerBase) -> ChatLayout | None:
    """None if the template writes more than fixed texts, such as the number of a turn."""

    def gaps(*messages: tuple[str, str]) -> list[str]:
        text = _prompt(tokenizer, messages)
        return _MESSAGE.split(text) if _MESSAGE.findall(text) == [content for _, content in messages] else []

    turn = _ANSWER, _QUESTION
    if not (plain := gaps(_QUESTION, *turn)):
        return None
    opening, *between, before_reply = plain
    if any(gaps(_QUESTION, *turn * turns) != [opening, *between * turns, before_reply] for turns in (0, 2)):
        return None
    # Gemma 2's template refuses a system message. It then goes before the first question, as in Gemma 3's.
    system = gaps(_SYSTEM, _QUESTION, *turn) or [opening, "\n\n", *plain[1:]]
    if system[2:] != plain[1:]:
        return None
    return ChatLayout(
        opening=opening,
        before_system=system[0],
        after_system=system[1],
        before_answer=between[0],
        after_answer=between[1],
        before_reply=before_reply,
    )
