"""Corpora: documents read lazily from files, with samples and a validation split."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextvars import Context, copy_context
from dataclasses import dataclass
from functools import partial
from os import PathLike, fspath
from pathlib import Path

from lmgraft.errors import InputError
from lmgraft.files.folders import find_files
from lmgraft.options import TextField
from lmgraft.text.blocks import sample
from lmgraft.text.document import Document, clean, raw_lines
from lmgraft.text.formats import read_documents
from lmgraft.text.hub import is_data_set, open_data_set
from lmgraft.text.split import MAX_VALIDATION_BYTES, Census, hold_out

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]  # one or several

LARGEST_SCORED = 50_000_000  # bytes, of a text that is held in memory
Reader = Callable[[], Iterable[Document]]


class Corpus:
    """Documents that can be iterated again and again. `name` is for messages; `paths` are the files behind it."""

    def __init__(self, read: Reader, name: str, paths: tuple[Path, ...] = (), size: int | None = None) -> None:
        self._read = read
        self._size = size
        self.name = name
        self.paths = paths

    @classmethod
    def from_texts(cls, texts: Iterable[str], name: str = "text") -> Corpus:
        """A corpus in memory, one document a text, cleaned as files are."""
        documents = [document for text in texts for document in clean(raw_lines(text), {})]
        return cls(lambda: documents, name)

    def __iter__(self) -> Iterator[Document]:
        return iter(self._read())

    def __repr__(self) -> str:
        return f"<Corpus {self.name}>"

    @property
    def size(self) -> int:
        """UTF-8 bytes of clean text. The first use reads the whole corpus."""
        if self._size is None:
            self._size = sum(len(document.text.encode()) for document in self)
        return self._size

    def lines(self) -> Iterator[str]:
        """Every line, without its LF."""
        for document in self:
            yield from document.lines()

    def text(self) -> str:
        """All the clean text, as one string."""
        return "".join(document.text for document in self)

    def sample(self, max_bytes: int, *, seed: int = 0) -> Corpus:
        """At most `max_bytes`, in memory: everything if it fits, else blocks spread over the corpus, in order."""
        fits = self.size <= max_bytes
        documents = list(self if fits else sample(self, total=self.size, max_bytes=max_bytes, seed=seed))
        return Corpus(lambda: documents, self.name, self.paths)

    def split(self, *, seed: int = 0, max_validation_bytes: int = MAX_VALIDATION_BYTES) -> Split:
        """Set validation text aside: about 5% of the corpus, at least 1 kB and by default at most 24 kB."""
        census = Census(self)
        self._size = census.size
        held = hold_out(self, census, seed=seed, limit=max_validation_bytes)
        if not held.validation or not held.train_size:
            raise InputError(
                f"{self.name} has too little different text to set some aside for validation "
                f"({census.size:,} bytes; {census.repeated_lines:,} of {census.lines:,} lines are repeats); add more."
            )
        return Split(
            train=Corpus(lambda: held.train(self), self.name, self.paths, held.train_size),
            validation=Corpus(lambda: held.validation, f"{self.name} (validation)", self.paths),
            lines=census.lines,
            repeated_lines=census.repeated_lines,
        )


@dataclass(frozen=True, kw_only=True)
class Split:
    """Two corpora with no line in common, and the line counts of the corpus that they came from."""

    train: Corpus
    validation: Corpus
    lines: int
    repeated_lines: int  # lines that repeat an earlier one


def read_corpus(paths: Paths, *, text_field: TextField = None) -> Corpus:
    """Open text, JSONL, CSV, TSV, Parquet or CoNLL-U files, or folders of them, compressed or not.

    A name such as "hf:OWNER/NAME:CONFIG:SPLIT" is a data set of the Hugging Face hub. `text_field` names the column
    that holds the text, or several. A fault at the start of a path raises InputError here, and one further in raises
    it when the corpus is first read that far.
    """
    given = each_path(paths)
    if not given:
        raise InputError("no corpus was given; name at least one file or folder.")
    readers: dict[Path | str, Reader] = {}  # by real path, so that a file named twice is read once
    files: dict[Path, Path] = {}
    for name in given:
        found: dict[Path | str, Reader] = {}
        if is_data_set(name):
            found[name] = open_data_set(name, text_field)
        else:
            for file in find_files(Path(name)):
                found[file.resolve()] = partial(read_documents, files.setdefault(file.resolve(), file), text_field)
        if not any(_documents(found)):
            raise InputError(f"{name} is empty (no line or record holds text); give a corpus with text in it.")
        readers |= found
    name = ", ".join(given) if len(given) <= 3 else f"{given[0]} and {len(given) - 1} more"
    context = copy_context()  # the corpus may be read after the block of `text_encoding` has ended
    return Corpus(lambda: _within(context.copy(), _documents(readers)), name, tuple(files.values()))


def at_most(largest: int, corpus: Corpus, purpose: str) -> Corpus:
    """The same corpus with its size known, if that is within `largest` bytes. No more than that is read."""
    size = 0
    for document in corpus:
        if (size := size + len(document.text.encode())) > largest:
            raise InputError(
                f"{corpus.name} holds more than {largest / 1e6:g} MB, the most that is {purpose}; use a part of it."
            )
    return Corpus(corpus.__iter__, corpus.name, corpus.paths, size)


def each_path(paths: Paths) -> list[str]:
    return [fspath(paths)] if isinstance(paths, str | PathLike) else [fspath(path) for path in paths]


def _documents(readers: Mapping[Path | str, Reader]) -> Iterator[Document]:
    for file, read in zip(map(str, readers), readers.values(), strict=True):
        yield from (Document(document.text, document.fields, file) for document in read())


def _within(context: Context, documents: Iterator[Document]) -> Iterator[Document]:
    while (document := context.run(next, documents, None)) is not None:
        yield document


def read_scored(paths: Paths, text_field: TextField) -> Corpus:
    """A text to score, read to its end so that any fault in it shows now."""
    return at_most(LARGEST_SCORED, read_corpus(paths, text_field=text_field), "scored")
