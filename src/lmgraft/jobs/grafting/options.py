"""The options of a transfer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Literal, get_args

from lmgraft.errors import InputError, require, require_choice
from lmgraft.training.options import TrainingOptions

TransferMethod = Literal["train", "zero-shot"]
VocabularyChoice = Literal["auto", "keep", "extend", "replace"]
CoreChoice = Literal["auto", "frozen", "lora", "full"]
Initialisation = Literal["mean", "focus", "wechsel", "random"]


@dataclass(frozen=True, kw_only=True)
class TransferOptions(TrainingOptions):
    """None leaves a value to be chosen from the corpus, the model and the device."""

    vocabulary: VocabularyChoice = "auto"
    vocabulary_size: int | None = None  # tokens added by `extend`; all the tokens of `replace`
    core: CoreChoice = "auto"
    context: int | None = None  # tokens in a training sequence
    batch_size: int | None = None  # sequences in a step, of all processes together
    gradient_accumulation: int | None = None  # parts in which a process takes its share of a step
    gradient_checkpointing: bool | None = None
    learning_rate: float | None = None  # of the core, or with a frozen core of the input rows
    keep_text: str | PathLike[str] | Sequence[str | PathLike[str]] = ()  # a corpus in the source language
    keep_share: float = 0.1  # of the training sequences
    chat: str | PathLike[str] | None = None  # a JSON Lines file of conversations
    chat_share: float = 0.2
    method: TransferMethod = "train"  # zero-shot needs no corpus, and leaves the core frozen
    vectors: str | PathLike[str] | None = None  # of the target language's words, frequent first
    dictionary: str | PathLike[str] | None = None  # pairs of a source and a target word or phrase
    refine: bool = True  # also align the vectors by the pairs that the dictionary leads to
    phrases: bool = False  # make frequent expressions single tokens
    init: Initialisation = "mean"  # where the rows of new tokens come from
    source_vectors: str | PathLike[str] | None = None  # of the source language's words, for WECHSEL

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("--vocabulary", self.vocabulary, get_args(VocabularyChoice))
        require_choice("--core", self.core, get_args(CoreChoice))
        size, rate = self.vocabulary_size, self.learning_rate
        require(size is None or 1 <= size <= 1_000_000, "--vocabulary-size", size, "from 1 to 1,000,000")
        require(size is None or self.vocabulary != "keep", "--vocabulary-size", size, "left out with --vocabulary keep")
        require(self.context is None or self.context >= 2, "--context", self.context, "at least 2")
        require(self.batch_size is None or self.batch_size >= 1, "--batch-size", self.batch_size, "at least 1")
        require(rate is None or 0 < rate < math.inf, "--learning-rate", rate, "above 0")
        parts = self.gradient_accumulation
        require(parts is None or parts >= 1, "--gradient-accumulation", parts, "at least 1")
        for flag, share in (("--keep-share", self.keep_share), ("--chat-share", self.chat_share)):
            require(0 < share <= 0.9, flag, share, "above 0 and at most 0.9")
        if self.keep_text and self.chat:
            most = 0.9 - self.keep_share
            require(self.chat_share <= most, "--chat-share", self.chat_share, f"at most {most:.2g} beside --keep-share")
        require_choice("--method", self.method, get_args(TransferMethod))
        self._require_init()
        self._require_words()

    def _require_init(self) -> None:
        require_choice("--init", self.init, get_args(Initialisation))
        files = {"--source-vectors": self.source_vectors, "--vectors": self.vectors, "--dictionary": self.dictionary}
        clashes = {"--vocabulary keep": self.vocabulary == "keep", "--method zero-shot": self.method == "zero-shot"}
        clashes |= {"--phrases": self.phrases, "--no-refine": not self.refine}
        if self.init == "wechsel":
            if missing := " and ".join(flag for flag, path in files.items() if not path):
                raise InputError(f"--init wechsel needs {missing}: both languages' word vectors, and word pairs.")
        elif self.source_vectors is not None:
            raise InputError("--source-vectors is read only by --init wechsel; add that, or leave it out.")
        else:
            clashes |= {flag: path is not None for flag, path in files.items()}
        if self.init != "mean" and (flag := next(filter(clashes.get, clashes), None)):
            raise InputError(f"--init {self.init} does not go with {flag}; leave one of them out.")

    def _require_words(self) -> None:
        files = {"--vectors": self.vectors, "--dictionary": self.dictionary}
        uses = {"--method zero-shot": self.method == "zero-shot", "--phrases": self.phrases}
        uses |= {"--no-refine": not self.refine} | {flag: path is not None for flag, path in files.items()}
        missing = " and ".join(flag for flag, path in files.items() if not path)
        if missing and (flag := next(filter(uses.get, uses), None)):
            raise InputError(f"{flag} needs {missing}: the new language's word vectors, and word pairs to link them.")
        if self.phrases and self.vocabulary == "keep":
            raise InputError("--phrases adds tokens, which --vocabulary keep forbids; leave one of them out.")
