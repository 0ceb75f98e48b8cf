"""Messages that someone copied out of a mail program into a text or HTML file."""

import re
from dataclasses import replace
from pathlib import Path

from lmgraft.files.lines import format_suffix, read_lines
from lmgraft.jobs.reply.mail.content import body_text
from lmgraft.jobs.reply.mail.header_blocks import header_block
from lmgraft.jobs.reply.mail.headers import ADDRESS, from_headers
from lmgraft.jobs.reply.mail.limits import MAX_MESSAGE_BYTES, MAX_MESSAGE_LINES, Unreadable, at_most
from lmgraft.jobs.reply.mail.markup import html_text
from lmgraft.jobs.reply.mail.message import Message
from lmgraft.jobs.reply.mail.quote_headers import is_marker, is_rule

_HTML = re.compile(r"\s*+<(?:!doctype|!--|\?xml|(?:html|head|body|meta|style|div|p|span|table|br|font)[\s>/])", re.I)
_DIVIDER = re.compile(r"\s*+(?:={5,}+|={3,}+[^=]{1,60}+={3,}+)\s*+")


def read_pasted(path: Path) -> list[Message]:
    pieces, size = [], 0
    for line in read_lines(path):
        pieces.append(line)
        size += len(line)
        at_most(MAX_MESSAGE_BYTES, size, "characters")
        at_most(MAX_MESSAGE_LINES, len(pieces), "lines")
    text = "".join(pieces).lstrip("\ufeff")
    if text.startswith("{\\rtf"):
        raise Unreadable("is rich text; save it as plain text.")
    if format_suffix(path) in (".html", ".htm") or _HTML.match(text):
        text = html_text(text)
    parts: list[list[str]] = [[]]
    for line in body_text(text).split("\n"):
        if _DIVIDER.fullmatch(line) and not is_marker(line):
            parts.append([])
        elif parts[-1] or line.strip():
            parts[-1].append(line)
    if not (parts := [lines for lines in parts if lines]):
        raise Unreadable("holds no text; paste a message into it.")
    if len(parts) == 1:
        return [_message(parts[0], str(path))]
    return [_message(lines, f"{path}, message {number}") for number, lines in enumerate(parts, 1)]


def _message(lines: list[str], source: str) -> Message:
    start = 0
    while start < len(lines) and (not lines[start].strip() or is_rule(lines[start]) or is_marker(lines[start])):
        start += 1
    headers, end = header_block(lines, start)
    # "From: 1 May" above "To: 1 June" is a period of cover.
    if not (
        "subject" in headers
        or any(ADDRESS.search(headers.get(kind, "")) for kind in ("from", "to"))
        or ("from" in headers and not any(map(str.isdigit, headers["from"])))
    ):
        headers, end = {}, 0
    return replace(from_headers(headers, source), body="\n".join(lines[end:]).strip("\n"))
