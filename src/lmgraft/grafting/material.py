"""The texts of a transfer."""

from collections.abc import Sequence
from dataclasses import dataclass

from lmgraft.text.conversations import Conversation
from lmgraft.text.corpus import Split


@dataclass(frozen=True, kw_only=True)
class Material:
    split: Split  # of the corpus
    kept: Split | None = None  # of the text in the source language
    conversations: Sequence[Conversation] = ()
    questions: Sequence[str] = ()  # without conversations, a chat model rehearses its own replies to these
