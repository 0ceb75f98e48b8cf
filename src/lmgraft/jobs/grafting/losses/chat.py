"""Conversations as training text, in which only the assistant's turns count."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from lmgraft.decoding.chat import encode_conversation, question, reply_to
from lmgraft.decoding.options import GenerateOptions
from lmgraft.jobs.grafting.losses.prediction import Loss
from lmgraft.models.pretrained import HubTokenizer, Pretrained
from lmgraft.text.conversations import Conversation
from lmgraft.text.stream import Stream

LONGEST_REHEARSAL = 96  # tokens


@dataclass(frozen=True, kw_only=True, eq=False)
class ChatLoss(Loss):
    sequences: Stream  # (sequences, length + 1), shuffled

    def __len__(self) -> int:
        return len(self.sequences)

    def sequence(self, number: int) -> Stream:
        return self.sequences[number % len(self)]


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


def unmarked(ids: Stream) -> Stream:
    return np.maximum(ids, ~ids)
