"""Conversations as training text, in which only the assistant's turns count."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from os.path import commonprefix

import numpy as np

from lmgraft.decoding.chat import question, render, reply_to
from lmgraft.decoding.options import GenerateOptions
from lmgraft.models.pretrained import HubTokenizer, Pretrained
from lmgraft.text.conversations import Conversation
from lmgraft.text.stream import Stream

LONGEST_REHEARSAL = 96  # tokens


def rehearse(source: Pretrained, questions: Sequence[str], seed: int) -> list[Conversation]:
    """The model's own finished replies. Plain text alone would teach it that no reply ever ends."""
    asked = [question(text) for text in questions]
    replies = reply_to(source, asked, GenerateOptions(max_tokens=LONGEST_REHEARSAL, seed=seed))
    return [
        [*conversation, {"role": "assistant", "content": reply.text}]
        for conversation, reply in zip(asked, replies, strict=True)
        if reply.stopped and reply.text
    ]


def chat_rows(conversations: Iterable[Conversation], tokenizer: HubTokenizer, length: int) -> Stream:
    """(rows, length + 1), with ~id for a token that is read and not learned.

    A row is filled with conversations. One that it cuts short starts the next row, unless it started this one.
    """
    pieces = [encode_conversation(conversation, tokenizer) for conversation in conversations]
    stream, bounds = np.concatenate(pieces), np.cumsum([0, *map(len, pieces)]).tolist()
    rows, start = [], 0
    while start < len(stream):
        rows.append(stream.take(np.arange(start, start + length + 1), mode="wrap"))
        cut = bounds[bisect_right(bounds, start + length + 1) - 1]
        start = cut if cut > start else start + length
    packed = np.stack(rows)
    return packed[(packed[:, 1:] >= 0).any(1)]


def encode_conversation(conversation: Conversation, tokenizer: HubTokenizer) -> Stream:
    """A turn runs from where the template would let the model write, to the token that stops it."""
    text = render(tokenizer, conversation, awaiting_reply=False)
    encoded = tokenizer.backend(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
    ids, token_ends = np.array(encoded.input_ids, dtype=np.int32), [end for _, end in encoded.offset_mapping]

    def tokens_within(messages: Conversation, *, awaiting_reply: bool) -> int:
        beginning = render(tokenizer, messages, awaiting_reply=awaiting_reply)
        shared = commonprefix([text, beginning])  # noqa: RUF071 (these are texts, not paths)
        return bisect_right(token_ends, len(shared))

    marked, stops = ~ids, np.flatnonzero(np.isin(ids, tokenizer.ends))
    for turn, message in enumerate(conversation):
        if turn and message["role"] == "assistant":
            first = tokens_within(conversation[:turn], awaiting_reply=True)
            later = stops[stops >= first]
            end = later[0] + 1 if len(later) else tokens_within(conversation[: turn + 1], awaiting_reply=False)
            marked[first:end] = ids[first:end]
    return marked


def unmarked(ids: Stream) -> Stream:
    return np.maximum(ids, ~ids)
