"""Talking to a model through its chat template."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import torch
from jinja2 import TemplateError

from lmgraft.decoding.options import GenerateOptions
from lmgraft.decoding.sampling import draw
from lmgraft.decoding.writing import Watcher, write
from lmgraft.errors import InputError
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
    model: Pretrained, conversation: Conversation, options: GenerateOptions, watch: Watcher | None = None
) -> list[str]:
    """The samples of a reply to one conversation."""
    options = replace(options, max_tokens=min(options.max_tokens, model.positions // 2))
    return write(model, _prompt(model, conversation, options.max_tokens), options, watch, after="", show=str.strip)


def _prompt(model: Pretrained, conversation: Conversation, room: int) -> list[int]:
    """A conversation that leaves no room for the reply loses its beginning."""
    return model.tokenizer.encode(render(model.tokenizer, conversation, awaiting_reply=True))[room - model.positions :]


def reply_to(model: Pretrained, conversations: Sequence[Conversation], options: GenerateOptions) -> list[Reply]:
    """One reply to each, sampled together and with no constraint."""
    tokenizer, generator = model.tokenizer, torch.Generator().manual_seed(options.seed)
    room = min(options.max_tokens, model.positions // 2)
    prompts = [_prompt(model, conversation, room) for conversation in conversations]
    written = [
        ids
        for first in range(0, len(prompts), REPLIES_AT_ONCE)
        for ids in _continue_each(model, prompts[first : first + REPLIES_AT_ONCE], room, options, generator)
    ]
    bodies = [list(takewhile(lambda token: token not in tokenizer.ends, ids)) for ids in written]
    return [Reply(tokenizer.decode(body).strip(), len(body) < room) for body in bodies]


@torch.no_grad()
def _continue_each(
    model: Pretrained, prompts: list[list[int]], room: int, options: GenerateOptions, generator: torch.Generator
) -> list[list[int]]:
    """Prompts of unequal length are padded on the left. A row that has ended leaves the batch."""
    device, longest = model.network.device, max(map(len, prompts))
    ids = torch.tensor([[model.tokenizer.start] * (longest - len(prompt)) + prompt for prompt in prompts])
    mask = torch.tensor([[0] * (longest - len(prompt)) + [1] * len(prompt) for prompt in prompts], device=device)
    written: list[list[int]] = [[] for _ in prompts]
    rows, cache, ends = torch.arange(len(prompts)), None, torch.tensor(model.tokenizer.ends)
    for _ in range(room):
        positions = (mask.cumsum(1) - 1).clamp(min=0)[:, -ids.shape[1] :]
        output = model.network(
            ids.to(device), attention_mask=mask, position_ids=positions, cache=cache, use_cache=True, logits_to_keep=1
        )
        ids, cache = draw(output.logits[:, -1, : model.tokenizer.size].float().cpu(), options, generator), output.cache
        for row, token in zip(rows.tolist(), ids[:, 0].tolist(), strict=True):
            written[row].append(token)
        going = torch.isin(ids[:, 0], ends, invert=True).nonzero()[:, 0]
        if not len(going):
            break
        if len(going) < len(rows):
            cache.reorder_cache(going)
            rows, ids, mask = rows[going], ids[going], mask[going.to(device)]
        mask = torch.nn.functional.pad(mask, (0, 1), value=1)
    return written
