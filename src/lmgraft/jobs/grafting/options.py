"""The options of a transfer."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, Self

from lmgraft.errors import InputError, require
from lmgraft.options import PathName, option
from lmgraft.text.corpus import Paths
from lmgraft.text.languages import tag_of
from lmgraft.training.options import TrainingOptions, minutes_option

TransferMethod = Literal["train", "zero-shot"]
VocabularyChoice = Literal["auto", "keep", "extend", "replace"]
CoreChoice = Literal["auto", "frozen", "lora", "full"]
Initialisation = Literal["mean", "focus", "wechsel", "random"]

_SAME_NAMES = "vocabulary vocabulary_size context batch_size gradient_accumulation gradient_checkpointing"
_FLAGS_OF_RECIPE = {"backbone": "core"} | {name: name for name in _SAME_NAMES.split()}

# The headings of --help.
_vocabulary = partial(option, group="Vocabulary")
_training = partial(option, group="Training")
_hardware = partial(option, group="Hardware")
_mixture = partial(option, group="Other text to mix in")
_words = partial(option, group="From word vectors and a dictionary")


@dataclass(frozen=True, kw_only=True)
class TransferOptions(TrainingOptions):
    """None leaves a value to be chosen from the corpus, the model and the device."""

    minutes: float | None = minutes_option("three epochs, or up to ten of a small corpus")
    tokens: int | None = option(None, "Tokens to train on; such a run repeats exactly.", least=1, group="Budget")
    recipe: PathName | None = _training(None, "YAML or JSON that overrides any part of the recipe.", metavar="FILE")

    vocabulary: VocabularyChoice = _vocabulary("auto", "The base model's, with new tokens added, or a new one.")
    vocabulary_size: int | None = _vocabulary(
        None, "Tokens that extend adds, or all that replace makes. Default: by corpus size.", least=1, most=10**6
    )
    init: Initialisation = _vocabulary("mean", "Where the embeddings of new tokens come from.")

    core: CoreChoice = _training("auto", "How the pretrained layers are trained.")
    adapter: bool = _training(False, "Train only LoRA adapters, and save them for PEFT too, in OUT/adapter.")
    context: int | None = _training(None, "Tokens in a training sequence. Default: by the run's length.", least=2)
    batch_size: int | None = _training(
        None, "Sequences in a step, of all processes together. Default: by the run's length.", least=1
    )
    learning_rate: float | None = _training(
        None, "The backbone's peak rate; the others fall with it. Default: by model.", above=0
    )

    gradient_accumulation: int | None = _hardware(
        None, "Micro-batches in a step, to save memory. Default: as few as fit.", least=1
    )
    gradient_checkpointing: bool | None = _hardware(
        None, "Compute each layer twice, to save memory. Default: only if needed."
    )

    replay_share: float = _mixture(
        0.125,
        "The share of text that the base model generates. More keeps more of it; 0 learns fastest.",
        least=0,
        most=0.5,
    )
    parallel: Paths = _mixture((), "Sentence pairs, to translate both ways. They need no CORPUS.", metavar="FILE")
    other_language: str | None = _mixture(
        None, "The pairs' language that the model knows, as in fi. Default: by the file.", metavar="CODE"
    )
    keep_text: Paths = _mixture((), "Text in the base model's language, against forgetting.", metavar="FILE")
    keep_share: float | None = _mixture(None, "Its share of the sequences. Default: up to 0.1.", above=0, most=0.9)
    chat: PathName | None = _mixture(
        None, "Conversations or instructions to tune on. They need no CORPUS.", metavar="FILE"
    )
    chat_share: float | None = _mixture(None, "Their share of the sequences. Default: up to 0.2.", above=0, most=0.9)

    method: TransferMethod = _words("train", "zero-shot needs no CORPUS, and trains no backbone.")
    vectors: PathName | None = _words(None, "The new language's word vectors, frequent first.", metavar="FILE")
    dictionary: PathName | None = _words(None, "Pairs of words or phrases, the model's language first.", metavar="FILE")
    refine: bool = _words(True, "Also align the vectors by pairs beyond the dictionary's.")
    phrases: bool = _words(False, "Make frequent expressions single tokens.")
    source_vectors: PathName | None = _words(
        None, "Word vectors of the model's language, for --init wechsel.", metavar="FILE"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        size = self.vocabulary_size
        require(size is None or self.vocabulary != "keep", "--vocabulary-size", size, "left out with --vocabulary keep")
        given = (self.keep_share or 0) * bool(self.keep_text) + (self.chat_share or 0) * bool(self.chat)
        if given > 0.9 + 1e-9:
            raise InputError(
                f"--keep-share and --chat-share come to {given:g}, and the corpus needs a tenth; lower one."
            )
        if other := self.other_language:
            require(bool(self.parallel), "--other-language", other, "left out without --parallel")
            require(bool(tag_of(other)), "--other-language", other, "a language's code or name, such as fi or Finnish")
        self._require_adapter()
        self._require_init()
        self._require_words()

    @property
    def timed(self) -> bool:
        return self.steps is None and self.tokens is None

    @property
    def from_words(self) -> bool:
        """Whether the start is made from word vectors. WECHSEL has its own use for them."""
        return self.vectors is not None and self.init == "mean"

    @property
    def recipe_parts(self) -> dict[str, Any]:
        """The parts of the recipe that these options give."""
        parts = {part: getattr(self, name) for part, name in _FLAGS_OF_RECIPE.items()}
        if parts["backbone"] == "auto":
            parts["backbone"] = "lora" if self.adapter else "frozen" if self.method == "zero-shot" else None
        return {part: value for part, value in parts.items() if value not in (None, "auto")}

    def with_parts(self, overrides: dict[str, Any]) -> tuple[Self, dict[str, Any]]:
        """These options with the parts of a recipe that have a flag and were not given by it, and the other parts."""
        lengths = () if "epochs" in overrides or not self.timed else ("steps", "tokens")
        flags = _FLAGS_OF_RECIPE | {name: name for name in lengths}
        moved = {flags[part]: overrides[part] for part in flags.keys() & overrides.keys() - self.recipe_parts.keys()}
        return replace(self, **moved), {part: value for part, value in overrides.items() if part not in flags}

    def _require_adapter(self) -> None:
        clashes = {
            f"--core {self.core}": self.core not in ("auto", "lora"),
            f"--vocabulary {self.vocabulary}": self.vocabulary not in ("auto", "keep"),
            f"--init {self.init}": self.init != "mean",
            "--vocabulary-size": self.vocabulary_size,
            "--dictionary": self.dictionary,
        }
        if self.adapter and (flag := next(filter(clashes.get, clashes), None)):
            raise InputError(f"--adapter holds LoRA weights for the base model's own tokens; leave out {flag}.")

    def _require_init(self) -> None:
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
        uses |= {"--no-refine": not self.refine, "--vectors": self.vectors is not None}
        missing = " and ".join(flag for flag, path in files.items() if not path)
        if missing and (flag := next(filter(uses.get, uses), None)):
            raise InputError(f"{flag} needs {missing}: the new language's word vectors, and word pairs to link them.")
        if self.phrases and self.vocabulary == "keep":
            raise InputError("--phrases adds tokens, which --vocabulary keep forbids; leave one of them out.")
        if self.dictionary and not (self.vectors or self.parallel) and self.vocabulary in ("keep", "replace"):
            raise InputError(
                f"--dictionary without --vectors is for added tokens; leave out --vocabulary {self.vocabulary}."
            )
