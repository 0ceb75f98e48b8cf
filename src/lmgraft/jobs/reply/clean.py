"""`reply clean`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from lmgraft.errors import require_extra
from lmgraft.options import (
    Argument,
    Option,
    PathName,
)

SEPARATOR = "\n=====\n"  # pasted text is parted by the same line


@dataclass(frozen=True, kw_only=True)
class CleanMailResult:
    text: str  # of several messages, joined by a line of =====
    messages: int


def clean_mail(
    mail: Annotated[PathName, Argument("FILE", ".eml, .msg, mbox, pasted text, or a folder.")],
    *,
    keep_signature: Annotated[bool, Option("Remove only quotes.")] = False,
) -> CleanMailResult:
    """The authors' own words in an .eml, .msg, mbox or text file, or in a folder of them."""
    texts = list(cleaned_texts(mail, keep_signature))
    return CleanMailResult(text=SEPARATOR.join(texts), messages=len(texts))


def cleaned_texts(mail: PathName, keep_signature: bool = False) -> Iterator[str]:
    """One message at a time, so a mailbox of any size takes the same memory."""
    require_reply_extra()

    from lmgraft.jobs.reply.mail.cleaning import clean
    from lmgraft.jobs.reply.mail.reading import read_messages

    for message in read_messages(Path(mail)):
        yield clean(message.body, keep_signature=keep_signature).text


def require_reply_extra() -> None:
    for package in ("docx", "lxml", "openpyxl", "oxmsg", "pypdf", "quotequail"):
        require_extra(package, extra="reply")
