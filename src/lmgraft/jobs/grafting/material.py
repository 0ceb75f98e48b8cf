"""The texts and word lists of a transfer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lmgraft.jobs.grafting.bilingual import Bilingual
from lmgraft.text.conversations import Conversation
from lmgraft.text.corpus import Split
from lmgraft.vectors.dictionary import Pair

if TYPE_CHECKING:  # it imports PyTorch
    from lmgraft.vectors.table import WordVectors


@dataclass(frozen=True, kw_only=True)
class Words:
    vectors: "WordVectors"  # of the target language
    pairs: Sequence[Pair]
    vectors_name: str
    dictionary_name: str
    source_vectors: "WordVectors | None" = None  # for WECHSEL


@dataclass(frozen=True, kw_only=True)
class Material:
    split: Split  # of the corpus
    kept: Split | None = None  # of the text in the source language
    conversations: Sequence[Conversation] = ()
    tuning_only: bool = False  # there is no corpus, and `split` is of the conversations' replies
    questions: Sequence[str] = ()  # without conversations, a chat model rehearses its own replies to these
    bilingual: Bilingual | None = None
    paired_only: bool = False  # there is no corpus, and `split` is of the pairs' second sides
    dictionary: Sequence[Pair] = ()  # in a language that the model knows and in the new one, where there are no vectors
    words: Words | None = None

    @property
    def parallel(self) -> Sequence[Pair]:
        return self.bilingual.train if self.bilingual else []
