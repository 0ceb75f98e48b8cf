"""A message, whatever file it came from."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, kw_only=True)
class Attachment:
    name: str  # as the sender gave it, without folders
    content: bytes = b""
    inline: bool = False  # the body shows it, by its content id
    problem: str | None = None  # why it was not read


@dataclass(frozen=True, kw_only=True)
class Message:
    """Addresses are bare and in lower case. Ids have their angle brackets."""

    source: str  # the file, and the place in it if it holds several
    id: str = ""
    references: tuple[str, ...] = ()  # oldest first; the last is the message that this one answers
    sender: str = ""
    sender_name: str = ""
    reply_to: str = ""
    to: tuple[str, ...] = ()
    cc: tuple[str, ...] = ()
    subject: str = ""
    date: datetime | None = None  # aware; UTC where the message names no zone
    body: str = ""  # plain text in NFC with LF, quotes and signature included
    attachments: tuple[Attachment, ...] = ()
    automatic: bool = False  # out of office, a bounce or bulk mail
    draft: bool = False
