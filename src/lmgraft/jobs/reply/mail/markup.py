"""HTML as the plain text that a mail program would have sent: quotes behind ">", or below a marker line."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from lxml import etree

from lmgraft.jobs.reply.mail.limits import MAX_HTML_DEPTH, MAX_HTML_TAGS, at_most

_UNSHOWN = {"script", "style", "template", "title", "xml", "s", "strike", "del"}
_PARAGRAPHS = {"blockquote", "dl", "h1", "h2", "h3", "h4", "h5", "h6", "p", "pre", "table"}
_BLOCKS = _PARAGRAPHS | {"address", "article", "center", "dd", "div", "dt", "footer", "header", "hr", "li", "ol"}
_BLOCKS |= {"section", "tr", "ul"}
# Gmail's container is not among these: answers between its blockquotes lie inside it.
_HISTORY = re.compile(r"divRplyFwdMsg|OLK_SRC_BODY_SECTION|reference-message-container|yahoo_quoted|moz-forward-cont")
_CONCEALED = r"line-through|display: ?none|visibility: ?hidden|mso-hide: ?all|opacity: ?0(?![.\d])"
_NO_SIZE = r"font-size: ?0(?![.\d])"
_STYLES = re.compile(r"(?is)<style\b[^<>]*>((?:<!--|[^<])*)")
_LONGEST_STYLE = 200  # characters that are kept for one selector
_OF_SHOWING = re.compile(r"\b(?:display|visibility|opacity|mso-hide|text-decoration(?:-line)?) ?:[^;]{1,40}")
_SELECTOR = re.compile(r"\w*[.#][\w-]+")
_SPACE = re.compile(r"[ \t\r\n\f]+")


def conceals(html: str) -> bool:
    """Whether it may hide or strike out words, which its plain twin then shows as any others."""
    return bool(re.search(rf"(?i)<(s|strike|del)[\s>]|\shidden(=|>)|{_CONCEALED}|{_NO_SIZE}", html))


def html_text(html: str) -> str:
    at_most(MAX_HTML_TAGS, html.count("<"), "HTML tags")
    if not html.strip():
        return ""
    page = _Page(_style_rules(html))
    parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True)
    parser.feed(html.replace("\0", "").encode(errors="replace"))
    parser.close()
    return "\n".join(page.lines).strip("\n")


def _style_rules(html: str) -> dict[str, str]:
    """By selectors such as .note, p.note and #note. What @media holds is left out, as it is for some screens only."""
    rules, depth = dict[str, str](), 0
    sheet = re.sub(r"(?s)/\*.*?(?:\*/|$)|<!--|-->", "", "".join(_STYLES.findall(html))).lower()
    for block in sheet.split("}"):
        *heads, body = block.split("{")
        if depth == 0 and len(heads) == 1:
            body = ";".join(_OF_SHOWING.findall(body)[-8:])
            selectors = filter(_SELECTOR.fullmatch, map(str.strip, heads[0].rpartition(";")[2].split(",")))
            rules |= {each: f"{rules.get(each, '')};{body}"[-_LONGEST_STYLE:] for each in selectors}
        depth = max(0, depth + len(heads) - 1)
    return rules


@dataclass(frozen=True, kw_only=True)
class _Element:
    hidden: bool = False  # or struck out
    sizeless: bool = False  # a child may have a size again
    quoted: bool = False
    verbatim: bool = False
    spaced: bool = False  # a blank line stands above and below it


class _Page:
    """Takes the parser's events, so that no tree is built."""

    def __init__(self, rules: Mapping[str, str]) -> None:
        self._rules = rules
        self.lines: list[str] = []
        self._pieces: list[str] = []
        self._bullet = ""
        self._open = [_Element()]

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        at_most(MAX_HTML_DEPTH, len(self._open), "levels of HTML")
        parent, style = self._open[-1], self._style(tag, attributes)
        names = f"{attributes.get('id', '')} {attributes.get('class', '')}"
        # The indent button of Gmail and Apple Mail makes a blockquote without a border.
        indent = "border:none" in style and "border-left" not in style and attributes.get("type") != "cite"
        element = replace(
            parent,
            hidden=parent.hidden or tag in _UNSHOWN or "hidden" in attributes or bool(re.search(_CONCEALED, style)),
            sizeless=bool(re.search(_NO_SIZE, style)) if "font-size" in style else parent.sizeless,
            quoted=parent.quoted or (tag == "blockquote" and not indent),
            verbatim=parent.verbatim or tag == "pre" or "white-space:pre" in style,
            spaced=tag in _PARAGRAPHS and "Mso" not in names,  # in Outlook every line is a paragraph
        )
        if not element.hidden:
            if tag in _BLOCKS or tag == "br":
                self._end_line(even_if_empty=tag == "br", spaced=element.spaced)
            if marker := "-----Original Message-----" if _HISTORY.search(names) else "_" * 32 if tag == "hr" else "":
                self._end_line()
                self._pieces.append(marker)
                self._end_line()
            if tag == "li":
                self._bullet = "- "
            elif tag in ("td", "th"):
                self._pieces.append(" ")
        self._open.append(element)

    def end(self, tag: str) -> None:
        if tag in _BLOCKS and not self._open[-1].hidden:
            self._end_line(spaced=self._open[-1].spaced)
        if tag == "li":
            self._bullet = ""
        if len(self._open) > 1:
            self._open.pop()

    def data(self, text: str) -> None:
        if self._open[-1].hidden or self._open[-1].sizeless:
            return
        first, *others = text.split("\n") if self._open[-1].verbatim else [text]
        self._pieces.append(first)
        for line in others:
            self._end_line(even_if_empty=True)
            self._pieces.append(line)

    def close(self) -> None:
        self._end_line()

    def _style(self, tag: str, attributes: Mapping[str, str]) -> str:
        """Without spaces. Of two values for a property, the more specific holds."""
        keys = [*(f".{each}" for each in attributes.get("class", "").split()[:20]), f"#{attributes.get('id', '')}"]
        styles = [self._rules.get(name + key.lower(), "") for key in keys for name in ("", tag)]
        declared = "".join(";".join([*styles, attributes.get("style", "")]).lower().split()).split(";")
        return ";".join({each.partition(":")[0]: each for each in declared}.values())

    def _end_line(self, *, even_if_empty: bool = False, spaced: bool = False) -> None:
        text = _SPACE.sub(" ", "".join(self._pieces)).strip(" ")
        self._pieces.clear()
        if words := text.strip():
            self.lines.append(("> " if self._open[-1].quoted else "") + self._bullet + words)
            self._bullet = ""
        # A line of nothing but a no-break space is how Outlook writes a blank one.
        if (spaced or (not words and (text or even_if_empty))) and self.lines and self.lines[-1]:
            self.lines.append("")
