"""The two passes of `prepare`: extract all text and learn its language; then filter it."""

import math
import pickle
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import compress, filterfalse, islice
from pathlib import Path

from lmgraft.files.encodings import given_encoding, text_encoding
from lmgraft.jobs.preparing.documents import Raw, Text, Unread
from lmgraft.jobs.preparing.duplicates import Seen, drop_copies
from lmgraft.jobs.preparing.exclusion import Tests
from lmgraft.jobs.preparing.extraction import extract
from lmgraft.jobs.preparing.language import Language, foreign, learn_language
from lmgraft.jobs.preparing.ledger import Ledger, Sample
from lmgraft.jobs.preparing.options import PrepareOptions
from lmgraft.jobs.preparing.sides import Shapes, Sides, choose_sides
from lmgraft.jobs.preparing.stubs import Stub, Template, Templates, Thinner
from lmgraft.jobs.preparing.workers import parallel_map
from lmgraft.text.corpus import Corpus
from lmgraft.text.sequences import Sequences, passages
from lmgraft.training.progress import Progress

BATCH = 500_000  # bytes or characters of raw documents
SAMPLED, LIKE_BYTES = 8_000, 200_000  # passages of the material, and text of --like, that show the language

Code = str | None  # of the language of one side of a translation; None for all other text


@dataclass(frozen=True, kw_only=True)
class Findings:
    """What the first pass shows of the material as a whole."""

    sides: Sides
    templates: Templates
    language: Language | None
    foreign_templates: frozenset[Template] = frozenset()


@dataclass(frozen=True)
class _Extracted:
    size: int
    unread: list[Unread]
    sampled: list[tuple[Code, int, str]]
    shapes: Shapes


@dataclass(frozen=True)
class _Sifted:
    texts: list[Text]
    sequences: Sequences
    stubs: dict[str, Stub]  # by line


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
    tests = Tests(exclude) if exclude else None
    samples, shapes, size, batches = defaultdict[Code, Sample](lambda: Sample(SAMPLED)), Shapes(), 0, 0
    with parallel_map(options.workers) as each_result:
        tasks = (
            (batch, spool / str(number), {code: sample.limit for code, sample in samples.items()})
            for number, batch in enumerate(_batches(documents))
        )
        for found in each_result(partial(_extract, options, given_encoding()), tasks):
            size, batches = size + found.size, batches + 1
            ledger.unread += found.unread
            shapes.update(found.shapes)
            for code, key, passage in found.sampled:
                samples[code].add(key, passage)

        findings = _learn(samples, shapes, known, options)

        seen = None if options.keep_duplicates else Seen(size)
        thinner = None if options.keep_duplicates or options.keep_templated else Thinner()
        spooled = (spool / str(number) for number in range(batches))
        for number, sifted in enumerate(each_result(partial(_sift, findings), spooled), 1):
            for text in _without_copies(sifted, tests, seen, thinner):
                ledger.enter(text)
            progress("Cleaning", number / batches, "")
    return findings


def _batches(documents: Iterable[Raw | Unread]) -> Iterator[list[Raw | Unread]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        if (size := size + 100 + (document.size if isinstance(document, Raw) else 0)) >= BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _extract(
    options: PrepareOptions, encoding: str | None, task: tuple[list[Raw | Unread], Path, Mapping[Code, int]]
) -> _Extracted:
    batch, path, limits = task
    with text_encoding(encoding):
        found = [extract(each, mask=not options.keep_contacts) if isinstance(each, Raw) else each for each in batch]
    texts = [each for each in found if isinstance(each, Text)]
    path.write_bytes(pickle.dumps([text for text in texts if text.lines or text.units or text.dropped]))
    lines: list[tuple[Code, str]] = [(None, line) for text in texts for line in text.lines]
    lines += [side for text in texts for unit in text.units for side in unit]
    parts = [(code, part.encode(), part) for code, line in lines for part in passages(line)]
    unread = [
        [Unread(each.origin.source, cause) for cause in each.unread] if isinstance(each, Text) else [each]
        for each in found
    ]
    return _Extracted(
        size=sum(len(spelt) for _, spelt, _ in parts),
        unread=[each for own in unread for each in own],
        shapes=Counter(tuple(code for code, _ in unit) for text in texts for unit in text.units),
        sampled=[
            (code, key, part) for code, spelt, part in parts if (key := zlib.crc32(spelt)) < limits.get(code, 2**32)
        ],
    )


def _learn(samples: defaultdict[Code, Sample], shapes: Shapes, known: list[str], options: PrepareOptions) -> Findings:
    sample, by_language = samples[None], {code: own.lines() for code, own in samples.items() if code is not None}
    sides = choose_sides(shapes, by_language, known, sample.lines(), options.keep_foreign)
    for code in sorted(sides.ours):
        sample.update(samples[code])
    templates = Templates(lines := sample.lines())
    prose = list(filterfalse(templates.resembles, lines))
    if options.keep_foreign or not (language := learn_language(prose, known)):
        return Findings(sides=sides, templates=templates, language=None)
    wordings = templates.wordings
    is_foreign = language.strangers(list(wordings.values()), known[:200] + prose[:500]) if wordings else []
    return Findings(
        sides=sides.checked(language, by_language),
        templates=templates,
        language=language,
        foreign_templates=frozenset(compress(wordings, is_foreign)),
    )


def _sift(findings: Findings, path: Path) -> _Sifted:
    """Drop the foreign lines, and hash the others."""
    texts: list[Text] = pickle.loads(path.read_bytes())
    path.unlink()
    for text in texts:
        findings.sides.take(text)
    lines = [line for text in texts for line in text.lines]
    stubs = {line: stub for line in lines if (stub := findings.templates.stub(line))}
    if findings.language:
        odds = findings.language.evidence([stubs[line].wording if line in stubs else line for line in lines])
        strangers = {
            line
            for line, stub in stubs.items()
            if not stub.has_prose and findings.foreign_templates.issuperset(stub.templates)
        }
        evidence = (-math.inf if line in strangers else each for line, each in zip(lines, odds.tolist(), strict=True))
        for text in texts:
            text.drop("foreign", foreign(text.lines, list(islice(evidence, len(text.lines)))))
    return _Sifted(texts, Sequences([line for text in texts for line in text.lines]), stubs)


def _without_copies(sifted: _Sifted, tests: Tests | None, seen: Seen | None, thinner: Thinner | None) -> Iterator[Text]:
    texts, sequences, stubs = sifted.texts, sifted.sequences, sifted.stubs
    if tests and tests.drop_from(texts, sequences):
        sequences = Sequences([line for text in texts for line in text.lines])
    copies = iter(seen.copies(sequences) if seen else [])
    for text in texts:
        if text.pairs:  # a translation is still worth having where the corpus holds its sentence already
            sound = set(text.lines)
            text.pairs = [(other, own) for other, own in text.pairs if own[1] in sound]
        if seen:  # two sentences of one template are alike, but neither is a copy
            found = zip(text.lines, copies, strict=False)
            drop_copies(text, [copy if copy and (copy.is_exact or line not in stubs) else None for line, copy in found])
        if thinner and stubs and not text.pairs:
            text.drop("templated", [thinner.is_spare(stubs.get(line)) for line in text.lines])
        yield text
