"""Telling raw material, whose markup a model must not learn, from the text of a corpus."""

import re
from collections.abc import Sequence

HEAD_LINES = 50

_BY_SUFFIX = {
    suffix: kind
    for kind, suffixes in {
        "HTML": ".html .htm .xhtml",
        "RTF": ".rtf",
        "subtitles": ".srt .vtt .ass .ssa",
        "a web archive": ".warc .wet",
        "a translation memory": ".tmx",
        "a PDF": ".pdf",
        "an office document": ".docx .odt",
        "an e-book": ".epub",
    }.items()
    for suffix in suffixes.split()
}
_PROLOGUE = r"(?:<\?xml[^>]*>\s*)?(?:<[?!](?!doctype html)[^>]*>\s*)*+"
_BY_START = {
    kind: re.compile(start, re.IGNORECASE)
    for kind, start in {
        "HTML": rf"{_PROLOGUE}<(?:!doctype html|html|head|body|meta)\b",
        "a wiki dump": rf"{_PROLOGUE}<mediawiki\b",
        "a translation memory": rf"{_PROLOGUE}<tmx\b",
        "TEI": rf"{_PROLOGUE}<(?:tei|teicorpus)\b",
        "WikiExtractor's output": r"<doc id=",
        "XML": r"<\?xml\b",
        "RTF": r"\{\\rtf",
        "subtitles": r"WEBVTT\b|\[Script Info]|(?:\d+\s+)?[\d:]+[,.]\d+ *--> *\d",
        "a web archive": r"WARC/\d",
    }.items()
}
_END_TAG = re.compile(r"</(?:p|div|span|a|li|td|tr|h[1-6])>|<br ?/?>", re.IGNORECASE)


def markup_kind(suffix: str, head: Sequence[str] = ()) -> str | None:
    """What a file with this suffix and these first lines holds, unless that is plain text."""
    text = "".join(line[:2_000] for line in head).lstrip()
    kinds = (kind for kind, start in _BY_START.items() if start.match(text))
    filled = [line[:2_000] for line in head if line.strip()]
    is_fragment = 2 * sum(bool(_END_TAG.search(line)) for line in filled) > len(filled)
    return _BY_SUFFIX.get(suffix) or next(kinds, "HTML" if is_fragment else None)
