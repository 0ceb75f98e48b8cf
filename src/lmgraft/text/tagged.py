"""Sentences with a tag for each word: CoNLL columns, numbered IOB2 and CoNLL-U."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path
from statistics import mode
from unicodedata import normalize

from lmgraft.errors import InputError
from lmgraft.files.lines import format_suffix, read_lines
from lmgraft.files.tables import split_rows

MOST_WORDS, LONGEST_SENTENCE, MOST_TAGS = 10_000_000, 2_000, 2_000

_COMMENT = re.compile(r"#( [\w.:-]+){1,3} *=|# new(doc|par)\b")  # a bare # is a word in CoNLL-2000
_HEADINGS = {"id", "index", "word", "token", "form", "pos", "upos", "tag", "label", "chunk", "ner"}
_NUMBER = re.compile(r"\d+([-.]\d+)?")
_SPAN_TAG = re.compile(r"o|[bies]-.+", re.IGNORECASE)
Row = tuple[int, list[str]]  # a line's number and its cells


@dataclass(frozen=True)
class Tagged:
    words: list[str]
    tags: list[str]  # empty in a file of words alone
    pos: list[str]  # empty unless a column other than the tags' holds parts of speech

    def __len__(self) -> int:
        return len(self.words)


def read_tagged(path: Path, *, column: int | None = None, tags_needed: bool = True) -> list[Tagged]:
    """`column` counts from 1. By default the tags are UPOS, the cell after a numbered word, or else the last cell."""
    rows = list(islice(_rows(path), 2 * MOST_WORDS))
    filled = [cells for _, cells in rows if cells and not cells[0].startswith("#")]
    if not filled:
        raise InputError(f"{path} is empty; give a file with a word and its tag on each line.")
    if len(filled) > MOST_WORDS:
        raise InputError(f"{path} holds over {MOST_WORDS:,} words; use a part of it.")
    width = mode(map(len, filled))
    numbered = width > 2 and sum(bool(_NUMBER.fullmatch(cells[0])) for cells in filled) > 0.9 * len(filled)
    word, tag, pos = (1, 3, 3) if numbered and width == 10 else (1, 2, 0) if numbered else (0, width - 1, width > 1)
    if not (numbered or tags_needed) and width <= 2:
        tag = word
    tag = tag if column is None else column - 1
    if tag >= width or (tag == word and tags_needed):
        raise InputError(f"{path} has no column of tags{f' numbered {column}' * bool(column)}; it has {width} in all.")

    sentences = []
    for block in _blocks(rows, numbered):
        for number, cells in block:
            if len(cells) != width or not cells[word] or not cells[tag]:
                raise InputError(
                    f"{path}, line {number}: {sum(map(bool, cells))} cells where other lines have {width}; "
                    "give each word a line with all its columns, and part the sentences with an empty line."
                )
        if len(block) > LONGEST_SENTENCE:
            raise InputError(
                f"{path}, line {block[0][0]}: a sentence of over {LONGEST_SENTENCE:,} words; "
                "part the sentences with an empty line."
            )
        words, tags, parts = ([cells[at] for _, cells in block] for at in (word, tag, pos))
        sentences.append(Tagged(words, tags * (tag != word), parts * (pos not in (0, tag))))
    if len(sentences) > 20 and all(len(sentence.words) == 1 for sentence in sentences):
        raise InputError(f"{path} has an empty line after every word; keep only those that end a sentence.")
    return _checked_tags(path, sentences)


def read_training_tags(path: Path, column: int | None = None) -> list[Tagged]:
    sentences = read_tagged(path, column=column)
    if len(sentences) < 2:
        raise InputError(f"{path} holds one sentence, and training needs several; part them with an empty line.")
    if len(tags := {tag for sentence in sentences for tag in sentence.tags}) < 2:
        raise InputError(f"{path} gives every word the tag {tags.pop()!r}; use a file or a column with several.")
    return sentences


def unshared_tags(name: str, test: list[Tagged], known: list[str]) -> list[str]:
    """A warning, if many of a test file's tags were never taught."""
    taught, tags = set(known), [tag for sentence in test for tag in sentence.tags]
    if len(new := [tag for tag in tags if tag not in taught]) <= 0.05 * len(tags):
        return []
    return [f"{len(new) / len(tags):.0%} of the tags in {name}, such as {new[0]!r}, are not in the training file."]


def _checked_tags(path: Path, sentences: list[Tagged]) -> list[Tagged]:
    tags = {tag for sentence in sentences for tag in sentence.tags}
    if len(tags) > MOST_TAGS:
        raise InputError(f"{path} has {len(tags):,} different tags; name the column of tags with --column.")
    if not sentences:
        raise InputError(f"{path} holds no sentence; give a file with a word and its tag on each line.")
    if not marks_spans(tags):
        return sentences
    return [Tagged(each.words, [tag.upper() for tag in each.tags], each.pos) for each in sentences]


def marks_spans(tags: set[str]) -> bool:
    """Whether the tags are those of IOB or IOBES, and not one class a word."""
    return all(_SPAN_TAG.fullmatch(tag) for tag in tags)


def _rows(path: Path) -> Iterator[Row]:
    """An empty line has no cells."""
    lines = (normalize("NFC", line) for line in read_lines(path))
    head = list(islice(filter(str.strip, read_lines(path)), 200))
    found = [each for each in "\t;," if sum(each in line for line in head) > len(head) / 2]
    rows: Iterator[Row]
    if found and (found[0] != "\t" or format_suffix(path) in (".csv", ".tsv")):
        rows = split_rows(path, lines, found[0])
    else:
        rows = ((number, line.split("\t" if found else None)) for number, line in enumerate(lines, 1))
    for number, raw in rows:
        cells = [cell.strip() for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        heading = number < 20 and len({cell.casefold() for cell in cells} & _HEADINGS) >= max(2, len(cells) - 1)
        if not (heading or cells[:1] == ["-DOCSTART-"] or _COMMENT.match(" ".join(cells))):
            yield number, cells


def _blocks(rows: list[Row], numbered: bool) -> Iterator[list[Row]]:
    for filled, group in groupby(rows, lambda row: bool(row[1])):
        # CoNLL-U also has lines for comments, for tokens of several words (1-2) and for words left unsaid (1.1).
        block = [row for row in group if filled and not (numbered and re.fullmatch(r"#.*|\d+[-.]\d+", row[1][0]))]
        if block:
            yield block
