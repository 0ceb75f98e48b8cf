"""What the user gave to `transfer`, read and checked before PyTorch is imported."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from os import fspath
from pathlib import Path
from typing import Any, TypeVar

from lmgraft.errors import InputError, require_extra
from lmgraft.files.samples import sample_path
from lmgraft.jobs.grafting.bilingual import Bilingual, read_bilingual
from lmgraft.jobs.grafting.material import Material, Words
from lmgraft.jobs.grafting.options import TransferOptions
from lmgraft.jobs.grafting.outcome import CorpusFacts
from lmgraft.jobs.grafting.report.verdict import left_out
from lmgraft.jobs.preparing.prepared import read_material
from lmgraft.options import TextField
from lmgraft.text.conversations import Conversation, learned_replies, read_conversations, spoken
from lmgraft.text.corpus import Corpus, Paths, Split, each_path, read_corpus
from lmgraft.text.decontamination import corpus_without, items_without
from lmgraft.text.hub import is_data_set
from lmgraft.text.languages import ENGLISH
from lmgraft.text.parallel import Pair, facing
from lmgraft.text.split import MAX_VALIDATION_BYTES
from lmgraft.training.launcher import launched_with_others
from lmgraft.vectors.dictionary import read_dictionary
from lmgraft.vectors.options import AlignOptions

T = TypeVar("T")

SMALLEST_CORPUS, SMALLEST_REPLIES = 10_000, 5_000  # bytes
KEPT_VALIDATION_BYTES, MOST_HELD_OUT = 8_000, 1_000_000
_PAIRED = "the pairs' side in the new language"
MOST_WORDS = 40_000  # of a file of vectors; rarer ones would get no token


@dataclass(frozen=True, kw_only=True)
class Request:
    """What every process of a launch knows."""

    model: str
    options: TransferOptions
    overrides: dict[str, Any]  # the parts of its recipe file that have no flag
    trust_remote_code: bool
    started: float  # on the clock of time.monotonic


class Texts:
    """The training texts. Opening them is quick; `read` goes through them."""

    def __init__(
        self, corpus: Paths, options: TransferOptions, text_field: TextField, language: str | None = None
    ) -> None:
        self.options, self.text_field, self.language = options, text_field, language
        self.left_out: dict[str, int] = {}  # as in CorpusFacts
        names = each_path(corpus)
        self.corpus = read_material(names, text_field=text_field) if names else None
        own = self.corpus.paths if self.corpus else ()
        self.names = [*filter(is_data_set, names), *map(str, own)]
        self.kept = read_corpus(options.keep_text, text_field=text_field) if options.keep_text else None
        self.paths = [*own, *(self.kept.paths if self.kept else ())]
        files = (
            options.recipe,
            options.chat,
            options.vectors,
            options.dictionary,
            options.source_vectors,
            *each_path(options.parallel),
        )
        self.paths += [Path(path) for path in files if path]
        if options.init == "focus":
            require_extra("gensim", extra="vectors")

    @cached_property
    def words(self) -> Words | None:
        vectors, dictionary = self.options.vectors, self.options.dictionary
        if not (vectors and dictionary):
            return None
        pairs = read_dictionary(Path(dictionary))
        from lmgraft.vectors.files import read_vectors

        source = self.options.source_vectors  # for WECHSEL, in which every word lends its vector to its tokens
        return Words(
            vectors=read_vectors(Path(vectors), top=AlignOptions.top if source else MOST_WORDS),
            pairs=pairs,
            vectors_name=fspath(vectors),
            dictionary_name=fspath(dictionary),
            source_vectors=read_vectors(Path(source), top=AlignOptions.top) if source else None,
        )

    def read(self, tests: Sequence[str] = (), validation_bytes: int | None = None) -> Material:
        """Without whatever stands in the `tests` too, or in the validation text."""
        options, seed = self.options, self.options.seed
        if options.method == "zero-shot" and self.corpus is None:
            nothing = Corpus.from_texts([])
            return Material(split=Split(train=nothing, validation=nothing, lines=0, repeated_lines=0), words=self.words)
        conversations = list(read_conversations(Path(options.chat))) if options.chat else []
        if self.corpus is None and not conversations and not options.parallel:
            raise InputError(
                "CORPUS is missing; name a text in the new language, or use --parallel, --chat or --method zero-shot."
            )
        bilingual = read_bilingual(options, self.language, self.corpus) if options.parallel else None
        if bilingual:
            untested = self._items_without(tests, list(bilingual.train), "\n".join, "pairs")
            bilingual = replace(bilingual, train=untested)
            bilingual = bilingual if validation_bytes else bilingual.split(seed)  # an earlier release held none out
        if bilingual and not self.corpus:
            own = _side(bilingual.train, 1, _PAIRED)
        else:
            own = self.corpus or Corpus.from_texts(map(_replies, conversations[:2_000]))
        dictionary = None if options.vectors else options.dictionary
        words = facing(own, read_dictionary(Path(dictionary))) if dictionary else []
        words = self._items_without(tests, words, "\n".join, "words")
        conversations = self._items_without(tests, conversations, spoken, "conversations")
        kept = self.kept and self._text_without(tests, self.kept, "kept_text_bytes")
        if self.corpus:
            corpus = self._text_without(tests, self.corpus, "corpus_bytes")
        elif bilingual:
            corpus = own
        else:
            corpus = Corpus.from_texts(map(_replies, conversations), f"the assistant's part of {options.chat}")
        if self.left_out:
            logging.getLogger("lmgraft").warning(f"Left out of the training: {left_out(self.left_out)}")
        _require_enough(corpus, SMALLEST_CORPUS if self.corpus else SMALLEST_REPLIES, tested=bool(self.left_out))
        unseen = bilingual.unseen if bilingual else []
        if unseen and not self.corpus:
            validation = _side(unseen, 1, _PAIRED)
            split = Split(
                train=corpus, validation=validation, lines=len(unseen) + len([*corpus.lines()]), repeated_lines=0
            )
        else:
            most = validation_bytes or min(max(MAX_VALIDATION_BYTES, corpus.size // 100), MOST_HELD_OUT)
            split = corpus_without([new for _, new in unseen], corpus).split(seed=seed, max_validation_bytes=most)

        # The report scores the validation texts and its own English tests too.
        held_out = [*split.validation.lines(), *read_corpus(sample_path("en.test.txt")).lines()]
        kept = kept and corpus_without([*held_out, *(known for known, _ in unseen)], kept)
        kept_split = kept.split(seed=seed, max_validation_bytes=KEPT_VALIDATION_BYTES) if kept and any(kept) else None
        held_out += kept_split.validation.lines() if kept_split else ()
        if bilingual:
            bilingual = replace(bilingual, train=items_without(held_out, bilingual.train, "\n".join))
            kept_split = kept_split or _other_side(bilingual)
        return Material(
            kept=kept_split,
            split=split,
            bilingual=bilingual if bilingual and bilingual.train else None,
            dictionary=words,
            conversations=items_without(held_out, conversations, _replies) or ([] if self.corpus else conversations),
            tuning_only=self.corpus is None and not bilingual,
            paired_only=self.corpus is None and bool(bilingual),
            questions=list(read_corpus(sample_path("questions.rehearsal.txt")).lines()),
            words=self.words,
        )

    def _items_without(self, tests: Sequence[str], items: list[T], text_of: Callable[[T], str], key: str) -> list[T]:
        if len(rest := items_without(tests, items, text_of)) < len(items):
            self.left_out[key] = len(items) - len(rest)
        return rest

    def _text_without(self, tests: Sequence[str], text: Corpus, key: str) -> Corpus:
        if (rest := corpus_without(tests, text)) is not text:
            self.left_out[key] = text.size - rest.size
        return rest

    def facts(self, material: Material) -> CorpusFacts:
        split = material.split
        return CorpusFacts(
            files=self.names or each_path(self.options.parallel or self.options.chat or ()),
            train_bytes=split.train.size,
            validation_bytes=split.validation.size,
            lines=split.lines,
            repeated_lines=split.repeated_lines,
            left_out=self.left_out,
        )


def require_nothing_to_train(options: TransferOptions) -> None:
    """For a transfer without a corpus."""
    given = {"--keep-text": options.keep_text, "--chat": options.chat, "--learning-rate": options.learning_rate}
    given["--parallel"] = options.parallel
    given[f"--core {options.core}"] = options.core in ("lora", "full")
    if flag := next(filter(given.get, given), None):
        raise InputError(f"{flag} is for training, and without a corpus nothing is trained; leave it out, or add one.")
    if launched_with_others():
        raise InputError("a transfer without a corpus takes one process; run it without torchrun or accelerate launch.")


def _other_side(bilingual: Bilingual) -> Split | None:
    """Replay keeps English. Any other language of the pairs is kept and measured by their own text."""
    if bilingual.known == ENGLISH or not bilingual.test:
        return None
    train, unseen = _side(bilingual.train, 0), _side(bilingual.unseen, 0)
    return Split(train=train, validation=unseen, lines=len(bilingual.train), repeated_lines=0)


def _side(pairs: Sequence[Pair], side: int, name: str = "text") -> Corpus:
    return Corpus.from_texts(["\n".join(pair[side] for pair in pairs)], name)


def _replies(conversation: Conversation) -> str:
    return "\n".join(learned_replies(conversation))


def _require_enough(corpus: Corpus, least: int, *, tested: bool) -> None:
    if not any(size >= least for size in accumulate(len(document.text.encode()) for document in corpus)):
        held = f"{corpus.size:,} bytes of text" + " that no test holds too" * tested
        raise InputError(f"{corpus.name} holds {held}; a transfer needs at least {least // 1000} kB.")
