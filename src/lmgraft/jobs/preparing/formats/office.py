"""Word, OpenDocument, RTF and EPUB files."""

import io
import posixpath
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from lmgraft.errors import InputError
from lmgraft.files.encodings import decode
from lmgraft.jobs.preparing.documents import LARGEST_DOCUMENT
from lmgraft.jobs.preparing.formats.html import chapter_lines

_XML = etree.XMLParser(resolve_entities=False)


def docx_lines(name: str, content: bytes) -> list[str]:
    """Every paragraph of the body, also in tables and text boxes, with tracked changes accepted."""
    import docx

    _package(name, content)
    body = docx.Document(io.BytesIO(content)).element.body
    # A text box is saved twice, the second time for old programs.
    paragraphs = body.xpath(".//w:p[not(ancestor::*[local-name() = 'Fallback' or local-name() = 'moveFrom'])]")
    runs = "./w:r | ./*[not(self::w:del or self::w:moveFrom)]/w:r | ./w:sdt/w:sdtContent/w:r"
    return ["".join(run.text for run in paragraph.xpath(runs)) for paragraph in paragraphs]


def odt_lines(name: str, content: bytes) -> list[str]:
    import odfdo

    _package(name, content)
    body = odfdo.Document(io.BytesIO(content)).body
    for aside in body.get_elements(".//text:note | .//office:annotation | .//text:tracked-changes"):
        aside.delete()
    for link in body.get_elements(".//text:a"):
        link.tag = "text:span"  # or its address would be spelt out
    return [each.inner_text for each in body.get_elements("(.//text:p | .//text:h)[not(ancestor::text:p)]")]


def rtf_lines(content: bytes) -> list[str]:
    from striprtf.striprtf import rtf_to_text

    text = rtf_to_text(content.decode("cp1252", "replace"), errors="replace")
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # RTF spells UTF-16 units
    return [line.strip("| ") for line in text.split("\n")]  # the library puts bars round a table's cells


def epub_lines(name: str, content: bytes) -> list[str]:
    book = _package(name, content)
    if {"META-INF/rights.xml", "META-INF/license.lcpl"} & set(book.namelist()):
        raise InputError(f"{name} is locked by DRM; use a copy that is not.")
    return [line for each in _chapters(book) for line in chapter_lines(decode(name, book.read(each)))]


def _chapters(book: ZipFile) -> Iterator[str]:
    def parsed(member: str) -> Any:
        return etree.fromstring(book.read(member), _XML)

    root = parsed("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    package = parsed(root)
    items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    for item in (items[each.get("idref")] for each in package.iterfind("{*}spine/{*}itemref")):
        if "nav" not in item.get("properties", "").split():
            yield posixpath.normpath(posixpath.join(posixpath.dirname(root), unquote(item.get("href"))))


def _package(name: str, content: bytes) -> ZipFile:
    package = ZipFile(io.BytesIO(content))
    if sum(entry.file_size for entry in package.infolist()) > LARGEST_DOCUMENT:
        raise InputError(f"{name} unpacks to over {LARGEST_DOCUMENT // 10**6} MB; divide it.")
    return package
