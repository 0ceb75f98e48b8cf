"""Where messages lie: in files, folders, Maildirs and mboxes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from lmgraft.errors import InputError
from lmgraft.files.lines import format_suffix, open_bytes
from lmgraft.jobs.reply.mail.limits import MAX_MESSAGE_BYTES, Unreadable, at_most
from lmgraft.jobs.reply.mail.outlook import MAGIC

Format = Literal["mbox", "mime", "outlook", "pasted"]

_SUFFIXES = {".eml", ".msg", ".mbox", ".mbx", ".txt", ".html", ".htm"}
_NO_MAIL = re.compile(r"[.~].*|__MACOSX|readme(\..*)?", re.IGNORECASE)
# Not every program escapes a sentence that begins with "From", so the line must also have the time.
_POSTMARK = re.compile(rb"From (?:\S{0,300}+ ++\w{3},? ++\w{1,3} ++\w{1,3} .{0,10}\d:\d\d.{0,60}|-? ?\r?)\n")
_ESCAPED = re.compile(rb"^>(>*+From )", re.MULTILINE)
_HEADER = re.compile(rb"[\w-]{1,80}:")
_WIRE_HEADER = re.compile(
    rb"^(?:message-id|mime-version|content-type|received|return-path|delivered-to|in-reply-to|x-[\w-]{1,80}):",
    re.IGNORECASE | re.MULTILINE,
)


@dataclass(frozen=True, kw_only=True, slots=True)
class Place:
    """A whole file, or one message of an mbox."""

    path: Path
    format: Format
    number: int = 0
    start: int = 0
    size: int | None = None

    @property
    def source(self) -> str:
        return f"{self.path}, message {self.number}" if self.number else str(self.path)

    @property
    def is_maildir_draft(self) -> bool:
        return self.path.parent.name == "cur" and re.search(r"[:;!]2,[A-Z]*D[A-Za-z]*$", self.path.name) is not None

    def read(self, already: bytes | None = None) -> bytes:
        at_most(MAX_MESSAGE_BYTES, self.size or 0, "bytes")
        if already is None:
            with open_bytes(self.path) as stream:
                stream.seek(self.start)
                already = stream.read(MAX_MESSAGE_BYTES + 1 if self.size is None else self.size)
            at_most(MAX_MESSAGE_BYTES, len(already), "bytes")
        return _ESCAPED.sub(rb"\1", already) if self.format == "mbox" and b">From " in already else already


def mail_files(path: Path) -> Iterator[Path]:
    """The file itself, or the mail below a folder, in order of the names."""
    try:
        if not path.exists():
            raise InputError(f"{path} does not exist; check the path.")
        if not (path.is_file() or path.is_dir()):
            raise InputError(f"{path} is a pipe or device, which cannot be read twice; save the mail to a file.")
        found = None
        for found in [path] if path.is_file() else _walk(path, set()):
            yield found
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read ({error.strerror}); check the path.") from error
    if found is None:
        raise InputError(f"{path} holds no mail; give .eml, .msg, mbox or text files, or a Maildir.")


def places(path: Path) -> Iterator[tuple[Place, bytes | None]]:
    """With a message's bytes, where finding it meant reading them."""
    if (found := _format(path)) == "mbox":
        yield from _mbox(path)
    else:
        yield Place(path=path, format=found), None


def _is_maildir(folder: Path) -> bool:
    return (folder / "cur").is_dir() and (folder / "new").is_dir()


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    seen.add(folder.resolve())  # links can lead in a circle
    maildir, delivered = _is_maildir(folder), folder.name in ("cur", "new") and _is_maildir(folder.parent)
    for name in sorted(path.name for path in folder.iterdir()):
        path = folder / name
        # A Maildir hides its other folders, such as .Sent, behind a dot.
        if (_NO_MAIL.fullmatch(name) and not (maildir and path.is_dir())) or (maildir and name == "tmp"):
            continue
        if path.is_dir():
            if path.resolve() not in seen:
                yield from _walk(path, seen)
        elif path.is_file() and (delivered or format_suffix(path) in _SUFFIXES or _looks_like_mail(path)):
            yield path


def _looks_like_mail(path: Path) -> bool:
    """Thunderbird and Apple Mail give their mboxes no suffix."""
    try:
        return _format(path) in ("mbox", "mime")
    except (InputError, Unreadable):
        return False


def _format(path: Path) -> Format:
    with open_bytes(path) as stream:
        head = stream.read(16_384)
    if head.startswith(MAGIC):
        return "outlook"
    if head.startswith(b"!BDN"):
        raise Unreadable("is an Outlook data file; export its messages as .msg, .eml or mbox.")
    head = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    suffix = format_suffix(path)
    if _POSTMARK.match(head) or (suffix in (".mbox", ".mbx") and head.startswith(b"From ")):
        return "mbox"
    if _HEADER.match(head) and (suffix == ".eml" or _WIRE_HEADER.search(re.split(rb"\n\r?\n", head)[0])):
        return "mime"
    return "pasted"


def _mbox(path: Path) -> Iterator[tuple[Place, bytes]]:
    """The standard library's reader cannot read a compressed file, and holds a message of any size."""
    number = start = size = 0
    content, at_line_start = bytearray(), True

    def place() -> tuple[Place, bytes]:
        return Place(path=path, format="mbox", number=number, start=start, size=size), bytes(content)

    with open_bytes(path) as stream:
        for line in iter(partial(stream.readline, 65_536), b""):
            if (at_line_start and line.startswith(b"From ") and _POSTMARK.match(line)) or (not number and line.strip()):
                if number:
                    yield place()
                number, start, size = number + 1, start + size + len(line), 0
                content.clear()
            elif (size := size + len(line)) <= MAX_MESSAGE_BYTES:
                content += line
            at_line_start = line.endswith(b"\n")
    yield place()
