"""Web pages. Resiliparse finds the main content by the markup alone, with no stop words."""

import re
from collections import Counter
from typing import Any

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree

from lmgraft.jobs.preparing.documents import Parts
from lmgraft.jobs.preparing.formats.wrapping import single_spaced, unwrapped

_ASIDES = [  # readings, footnote marks, captions and what is hidden inside a line
    *("rt", "rp", "sup.reference", "a.footnote-ref", "[role=doc-noteref]", "figcaption", "annotation"),
    *("span[hidden]", "span[style*='display:none']", "span[style*='display: none']"),
]
_NEVER_SHOWN = "title, audio, noscript, object, select, svg, textarea, video"  # by Resiliparse
_LEFT_OUT = ", ".join([*_ASIDES, _NEVER_SHOWN, "img[alt]"])
_STAND_INS = {"figure": "div", "label": "time", "button": "time"}  # nor are these; a time is shown, as no main content
_HIDING = re.compile(r"<(/?)(figure|label|button)(?=[\s>])", re.IGNORECASE)
_EMPTY = re.compile(r"<(title|script|style|textarea|iframe|a|span|rt|rp)(\s[^<>]*)?/>")  # XHTML; in HTML it never ends
# Resiliparse takes a lone character of three bytes for an icon. A soft hyphen, which goes later, keeps it company.
_LONE = re.compile(r">\s*(?:[\u0800-\ud7ff\uf900-\uffff]|&#?\w+;)(?=\s*<)")
_SOUGHT = 2_000  # lines, in which a line that the main content has only a part of is looked for


def page_parts(page: str) -> Parts:
    """The main content, and the menus and other boilerplate around it."""
    tree = _tree(_LONE.sub("\\g<0>\xad", page))
    parts = _parts(tree)
    everything, parts.lines = parts.lines, []
    places, left, at = {line: at for at, line in reversed(list(enumerate(everything)))}, Counter(everything), 0
    for line in _lines(tree, main_content=True):
        if line not in places:  # a date or an author's name was taken out of it
            wholes = (each for each in everything[at : at + _SOUGHT] if left[each] > 0 and _is_part(line, each))
            line = next(wholes, line)
        at = max(at, places.get(line, 0))
        left[line] -= 1
        parts.lines.append(line)
    parts.set_apart("boilerplate", left.elements())
    return parts


def chapter_parts(chapter: str) -> Parts:
    return _parts(_tree(chapter))


def _tree(page: str) -> HTMLTree:
    page = _HIDING.sub(lambda found: f"<{found[1]}{_STAND_INS[found[2].lower()]}", unwrapped(page))
    return HTMLTree.parse(_EMPTY.sub(r"<\1\2></\1>", page) if "/>" in page else page)


def _parts(tree: HTMLTree) -> Parts:
    parts = Parts(_lines(tree, main_content=False))
    document: Any = tree.document
    for element in document.query_selector_all(_LEFT_OUT):
        if not element.parent.closest(_LEFT_OUT):
            text = single_spaced(element.getattr("alt", "") or element.text)
            parts.set_apart("boilerplate" if element.matches(_NEVER_SHOWN) else "aside", [text])
    return parts


def _lines(tree: HTMLTree, *, main_content: bool) -> list[str]:
    text = extract_plain_text(
        tree, main_content=main_content, list_bullets=False, alt_texts=False, skip_elements=_ASIDES
    )
    return list(filter(None, map(single_spaced, text.split("\n"))))


def _is_part(part: str, whole: str) -> bool:
    rest = iter(whole)
    return len(part) < len(whole) < 4 * len(part) + 40 and all(character in rest for character in part)
