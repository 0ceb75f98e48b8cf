"""Word, OpenDocument and EPUB files."""

import io
import posixpath
import re
from urllib.parse import unquote
from zipfile import ZipFile

from lmgraft.errors import InputError
from lmgraft.files.encodings import decode
from lmgraft.jobs.preparing.documents import LARGEST_DOCUMENT, Parts
from lmgraft.jobs.preparing.formats.html import chapter_parts
from lmgraft.jobs.preparing.formats.trees import (
    ASIDE,
    BLOCK,
    FLOAT,
    INLINE,
    SPACE,
    Around,
    Element,
    Ignored,
    Role,
    parsed,
    tree_parts,
)

_WORD: dict[str, Role] = {
    **dict.fromkeys(("p", "br", "cr"), BLOCK),
    **dict.fromkeys(("tab", "ptab"), SPACE),
    **dict.fromkeys(("del", "moveFrom", "rt"), ASIDE),  # tracked changes are accepted; rt is a ruby reading
    **dict.fromkeys(("txbxContent", "txBody"), FLOAT),
    **dict.fromkeys(("pPr", "rPr"), Ignored()),
    "noBreakHyphen": Around("-"),
}
_WORD_TEXT = frozenset({"t", "delText"})
_BESIDE_THE_BODY = re.compile(
    r"word/(?:(header|footer)|footnotes|endnotes|comments|diagrams/data|charts/chart)\d*\.xml"
)
_OPEN_DOCUMENT: dict[str, Role] = {
    **dict.fromkeys(("p", "h", "line-break"), BLOCK),
    **dict.fromkeys(("s", "tab"), SPACE),
    **dict.fromkeys(("note", "annotation", "tracked-changes", "ruby-text", "desc"), ASIDE),
    **dict.fromkeys(("frame", "custom-shape"), FLOAT),
    "binary-data": Ignored(),
}


def docx_parts(name: str, content: bytes) -> Parts:
    package = _package(name, content)
    links = parsed(name, package.read("_rels/.rels"))
    main = next(link.get("Target") for link in links if link.get("Type").endswith("/officeDocument"))
    body = parsed(name, package.read(main.lstrip("/")))
    parts = tree_parts(body, _word_role, _WORD_TEXT)
    for beside in filter(None, map(_BESIDE_THE_BODY.fullmatch, package.namelist())):
        found = tree_parts(parsed(name, package.read(beside[0])), _word_role, _WORD_TEXT)
        parts.add(found, "boilerplate" if beside[1] else "aside")
    if body.find(".//{*}altChunk") is not None:
        parts.unread.append(f"{name} embeds another document, which is not read; open it in Word and save it again.")
    return parts


def _word_role(name: str, element: Element) -> Role:
    if name == "r" and (hidden := element.find("{*}rPr/{*}vanish")) is not None:
        return INLINE if {"0", "false", "off"} & set(hidden.values()) else ASIDE
    if name == "Fallback" and element.getparent().find("{*}Choice//{*}t") is not None:
        return Ignored()  # a text box is saved a second time, for old programs
    return _WORD.get(name, INLINE)


def odt_parts(name: str, content: bytes) -> Parts:
    package = _package(name, content)
    parts = tree_parts(parsed(name, package.read("content.xml")).find("{*}body"), _open_document_role)
    if "styles.xml" in package.namelist():
        for pages in parsed(name, package.read("styles.xml")).iterfind("{*}master-styles"):
            parts.add(tree_parts(pages, _open_document_role), "boilerplate")
    return parts


def _open_document_role(name: str, element: Element) -> Role:
    is_caption = name == "title" and "svg" in element.tag  # text:title is a field in a sentence
    return ASIDE if is_caption else _OPEN_DOCUMENT.get(name, INLINE)


def epub_parts(name: str, content: bytes) -> Parts:
    """The chapters in reading order. The table of contents, and pages that only a link leads to, are dropped."""
    book, parts = _package(name, content), Parts()
    if {"META-INF/rights.xml", "META-INF/license.lcpl"} & set(book.namelist()):
        raise InputError(f"{name} is locked by DRM; use a copy that is not.")
    root = parsed(name, book.read("META-INF/container.xml")).find(".//{*}rootfile").get("full-path")
    package = parsed(name, book.read(root))
    items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    spine = dict.fromkeys(each.get("idref") for each in package.iterfind("{*}spine/{*}itemref"))
    for key in spine | {key: None for key, item in items.items() if "html" in item.get("media-type", "")}:
        member = posixpath.normpath(posixpath.join(posixpath.dirname(root), unquote(items[key].get("href"))))
        if key in spine or member in book.NameToInfo:
            is_contents = "nav" in items[key].get("properties", "").split()
            chapter = chapter_parts(decode(name, book.read(member)))
            parts.add(chapter, "boilerplate" if is_contents else None if key in spine else "aside")
    return parts


def _package(name: str, content: bytes) -> ZipFile:
    package = ZipFile(io.BytesIO(content))
    if sum(entry.file_size for entry in package.infolist()) > LARGEST_DOCUMENT:
        raise InputError(f"{name} unpacks to over {LARGEST_DOCUMENT // 10**6} MB; divide it.")
    return package
