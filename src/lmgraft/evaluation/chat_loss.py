"""How well a chat model predicts the assistant's turns of conversations, in bits per byte of those turns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from lmgraft.decoding.chat import encode_conversation
from lmgraft.evaluation.batched import Scored, log_likelihoods
from lmgraft.evaluation.replies import chats
from lmgraft.evaluation.task import Done, Scorable, Score, some, unwatched
from lmgraft.text.conversations import Conversation, learned_replies


@dataclass(frozen=True)
class ChatLoss:
    name: ClassVar[str] = "chat_bits_per_byte"
    file: str
    conversations: Sequence[Conversation]

    @property
    def size(self) -> int:
        return len(self.conversations)

    def sample(self, size: int) -> Self:
        return replace(self, conversations=some(self.conversations, size))

    def score(self, model: Scorable, done: Done = unwatched) -> Score | None:
        if not chats(model):
            return None
        rows, owners, room = [], [], model.positions
        for number, conversation in enumerate(self.conversations):
            marked = encode_conversation(conversation, model.tokenizer)
            # One that is longer than the model can read is scored in windows that overlap by half.
            step = room // 2 if len(marked) > room else room
            for first in range(1, len(marked), step):
                start = max(0, first + step - 1 - room)
                window = marked[start : first + step]
                places = [place for place in np.flatnonzero(window >= 0).tolist() if start + place >= first]
                rows.append(Scored(np.maximum(window, ~window).tolist(), places))
                owners.append(number)
        bits = np.bincount(owners, -log_likelihoods(model, rows, done).numpy() / math.log(2))
        # Each turn's end counts as a byte, as a line's does.
        sizes = [sum(len(reply.encode()) + 1 for reply in learned_replies(each)) for each in self.conversations]
        return Score(counts=np.column_stack([bits, sizes]), size=self.size, lower_is_better=True)
