"""The two passes of `prepare`: extract all text and learn its language; then filter it."""

import pickle
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from lmgraft.files.encodings import given_encoding, text_encoding
from lmgraft.jobs.preparing.documents import Raw, Text, Unread
from lmgraft.jobs.preparing.duplicates import Seen, duplicates
from lmgraft.jobs.preparing.extraction import extract
from lmgraft.jobs.preparing.language import Language, foreign, learn_language
from lmgraft.jobs.preparing.ledger import Ledger, Sample
from lmgraft.jobs.preparing.options import PrepareOptions
from lmgraft.jobs.preparing.workers import parallel_map
from lmgraft.text.corpus import Corpus
from lmgraft.text.sequences import Sequences, Sought, in_batches, passages
from lmgraft.training.progress import Progress

BATCH = 500_000  # bytes or characters of raw documents
SAMPLED, LIKE_BYTES = 8_000, 200_000  # passages of the material, and text of --like, that show the language
LEAKED = 80  # characters of a test text that take a whole paragraph out


@dataclass(frozen=True, kw_only=True)
class Findings:
    unread: list[str]
    language: Language | None


@dataclass(frozen=True)
class _Extracted:
    size: int
    unread: list[str]
    sampled: list[tuple[int, str]]


def clean(
    documents: Iterable[Raw | Unread],
    ledger: Ledger,
    *,
    like: Corpus | None,
    exclude: Corpus | None,
    options: PrepareOptions,
    spool: Path,
    progress: Progress,
) -> Findings:
    """`spool` is a folder of our own, in which the text waits between the passes."""
    known = list(like.sample(LIKE_BYTES).lines()) if like else []
    tests = Sought(np.concatenate([batch.hashes for batch in in_batches(exclude.lines())])) if exclude else None
    sample, unread, size, batches = Sample(SAMPLED), list[str](), 0, 0
    with parallel_map(options.workers) as each_result:
        tasks = ((batch, spool / str(number), sample.limit) for number, batch in enumerate(_batches(documents)))
        for found in each_result(partial(_extract, options, given_encoding()), tasks):
            size, batches = size + found.size, batches + 1
            unread += found.unread
            for key, passage in found.sampled:
                sample.add(key, passage)

        language = None if options.keep_foreign else learn_language(sample.lines(), known)

        seen = None if options.keep_duplicates else Seen(size)
        spooled = (spool / str(number) for number in range(batches))
        for number, (texts, sequences) in enumerate(each_result(partial(_sift, language), spooled), 1):
            for text in _without_copies(texts, sequences, tests, seen):
                ledger.enter(text)
            progress("Cleaning", number / batches, "")
    return Findings(unread=unread, language=language)


def _batches(documents: Iterable[Raw | Unread]) -> Iterator[list[Raw | Unread]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        if (size := size + 100 + (len(document.content) if isinstance(document, Raw) else 0)) >= BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _extract(options: PrepareOptions, encoding: str | None, task: tuple[list[Raw | Unread], Path, int]) -> _Extracted:
    batch, path, limit = task
    with text_encoding(encoding):
        found = [extract(each, mask=not options.keep_contacts) if isinstance(each, Raw) else each for each in batch]
    texts = [each for each in found if isinstance(each, Text)]
    path.write_bytes(pickle.dumps(texts))
    parts = [(part.encode(), part) for text in texts for line in text.lines for part in passages(line)]
    return _Extracted(
        size=sum(len(spelt) for spelt, _ in parts),
        unread=[each.cause for each in found if isinstance(each, Unread)],
        sampled=[(key, part) for spelt, part in parts if (key := zlib.crc32(spelt)) < limit],
    )


def _sift(language: Language | None, path: Path) -> tuple[list[Text], Sequences]:
    """Drop the foreign lines, and hash the others."""
    texts: list[Text] = pickle.loads(path.read_bytes())
    path.unlink()
    if language:
        evidence = iter(language.evidence([line for text in texts for line in text.lines]).tolist())
        for text in texts:
            text.drop("foreign", foreign(text.lines, list(islice(evidence, len(text.lines)))))
    return texts, Sequences([line for text in texts for line in text.lines])


def _without_copies(texts: list[Text], sequences: Sequences, tests: Sought | None, seen: Seen | None) -> Iterator[Text]:
    leaks = copies = np.zeros(len(sequences.lines), bool)
    if tests:
        shared = sequences.covered(tests.among(sequences))
        leaks = (shared > 0.5) | (shared * list(map(len, sequences.lines)) >= LEAKED)
    if seen:
        copies = seen.copies(sequences)
    verdicts = zip(leaks.tolist(), copies.tolist(), strict=True)
    for text in texts:
        own = list(islice(verdicts, len(text.lines)))
        text.drop("excluded", [leak for leak, _ in own])
        text.drop("duplicate", duplicates(text.lines, [copy for leak, copy in own if not leak]))
        yield text
