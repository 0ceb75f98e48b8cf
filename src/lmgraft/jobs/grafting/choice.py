"""What `auto` decides, and why."""

import math
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from lmgraft.jobs.grafting.ngrams import mixture_weight
from lmgraft.jobs.grafting.options import TransferOptions
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.source import reason_to_keep
from lmgraft.jobs.grafting.stored import Storable
from lmgraft.jobs.grafting.vocabulary import Mode, can_change
from lmgraft.models.pretrained import HubTokenizer
from lmgraft.models.smoothing import estimate
from lmgraft.text.corpus import Corpus
from lmgraft.text.stream import token_stream
from lmgraft.text.tokenizer import suitable_size
from lmgraft.training.run import Run

AMPLE_CORPUS = 300_000  # bytes, from which a teacher knows more than a start from word vectors
FAMILIAR = 1.4  # bits per byte, below which a model writes a language already
WASTEFUL = 2.0  # bytes a token, below which a vocabulary spells a language nearly letter by letter
TOKENS_A_MERGE = 40  # of training, for each new token
BYTES_A_MERGE = 250  # of the corpus, likewise
FEWEST_MERGES = 100  # that are worth a head of its own
HALF_KNOWN = 0.07  # the source's weight, from which what it knows of a language is worth more than shorter spellings
SHORT_RUN, LONG_RUN = 20_000, 5_000_000  # tokens that new ones take to repay their cost; in a half-known language
COUNTED_BYTES = 2_000_000  # of the corpus, for the n-grams that the source is weighed against
WORD_TOKENS = 30_000  # for the words that have a vector
PASSES, GUIDED_PASSES = 3, 6  # the most over the corpus that are of use
_UNCHANGEABLE = "Only BPE vocabularies that can spell every byte can be changed."


@dataclass(frozen=True, kw_only=True)
class Evidence:
    corpus_bytes: int
    bits_per_byte: float  # of the untouched model, on validation text
    source_weight: float  # its share of the best mixture with the corpus's n-grams, on the same
    bytes_per_token: float  # of the source vocabulary, on the same
    bytes_per_character: float
    tokens: float  # about as many as the budget can train on
    chat: bool
    tuning_only: bool = False
    changeable: bool  # whether the source vocabulary is of a kind that can be extended or replaced

    @property
    def familiar(self) -> bool:
        """A script with several bytes a character holds fewer bits in each, so the bar is lower there."""
        return self.bits_per_byte < FAMILIAR / self.bytes_per_character**0.5

    @property
    def repays_new_tokens(self) -> bool:
        """A new token first costs something on text unlike the corpus, where the source knew other ways to go on."""
        tokens = min(self.tokens, PASSES * self.corpus_bytes / self.bytes_per_token)
        return tokens >= (LONG_RUN if self.source_weight >= HALF_KNOWN else SHORT_RUN)

    @property
    def merges(self) -> int:
        """As many new tokens as both the text and the time can teach."""
        teachable = min(self.tokens / TOKENS_A_MERGE, self.corpus_bytes / BYTES_A_MERGE)
        return min(suitable_size(self.corpus_bytes), int(round(teachable, -2)))


@dataclass(frozen=True, kw_only=True)
class Choice(Storable):
    mode: Mode
    size: int
    reason: str
    guided: bool = False  # whether the graft starts from a teacher and learns from it, or starts as the source
    own_head: bool = False  # whether a kept vocabulary gets a head apart from its inputs, as an extended one does
    chats: bool = False  # whether the source is a chat model
    familiar: bool = False  # whether it writes the language already
    tokens: float = 0  # about as many as will be trained on
    untouched_bits_per_byte: float = math.nan  # on validation text
    source_weight: float = 0  # as in Evidence

    @property
    def passes(self) -> int:
        return GUIDED_PASSES if self.guided else PASSES


def choose(setup: Setup, run: Run) -> Choice:
    """From how well and how fast the untouched model reads the validation text."""
    source, split, layout = setup.source, setup.material.split, setup.layout
    run.announce("Scoring the untouched model")
    text, before = split.validation.text(), run.seconds_used
    ids, size = torch.tensor(source.tokenizer.encode(text)), len(text.encode())
    log_probs = replace(source, window=layout.context, overlap=False).log_probs(ids).cpu()
    tokens = math.inf if run.steps is None else run.steps * layout.tokens
    if run.steps is None and (left := run.seconds_left) is not None:
        # A step costs three times the scoring of its tokens, and bf16 is chosen where it wins that back from fp32.
        cost = (run.seconds_used - before) / len(ids) * (3 if run.precision == layout.weights else 1)
        tokens = left * (layout.tokens_a_second or run.world.size / cost)
    evidence = Evidence(
        corpus_bytes=split.train.size,
        bits_per_byte=-log_probs.double().sum().item() / math.log(2) / size,
        source_weight=source_weight(log_probs, ids, source.tokenizer, split.train.sample(COUNTED_BYTES, seed=run.seed)),
        bytes_per_token=size / len(ids),
        bytes_per_character=size / len(text),
        tokens=tokens,
        chat=source.chats,
        tuning_only=setup.material.tuning_only,
        changeable=can_change(source.tokenizer.backend),
    )
    if run.steps is None:
        tokens = min(tokens, PASSES * split.train.size * (2 if evidence.tuning_only else 1) / evidence.bytes_per_token)
    choice = choose_vocabulary(evidence, setup.options)
    if setup.core.reads_ids:
        choice = Choice(mode="keep", size=choice.size, reason=reason_to_keep(source.name, setup.options))
    return replace(
        choice,
        chats=evidence.chat,
        familiar=evidence.familiar,
        tokens=tokens,
        untouched_bits_per_byte=evidence.bits_per_byte,
        source_weight=evidence.source_weight,
    )


def source_weight(log_probs: Tensor, ids: Tensor, tokenizer: HubTokenizer, corpus: Corpus) -> float:
    """How much the source knows that the corpus does not. Its bits per byte cannot tell: old spelling raises them."""
    counted = estimate(token_stream(corpus, tokenizer), tokenizer.size).probabilities(ids.numpy())
    return mixture_weight(log_probs, torch.from_numpy(counted).log())


def choose_vocabulary(evidence: Evidence, options: TransferOptions) -> Choice:
    if options.vectors and options.init == "mean":
        choice = choose_for_words(options, changeable=evidence.changeable, chat=evidence.chat)
        unknown = evidence.corpus_bytes >= AMPLE_CORPUS and not evidence.familiar and not evidence.chat
        return replace(choice, guided=unknown and options.method != "zero-shot")
    mode, reason = (
        _automatic(evidence, options) if options.vocabulary == "auto" else (options.vocabulary, "It was asked for.")
    )
    size = suitable_size(evidence.corpus_bytes) if mode == "replace" else max(FEWEST_MERGES, evidence.merges)
    own_head = mode == "keep" and evidence.merges >= FEWEST_MERGES
    own_head &= not (evidence.familiar or evidence.tuning_only or options.adapter)
    size = options.vocabulary_size or size
    return Choice(mode=mode, size=size, reason=reason, guided=mode == "replace", own_head=own_head)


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
    return Choice(mode=mode, size=options.vocabulary_size or WORD_TOKENS, reason=reason)


def _automatic(evidence: Evidence, options: TransferOptions) -> tuple[Mode, str]:
    """It never replaces: what the source knew is tied to its tokens."""
    spelling = f"{evidence.bytes_per_token:.1f} bytes a token"
    needing = {
        "--vocabulary-size": options.vocabulary_size,
        f"--init {options.init}": options.init != "mean",
        "--dictionary": options.dictionary,
        "--parallel": options.parallel,
    }
    if options.adapter:
        return "keep", "An adapter works with the source's tokens."
    if not evidence.changeable:
        return "keep", _UNCHANGEABLE
    if flag := next(filter(needing.get, needing), None):
        return "extend", f"{flag} is for new tokens."
    if evidence.tuning_only:
        return "keep", "There is no corpus to teach new tokens."
    if evidence.merges < FEWEST_MERGES:
        return "keep", "The text or the budget is too small to teach new tokens."
    if evidence.familiar and evidence.bytes_per_token >= WASTEFUL:
        known = f"The model knows this language already ({evidence.bits_per_byte:.2f} bits per byte)"
        return "keep", f"{known}, and spells it well enough ({spelling})."
    if not evidence.repays_new_tokens and evidence.bytes_per_token >= WASTEFUL:
        return "keep", f"At {spelling}, new tokens would need more text or time to repay what they cost."
    return (
        "extend",
        f"The source spells this language at {spelling}; it gets as many as the text and the budget can teach.",
    )
