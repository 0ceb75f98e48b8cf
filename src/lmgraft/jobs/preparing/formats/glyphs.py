"""The rows of a PDF's page, built from its glyphs and their places.

PDFium is quick, but it reverses right-to-left words, loses the space after a combining mark, and leaves an accent
beside the letter that it was drawn over. PLAYA gives each glyph as the file has it, with the text that it stands for.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any
from unicodedata import bidirectional, category, normalize

_ACCENTS = dict(
    zip(
        "´`ˆ^˜~¨ˇ˘˙˚˝¯¸˛",
        "\u0301\u0300\u0302\u0302\u0303\u0303\u0308\u030c\u0306\u0307\u030a\u030b\u0304\u0327\u0328",
        strict=True,
    )
)
NEEDS_GLYPHS = re.compile(r"[\u0590-\u109f\u1780-\u17ff\ufb1d-\ufdff\ufe70-\ufefc]|[´`ˆ˜¨ˇ˘˙˚˝¯¸˛] ?[^\W\d_]")

_SPACE = 0.16  # of the font's size; a wider gap parts two words
_SHAPED = re.compile("[\ufb1d-\ufdf9\ufe70-\ufefc]")  # a letter's form in its place in the word
_CLASSES = {"R": "R", "AL": "R", "L": "L", "EN": "1", "AN": "1", "CS": ",", "ES": "-", "ET": "%"}
# Words of a script that runs from the left, with what stands between them; or a number.
_FROM_THE_LEFT = re.compile(r"(?:1+(?:[,-]1+)*)?L(?:[^R()]*[L1]|[^R()]*\([^R()]*[L1]\))*|%*1+(?:[,-]1+)*%*")
_FROM_THE_RIGHT = re.compile(r"(?:1[1,]* )*R(?:[^L]*R)?")
_PAIRS = (("(", ")"), ("[", "]"), ("{", "}"), ("«", "»"))


@dataclass(frozen=True)
class Row:
    text: str
    left: float
    right: float
    bottom: float
    height: float


@dataclass(slots=True)
class _Cluster:
    """A letter with its marks, or the glyphs of one syllable."""

    text: str
    left: float
    right: float
    baseline: float
    size: float

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def is_mark(self) -> bool:
        return self.right - self.left < self.size / 100 or all(category(each) == "Mn" for each in self.text)


def glyph_rows(page: Any) -> list[Row]:
    rows: list[list[_Cluster]] = []
    last = None
    for cluster in _clusters(page):
        if last is None or (
            not cluster.is_mark and abs(cluster.baseline - last.baseline) > 0.6 * max(cluster.size, last.size)
        ):
            rows.append([])
            last = cluster
        rows[-1].append(cluster)
    placed = [row for row in map(_left_to_right, rows) if row]
    kinds = ["".join(_kind(cluster.text) for cluster in row) for row in placed]
    leaning = sum(each.count("R") - each.count("L") for each in kinds)
    texts = [_in_reading_order(row, own, leaning) for row, own in zip(placed, kinds, strict=True)]
    texts = _facing_inwards(texts, ["R" in each for each in kinds])
    return [_row(text, row) for text, row in zip(texts, placed, strict=True)]


def _clusters(page: Any) -> list[_Cluster]:
    """In the order of drawing. A span's ActualText stands for all of its glyphs."""
    from playa.utils import decode_text

    clusters: list[_Cluster] = []
    last: _Cluster | None = None
    for _, runs in groupby(page.texts, lambda run: id(_span(run) or run)):
        span, glyphs = None, []
        for run in runs:
            span, size = _span(run), run.size or 1
            *_, up_x, up_y, _, _ = run.matrix
            sine, cosine = (each / (math.hypot(up_x, up_y) or 1) for each in (up_x, up_y))  # the text may be turned
            for glyph in run:
                (x, y), (dx, dy) = glyph.origin, glyph.displacement
                start, width = x * cosine - y * sine, dx * cosine - dy * sine
                ends = (start, start + width) if width > 0 else (start + width, start)
                glyphs.append(_Cluster(_letters(glyph), *ends, x * sine + y * cosine, size))
        if span and glyphs:
            bases = [each for each in glyphs if each.right > each.left] or glyphs
            left, right = min(each.left for each in bases), max(each.right for each in bases)
            glyphs = [_Cluster(decode_text(span.props["ActualText"]), left, right, bases[0].baseline, size)]
        for each in glyphs:
            # Without spans, the first glyph of a syllable has all its letters. Thai's ำ is two glyphs as well.
            if each.text == "\ufffd" and last and (len(last.text) > 1 or last.text == "ำ"):
                last.right = max(last.right, each.right) if each.right > each.left else last.right
            elif each.text:
                clusters.append(each)
                last = None if span else each
    return clusters


def _letters(glyph: Any) -> str:
    """For a glyph that a font's table leaves out, PLAYA gives the character of the same number."""
    table = glyph.font.tounicode if glyph.text == chr(glyph.cid) and hasattr(glyph.font, "cmap") else None  # of 2 bytes
    if table and table.bytes2unicode:
        return table.bytes2unicode.get(glyph.cid.to_bytes(2), "\ufffd")
    return glyph.text or "\ufffd"


def _span(run: Any) -> Any:
    return next((each for each in run.mcstack if isinstance(each.props.get("ActualText"), bytes)), None)


def _left_to_right(drawn: list[_Cluster]) -> list[_Cluster]:
    """With the marks on their letters, and a cluster for each space."""
    bases = [each for each in drawn if not each.is_mark and not each.text.isspace()]
    if not bases:
        return []
    # Where right-to-left text is drawn from the left, a mark comes before its letter.
    is_reversed = 2 * sum(a.left < b.left for a, b in pairwise(bases)) > len(bases) - 1
    at = -1
    for each in drawn:
        if at + 1 < len(bases) and each is bases[at + 1]:
            at += 1
        elif not each.text.isspace():
            leads = is_reversed and "\u0590" <= each.text[0] <= "\u08ff"
            base = bases[min(max(at + leads, 0), len(bases) - 1)]
            base.text += each.text
            if each.right - each.left > each.size / 100 and abs(each.baseline - base.baseline) < each.size / 2:
                base.left, base.right = min(base.left, each.left), max(base.right, each.right)
    spaces = [each for each in drawn if each.text.isspace() and not each.is_mark]
    row, edge = list[_Cluster](), math.inf
    for each in _accented(sorted(bases + spaces, key=lambda each: each.middle)):
        if each.left - edge > _SPACE * each.size:
            row.append(_Cluster(" ", edge, each.left, each.baseline, each.size))
        edge = max(edge, each.right) if row else each.right
        row.append(each)
    return row


def _accented(row: list[_Cluster]) -> Iterator[_Cluster]:
    """TeX draws an accent over its letter. One that stands between letters is an apostrophe."""
    for at, accent in enumerate(row):
        if accent.text in _ACCENTS:
            near = row[max(at - 2, 0) : at + 3]
            if below := [
                each
                for each in near
                if category(each.text[:1] or " ") in ("Ll", "Lu") and each.left < accent.middle < each.right
            ]:
                below[0].text = below[0].text.replace("ı", "i").replace("ȷ", "j") + _ACCENTS[accent.text]
                accent.text = ""
    return (each for each in row if each.text)


def _kind(text: str) -> str:
    return "(" if text in "([" else ")" if text in ")]" else _CLASSES.get(bidirectional(text[0]), " ")


def _in_reading_order(row: list[_Cluster], kinds: str, leaning: int) -> str:
    """Undoing Unicode's bidirectional algorithm. A row in two scripts runs as most of its page does."""
    texts = [each.text for each in row]
    if "R" in kinds:
        is_from_the_right = leaning > 0 or "L" not in kinds
        for start, end in (
            [(0, len(row))] if is_from_the_right else (run.span() for run in _FROM_THE_RIGHT.finditer(kinds))
        ):
            for inner in _FROM_THE_LEFT.finditer(kinds, start, end):
                texts[inner.start() : inner.end()] = texts[inner.start() : inner.end()][::-1]
            texts[start:end] = texts[start:end][::-1]
    return _SHAPED.sub(lambda found: normalize("NFKC", found[0]).strip(), "".join(texts))


def _facing_inwards(texts: list[str], is_mirrored: list[bool]) -> list[str]:
    """Among right-to-left words, some programs store the bracket that is meant, and some the one that is seen."""
    mirrored = "\n".join(text for text, chosen in zip(texts, is_mirrored, strict=True) if chosen)
    table: dict[int, str] = {}
    for opening, closing in _PAIRS:
        if _opens(mirrored, closing) - _opens(mirrored, opening) > 0:
            table |= {ord(opening): closing, ord(closing): opening}
    return [text.translate(table) if chosen else text for text, chosen in zip(texts, is_mirrored, strict=True)]


def _opens(text: str, bracket: str) -> int:
    """How much more often it stands before a word than after one."""
    mark = re.escape(bracket)
    return len(re.findall(rf"(?<!\S){mark}\w", text)) - len(re.findall(rf"\w{mark}(?!\w)", text))


def _row(text: str, clusters: list[_Cluster]) -> Row:
    """With about the box that PDFium would give it."""
    usual = sorted(clusters, key=lambda each: each.size)[len(clusters) // 2]
    left, right = clusters[0].left, clusters[-1].right
    return Row(re.sub(" +", " ", text).strip(), left, right, usual.baseline - 0.22 * usual.size, 1.15 * usual.size)
