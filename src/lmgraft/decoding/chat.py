"""Talking to a model through its chat template."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from os.path import commonprefix

import numpy as np
from jinja2 import TemplateError

from lmgraft.decoding.drafts import Draft, Page
from lmgraft.decoding.options import GenerateOptions
from lmgraft.decoding.sampling import sample
from lmgraft.decoding.writing import Prompt, Watcher, write
from lmgraft.errors import InputError
from lmgraft.models.interface import Decoder
from lmgraft.models.pretrained import HubTokenizer, Pretrained
from lmgraft.text.conversations import Conversation, is_learned, with_tools_as_text
from lmgraft.text.stream import Stream

# A reasoning model would spend a reply's tokens on its thoughts. Qwen's switch, and Granite's and DeepSeek's.
NO_THINKING = {"enable_thinking": False, "thinking": False}


@dataclass(frozen=True)
class Reply:
    text: str
    stopped: bool  # with an end token, and not for want of room


def question(text: str, system: str | None = None) -> Conversation:
    return [*([{"role": "system", "content": system}] if system else []), {"role": "user", "content": text}]


def require_template(tokenizer: HubTokenizer, name: str) -> None:
    if tokenizer.backend.chat_template is None:
        raise InputError(f"{name} has no chat template; use an instruction-tuned model, or leave out --chat.")


def render(tokenizer: HubTokenizer, conversation: Conversation, *, awaiting_reply: bool) -> str:
    tools = conversation[0].get("tools")
    if "tool_calls" not in str(tokenizer.backend.chat_template):
        conversation, tools = with_tools_as_text(conversation), None
    try:
        return tokenizer.backend.apply_chat_template(
            conversation, tools=tools, tokenize=False, add_generation_prompt=awaiting_reply, **NO_THINKING
        )
    except TemplateError as error:
        opening = conversation[0]["content"][:40]
        raise InputError(f"the chat template refuses the conversation {opening!r} ({error}); fix it.") from error


def replies(
    model: Pretrained,
    conversations: Sequence[Conversation],
    options: GenerateOptions,
    watch: Watcher | None = None,
    steered: Decoder | None = None,
) -> list[str]:
    """The samples of a reply to each conversation. `steered` writes in the model's place."""
    options = replace(options, max_tokens=min(options.max_tokens, model.positions // 2))
    prompts = [Prompt(_prompt(model, each, options.max_tokens), "", str.strip) for each in conversations]
    return write(steered or model, prompts, options, watch)


def _prompt(model: Pretrained, conversation: Conversation, room: int) -> list[int]:
    """A conversation that leaves no room for the reply loses its beginning."""
    return model.tokenizer.encode(render(model.tokenizer, conversation, awaiting_reply=True))[room - model.positions :]


def reply_to(
    model: Pretrained,
    conversations: Sequence[Conversation],
    options: GenerateOptions,
    watch: Callable[[int, Draft], None] | None = None,
) -> list[Reply]:
    """One reply to each, with no constraint."""
    options = replace(options, max_tokens=min(options.max_tokens, model.positions // 2))
    pages = [Page(model.tokenizer, _prompt(model, each, options.max_tokens)) for each in conversations]
    drafts = dict(sample(model, pages, [Draft()] * len(pages), options, watch))
    return [Reply(model.tokenizer.decode(drafts[at].ids).strip(), drafts[at].ended) for at in range(len(pages))]


def encode_conversation(conversation: Conversation, tokenizer: HubTokenizer) -> Stream:
    """With ~id for a token outside the assistant's turns, or in one of weight 0.

    A turn runs from where the template would let the model write, to the token that stops it.
    """
    text = render(tokenizer, conversation, awaiting_reply=False)
    encoded = tokenizer.backend(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
    ids, token_ends = np.array(encoded.input_ids, dtype=np.int32), [end for _, end in encoded.offset_mapping]

    def tokens_within(messages: Conversation, *, awaiting_reply: bool) -> int:
        beginning = render(tokenizer, messages, awaiting_reply=awaiting_reply)
        shared = commonprefix([text, beginning])  # noqa: RUF071 (these are texts, not paths)
        return bisect_right(token_ends, len(shared))

    marked, stops = ~ids, np.flatnonzero(np.isin(ids, tokenizer.ends))
    for turn, message in enumerate(conversation):
        if turn and is_learned(message):
            first = tokens_within(conversation[:turn], awaiting_reply=True)
            later = stops[stops >= first]
            end = later[0] + 1 if len(later) else tokens_within(conversation[: turn + 1], awaiting_reply=False)
            marked[first:end] = ids[first:end]
    return marked
