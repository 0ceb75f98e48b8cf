"""What `auto` decides, and why."""

from dataclasses import dataclass, replace

from lmgraft.jobs.grafting.options import TransferOptions
from lmgraft.jobs.grafting.stored import Storable
from lmgraft.jobs.grafting.vocabulary import Mode
from lmgraft.text.tokenizer import suitable_size

AMPLE_CORPUS = 300_000  # bytes, from which a teacher can teach a pretrained model more than it costs it
FAMILIAR = 1.4  # bits per byte, below which a model writes a language already
WASTEFUL = 2.0  # bytes a token, below which a vocabulary spells a language nearly letter by letter
FEW_MERGES = 300
FEWEST_STEPS = 30  # before new rows pay
TOKENS_A_MERGE = 100  # of training, for each new token that starts with no help from the teacher
WORD_TOKENS = 30_000  # for the words that have a vector
_UNCHANGEABLE = "Only BPE vocabularies that can spell every byte can be changed."


@dataclass(frozen=True, kw_only=True)
class Evidence:
    corpus_bytes: int
    bits_per_byte: float  # of the untouched model, on validation text
    bytes_per_token: float  # of the source vocabulary, on the same
    bytes_per_character: float
    steps: float | None  # about as many as the budget allows
    tokens_a_step: int
    chat: bool
    changeable: bool  # whether the source vocabulary is of a kind that can be extended or replaced

    @property
    def familiar(self) -> bool:
        """A script with several bytes a character holds fewer bits in each, so the bar is lower there."""
        return self.bits_per_byte < FAMILIAR / self.bytes_per_character**0.5

    @property
    def suits_teacher(self) -> bool:
        return self.corpus_bytes >= AMPLE_CORPUS and not self.familiar and not self.chat

    def fewer_steps_than(self, steps: int) -> bool:
        return self.steps is not None and self.steps < steps


@dataclass(frozen=True, kw_only=True)
class Choice(Storable):
    mode: Mode
    size: int
    guided: bool  # whether the graft starts from the teacher and learns from it, or starts as the source itself
    reason: str

    @property
    def teacher_share(self) -> float:
        """Of the budget."""
        return 0.15 if self.guided else 0.03

    @property
    def passes(self) -> int:
        """The most passes over the corpus that are of use."""
        return 6 if self.guided else 3


def choose_vocabulary(evidence: Evidence, options: TransferOptions) -> Choice:
    if options.vectors and options.init == "mean":
        choice = choose_for_words(options, changeable=evidence.changeable, chat=evidence.chat)
        return replace(choice, guided=evidence.suits_teacher and options.method != "zero-shot")
    mode: Mode
    if options.vocabulary == "auto" and options.init != "mean":
        mode, reason = "extend" if evidence.chat else "replace", f"--init {options.init} is for new tokens."
    elif options.vocabulary == "auto":
        mode, reason = _automatic(evidence, sized=options.vocabulary_size is not None)
    else:
        mode, reason = options.vocabulary, "It was asked for."
    guided = mode == "replace" or evidence.suits_teacher
    size = suitable_size(evidence.corpus_bytes)
    if mode == "extend" and evidence.corpus_bytes < AMPLE_CORPUS:
        size = FEW_MERGES
    elif not guided and evidence.steps is not None:
        size = min(size, max(FEW_MERGES, int(round(evidence.steps * evidence.tokens_a_step / TOKENS_A_MERGE, -2))))
    return Choice(mode=mode, size=options.vocabulary_size or size, guided=guided, reason=reason)


def choose_for_words(options: TransferOptions, *, changeable: bool, chat: bool) -> Choice:
    """Word vectors are of use only where the words are tokens."""
    mode: Mode
    if options.vocabulary != "auto":
        mode, reason = options.vocabulary, "It was asked for."
    elif not changeable:
        mode, reason = "keep", _UNCHANGEABLE
    elif chat or options.keep_text:
        mode, reason = "extend", "The words with a vector become tokens, beside those that the source language needs."
    else:
        mode, reason = "replace", "The words with a vector become tokens."
    return Choice(mode=mode, size=options.vocabulary_size or WORD_TOKENS, guided=False, reason=reason)


def _automatic(evidence: Evidence, *, sized: bool) -> tuple[Mode, str]:
    corpus = f"{evidence.corpus_bytes / 1000:,.0f} kB"
    spelling = f"{evidence.bytes_per_token:.1f} bytes a token"
    if not evidence.changeable:
        return "keep", _UNCHANGEABLE
    if evidence.fewer_steps_than(FEWEST_STEPS) and not sized:
        return "keep", f"The budget allows about {evidence.steps:.0f} steps, too few to learn new tokens."
    if evidence.familiar:
        known = f"The model knows this language already ({evidence.bits_per_byte:.2f} bits per byte)"
    elif evidence.corpus_bytes < AMPLE_CORPUS:
        known = f"{corpus} of text is too little to learn a whole vocabulary from"
    elif evidence.chat:
        return "extend", "A chat model would lose its manners with its vocabulary, so tokens are only added."
    else:
        return "replace", (
            f"The model hardly knows this language ({evidence.bits_per_byte:.2f} bits per byte, {spelling}), "
            f"and {corpus} of text is enough to learn a vocabulary from."
        )
    if sized:
        return "extend", f"{known}, and a vocabulary size was given."
    if evidence.bytes_per_token < WASTEFUL:
        return "extend", f"{known}, but the source vocabulary wastes steps on it ({spelling})."
    return "keep", f"{known}, and the source vocabulary spells it well enough ({spelling})."
