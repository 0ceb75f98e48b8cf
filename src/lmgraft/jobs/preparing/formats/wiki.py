"""MediaWiki dumps, and the prose of wikitext."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import mwparserfromhell
from lxml import etree
from mwparserfromhell.nodes import ExternalLink, Heading, HTMLEntity, Tag, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

from lmgraft.errors import InputError
from lmgraft.files.lines import open_bytes
from lmgraft.jobs.preparing.documents import Origin, Raw
from lmgraft.text.markup import Markup

_NOT_PROSE = {"ref", "references", "table", "gallery", "math", "timeline", "imagemap", "score", "source", "graph"}
_NOT_PROSE |= {"syntaxhighlight", "templatedata", "mapframe", "inputbox", "chem"}
# A prefix without a space after it is a namespace or another wiki, in whatever language; so is one before a picture.
_NOT_IN_THE_TEXT = re.compile(r"[^:]+:(?:\S|.*\.\w{3,4}\s*$)")
_LEFT_OVER = re.compile(r"'{2,}|__[^\W\d_]+__|\( *[,;]* *\)|^[ \t]*(?:\{\||[|!]).*", re.MULTILINE)


def pages(path: Path, origin: Origin) -> Iterator[Raw]:
    """Each article's last revision. Redirects, talk pages and the like are no articles."""
    with open_bytes(path) as stream:
        try:
            for _, page in etree.iterparse(stream, tag="{*}page", resolve_entities=False, huge_tree=True):
                revisions = page.findall("{*}revision/{*}text")
                if page.findtext("{*}ns", "0") == "0" and page.find("{*}redirect") is None and revisions:
                    source = f"{origin.source}#{page.findtext('{*}title')}"
                    yield Raw(replace(origin, source=source), revisions[-1].text or "", Markup.WIKI)
                page.clear()
                while page.getprevious() is not None:
                    del page.getparent()[0]
        except etree.XMLSyntaxError as error:
            raise InputError(f"{path}, line {error.lineno}: the dump is cut off or damaged; fetch it again.") from error


def wiki_lines(wikitext: str) -> list[str]:
    # An unclosed '' would make the parser take the markup around it for text.
    text = _LEFT_OVER.sub("", _prose(mwparserfromhell.parse(wikitext, skip_style_tags=True)))
    return [" ".join(line.split()) for line in text.split("\n")]


def _prose(code: Wikicode | None) -> str:
    """The library's own strip_code keeps footnotes, tables, captions and categories."""
    parts = []
    for node in code.nodes if code else ():
        match node:
            case Text():
                parts.append(node.value)
            case HTMLEntity():
                parts.append(node.normalize())
            case Wikilink() if not _NOT_IN_THE_TEXT.match(str(node.title)):
                parts.append(_prose(node.text or node.title).lstrip(":"))
            case Heading() | ExternalLink():
                parts.append(_prose(node.title))
            case Tag() if (name := str(node.tag).lower()) not in _NOT_PROSE:
                parts.append("\n" if name == "br" else _prose(node.contents))
    return "".join(parts)
