"""The words of a corpus, a word list or a dictionary, with their counts."""

from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile, islice
from pathlib import Path
from unicodedata import normalize

import regex

from lmgraft.errors import InputError
from lmgraft.files.lines import format_suffix
from lmgraft.jobs.spelling.letters import LONGEST_WORD, NO_PROSE, WORD
from lmgraft.options import TextField
from lmgraft.text.corpus import Paths, each_path, read_corpus
from lmgraft.text.formats import TREEBANKS, plain_lines
from lmgraft.text.markup import starts_as_json
from lmgraft.text.words import spaced
from lmgraft.vectors.dictionary import read_dictionary

MOST_WORDS = 500_000  # the commonest are kept

_GROUPED = r"(?P<grouped>[1-9]\d{0,2}(?:[,.\u00a0\u202f' ]\d{3}){1,4})(?:[.,]00?)?"
_COUNT = rf'"?(?:{_GROUPED}|(?P<plain>\d{{1,15}}(?:[.,]\d+)?(?:[Ee][-+]?0?\d)?))"?'
_ENTRY = r"(?P<word>[^\t;,|]*\p{L}[^\t;,|]*?)"
_COUNTED = regex.compile(
    rf"(?:\d+\s*[\t;,|])?{_ENTRY}\s*[\t;,| ]\s*{_COUNT}\s*(?:[\t;,|].*)?|{_COUNT}\s*[\t;,| ]{_ENTRY}"
)
_HEADER = regex.compile(r'(?i)"?(?:words?|word ?list|form|token|text)"?')
_PAIRED = regex.compile(r"\w.*?(?:[\t;|]|,(?! )| [-–—=→] |: ).*?\w|^\W*\w\S* +\w\S*(?<![.!?])$")


def read_words(paths: Paths, text_field: TextField = None) -> tuple[Counter[str], list[str]]:
    """Each word as it is written, and warnings."""
    counts, dictionaries, warnings = Counter[str](), [], []
    if not (names := list(dict.fromkeys(each_path(paths)))):
        raise InputError("--words is missing; name a corpus, a word list or a dictionary.")
    for name in names:
        kind = _kind(Path(name), text_field)
        if kind == "dictionary":
            dictionaries.append(name)
        elif kind == "corpus":
            for document in read_corpus(name, text_field=text_field):
                counts.update(_words(document.text))
        else:
            for entry, count in _entries(Path(name), counted=kind == "counts"):
                counts.update(dict.fromkeys(_words(entry), count))
    for name in dictionaries:
        sides = [set(_words("\n".join(side))) for side in zip(*read_dictionary(Path(name)), strict=True)]
        known = [len(side & counts.keys()) for side in sides]
        if known[0] == known[1]:
            warnings.append(f"{name} is read as a dictionary, and only the words of its second column are taken.")
        counts.update(sides[known[0] <= known[1]])
    if not counts:
        raise InputError(f"{', '.join(names)} holds no words; give a corpus, a word list or a dictionary.")
    if len(counts) > MOST_WORDS:
        warnings.append(f"of {len(counts):,} words, the {MOST_WORDS:,} commonest are taken.")
    return Counter(dict(sorted(counts.items(), key=lambda each: (-each[1], each[0]))[:MOST_WORDS])), warnings


def _kind(path: Path, text_field: TextField) -> str:
    suffix = format_suffix(path)
    if text_field or not path.is_file() or suffix in (".json", ".jsonl", ".ndjson", ".parquet", *TREEBANKS):
        return "corpus"
    head = list(islice(_lines(path), 500))
    if starts_as_json("\n".join(head)[:20_000]) or 2 * sum(len(line.split()) > 6 for line in head) >= len(head):
        return "corpus"
    for kind, fits in (("counts", _COUNTED.fullmatch), ("dictionary", _PAIRED.search)):
        if sum(bool(fits(line)) for line in head if len(line) < 500) > 0.6 * len(head):
            return kind
    return "list"


def _lines(path: Path) -> Iterator[str]:
    lines = (normalize("NFC", line).strip(" \t\n;,\ufeff") for line in plain_lines(path))
    return (line for line in lines if line and line[0] != "#")


def _entries(path: Path, *, counted: bool) -> list[tuple[str, int]]:
    """What stands above the first count is a title or a header. Hunspell's flags follow a slash."""
    entries = []
    for line in dropwhile(_HEADER.fullmatch, _lines(path)):
        if counted and len(line) < 500 and (found := _COUNTED.fullmatch(line)):
            count = float(
                found["plain"].replace(",", ".") if found["plain"] else regex.sub(r"\D", "", found["grouped"])
            )
            entries.append((found["word"], max(1, round(count))))
        elif not counted:
            entries.append((line.partition("/")[0] if format_suffix(path) == ".dic" else line, 1))
        elif entries:
            entries.append((regex.split(r"[\t;,|]", line)[0], 1))
    has_total = counted and len(entries) > 3 and 2 * entries[-1][1] == sum(count for _, count in entries)
    return entries[: len(entries) - has_total]


def _words(text: str) -> list[str]:
    prose = " ".join(chunk for chunk in spaced(text).split() if chunk.isalpha() or not NO_PROSE.search(chunk))
    return [word for word in WORD.findall(prose) if len(word) <= LONGEST_WORD]
