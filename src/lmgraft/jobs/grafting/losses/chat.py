"""Conversations as training text, in which only the assistant's turns count."""

import math
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lmgraft.decoding.chat import encode_conversation
from lmgraft.jobs.grafting.graft import Graft
from lmgraft.jobs.grafting.losses.prediction import Sequences
from lmgraft.jobs.grafting.recipe import Part
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.tokenised import Tokenised
from lmgraft.models.pretrained import HubTokenizer
from lmgraft.text.conversations import Conversation
from lmgraft.text.stream import Stream

TOKENS_A_HELD_OUT, MOST_HELD_OUT = 50_000, 32  # sequences


@dataclass(frozen=True, kw_only=True, eq=False)
class ChatLoss(Sequences):
    tunes: ClassVar[bool] = True

    def penalty(self, graft: Graft, embeddings: Tensor) -> float:
        """From the loss on held-out replies, or on the last ones trained on where there are too few."""
        if not self.share:
            return 0.0
        losses = []
        for marked in torch.tensor(self.sequences[-max(1, self.held_out) :]).long().to(embeddings.device):
            features = graft.features(torch.maximum(marked, ~marked)[None, :-1])[0, (learned := marked[1:] >= 0)]
            logits = graft.logits(features, embeddings)
            losses.append(functional.cross_entropy(logits, marked[1:][learned], reduction="none"))
        return self.share * math.log(torch.cat(losses).mean().item() + 0.1)


def chat_loss(setup: Setup, text: Tokenised, part: Part) -> list[ChatLoss]:
    """Of as many conversations as the run can read."""
    conversations, tokens = setup.material.conversations, setup.recipe.tokens
    order = np.random.default_rng(setup.run.seed).permutation(len(conversations))
    sequences = chat_sequences(
        (conversations[at] for at in order), text.tokenizer, text.length, 2 * part.share * tokens
    )
    held_out = held_out_sequences(len(sequences), tokens)
    return [ChatLoss(share=part.share, sequences=sequences, held_out=held_out)] * bool(len(sequences))


def held_out_sequences(count: int, tokens: int) -> int:
    return min(count // 20, 1 + tokens // TOKENS_A_HELD_OUT, MOST_HELD_OUT)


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
    if not pieces:
        return np.zeros((0, length + 1), np.int32)
    stream, bounds = np.concatenate(pieces), np.cumsum([0, *map(len, pieces)]).tolist()
    sequences, start = [], 0
    while start < len(stream):
        sequences.append(stream.take(np.arange(start, start + length + 1), mode="wrap"))
        cut = bounds[bisect_right(bounds, start + length + 1) - 1]
        start = cut if cut > start else start + length
    packed = np.stack(sequences)
    return packed[(packed[:, 1:] >= 0).any(1)]
