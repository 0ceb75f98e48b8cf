"""A file as a list of texts in which each keeps its place, even an empty one."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from pathlib import Path
from unicodedata import normalize

from lmgraft.errors import InputError
from lmgraft.files.lines import format_suffix, read_lines
from lmgraft.options import TextField
from lmgraft.text.document import raw_lines
from lmgraft.text.formats import TREEBANKS, encodable, plain_lines, read_records
from lmgraft.text.treebank import read_treebank

LARGEST_FILE = 100_000_000  # characters
LONGEST_ENTRY = 200_000


def read_entries(path: Path, text_field: TextField = None, *, paragraphs: bool = False) -> list[str]:
    """The lines of a text file, or its paragraphs; the sentences of a treebank; or the records of a table or JSON."""
    entries: list[str] = []
    size = 0
    for raw in _raw_entries(path, text_field, paragraphs):
        if len(raw) > LONGEST_ENTRY:
            raise InputError(f"{path}: text {len(entries) + 1} has over {LONGEST_ENTRY:,} characters; divide it.")
        if (size := size + len(raw) + 1) > LARGEST_FILE:
            raise InputError(f"{path} holds over {LARGEST_FILE:,} characters; use a part of it.")
        entries.append("\n".join(filter(None, map(str.strip, raw_lines(normalize("NFC", raw))))))
    if not any(entries):
        raise InputError(f"{path} is empty (no line or record holds text); give a file with text in it.")
    return entries


def without_spacing(paths: Sequence[Path], files: Sequence[list[str]]) -> list[list[str]] | None:
    """The texts of files that belong together, if each has as many. If not, their empty lines are missing texts."""
    places = [[at for at, text in enumerate(texts) if text] for texts in files]
    if len(set(map(len, places))) > 1:
        return None
    for path, own in zip(paths, places, strict=True):
        # In files that end on the same line, an empty line beside a text may be a missing text or mere spacing.
        if own != places[0] and (own[0], own[-1]) == (places[0][0], places[0][-1]):
            raise InputError(
                f"{paths[0]} and {path} have empty lines in different places, such as line "
                f"{min(set(own) ^ set(places[0])) + 1}, so the pairs are unclear; remove the pairs that lack a text."
            )
    return [list(filter(None, texts)) for texts in files]


def _raw_entries(path: Path, text_field: TextField, paragraphs: bool) -> Iterable[str]:
    suffix = format_suffix(path)
    if suffix == ".json" and (samples := _generated(path)) is not None:
        return samples
    if (records := read_records(path, text_field)) is not None:
        return (text for text, _ in records)
    if suffix in TREEBANKS:
        return (line for document in read_treebank(path) for line in document.lines())
    if paragraphs:
        return ("".join(lines) for blank, lines in groupby(plain_lines(path), str.isspace) if not blank)
    return plain_lines(path)


def _generated(path: Path) -> Iterator[str] | None:
    """The samples of `generate --json`, or the strings of an array."""
    lines = read_lines(path)
    head = list(islice(filter(str.strip, lines), 2))
    if not "".join("".join(head).split()).startswith(('{"samples":[', '["')):
        return None
    try:
        found = json.loads("".join(chain(head, lines)))
        return iter([encodable(text) for text in (found["samples"] if isinstance(found, dict) else found)])
    except (ValueError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is cut off, or is not one JSON list of strings; write it again.") from error
