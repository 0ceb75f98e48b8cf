"""Sentences with a tag for each word: CoNLL columns, numbered IOB2 and CoNLL-U."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import mode
from unicodedata import normalize

from lmgraft.errors import InputError
from lmgraft.files.lines import more_than, read_lines
from lmgraft.files.tables import column_key, split_line

MOST_WORDS, LONGEST_SENTENCE, MOST_TAGS = 10_000_000, 2_000, 2_000

_COMMENT = re.compile(r"#( [\w.:-]+){1,3} *=|# new(doc|par)\b")  # a bare # is a word in CoNLL-2000
_HEADING = re.compile(
    r"(?P<word>(word|token|form)s?)|(?P<pos>u?pos([ _]tags?)?)|(?P<tag>(tag|label)s?|(chunk|ner|iob|bio)([ _]tags?)?)"
    r"|(?P<sentence>sent(ence)?([ _]?(#|id|idx|no|number))?)|(?P<index>id|index)"
)
_TITLE_ROWS = 20
_NUMBER = re.compile(r"\d+([-.]\d+)?")
_NO_WORD = re.compile(r"#.*|\d+[-.]\d+")  # in CoNLL-U: a comment, a token of several words, a word left unsaid
_SPAN_TAG = re.compile(r"o|[bieslu]-.+", re.IGNORECASE)
Row = tuple[int, list[str]]  # a line's number and its cells


@dataclass(frozen=True)
class Tagged:
    words: list[str]
    tags: list[str]  # empty in a file of words alone
    pos: list[str]  # empty unless a column other than the tags' holds parts of speech

    def __len__(self) -> int:
        return len(self.words)


def read_tagged(
    path: Path, *, column: int | None = None, tags_needed: bool = True, most_words: int = MOST_WORDS
) -> list[Tagged]:
    """`column` counts from 1. Else the tags are a header's, UPOS, the cell after a numbered word, or the last cell."""
    if more_than(most_words, _filled_lines(path)):
        raise InputError(f"{path} holds over {most_words:,} words; use a part of it.")
    named, rows = _under_header(list(_rows(path)))
    filled = [cells for _, cells in rows if cells and not cells[0].startswith("#")]
    if not filled:
        raise InputError(f"{path} is empty; give a file with a word and its tag on each line.")
    width = mode(map(len, filled))
    numbered = width > 2 and sum(bool(_NUMBER.fullmatch(cells[0])) for cells in filled) > 0.9 * len(filled)
    word, tag, pos = _columns(width, numbered, named)
    if not (numbered or tags_needed) and width <= 2:
        tag = word
    tag = tag if column is None else column - 1
    if tag >= width or (tag == word and tags_needed):
        raise InputError(f"{path} has no column of tags{f' numbered {column}' * bool(column)}; it has {width} in all.")

    sentences = []
    for block in _blocks(rows, numbered, named.get("sentence")):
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
        sentences.append(Tagged(words, tags * (tag != word), parts * (pos not in (word, tag))))
    if len(sentences) > 20 and all(len(sentence.words) == 1 for sentence in sentences):
        raise InputError(f"{path} has an empty line after every word; keep only those that end a sentence.")
    tags_used = {each for sentence in sentences for each in sentence.tags}
    # One stray tag would make a file of spans pass for one of word classes, and its F1 for a mere accuracy.
    strays = {each for each in tags_used if not _SPAN_TAG.fullmatch(each)}
    if 0 < len(strays) < len(tags_used - strays - {"O", "o"}):
        number, cells = next(row for block in _blocks(rows, numbered, None) for row in block if row[1][tag] in strays)
        raise InputError(
            f"{path}, line {number}: {cells[tag][:40]!r} stands among tags of spans; "
            "write it like B-PER or as the letter O, or remove the line if it is a title."
        )
    return _checked_tags(path, sentences, tags_used)


def read_training_tags(path: Path, column: int | None = None, *, most_words: int = MOST_WORDS) -> list[Tagged]:
    sentences = read_tagged(path, column=column, most_words=most_words)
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


def _checked_tags(path: Path, sentences: list[Tagged], tags: set[str]) -> list[Tagged]:
    if len(tags) > MOST_TAGS:
        raise InputError(f"{path} has {len(tags):,} different tags; name the column of tags with --column.")
    if not sentences:
        raise InputError(f"{path} holds no sentence; give a file with a word and its tag on each line.")
    if not marks_spans(tags):
        if tags and all(marks_spans(set(sentence.words)) for sentence in sentences):
            raise InputError(
                f"{path} has tags where its words should be; put the words first, or add a header: tag word"
            )
        return sentences
    return [Tagged(each.words, [tag.upper() for tag in each.tags], each.pos) for each in sentences]


def marks_spans(tags: set[str]) -> bool:
    """Whether the tags are those of IOB, IOBES or BILOU, and not one class a word."""
    return all(_SPAN_TAG.fullmatch(tag) for tag in tags)


def _filled_lines(path: Path) -> Iterator[str]:
    return (line for line in read_lines(path) if line[0] != "#" and line.strip(" \t;,\n"))


def _rows(path: Path) -> Iterator[Row]:
    """An empty line has no cells."""
    head = list(islice(_filled_lines(path), 200))
    separator = next((each for each in "\t;," if sum(each in line for line in head) > len(head) / 2), None)
    for number, line in enumerate(read_lines(path), 1):
        cells = split_line(normalize("NFC", line), separator)
        while cells and not cells[-1]:
            cells.pop()
        if not (cells[:1] == ["-DOCSTART-"] or _COMMENT.match(" ".join(cells))):
            yield number, cells


def _under_header(rows: list[Row]) -> tuple[dict[str, int], list[Row]]:
    """The columns that a header names, and the rows below it. Of two columns of tags, the last counts."""
    for at, (_, header) in enumerate(rows[:_TITLE_ROWS]):
        names = (_HEADING.fullmatch(column_key(cell)) for cell in header)
        named = {str(name.lastgroup): column for column, name in enumerate(names) if name}
        if len(named) > 1 and not any(map(str.isdecimal, header)):
            # Tables joined end to end repeat their header. A row with nothing but a note is an empty one.
            below = (
                (number, cells + [""] * (len(header) - len(cells)))
                for number, cells in rows[at + 1 :]
                if cells != header
            )
            read = [named.get("word", 0), *named.values()]
            return named, [(number, cells if any(cells[each] for each in read) else []) for number, cells in below]
    return {}, rows


def _columns(width: int, numbered: bool, named: dict[str, int]) -> tuple[int, int, int]:
    """Of the word, the tag and the part of speech. One that is missing has the word's."""
    if numbered:
        word, tag, pos = (1, 3, 3) if width == 10 else (1, 2, 1)
    else:
        word, tag, pos = 0, width - 1, min(1, width - 1)
    if "word" not in named:
        return word, tag, pos
    word = named["word"]
    pos = named.get("pos", word or pos)
    return word, named.get("tag", tag if tag > word else pos), pos


def _blocks(rows: list[Row], numbered: bool, sentence: int | None) -> Iterator[list[Row]]:
    """A sentence ends at an empty line, or where the column `sentence` names another."""
    block: list[Row] = []
    last = ""
    for number, cells in rows:
        name = last if sentence is None or not cells else cells[sentence] or last
        if block and (not cells or name != last):
            yield block
            block = []
        last = name
        if cells and not (numbered and sentence != 0 and _NO_WORD.fullmatch(cells[0])):
            block.append((number, cells))
    if block:
        yield block
