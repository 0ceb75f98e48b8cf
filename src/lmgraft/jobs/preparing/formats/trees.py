"""The text of an XML document. Whatever element a format does not name gives its words, so that none can be lost."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lxml import etree

from lmgraft.errors import InputError
from lmgraft.jobs.preparing.documents import Parts, Reason
from lmgraft.jobs.preparing.formats.wrapping import single_spaced, unwrapped

Element = Any
END, JOIN, MEND = "\x00", "\x01", "\x02"  # of a line; no space here; nor a hyphen before it. XML can hold none of them


@dataclass(frozen=True)
class Around:
    """An element that stands for something, such as a space, before and after its words."""

    before: str = ""
    after: str = ""


@dataclass(frozen=True)
class Apart:
    """An element whose words are no part of the sentence that it stands in. Without a reason, they are kept."""

    reason: Reason | None


@dataclass(frozen=True)
class Ignored:
    """An element that holds no text, or a second copy."""


Role = Around | Apart | Ignored
INLINE, BLOCK, SPACE, ASIDE, FLOAT = Around(), Around(END, END), Around(" "), Apart("aside"), Apart(None)

_JOINED = re.compile(f" ?{JOIN}[ {JOIN}]*|[-¬‐]? ?{MEND}[ {MEND}]*")


def parsed(name: str, content: bytes) -> Element:
    parser = etree.XMLParser(remove_comments=True, remove_pis=True, resolve_entities="internal", huge_tree=True)
    try:
        return etree.fromstring(content.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        cause = "nested too deeply" if "depth" in error.msg else "cut off, damaged or locked"
        raise InputError(f"{name}, line {error.lineno}: its XML is {cause}; save it again.") from error


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def tree_parts(root: Element, role_of: Callable[[str, Element], Role], holders: frozenset[str] | None = None) -> Parts:
    """With `holders`, only the elements of these names have text of their own."""
    parts, floats, roles = Parts(), list[str](), list[Role]()
    flows: list[tuple[Reason | None, list[str]]] = [(None, [])]
    walker = etree.iterwalk(root, ("start", "end"))
    for event, element in walker:
        if event == "start":
            roles.append(role := role_of(name := name_of(element), element))
            if isinstance(role, Ignored):
                walker.skip_subtree()
                continue
            if isinstance(role, Apart):
                flows.append((flows[-1][0] or role.reason, []))
            elif role.before:
                flows[-1][1].append(role.before)
            if element.text and (holders is None or name in holders):
                flows[-1][1].append(element.text)
            continue
        if isinstance(role := roles.pop(), Apart):
            reason, pieces = flows.pop()
            if reason:
                parts.set_apart(reason, _lines(pieces))
            else:
                floats += _lines(pieces)
        elif isinstance(role, Around) and role.after:
            flows[-1][1].append(role.after)
        if holders is None and element.tail:
            flows[-1][1].append(element.tail)
    parts.lines = _lines(flows[0][1]) + floats
    return parts


def _lines(pieces: list[str]) -> list[str]:
    text = single_spaced(unwrapped("".join(pieces)))
    return (_JOINED.sub("", text) if JOIN in text or MEND in text else text).split(END)
