"""Conversations as training text, in which only the assistant's turns count."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lmgraft.decoding.chat import encode_conversation, question, reply_to
from lmgraft.decoding.options import GenerateOptions
from lmgraft.jobs.grafting.choice import Choice
from lmgraft.jobs.grafting.graft import Graft
from lmgraft.jobs.grafting.losses.prediction import Loss, Sequences
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.tokenised import Tokenised
from lmgraft.models.pretrained import HubTokenizer, Pretrained
from lmgraft.text.conversations import Conversation
from lmgraft.text.stream import Stream
from lmgraft.training.run import Run

LONGEST_REHEARSAL = 96  # tokens
TOKENS_A_HELD_OUT, MOST_HELD_OUT = 50_000, 32  # sequences


@dataclass(frozen=True, kw_only=True, eq=False)
class ChatLoss(Sequences):
    kind: ClassVar[str] = "chat"
    tunes: ClassVar[bool] = True

    def drift(self, graft: Graft, embeddings: Tensor) -> float:
        """From the loss on held-out replies, or on the last ones trained on where there are too few."""
        losses = []
        for marked in torch.tensor(self.sequences[-max(1, self.held_out) :]).long().to(embeddings.device):
            features = graft.features(torch.maximum(marked, ~marked)[None, :-1])[0, (learned := marked[1:] >= 0)]
            logits = graft.logits(features, embeddings)
            losses.append(functional.cross_entropy(logits, marked[1:][learned], reduction="none"))
        return self.share * math.log(torch.cat(losses).mean().item() + 0.1)


def chat_loss(setup: Setup, text: Tokenised, others: Sequence[Loss], choice: Choice, run: Run) -> list[ChatLoss]:
    """Of as many conversations as the budget can read. Without a corpus, they have all that the `others` leave."""
    if not (conversations := setup.material.conversations):
        return []
    share = 1 - sum(loss.share for loss in others) if setup.material.tuning_only else setup.options.chat_share
    order, most = np.random.default_rng(run.seed).permutation(len(conversations)), 2 * share * choice.tokens
    sequences = chat_sequences((conversations[at] for at in order), text.tokenizer, text.length, most)
    held_out = min(len(sequences) // 20, 1 + int(choice.tokens / TOKENS_A_HELD_OUT), MOST_HELD_OUT)
    return [ChatLoss(share=share, sequences=sequences, held_out=held_out)] if len(sequences) else []


def rehearse(source: Pretrained, questions: Sequence[str], seed: int) -> list[Conversation]:
    """The model's own replies. One that was cut short serves too, as its targets are the model's predictions."""
    asked = [question(text) for text in questions]
    replies = reply_to(source, asked, GenerateOptions(max_tokens=LONGEST_REHEARSAL, seed=seed))
    return [
        [*conversation, {"role": "assistant", "content": reply.text}]
        for conversation, reply in zip(asked, replies, strict=True)
        if reply.text
    ]


def chat_sequences(
    conversations: Iterable[Conversation], tokenizer: HubTokenizer, length: int, most: float = math.inf
) -> Stream:
    """(sequences, length + 1) with about `most` tokens at most, and ~id for a token that is read and not learned.

    A sequence is filled with conversations. One that it cuts short starts the next, unless it started this one.
    """
    pieces, tokens = [], 0
    for conversation in conversations:
        pieces.append(encode_conversation(conversation, tokenizer))
        if (tokens := tokens + len(pieces[-1])) > max(most, length):
            break
    stream, bounds = np.concatenate(pieces), np.cumsum([0, *map(len, pieces)]).tolist()
    sequences, start = [], 0
    while start < len(stream):
        sequences.append(stream.take(np.arange(start, start + length + 1), mode="wrap"))
        cut = bounds[bisect_right(bounds, start + length + 1) - 1]
        start = cut if cut > start else start + length
    packed = np.stack(sequences)
    return packed[(packed[:, 1:] >= 0).any(1)]
