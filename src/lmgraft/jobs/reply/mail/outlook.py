"""A message in Outlook's .msg format."""

import io
import re
from dataclasses import replace
from email.parser import HeaderParser

from olefile import OleFileIO
from oxmsg.domain import constants as pid
from oxmsg.properties import Properties
from oxmsg.storage import Storage

from lmgraft.jobs.reply.mail import limits
from lmgraft.jobs.reply.mail.content import attachment, body_text, decoded, enclosing, one_line, shown_ids
from lmgraft.jobs.reply.mail.headers import from_headers
from lmgraft.jobs.reply.mail.limits import Unreadable, at_most
from lmgraft.jobs.reply.mail.markup import conceals, html_text
from lmgraft.jobs.reply.mail.message import Attachment, Message

MAGIC = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

# From [MS-OXMSG]: where the properties begin in each kind of storage, and what some flags mean.
_TOP, _ENCLOSED, _CHILD = 32, 24, 8
_ENCLOSED_STORAGE = "__substg1.0_3701000D"
_UNSENT, _SHOWN_IN_HTML, _TO, _CC = 0x8, 0x4, 1, 2
_AUTOMATIC_CLASS = re.compile(r"REPORT\.|IPM\.Note\.Rules\.", re.IGNORECASE)


def read_outlook(raw: bytes, source: str) -> Message:
    try:
        with OleFileIO(io.BytesIO(raw)) as container:
            # Streams can share their sectors, so a small file can claim any size.
            claimed = sum(entry.size for entry in container.direntries if entry and entry is not container.root)
            at_most(limits.MAX_MESSAGE_BYTES, claimed, "bytes")
            return from_storage(Storage.from_ole(container), source)
    except Unreadable:
        raise
    except Exception as error:  # neither library has an exception of its own for a damaged file
        raise Unreadable("is damaged, or an Office file that is no message; save it from Outlook again.") from error


def from_storage(storage: Storage, source: str, depth: int = 0) -> Message:
    at_most(limits.MAX_MIME_DEPTH, depth, "levels of parts")
    properties = Properties(storage, _ENCLOSED if depth else _TOP)
    html_bytes = properties.binary_prop_value(pid.PID_HTML)
    html = decoded(html_bytes, properties.body_encoding) if html_bytes else _text(properties, pid.PID_BODY_HTML)
    plain = _text(properties, pid.PID_BODY)
    body = body_text(plain if plain.strip() and not conceals(html) else html_text(html))
    shown = shown_ids(f"{html} {plain}")

    files, enclosed, parts = [], [], list(storage.iter_attachment_storages())
    at_most(limits.MAX_PARTS, len(parts), "parts")
    for part in parts:
        inner = [each for each in part.storages if each.name == _ENCLOSED_STORAGE and _is_message(each)]
        if inner:
            enclosed.append(from_storage(inner[0], source, depth + 1))
        else:
            files.append(_attachment(Properties(part, _CHILD), shown))
    if not (plain or html) and properties.binary_prop_value(pid.PID_RTF_COMPRESSED):
        files.append(Attachment(name="body.rtf", problem="the message has its text only as rich text"))

    message = from_headers(_headers(storage, properties), source)
    name = one_line(_text(properties, pid.PID_SENT_REPRESENTING_NAME, pid.PID_SENDER_NAME))
    message = replace(
        message,
        sender_name=message.sender_name or ("" if "@" in name else name),
        date=message.date or properties.date_prop_value(pid.PID_CLIENT_SUBMIT_TIME),
        body=body,
        attachments=tuple(files),
        automatic=message.automatic or bool(_AUTOMATIC_CLASS.match(_text(properties, pid.PID_MESSAGE_CLASS))),
        draft=bool((properties.int_prop_value(pid.PID_MESSAGE_FLAGS) or 0) & _UNSENT),
    )
    return enclosing(message, enclosed)


def _is_message(storage: Storage) -> bool:
    """An embedded spreadsheet is kept under the same name."""
    return any(stream.name == "__properties_version1.0" for stream in storage.streams)


def _attachment(properties: Properties, shown: set[str]) -> Attachment:
    name = _text(properties, pid.PID_ATTACH_LONG_FILENAME, pid.PID_ATTACH_FILENAME, pid.PID_DISPLAY_NAME)
    content = properties.binary_prop_value(pid.PID_ATTACH_DATA_BINARY)
    # Outlook often keeps the HTML only inside compressed rich text, and then the flag is all there is to go by.
    flagged = bool((properties.int_prop_value(pid.PID_ATTACH_FLAGS) or 0) & _SHOWN_IN_HTML)
    inline = flagged or _text(properties, pid.PID_ATTACH_CONTENT_ID).strip("<>").lower() in shown
    problem = "it is a link or an embedded object, not a file" if content is None else None
    return attachment(name, content or b"", inline=inline, problem=problem)


def _text(properties: Properties, *ids: int) -> str:
    return next(filter(None, map(properties.str_prop_value, ids)), "").rstrip("\0")


def _address(properties: Properties, *ids: int) -> str:
    """Inside a company, Exchange gives a directory name where the address would be."""
    return next((found for each in ids if "@" in (found := _text(properties, each))), "")


def _headers(storage: Storage, properties: Properties) -> dict[str, str]:
    """Only mail that came over the internet has real headers."""
    recipients = [Properties(each, _CHILD) for each in storage.iter_recipient_storages()]
    to = [each for each in recipients if each.int_prop_value(pid.PID_RECIPIENT_TYPE) in (_TO, None)]
    cc = [each for each in recipients if each.int_prop_value(pid.PID_RECIPIENT_TYPE) == _CC]
    senders = (pid.PID_SENT_REPRESENTING_EMAIL_ADDRESS, pid.PID_SENDER_SMTP_ADDRESS, pid.PID_SENDER_EMAIL_ADDRESS)
    known = {
        "from": _address(properties, *senders),
        "to": ", ".join(_address(each, pid.PID_SMTP_ADDRESS, pid.PID_EMAIL_ADDRESS) for each in to),
        "cc": ", ".join(_address(each, pid.PID_SMTP_ADDRESS, pid.PID_EMAIL_ADDRESS) for each in cc),
        "subject": _text(properties, pid.PID_SUBJECT),
        "message-id": _text(properties, pid.PID_INTERNET_MESSAGE_ID),
        "references": _text(properties, pid.PID_INTERNET_REFERENCES),
        "in-reply-to": _text(properties, pid.PID_IN_REPLY_TO_ID),
    }
    sent = _text(properties, pid.PID_TRANSPORT_MESSAGE_HEADERS)[: limits.MAX_LIST_HEADER_CHARACTERS]
    return known | {name.lower(): str(value) for name, value in reversed(HeaderParser().parsestr(sent).items())}
