"""Which columns of a table hold its texts, and which only say something about a row."""

import re
from collections.abc import Mapping, Sequence

import regex

from lmgraft.files.tables import column_key

_ABOUT_A_ROW = re.compile(
    r"(.*[ _.-])?(id|idx|index|key|ref|url|file|lang|language|split|domain|topic|category|genre|label|tag|type|class"
    r"|pos|gender|author|speaker|licen[cs]e|attribution|score|date|note|comment|example|definition|ipa|pronunciation)s?"
)
_SENTENCE_END = regex.compile(r"\p{Sentence_Terminal}\W*$")
_WORD_CLASSES = re.compile(r"(n|v|a|adj|adv|prep|pron|conj|num|noun|verb|adjective|adverb|sb|vb|[mf])\.?", re.I)


def text_columns(columns: Mapping[str, Sequence[str]]) -> list[str]:
    """From each column's first cells. More than two are left only where nothing tells the odd ones out."""
    cells = {name: [cell.strip() for cell in own if cell.strip()] for name, own in columns.items()}
    names = [name for name, own in cells.items() if regex.search(r"\p{L}", "".join(own))]
    names = [name for name in names if not _ABOUT_A_ROW.fullmatch(column_key(name)) or _is_indonesian(name, cells)]
    names = [name for name in names if not _are_labels(cells[name], 2 if names[2:] else 5)]
    names = [name for name in names if not _are_ids(cells[name])] or names
    if names[2:]:  # a name, a keyword or a rare remark, beside sentences
        sizes = {name: len("".join(cells[name]).encode()) for name in names}
        names = [name for name in names if 4 * sizes[name] > sorted(sizes.values())[-2]]
    return names


def described(columns: Mapping[str, Sequence[str]], names: Sequence[str]) -> str:
    """For a message. A column without a name goes by its first cell."""
    firsts = ((name, next(filter(None, columns[name]), "")) for name in names[:6])
    return ", ".join(f"{name} ({first[:25]!r})" if name.isdecimal() else repr(name[:40]) for name, first in firsts)


def are_word_classes(cells: Sequence[str]) -> bool:
    return len(cells) > 2 and all(map(_WORD_CLASSES.fullmatch, cells))


def _is_indonesian(name: str, cells: Mapping[str, list[str]]) -> bool:
    return column_key(name) == "id" and " " in "".join(cells[name]) and not _are_ids(cells[name])


def _are_labels(cells: list[str], repeats: int) -> bool:
    """Short sentences repeat too, in a file that gives several translations of each."""
    if (len(cells) > 2 and len(set(cells)) == 1) or are_word_classes(cells):
        return True
    return repeats * len(set(cells)) <= len(cells) and not _are_sentences(cells)


def _are_ids(cells: list[str]) -> bool:
    return sum(bool(re.search(r"\d", cell)) for cell in cells) >= 0.9 * len(cells) and not _are_sentences(cells)


def _are_sentences(cells: list[str]) -> bool:
    return 2 * sum(bool(_SENTENCE_END.search(cell[-20:])) for cell in cells) > len(cells)
