"""Messages from .eml, .msg, mbox, Maildir and pasted text, told apart by their content."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from lmgraft.errors import InputError
from lmgraft.jobs.reply.mail.content import enclosing
from lmgraft.jobs.reply.mail.limits import MAX_PARTS, Unreadable, at_most
from lmgraft.jobs.reply.mail.message import Attachment, Message
from lmgraft.jobs.reply.mail.mime import read_mime
from lmgraft.jobs.reply.mail.outlook import MAGIC, read_outlook
from lmgraft.jobs.reply.mail.pasted import read_pasted
from lmgraft.jobs.reply.mail.storage import Place, mail_files, places

Skip = Callable[[InputError], None]

_MAX_FILES_IN_FILES = 5


def read_messages(path: Path, skip: Skip | None = None) -> Iterator[Message]:
    """One at a time. A message or file that cannot be read goes to `skip`; a path that leads to no mail raises."""
    for _, messages in read_places(path, skip):
        yield from messages


def read_places(path: Path, skip: Skip | None) -> Iterator[tuple[Place, list[Message]]]:
    for file in mail_files(path):
        with _reported(str(file), skip):
            for place, content in places(file):
                if messages := read_place(place, skip, content):
                    yield place, messages


def read_place(place: Place, skip: Skip | None, content: bytes | None = None) -> list[Message]:
    """Only pasted text can hold more than one."""
    with _reported(place.source, skip):
        if place.format == "pasted":
            messages = read_pasted(place.path)
        else:
            messages = [_opened(place.read(content), place.source, _MAX_FILES_IN_FILES)]
        return [replace(each, draft=True) for each in messages] if place.is_maildir_draft else messages
    return []


@contextmanager
def _reported(source: str, skip: Skip | None) -> Iterator[None]:
    try:
        yield
    except Unreadable as cause:
        error = InputError(f"{source} {cause}")
        if skip is None:
            raise error from cause
        skip(error)
    except InputError as error:
        if skip is None:
            raise
        skip(error)


def _opened(raw: bytes, source: str, levels_left: int) -> Message:
    """With the .eml and .msg files that are attached to it opened too."""
    message = (read_outlook if raw.startswith(MAGIC) else read_mime)(raw, source)
    if not message.attachments:
        return message
    files, enclosed, count = [], [], len(message.attachments)
    for each in message.attachments:
        if each.problem or not each.name.lower().endswith((".eml", ".msg")):
            files.append(each)
        elif not levels_left:
            files.append(Attachment(name=each.name, problem="it lies inside too many other messages"))
        else:
            try:
                enclosed.append(_opened(each.content, source, levels_left - 1))
                count += len(enclosed[-1].attachments)
            except Unreadable as cause:
                files.append(Attachment(name=each.name, problem=f"it {str(cause).partition(';')[0]}"))
        at_most(MAX_PARTS, count, "parts")
    return enclosing(replace(message, attachments=tuple(files)), enclosed)
