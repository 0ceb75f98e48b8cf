"""MediaWiki dumps, and the prose of wikitext."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import mwparserfromhell
from lxml import etree
from mwparserfromhell.nodes import ExternalLink, Heading, HTMLEntity, Node, Tag, Template, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

from lmgraft.errors import InputError
from lmgraft.files.lines import open_bytes
from lmgraft.jobs.preparing.documents import Origin, Parts, Raw, Reason
from lmgraft.jobs.preparing.formats.wrapping import single_spaced
from lmgraft.text.markup import Markup

_ASIDES = {"ref", "references", "table", "gallery", "imagemap", "rt", "rp"}
_CODE = {
    "math",
    "timeline",
    "score",
    "source",
    "graph",
    "syntaxhighlight",
    "templatedata",
    "mapframe",
    "inputbox",
    "chem",
}
_WRAPPERS = {"lang", "transl", "nowrap", "nobr", "small", "big", "em", "strong"}  # templates that show their last value
_FILES_AND_CATEGORIES = ("6", "14")  # the keys of these namespaces
# A dump does not list the older names of its namespaces, so a picture is also known by its suffix.
_PICTURE = re.compile(r"\s*(?:file:|image:|[^:]+:.*\.(?:jpe?g|png|svg|gif|tiff?|webp|og[agv]|webm|pdf|djvu)\s*$)", re.I)
_OTHER_WIKI = re.compile(r"(?:[a-z]{2,3}(?:-[a-z]+)*|simple):")
_ANY_NAMESPACE = re.compile(r"[^\W\d_a-z][^\s:]{4,}:(?![a-z ])|[KC]at[eé]g\w+ ?:")
_ONLY_PREFIXED_LINKS = re.compile(r"^(?:[ \t]*\[\[[^:\[\]|\n]+:[^\[\]|\n]*\]\])+[ \t]*$", re.MULTILINE)
_SWITCH = re.compile(r"__[^\W\d_]+__")
_ROW = re.compile(r"^[ \t]*(?:\{\||[|!]).*", re.MULTILINE)
_TABLE_RULE = re.compile(r"^[ \t]*(?:\{\||\|[-}])", re.MULTILINE)
_QUOTES = re.compile(r"('{2,})")
_EMPTIED = re.compile(r"\( *[,;]* *\)")


def pages(path: Path, origin: Origin) -> Iterator[Raw]:
    """Each article's last revision. Redirects, talk pages and the like are no articles."""
    namespaces: frozenset[str] = frozenset()
    with open_bytes(path) as stream:
        try:
            for _, page in etree.iterparse(
                stream, tag=("{*}page", "{*}namespaces"), resolve_entities=False, huge_tree=True
            ):
                if page.tag.endswith("namespaces"):
                    namespaces = frozenset(
                        each.text.casefold() for each in page if each.get("key") in _FILES_AND_CATEGORIES
                    )
                    continue
                texts, known = [each.text or "" for each in page.iterfind("{*}revision/{*}text")], Parts()
                is_redirect = page.find("{*}redirect") is not None
                article = texts.pop() if page.findtext("{*}ns", "0") == "0" and not is_redirect and texts else ""
                known.set_apart("markup" if is_redirect else "aside", texts)
                source = f"{origin.source}#{page.findtext('{*}title')}"
                yield Raw(replace(origin, source=source), article, Markup.WIKI, known=known, namespaces=namespaces)
                page.clear()
                while page.getprevious() is not None:
                    del page.getparent()[0]
        except etree.XMLSyntaxError as error:
            raise InputError(f"{path}, line {error.lineno}: the dump is cut off or damaged; fetch it again.") from error


def wiki_parts(wikitext: str, namespaces: frozenset[str]) -> Parts:
    parts = Parts()
    # Categories and links to other wikis stand on lines of their own, whatever the wiki calls them.
    parts.set_apart("markup", _ONLY_PREFIXED_LINKS.findall(wikitext))
    # An unclosed '' would make the parser take the markup around it for text.
    code = mwparserfromhell.parse(_ONLY_PREFIXED_LINKS.sub("", wikitext), skip_style_tags=True)
    text = _Reader(parts, namespaces).prose(code)
    if _TABLE_RULE.search(text):  # of a table that a template opens. Elsewhere | and ! may be clicks
        parts.set_apart("aside", _ROW.findall(text))
        text = _ROW.sub("", text)
    parts.set_apart("markup", _SWITCH.findall(text))
    parts.lines = [single_spaced(_EMPTIED.sub("", _unstyled(line))) for line in _SWITCH.sub("", text).split("\n")]
    return parts


def _unstyled(line: str) -> str:
    """Two apostrophes are italics and three bold. One more is the text's own, as is one of three left open."""
    pieces = _QUOTES.split(line)
    runs = [len(run) for run in pieces[1::2]]
    own = [1 if run == 4 else max(run - 5, 0) for run in runs]
    if 3 in runs and sum(run > 2 for run in runs) % 2 and sum(run not in (3, 4) for run in runs) % 2:
        own[runs.index(3)] = 1
    pieces[1::2] = ["'" * count for count in own]
    return "".join(pieces)


@dataclass(frozen=True)
class _Reader:
    """The library's own strip_code keeps footnotes, tables, captions and categories."""

    parts: Parts
    namespaces: frozenset[str]

    def prose(self, code: Wikicode | None) -> str:
        return "".join(map(self._shown, code.nodes)) if code else ""

    def _shown(self, node: Node) -> str:
        reason: Reason = "markup"
        name = str(node.tag).lower() if isinstance(node, Tag) else ""
        match node:
            case Text():
                return node.value
            case HTMLEntity():
                return node.normalize().replace(
                    "'", "'\xad"
                )  # a soft hyphen, which goes later, keeps it out of a style
            case Wikilink() if _PICTURE.match(str(node.title)):
                reason = "aside"
            case Wikilink() if not self._is_unseen(node):
                return self.prose(node.text) or self.prose(node.title).removeprefix(":")
            case Heading():
                return self.prose(node.title)
            case ExternalLink():
                return self.prose(node.title) if node.brackets else str(node.url)
            case Template() if str(node.name).strip().lower() in _WRAPPERS:
                if values := [each.value for each in node.params if str(each.name).strip().isdecimal()]:
                    return self.prose(values[-1])
            case Tag() if name in _ASIDES:
                reason = "aside"
            case Tag() if name not in _CODE:
                return "\n" if name == "br" else self.prose(node.contents) + "\xad" * (name == "nowiki")
        self.parts.set_apart(reason, [single_spaced(str(node))])
        return ""

    def _is_unseen(self, link: Wikilink) -> bool:
        """A category, or the page in another language. Any other title with a colon is shown, as S:t Michel is."""
        prefix, colon, _ = (title := str(link.title).strip()).partition(":")
        is_category = bool(colon) and prefix.strip().casefold() in self.namespaces | {"category"}
        if colon and not self.namespaces:  # an export without its list of namespaces
            is_category = is_category or bool(_ANY_NAMESPACE.match(title))
        return is_category or (not link.text and bool(_OTHER_WIKI.match(title)))
