"""A message in the format of .eml files, mailboxes and the wire."""

import email.message
import mimetypes
import re
from collections.abc import Iterator
from dataclasses import replace
from email import errors, message_from_bytes
from email.policy import Compat32
from typing import Any, cast
from urllib.parse import unquote

from lmgraft.jobs.reply.mail import limits
from lmgraft.jobs.reply.mail.content import attachment, body_text, decoded, enclosing, shown_ids
from lmgraft.jobs.reply.mail.headers import decoded_words, from_headers
from lmgraft.jobs.reply.mail.limits import Unreadable, at_most
from lmgraft.jobs.reply.mail.markup import conceals, html_text
from lmgraft.jobs.reply.mail.message import Attachment, Message

_ENCRYPTED = {"multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"}
_SIGNATURES = {"application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature"}
_HTML_ONLY_NOTICE = re.compile(r"\bhtml\b", re.IGNORECASE)


class _Part(email.message.Message):
    """Counts while the parser builds, so that a message beyond the limits is never built."""

    depth = 0
    parts = 0
    root: "_Part | None" = None

    def attach(self, payload: Any) -> None:
        root = self if self.root is None else self.root
        payload.root, payload.depth = root, self.depth + 1
        root.parts += 1
        at_most(limits.MAX_PARTS, root.parts, "parts")
        at_most(limits.MAX_MIME_DEPTH, payload.depth, "levels of parts")
        super().attach(payload)

    @property
    def children(self) -> "list[_Part]":
        return cast(list[_Part], self.get_payload()) if self.is_multipart() else []

    @property
    def content(self) -> bytes:
        return cast(bytes, self.get_payload(decode=True) or b"")

    @property
    def is_body(self) -> bool:
        named = self.get_content_disposition() == "attachment" or self.get_filename()
        return self.get_content_type() in ("text/plain", "text/html") and not named


class _Policy(Compat32):
    """The newer policy parses every header: it is several times slower, and raises on some real mail."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        listing = name.lower() in ("to", "cc", "references")
        return name, value[: limits.MAX_LIST_HEADER_CHARACTERS if listing else limits.MAX_HEADER_CHARACTERS]

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value if value.isascii() else decoded(value.encode("ascii", "surrogateescape"), None)


_POLICY = _Policy(message_factory=_Part)


def read_mime(raw: bytes, source: str) -> Message:
    at_most(limits.MAX_MESSAGE_LINES, max(raw.count(b"\n"), raw.count(b"\r")), "lines")
    try:
        root = cast(_Part, message_from_bytes(raw.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=_POLICY))
        if not root.keys():
            raise Unreadable("has no headers; save it again from the mail program.")
        if root.get_content_type() in _ENCRYPTED:
            raise Unreadable("is encrypted or sealed; open it in a mail program and save its text.")
        return _message(root, source)
    except (ValueError, LookupError, TypeError, errors.MessageError) as error:
        raise Unreadable("has damaged headers; save it again from the mail program.") from error


def _message(root: _Part, source: str) -> Message:
    headers = {name.lower(): value for name, value in reversed(root.items())}
    body, files = body_text(_body(root)), []
    leaves = list(_leaves(root))
    if others := [(part, cut) for part, cut in leaves if not part.is_body and not _is_message(part)]:
        shown = {unquote(each) for part, _ in leaves if part.is_body for each in shown_ids(_text(part))}
        files = [_attachment(part, shown, cut) for part, cut in others if part.get_content_type() not in _SIGNATURES]
    message = replace(from_headers(headers, source), body=body, attachments=tuple(files))
    return enclosing(message, (_message(part.children[0], source) for part, _ in leaves if _is_message(part)))


def _is_message(part: _Part) -> bool:
    return part.get_content_type() in ("message/rfc822", "message/global") and not _is_wrapped(part)


def _is_wrapped(part: _Part) -> bool:
    """An attached message in base64 is against the standard, so the parser takes it for one without headers."""
    return bool(part.children) and part.get("content-transfer-encoding", "").strip().lower() == "base64"


def _leaves(part: _Part, cut: bool = False) -> Iterator[tuple[_Part, bool]]:
    """Each with whether the file ends inside it."""
    if part.get_content_maintype() != "multipart":
        yield part, cut
        return
    if not part.children:
        raise Unreadable("announces parts that it does not have; save it again from the mail program.")
    unclosed = any(isinstance(defect, errors.CloseBoundaryNotFoundDefect) for defect in part.defects)
    for child in part.children:
        yield from _leaves(child, unclosed and child is part.children[-1])


def _body(part: _Part) -> str:
    if part.is_body:
        if part.get_content_type() == "text/html":
            return html_text(_text(part))
        flowed = str(part.get_param("format")).lower() == "flowed"
        return _unflowed(_text(part), str(part.get_param("delsp")).lower() == "yes") if flowed else _text(part)
    if part.get_content_maintype() != "multipart":
        return ""
    if part.get_content_subtype() != "alternative":
        # Apple Mail goes on with the text after each picture.
        return "\n\n".join(text.strip("\r\n") for text in map(_body, part.children) if text.strip())
    best = ""
    marked = any(leaf.get_content_type() == "text/html" and conceals(_text(leaf)) for leaf, _ in _leaves(part))
    for text in map(
        _body, sorted(part.children, key=lambda child: (child.get_content_type() == "text/plain") == marked)
    ):
        if text.strip():
            best = text
            if marked or len(text) > 200 or not _HTML_ONLY_NOTICE.search(text):
                break
    return best


def _text(part: _Part) -> str:
    return decoded(part.content, part.get_content_charset())


def _unflowed(text: str, delete_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next, if that is quoted as deeply."""
    pieces: list[str] = []
    open_depth = None
    for line in body_text(text).split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        words = line[depth:].removeprefix(" ")
        if depth != open_depth or words == "-- ":
            pieces.append("\n" + ">" * depth + " " * bool(depth))
        open_depth = depth if words.endswith(" ") and words != "-- " else None
        pieces.append(words[:-1] if delete_space and open_depth is not None else words)
    return "".join(pieces)


def _attachment(part: _Part, shown: set[str], cut: bool) -> Attachment:
    kind = part.get_content_type()
    name = decoded_words(part.get_filename() or "") or f"attachment{mimetypes.guess_extension(kind) or ''}"
    if _is_wrapped(part):
        part, name = part.children[0], name.removesuffix(".eml") + ".eml"
        part["Content-Transfer-Encoding"] = "base64"
    content = part.content
    damaged = cut or any(isinstance(defect, errors.InvalidBase64LengthDefect) for defect in part.defects)
    inline = part.get("content-id", "").strip("<> \r\n\t").lower() in shown
    return attachment(name, content, inline=inline, problem="it is cut off or damaged" if damaged else None)
