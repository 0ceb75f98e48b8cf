"""A PDF's lines as paragraphs, without running heads, page numbers and the hyphens of line ends."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low
from typing import Any

import regex

from lmgraft.errors import InputError
from lmgraft.jobs.preparing.formats.wrapping import SENTENCE_END, joined
from lmgraft.text.words import spaced

_HYPHEN = "\ufffe"  # PDFium's mark for one at a line's end
_LINE = re.compile(rf"[^\s](?:[^\r\n{_HYPHEN}]*(?:{_HYPHEN}|\S))?")
_SPLIT_WORD = regex.compile(rf"\b(\w+){_HYPHEN} ?(\w*)")
_OPEN_WORD = regex.compile(r"(?<=[\p{L}\p{M}])[-‐\xad]$")
_COMPOUND = regex.compile(r"\b(?=(\w+-\w+))")
_NUMBER = re.compile(r"\W*(?:\d+|[ivxlc]+)\W*")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]{3}")
_NEIGHBOURS = 4  # lines on either side that show how wide the column is


@dataclass(frozen=True)
class _Line:
    text: str
    left: float
    right: float
    bottom: float
    height: float


def pdf_lines(name: str, content: bytes) -> tuple[list[str], list[str]]:
    """The paragraphs, and the running heads and page numbers."""
    import pypdfium2

    with pypdfium2.PdfDocument(content) as document:
        pages = [_lines(page.get_textpage()) for page in document]
    if not any(pages):
        raise InputError(f"{name} is a scan without text; run OCR on it first, as with OCRmyPDF.")
    marks = [{line: _marks(line, number) for line in _margin(page)} for number, page in enumerate(pages)]
    seen = Counter(mark for page in marks for mark in set().union(*page.values()))
    often = 2 if len(pages) < 6 else 3
    heads = [
        [line for line, own in page.items() if max(map(seen.__getitem__, own)) >= often or _NUMBER.fullmatch(line.text)]
        for page in marks
    ]
    body = [line for page, own in zip(pages, heads, strict=True) for line in page if line not in own]
    return _whole_words(_paragraphs(body)), [line.text for own in heads for line in own]


def _lines(page: Any) -> list[_Line]:
    text, last, lines = page.get_text_range(), page.count_chars() - 1, []
    for found in _LINE.finditer(text):
        left, bottom, _, top = page.get_charbox(min(found.start(), last), loose=True)
        end_left, _, right, _ = page.get_charbox(min(found.end() - 1, last), loose=True)
        text_of_line = _OPEN_WORD.sub(_HYPHEN, found[0])  # PDFium leaves the one at a page's end unmarked
        lines.append(_Line(text_of_line, min(left, end_left), max(right, left), bottom, max(top - bottom, 1)))
    return lines


def _margin(page: list[_Line]) -> list[_Line]:
    by_height = sorted(page, key=lambda line: line.bottom)
    return by_height[:2] + by_height[2:][-2:]


def _marks(line: _Line, page: int) -> set[tuple[str | int, int]]:
    """What a running head shares with others at its height: its words, or a number that keeps step with the pages."""
    numbers = [int(number) - page for number in re.findall(r"^\d{1,4}\b|\b\d{1,4}$", line.text)]
    shared: list[str | int] = [re.sub(r"[\d\s]+", "", line.text), *numbers]
    return {(each, round(line.bottom / 4)) for each in shared}


def _room(line: _Line, near: list[_Line]) -> float:
    """What is left of the column at the line's end."""
    column = [other for other in near if other.left < line.right and line.left < other.right] or [line]
    if _RIGHT_TO_LEFT.search(line.text):
        return line.left - min(other.left for other in column)
    return max(other.right for other in column) - line.right


def _paragraphs(lines: list[_Line]) -> list[str]:
    steps = [above.bottom - below.bottom for above, below in pairwise(lines)]
    usual = [step for step, line in zip(steps, lines, strict=False) if step > line.height / 2]
    leading = sorted(usual)[len(usual) // 4] if usual else 0
    paragraphs = [line.text for line in lines[:1]]
    for at, (above, below) in enumerate(pairwise(lines)):
        near = lines[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS + 1]
        next_word = (len(spaced(below.text[:40]).split()[0]) + 1) * (below.right - below.left) / len(below.text)
        is_over = bool(SENTENCE_END.search(above.text))
        turns = steps[at] < above.height / 2  # to a new page or column, where no gap can show a paragraph's end
        is_short = _room(above, near) > (next_word if is_over and turns else 1.5 * next_word + 3 * above.height)
        is_apart = steps[at] > 1.25 * max(leading, above.height) or not 0.8 < above.height / below.height < 1.25
        indent = below.left - median_low(line.left for line in near)
        is_indented = below.height / 2 < indent < 4 * below.height and is_over
        if above.text[-1] != _HYPHEN and (is_short or is_apart or is_indented or below.text[0] in "•▪◦"):
            paragraphs.append(below.text)
        else:
            paragraphs[-1] = joined(paragraphs[-1], below.text)
    return paragraphs


def _whole_words(paragraphs: list[str]) -> list[str]:
    """A hyphen stays where the document has the word with it elsewhere, or before a capital or a digit."""
    compounds = {word.casefold() for each in paragraphs if "-" in each for word in _COMPOUND.findall(each)}

    def mended(split: "regex.Match[str]") -> str:
        is_own = f"{split[1]}-{split[2]}".casefold() in compounds or not split[2][:1].isalpha() or split[2].istitle()
        return split[1] + "-" * is_own + split[2]

    return [_SPLIT_WORD.sub(mended, each).replace(_HYPHEN, "-") if _HYPHEN in each else each for each in paragraphs]
