"""What every model asks of its tokenizer, and the subword tokenizer that provides it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import tokenizers

END = "<|end|>"


class Tokenizer(Protocol):
    """Cuts any text into ids, from which the same text can be put together again."""

    @property
    def size(self) -> int: ...

    @property
    def start(self) -> int:
        """The id that stands before a text."""

    @property
    def ends(self) -> tuple[int, ...]:
        """The ids that end a text; the first is the one that training writes."""

    @property
    def starts_prompts(self) -> bool:
        """Whether the start token stands before a prompt, too."""

    def encode(self, text: str) -> list[int]: ...

    def encode_all(self, texts: Sequence[str]) -> list[list[int]]: ...

    def decode(self, ids: Sequence[int]) -> str: ...


@dataclass(frozen=True, kw_only=True)
class Subwords:
    backend: tokenizers.Tokenizer
    start: int
    ends: tuple[int, ...]
    starts_prompts: bool = True

    @property
    def size(self) -> int:
        return self.backend.get_vocab_size()

    @property
    def line_end(self) -> int:
        return self.encode("\n")[-1]

    def encode(self, text: str) -> list[int]:
        return self.encode_all([text])[0]

    def encode_all(self, texts: Sequence[str]) -> list[list[int]]:
        return [each.ids for each in self.backend.encode_batch_fast(list(texts), add_special_tokens=False)]

    def decode(self, ids: Sequence[int]) -> str:
        return self.backend.decode(list(ids), skip_special_tokens=False)


def learn_subwords(lines: Sequence[str], size: int) -> Subwords:
    """A byte-level BPE of at most `size` tokens, for models that start from nothing."""
    backend = tokenizers.Tokenizer(tokenizers.models.BPE())
    backend.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = tokenizers.decoders.ByteLevel()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=size,
        min_frequency=3,
        initial_alphabet=tokenizers.pre_tokenizers.ByteLevel.alphabet(),
        special_tokens=[END],
        show_progress=False,
    )
    backend.train_from_iterator(lines, trainer)
    return Subwords(backend=backend, start=0, ends=(0,))


def suitable_size(corpus_bytes: int) -> int:
    """How many subwords this much text can teach: 2,800 for 100 kB, 9,000 for 1 MB, 32,000 from 13 MB on."""
    return min(32_000, max(1_000, int(round(9 * corpus_bytes**0.5, -2))))
