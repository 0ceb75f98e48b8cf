"""Telling raw material, whose markup a model must not learn, from the text of a corpus."""

import re
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path

from lmgraft.files.lines import format_suffix, peek

HEAD_LINES = 50


class Markup(StrEnum):
    """Each as a message names it."""

    HTML = "HTML"
    XML = "XML"
    RTF = "RTF"
    PDF = "a PDF"
    DOCX = "a Word document"
    ODT = "an OpenDocument text"
    EPUB = "an e-book"
    SUBTITLES = "subtitles"
    WIKI = "a wiki dump"
    WIKI_EXTRACT = "WikiExtractor's output"
    WARC = "a web archive"
    BITEXT = "a translation memory"
    GETTEXT = "a gettext catalogue"
    USFM = "USFM"
    TOOLBOX = "a Toolbox file"
    ARCHIVE = "an archive"


_BY_SUFFIX = {
    suffix: kind
    for kind, suffixes in {
        Markup.HTML: ".html .htm .xhtml",
        Markup.RTF: ".rtf",
        Markup.PDF: ".pdf",
        Markup.DOCX: ".docx",
        Markup.ODT: ".odt",
        Markup.EPUB: ".epub",
        Markup.SUBTITLES: ".srt .vtt .ass .ssa",
        Markup.WARC: ".warc .wet",
        Markup.BITEXT: ".tmx .xlf .xliff .sdlxliff .mqxliff",
        Markup.GETTEXT: ".po .pot",
        Markup.USFM: ".usfm",
        Markup.XML: ".eaf .usx",
        Markup.ARCHIVE: ".zip .tar .tgz",
    }.items()
    for suffix in suffixes.split()
}
_PROLOGUE = r"(?:<\?xml[^>]*>\s*)?(?:<[?!](?!doctype html)[^>]*>\s*)*+"
_BY_START = {
    kind: re.compile(start, re.IGNORECASE)
    for kind, start in {
        Markup.HTML: rf"{_PROLOGUE}<(?:!doctype html|html|head|body|meta)\b",
        Markup.WIKI: rf"{_PROLOGUE}<mediawiki\b",
        Markup.BITEXT: rf"{_PROLOGUE}<(?:tmx|xliff)\b",
        Markup.WIKI_EXTRACT: r"<doc id=",
        Markup.XML: rf"<\?xml\b|{_PROLOGUE}<(?:tei|teicorpus|annotation_document|usx)\b",
        Markup.GETTEXT: r'(?:#[^\r\n]*\s+)*+msg(?:id|ctxt) "',
        Markup.USFM: r"\\id [a-z\d]{3}\b(?![^\0]*\\(?:ref|tx) )",
        Markup.TOOLBOX: r"\\(?:_sh|id|lx|ref) ",
        Markup.PDF: r"%PDF-\d",
        Markup.RTF: r"\{\\rtf",
        Markup.SUBTITLES: r"WEBVTT\b|\[Script Info]|(?:\d+\s+)?[\d:]+[,.]\d+ *--> *\d",
        Markup.WARC: r"WARC/\d",
    }.items()
}
_RECORDS = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".tab", ".parquet", ".conllu", ".conll")
_JSON_START = re.compile(r'\s*\[?\s*\{\s*"[^"\n]*"\s*:')
_END_TAG = re.compile(r"</(?:p|div|span|a|li|td|tr|h[1-6])>|<br ?/?>", re.IGNORECASE)


def markup_of(path: Path) -> Markup | None:
    """None for a file that a corpus can be."""
    suffix = format_suffix(path)
    if suffix in _BY_SUFFIX or suffix in _RECORDS:
        return _BY_SUFFIX.get(suffix)
    head = peek(path)
    return None if starts_as_json(head) else markup_kind(suffix, head.splitlines(keepends=True)[:HEAD_LINES])


def is_archive(path: Path) -> bool:
    return _BY_SUFFIX.get(format_suffix(path)) is Markup.ARCHIVE


def starts_as_json(head: str) -> bool:
    return bool(_JSON_START.match(head))


def markup_kind(suffix: str, head: Sequence[str] = ()) -> Markup | None:
    """What a file with this suffix and these first lines holds, unless that is plain text."""
    text = "".join(line[:2_000] for line in head).lstrip()
    kinds = (kind for kind, start in _BY_START.items() if start.match(text))
    filled = [line[:2_000] for line in head if line.strip()]
    is_fragment = 2 * sum(bool(_END_TAG.search(line)) for line in filled) > len(filled)
    return _BY_SUFFIX.get(suffix) or next(kinds, Markup.HTML if is_fragment else None)
