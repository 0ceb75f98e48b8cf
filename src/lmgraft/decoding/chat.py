"""Talking to a model through its chat template."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from jinja2 import TemplateError

from lmgraft.decoding.drafts import Draft, Page
from lmgraft.decoding.options import GenerateOptions
from lmgraft.decoding.sampling import continue_drafts
from lmgraft.decoding.writing import Watcher, write
from lmgraft.errors import InputError
from lmgraft.models.interface import LanguageModel
from lmgraft.models.padded import Padded
from lmgraft.models.pretrained import HubTokenizer, Pretrained
from lmgraft.text.conversations import Conversation

REPLIES_AT_ONCE = 64


@dataclass(frozen=True)
class Reply:
    text: str
    stopped: bool  # with an end token, and not for want of room


def question(text: str) -> Conversation:
    return [{"role": "user", "content": text}]


def require_template(tokenizer: HubTokenizer, name: str) -> None:
    if tokenizer.backend.chat_template is None:
        raise InputError(f"{name} has no chat template; use an instruction-tuned model, or leave out --chat.")


def render(tokenizer: HubTokenizer, conversation: Conversation, *, awaiting_reply: bool) -> str:
    try:
        return tokenizer.backend.apply_chat_template(conversation, tokenize=False, add_generation_prompt=awaiting_reply)
    except TemplateError as error:
        opening = conversation[0]["content"][:40]
        raise InputError(f"the chat template refuses the conversation {opening!r} ({error}); mend it.") from error


def replies(
    model: Pretrained,
    conversation: Conversation,
    options: GenerateOptions,
    watch: Watcher | None = None,
    steered: LanguageModel | None = None,
) -> list[str]:
    """The samples of a reply to one conversation. `steered` writes in the model's place."""
    options = replace(options, max_tokens=min(options.max_tokens, model.positions // 2))
    prompt = _prompt(model, conversation, options.max_tokens)
    return write(steered or model, prompt, options, watch, after="", show=str.strip)


def _prompt(model: Pretrained, conversation: Conversation, room: int) -> list[int]:
    """A conversation that leaves no room for the reply loses its beginning."""
    return model.tokenizer.encode(render(model.tokenizer, conversation, awaiting_reply=True))[room - model.positions :]


def reply_to(model: Pretrained, conversations: Sequence[Conversation], options: GenerateOptions) -> list[Reply]:
    """One reply to each, sampled together and with no constraint."""
    tokenizer, generator = model.tokenizer, torch.Generator().manual_seed(options.seed)
    room = min(options.max_tokens, model.positions // 2)
    prompts = [_prompt(model, conversation, room) for conversation in conversations]
    padded, page, drafts = Padded(model), Page(tokenizer, ()), []
    for first in range(0, len(prompts), REPLIES_AT_ONCE):
        rows = list(range(len(some := prompts[first : first + REPLIES_AT_ONCE])))
        blanks, limited = [Draft()] * len(some), replace(options, max_tokens=room)
        drafts += continue_drafts(padded, page, blanks, padded.start(some), rows, limited, generator)
    return [Reply(tokenizer.decode(draft.ids).strip(), draft.ended) for draft in drafts]
