"""Varieties as users give them: a file or folder each, or one table with a column that names them."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

from lmgraft.errors import InputError
from lmgraft.files.lines import format_suffix, read_lines
from lmgraft.files.tables import column_key, label_key, read_table
from lmgraft.options import TextField
from lmgraft.text.corpus import Corpus, Paths, each_path, read_corpus
from lmgraft.text.document import Document
from lmgraft.text.formats import from_records, tidy

MOST_VARIETIES = 200
MOST_BYTES = 60_000_000  # in all; more is sampled


@dataclass(frozen=True)
class Varieties:
    names: list[str]
    documents: list[list[Document]]  # of each, with no fields but those asked for, as text
    paths: list[Path]
    warnings: list[str]
    by: str | None  # the column that names them

    def leaving_out(self, name: str) -> str:
        """How a user does that."""
        return f"leave it out with --where {shlex.quote(f'{self.by}!={name}')}" if self.by else "leave it out"


def read_varieties(
    inputs: Paths,
    *,
    by: str | None,
    text_field: TextField,
    where: str | Sequence[str] = (),
    fields: Sequence[str] = (),
    seed: int,
) -> Varieties:
    given, warnings = each_path(inputs), list[str]()
    if by is None and len(given) > 1:
        corpora = _filtered([read_corpus(path, text_field=text_field) for path in given], where)
        found = {
            name: list(c.sample(MOST_BYTES // len(given), seed=seed))
            for name, c in zip(_stems(given), corpora, strict=True)
        }
    else:
        corpora = _filtered([_read_labelled(given, text_field)], where)
        records = corpora[0].sample(MOST_BYTES, seed=seed)
        by = by or _only_column(records)
        found, warnings = _by_field(records, by)
    if not 2 <= len(found) <= MOST_VARIETIES:
        cause = (
            f"--by {by} has {len(found):,} values{' after --where' * bool(where)}"
            if by
            else f"{len(found):,} inputs were given"
        )
        raise InputError(f"{cause}, and there must be 2 to {MOST_VARIETIES} varieties; choose others.")
    if sum(corpus.size for corpus in corpora) > MOST_BYTES:
        warnings.append(f"The text is larger than {MOST_BYTES // 10**6} MB, so a sample of it was read.")
    every = [document for documents in found.values() for document in documents]
    columns = {field: _columns(every, field, "--condition") for field in fields}
    kept = [
        [Document(each.text, {field: _value(each.fields, names) for field, names in columns.items()}) for each in some]
        for some in found.values()
    ]
    return Varieties(list(found), kept, [path for corpus in corpora for path in corpus.paths], warnings, by)


def _filtered(corpora: list[Corpus], where: str | Sequence[str]) -> list[Corpus]:
    """The records that meet every condition."""
    if not (tests := [_condition(each, corpora) for each in ([where] if isinstance(where, str) else where)]):
        return corpora

    def read(corpus: Corpus) -> Iterator[Document]:
        return (document for document in corpus if all(test(document) for test in tests))

    kept = [Corpus(partial(read, corpus), corpus.name, corpus.paths) for corpus in corpora]
    if empty := next((corpus for corpus in kept if not corpus.size), None):
        raise InputError(f"--where leaves no record of {empty.name}; all conditions must hold, so give fewer.")
    return kept


def _condition(typed: str, corpora: list[Corpus]) -> Callable[[Document], bool]:
    if not (parts := re.fullmatch(r"(.+?)(!?=)(.*)", typed, re.DOTALL)):
        raise InputError(f"--where {typed!r} is no condition; write FIELD=VALUE, or FIELD!=VALUE to leave out.")
    field, sign, listed = parts.groups()
    columns = _columns(chain(*corpora), field, "--where")
    known = {label_key(name): name for name in {_value(each.fields, columns) for each in chain(*corpora)}}
    names = [tidy(name) for name in ([listed] if label_key(tidy(listed)) in known else listed.split(","))]
    for name in names:
        if label_key(name) not in known:
            some = ", ".join(repr(each[:40]) for each in sorted(known.values())[:20])
            raise InputError(f"--where names {name!r}, which is the {field.strip()} of no record; choose among {some}.")
    keys = set(map(label_key, names))
    return lambda document: (label_key(_value(document.fields, columns)) in keys) == (sign == "=")


def _read_labelled(given: list[str], text_field: TextField) -> Corpus:
    """Shared tasks hand out their tables as text files."""
    paths = tuple(map(Path, given))
    if not paths or not all(path.is_file() and format_suffix(path) in ("", ".txt") for path in paths):
        return read_corpus(given, text_field=text_field)
    plain = read_corpus(given)
    if not all("\t" in line for line in islice(filter(str.strip, read_lines(paths[0])), 5)):
        return read_corpus(given, text_field=text_field)
    tables = [(str(path), partial(read_table, path, expected=text_field or "text")) for path in paths]
    return Corpus(
        lambda: (each for name, rows in tables for each in from_records(name, rows(), text_field)), plain.name, paths
    )


def _only_column(records: Corpus) -> str:
    if len(columns := {column for document in records for column in document.fields}) != 1:
        raise InputError("one input holds one variety; name a file or folder for each, or a column with --by.")
    return columns.pop()


def _stems(given: list[str]) -> list[str]:
    """Or the paths, where two stems are the same."""
    paths = [Path(name).absolute() for name in given]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("an input is named twice; name each variety once.")
    bare = (p if format_suffix(p) == p.suffix.lower() else p.with_suffix("") for p in paths)  # without .gz
    stems = [normalize("NFC", path.name if path.is_dir() else path.stem) for path in bare]
    return stems if len(set(stems)) == len(stems) else given


def _by_field(corpus: Corpus, by: str) -> tuple[dict[str, list[Document]], list[str]]:
    """In alphabetical order. Names that differ only in case or spacing are one, in its commonest spelling."""
    documents, spellings = defaultdict[str, list[Document]](list), defaultdict[str, Counter[str]](Counter)
    columns = _columns(corpus, by, f"{corpus.name}: --by")
    for document in corpus:
        name = _value(document.fields, columns)
        documents[label_key(name)].append(document)
        spellings[label_key(name)][name] += 1
    nameless = len(documents.pop("", ()))
    warnings = [f"{nameless:,} records have no {by!r}, and were left out."] * bool(nameless)
    return {spellings[key].most_common(1)[0][0]: documents[key] for key in sorted(documents)}, warnings


def _columns(documents: Iterable[Document], field: str, flag: str) -> list[str]:
    """The ways in which the records spell the field."""
    every = list(dict.fromkeys(column for document in documents for column in document.fields))
    if found := [column for column in every if column_key(column) == column_key(field)]:
        return found
    way = "choose one of " + ", ".join(repr(each[:40]) for each in every[:20]) if every else "give a table or JSONL"
    raise InputError(f"{flag} names {field!r}, which is no column beside the text; {way}.")


def _value(fields: Mapping[str, Any], columns: list[str]) -> str:
    value = next((fields[column] for column in columns if fields.get(column) is not None), "")
    return tidy(str(value))
