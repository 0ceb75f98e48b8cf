"""A PDF's lines as paragraphs, without running heads, page numbers and the hyphens of line ends."""

import logging
import re
from collections import Counter
from contextlib import suppress
from ctypes import c_float
from dataclasses import replace
from itertools import compress, pairwise
from statistics import median_low
from typing import Any

import regex

from lmgraft.errors import InputError
from lmgraft.jobs.preparing.documents import Parts
from lmgraft.jobs.preparing.formats.glyphs import NEEDS_GLYPHS, Row, glyph_rows
from lmgraft.jobs.preparing.formats.wrapping import SENTENCE_END, joined
from lmgraft.text.words import spaced

_HYPHEN = "\ufffe"  # PDFium's mark for one at a line's end
_LINE = re.compile(rf"[^\s](?:[^\r\n{_HYPHEN}]*(?:{_HYPHEN}|\S))?")
_SPLIT_WORD = regex.compile(rf"\b(\w+){_HYPHEN} ?(\w*)")
_OPEN_WORD = regex.compile(r"(?<=[\p{L}\p{M}])[-‐\xad]$")
_COMPOUND = regex.compile(r"\b(?=(\w+-\w+))")
_NUMBER = re.compile(r"\W*(?:\d+|[ivxlc]+)\W*")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]{3}")
_NO_LETTER = regex.compile(r"[\p{Cc}\p{Co}--\t](?:(?<=[\p{L}\p{M}].)|(?<=.{2})(?=\p{L}))", regex.V1)  # a bullet is none
_SHAPED = re.compile("[\u0590-\u109f\u1780-\u17ff]")
_IMPOSSIBLE = regex.compile(
    r"(?<![\p{L}\p{M}\p{Cf}])[\p{InSC=Vowel_Dependent}&&\p{M}]"  # a vowel sign in the order of drawing
    r"|([\p{InSC=Vowel_Dependent}&&\p{M}])\1|[\u0900-\u0dff&&\p{InSC=Vowel_Dependent}][िিਿિ]|\p{InSC=Virama}[िিਿિ]"
    r"|\b[ךםןףץة]\p{L}"  # a word that is stored backwards
    r"|[\u0590-\u109f\u1780-\u17ff]\ufffd",
    regex.V1,
)
_CHARACTERS_A_FAULT = 1_000
_TRIED, _LATIN_FONT = 50, 32  # objects of a page; a font's flag
_OCR = "run OCR on it first, as with OCRmyPDF"
_NEIGHBOURS = 4  # lines on either side that show how wide the column is


def pdf_parts(name: str, content: bytes) -> Parts:
    import pypdfium2

    parts = Parts()
    with pypdfium2.PdfDocument(content) as document:
        pages, doubted, scanned = [], [], 0
        for number, page in enumerate(document):
            pages.append(rows := _rows(page.get_textpage()))
            if any(NEEDS_GLYPHS.search(row.text) for row in rows) or _lacks_a_font(page):
                doubted.append(number)
            elif not rows:
                scanned += next(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]), None) is not None
    pages = [[_marked(row) for row in page if row.text] for page in _from_glyphs(content, pages, doubted)]
    if not any(pages):
        raise InputError(f"{name} is a scan without text; {_OCR}.")
    if scanned:
        parts.unread.append(f"{name} has pages that are pictures without text ({scanned:,} of {len(pages):,}); {_OCR}.")
    marks = [{line: _marks(line, number) for line in _margin(page)} for number, page in enumerate(pages)]
    seen = Counter(mark for page in marks for mark in set().union(*page.values()))
    often = 2 if len(pages) < 6 else 3
    heads = [
        [line for line, own in page.items() if max(map(seen.__getitem__, own)) >= often or _NUMBER.fullmatch(line.text)]
        for page in marks
    ]
    body = [line for page, own in zip(pages, heads, strict=True) for line in page if line not in own]
    parts.lines = _whole_words(_paragraphs(body))
    parts.set_apart("boilerplate", (line.text for own in heads for line in own))
    if garbled := _garbled(parts.lines):
        parts.drop("damaged", garbled)
        parts.unread.append(f"{name} has a font that stores wrong letters, so its text is dropped; {_OCR} --force-ocr.")
    return parts


def _lacks_a_font(page: Any) -> bool:
    """PDFium skips text that it cannot draw, as that in a Chinese font which neither the file nor the machine has."""
    from pypdfium2 import raw

    count, box = raw.FPDFPage_CountObjects(page), [c_float() for _ in range(4)]
    for each in (raw.FPDFPage_GetObject(page, at) for at in range(0, count, count // _TRIED + 1)):
        if raw.FPDFPageObj_GetBounds(each, *box) and box[2].value - box[0].value < 0.01:
            font = raw.FPDFTextObj_GetFont(each)
            if font and not raw.FPDFFont_GetIsEmbedded(font) and not raw.FPDFFont_GetFlags(font) & _LATIN_FONT:
                return True
    return False


def _from_glyphs(content: bytes, pages: list[list[Row]], doubted: list[int]) -> list[list[Row]]:
    """Read again the pages that PDFium reads wrongly."""
    if not doubted:
        return pages
    import playa

    logging.getLogger("playa").setLevel(logging.CRITICAL)  # it remarks on every oddity of a file
    again = {}
    with suppress(Exception), playa.parse(content, space="default") as document:  # it cannot open all that PDFium can
        for number in doubted:
            again[number] = glyph_rows(document.pages[number])
    for number in doubted:
        rows = again.get(number, [])
        if 2 * _letters(rows) < _letters(pages[number]):
            rows = [replace(row, text=NEEDS_GLYPHS.sub("\\g<0>\ufffd", row.text)) for row in pages[number]]
        pages[number] = rows
    return pages


def _letters(rows: list[Row]) -> int:
    return sum(sum(map(str.isalpha, row.text)) for row in rows)


def _marked(row: Row) -> Row:
    """With the marks for a split word, and for a glyph that the font gives no letter for."""
    text = _OPEN_WORD.sub(_HYPHEN, row.text) if row.text[-1] in "-‐\xad" else row.text
    text = text if text.isprintable() else _NO_LETTER.sub("\ufffd", text)
    return row if text is row.text else replace(row, text=text)


def _garbled(paragraphs: list[str]) -> list[bool] | None:
    """If many words cannot have been spelt so, the others in their script cannot be trusted either."""
    shaped = [bool(_SHAPED.search(each)) for each in paragraphs]
    text = " ".join(compress(paragraphs, shaped))
    return shaped if len(_IMPOSSIBLE.findall(text)) > max(len(text) / _CHARACTERS_A_FAULT, 1) else None


def _rows(page: Any) -> list[Row]:
    text, last, lines = page.get_text_range(), page.count_chars() - 1, []
    for found in _LINE.finditer(text):
        left, bottom, _, top = page.get_charbox(min(found.start(), last), loose=True)
        end_left, _, right, _ = page.get_charbox(min(found.end() - 1, last), loose=True)
        lines.append(Row(found[0], min(left, end_left), max(right, left), bottom, max(top - bottom, 1)))
    return lines


def _margin(page: list[Row]) -> list[Row]:
    by_height = sorted(page, key=lambda line: line.bottom)
    return by_height[:2] + by_height[2:][-2:]


def _marks(line: Row, page: int) -> set[tuple[str | int, int]]:
    """What a running head shares with others at its height: its words, or a number that keeps step with the pages."""
    numbers = [int(number) - page for number in re.findall(r"^\d{1,4}\b|\b\d{1,4}$", line.text)]
    shared: list[str | int] = [re.sub(r"[\d\s]+", "", line.text), *numbers]
    return {(each, round(line.bottom / 4)) for each in shared}


def _room(line: Row, near: list[Row]) -> float:
    """What is left of the column at the line's end."""
    column = [other for other in near if other.left < line.right and line.left < other.right] or [line]
    if _RIGHT_TO_LEFT.search(line.text):
        return line.left - min(other.left for other in column)
    return max(other.right for other in column) - line.right


def _paragraphs(lines: list[Row]) -> list[str]:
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
        is_apart = (
            steps[at] > 1.25 * max(min(leading, 2.5 * above.height), above.height)
            or not 0.8 < above.height / below.height < 1.25
        )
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
