"""Conversations as training text, in which only the assistant's turns count."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from lmgraft.decoding.chat import encode_conversation, question, reply_to
from lmgraft.decoding.options import GenerateOptions
from lmgraft.jobs.grafting.losses.prediction import Sequences
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.tokenised import Tokenised
from lmgraft.models.pretrained import HubTokenizer, Pretrained
from lmgraft.text.conversations import Conversation
from lmgraft.text.stream import Stream
from lmgraft.training.run import Run

LONGEST_REHEARSAL = 96  # tokens


@dataclass(frozen=True, kw_only=True, eq=False)
class ChatLoss(Sequences):
    kind: ClassVar[str] = "chat"


def chat_loss(setup: Setup, text: Tokenised, run: Run) -> list[ChatLoss]:
    if not setup.material.conversations:
        return []
    sequences = np.random.default_rng(run.seed).permutation(
        chat_rows(setup.material.conversations, text.tokenizer, text.length)
    )
    return [ChatLoss(share=setup.options.chat_share, sequences=sequences)] if len(sequences) else []


def rehearse(source: Pretrained, questions: Sequence[str], seed: int) -> list[Conversation]:
    """The model's own replies. One that was cut short serves too, as its targets are the model's predictions."""
    asked = [question(text) for text in questions]
    replies = reply_to(source, asked, GenerateOptions(max_tokens=LONGEST_REHEARSAL, seed=seed))
    return [
        [*conversation, {"role": "assistant", "content": reply.text}]
        for conversation, reply in zip(asked, replies, strict=True)
        if reply.text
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
