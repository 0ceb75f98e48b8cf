"""Scripture in USFM, and in USX, which has the same markers in XML."""

import re

from lmgraft.jobs.preparing.documents import Parts
from lmgraft.jobs.preparing.formats.trees import ASIDE, BLOCK, INLINE, SPACE, Element, Role, tree_parts
from lmgraft.jobs.preparing.formats.wrapping import single_spaced, unwrapped

_ABOUT_THE_BOOK = r"(?:id|ide|usfm|sts|rem|restore|h|toca?|r|mr|sr|cl|cp)\d?"  # paragraphs that are no text
_NOTES = "f|fe|ef|x|ex|fig|rq|va|vp|ca|cat"
_PARAGRAPHS = (
    r"(?:c|b|d|p|m|nb|po|pr|pc|pm[ocr]?|pi|ph|mi|cls|cd|q|q[rcadm]|l[hf]|lim?|lit|s|s[pd]|ms|mte?|tr|esbe?|periph"
    r"|i(?:[bps]|mte?|p[iqr]|m[iq]?|q|li|ot?|ex?))\d?"
)
_NOTE = re.compile(rf"\\\+?({_NOTES})\s(.*?)(?:\\\+?\1\*|(?=\\[cvp]\s)|$)", re.DOTALL)
_PARAGRAPH = re.compile(rf"\\(?:({_ABOUT_THE_BOOK})|{_PARAGRAPHS})(?![\w*-])")
_ATTRIBUTES = re.compile(r"(\\\+?(?:w|rb|jmp|xt|ref)\s[^\\|]*)\|([^\\]*)(?=\\)")
_MILESTONE = re.compile(r"\\[\w-]+\s*(?:\|[^\\]*)?\\\*")
_VERSE = re.compile(r"\\v\s+\S+|\\t[hc][rc]?[\d-]+|//")  # or a table's cell, or a place to break the line
_MARKER = re.compile(r"\\\+?[a-z][a-z\d-]*(?:\*|\s?)")


def usfm_parts(text: str) -> Parts:
    parts = Parts()
    parts.set_apart("markup", map(single_spaced, _MILESTONE.findall(text)))
    text = _MILESTONE.sub("", unwrapped(re.sub(r"\r\n?", "\n", text)))
    parts.set_apart("markup", (attributes for _, attributes in _ATTRIBUTES.findall(text)))
    text = _ATTRIBUTES.sub(r"\1", text)
    parts.set_apart("aside", (_plain(note).removeprefix("+ ") for _, note in _NOTE.findall(text)))
    pieces = _PARAGRAPH.split(re.sub(r"\\c\s+\d+", r"\\c ", _NOTE.sub("", text)))
    for is_about, paragraph in zip([None, *pieces[1::2]], pieces[::2], strict=True):
        about, rest = re.split(r"(?=\\v\s)|$", paragraph, maxsplit=1) if is_about else ("", paragraph)
        parts.set_apart("aside", [_plain(about)])
        parts.lines.append(_plain(rest))
    return parts


def _plain(text: str) -> str:
    return single_spaced(_MARKER.sub("", _VERSE.sub(" ", text))).replace("~", "\xa0")


def usx_parts(root: Element) -> Parts:
    return tree_parts(root, _usx_role)


def _usx_role(name: str, element: Element) -> Role:
    if name in ("book", "note", "figure") or re.fullmatch(f"{_ABOUT_THE_BOOK}|{_NOTES}", element.get("style", "")):
        return ASIDE
    return (
        BLOCK
        if name in ("para", "row")
        else SPACE
        if name in ("cell", "optbreak") or "number" in element.attrib
        else INLINE
    )
