"""A reply as an .eml file that a mail program opens as a draft.

The headers are put together here because email.message decodes an encoded word in a subject that it is given, line
breaks included, and encodes a long message id, which then matches nothing.
"""

import hashlib
import quopri
from collections.abc import Sequence
from email.header import Header
from email.utils import formataddr
from pathlib import Path

from lmgraft.jobs.reply.mail.content import normalised, one_line
from lmgraft.jobs.reply.mail.headers import message_ids, name_and_address, without_reply_prefix
from lmgraft.jobs.reply.mail.limits import MAX_MESSAGE_BYTES
from lmgraft.jobs.reply.mail.message import Message

_HASH = b"X-Lmgraft-Hash: "
_MAX_REFERENCES = 20


def with_original(text: str, answered: Message, wrote: str) -> str:
    """`wrote` is the line above the quote, with a place for its {date} and {sender}."""
    if not answered.body:
        return text
    sender = one_line(f"{answered.sender_name} <{answered.sender}>" if answered.sender else answered.sender_name)
    known = answered.date and sender
    above = (
        wrote.format(date=f"{answered.date:%Y-%m-%d %H:%M}", sender=sender) if known else "-----Original Message-----"
    )
    quote = (f">{' ' * (line[:1] not in '>')}{line}" for line in answered.body.split("\n"))
    return "\n".join([text, "", above, *quote])


def draft_bytes(text: str, answered: Message, *, sender: str = "", copied: Sequence[str] = ()) -> bytes:
    """It has no date and no id: the mail program gives it both when a person sends it."""
    parent = message_ids(answered.id)[:1]
    chain = [found for each in answered.references for found in message_ids(each) if found not in parent] + parent
    to = name_and_address(answered.reply_to)[1] or name_and_address(answered.sender)[1]
    headers = {
        "X-Unsent": "1",
        "X-Generator": "lmgraft",
        "From": _person(*name_and_address(sender)),
        "To": _person(answered.sender_name if to == answered.sender else "", to),
        "Cc": ",\n ".join(found for each in copied if (found := name_and_address(each)[1]) not in ("", to)),
        "Subject": _folded(f"Re: {without_reply_prefix(one_line(answered.subject))}".strip()),
        "In-Reply-To": "".join(parent),
        "References": "\n ".join(chain[:1] + chain[1:][1 - _MAX_REFERENCES :]),
        "MIME-Version": "1.0",
        "Content-Type": 'text/plain; charset="utf-8"',
        "Content-Transfer-Encoding": "quoted-printable",
    }
    head = "".join(f"{name}: {value}\n" for name, value in headers.items() if value)
    content = f"{head}\n".encode() + quopri.encodestring(normalised(text).rstrip("\n").encode() + b"\n")
    return (_seal(content) + b"\n" + content).replace(b"\n", b"\r\n")


def is_untouched_draft(path: Path) -> bool:
    """The hash covers the headers too, so a changed recipient counts as an edit."""
    try:
        if not path.is_file() or path.stat().st_size > MAX_MESSAGE_BYTES:
            return False
        first, _, content = path.read_bytes().replace(b"\r\n", b"\n").partition(b"\n")
    except OSError:
        return False
    return first == _seal(content)


def _seal(content: bytes) -> bytes:
    return _HASH + hashlib.sha256(content).hexdigest()[:32].encode()


def _person(name: str, address: str) -> str:
    name = one_line(name)
    plain = address.isascii() and len(name) <= 100 and "=?" not in name
    return formataddr((name, address)) if address and plain else address


def _folded(subject: str) -> str:
    plain = subject.isascii() and "=?" not in subject and max(map(len, subject.split())) < 900
    return Header(subject, "ascii" if plain else "utf-8", header_name="Subject").encode()
