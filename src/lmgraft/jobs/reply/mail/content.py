"""Bodies and attachments in one form, whichever format held them."""

import codecs
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import chardet
import webencodings

from lmgraft.jobs.reply.mail.limits import MAX_ATTACHMENT_BYTES, MAX_BODY_CHARACTERS, MAX_BODY_LINES, at_most
from lmgraft.jobs.reply.mail.message import Attachment, Message

_LINE_END = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_UNSEEN = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\ufeff\ufffc\ud800-\udfff]")
_FIXED_SPACE = re.compile("[\xa0\u2007\u202f]")
# Putting marks in order takes quadratic time; Unicode's stream-safe format allows 30 in a row.
_MARKS = re.compile(r"([^\w\s\x00-\x7f]{30})[^\w\s\x00-\x7f]{200,}")
_CONTENT_ID = re.compile(r"""cid:([^\s"'<>\])]+)""", re.IGNORECASE)
_WIDER = {"gbk": "gb18030", "euc-jp": "euc_jis_2004", "iso-2022-jp": "iso2022_jp_ext"}  # than Python's of that name
_SEALED = {".dat": "packed by Outlook", ".p7m": "encrypted"}


def normalised(text: str) -> str:
    """NFC and LF, without the control and invisible characters that mail programs leave."""
    text = _UNSEEN.sub("", _LINE_END.sub("\n", text))
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _MARKS.sub(r"\1", _FIXED_SPACE.sub(" ", text)))


def one_line(text: str) -> str:
    return " ".join(normalised(text).split())


def body_text(text: str) -> str:
    at_most(MAX_BODY_CHARACTERS, len(text), "characters of text")
    text = normalised(text)
    at_most(MAX_BODY_LINES, text.count("\n"), "lines of text")
    return text.strip("\n")


def decoded(content: bytes, charset: str | None) -> str:
    """In the charset that the message declares, or if it declares none of use, the one that chardet finds."""
    charset = (charset or "ascii").lower()
    if charset not in ("ascii", "us-ascii"):
        with suppress(LookupError, ValueError):
            return content.decode(_superset(charset), "replace")
    if content.isascii():
        return content.decode()
    found = chardet.detect(content, compat_names=False, prefer_superset=True, exclude_encodings=["utf-7"])
    return content.decode(found["encoding"] or "utf-8", "replace")


def _superset(charset: str) -> str:
    """Mail programs name a standard and send Windows' superset of it, so clients read labels as browsers do."""
    known = webencodings.lookup(charset) or webencodings.lookup(codecs.lookup(charset).name.replace("_", "-"))
    if known is None or known.name == "replacement" or charset.startswith("utf"):
        return charset
    return _WIDER.get(known.name, known.codec_info.name)


def shown_ids(body: str) -> set[str]:
    """The content ids of the pictures that a body shows."""
    return {found.lower() for found in _CONTENT_ID.findall(body)}


def attachment(name: str, content: bytes, *, inline: bool = False, problem: str | None = None) -> Attachment:
    name = one_line(name).replace("\\", "/").rpartition("/")[2].lstrip(".") or "attachment"
    if len(content) > MAX_ATTACHMENT_BYTES:
        problem = f"it is larger than {MAX_ATTACHMENT_BYTES // 1_000_000} MB"
    elif name.lower() in ("winmail.dat", "smime.p7m"):
        problem = f"it is {_SEALED[name[-4:].lower()]}, and only a mail program opens it"
    elif not content:
        problem = problem or "it is empty"
    return Attachment(name=name, content=b"" if problem else content, inline=inline, problem=problem)


def enclosing(message: Message, enclosed: Iterable[Message]) -> Message:
    """With the attachments of the messages attached to it, and their text as a quote."""
    for inner in enclosed:
        quote = "\n".join(f"> {line}" for line in inner.body.split("\n"))
        body = body_text(f"{message.body}\n\n{quote}") if inner.body else message.body
        message = replace(message, body=body, attachments=message.attachments + inner.attachments)
    return message
