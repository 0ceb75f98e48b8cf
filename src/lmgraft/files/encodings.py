"""Which encoding a file is in. A code page is a guess, so it is refused wherever the bytes speak against it."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from lmgraft.errors import InputError

HEAD_BYTES = 200_000
LEAST_CONFIDENCE = 0.2  # chardet gives prose 0.3 and more; a list of words gets less, and then often a wrong code page

_WESTERN = ("cp1252", "iso8859-1", "iso8859-15")  # what chardet, like a browser, takes where little speaks for another
_GIVEN: ContextVar[str | None] = ContextVar("encoding", default=None)


@contextmanager
def text_encoding(name: str | None) -> Iterator[None]:
    """Within this block, files that are not Unicode are read in the encoding `name`, as with `--encoding`."""
    try:
        codec = name and codecs.lookup(io.TextIOWrapper(io.BytesIO(), name).encoding).name
    except (LookupError, ValueError) as error:
        raise InputError(f"--encoding is {name!r}, and must name an encoding, such as cp1252 or gb18030.") from error
    token = _GIVEN.set(codec or None)
    try:
        yield
    finally:
        _GIVEN.reset(token)


def given_encoding() -> str | None:
    return _GIVEN.get()


def decode(name: str, content: bytes, charset: str | None = None) -> str:
    """A whole document, with U+FFFD for a broken byte. Servers state `charset` wrongly for much that is UTF-8."""
    if charset and not content.isascii() and utf8_characters(content)[1]:
        with suppress(LookupError):
            return content.decode("cp1252" if codecs.lookup(charset).name == "iso8859-1" else charset, "replace")
    return content.decode(encoding_of(name, content[: HEAD_BYTES + 1]), "replace")


def encoding_of(name: str, head: bytes) -> str:
    """The encoding of a file that starts with `head`, which is all of it or longer than HEAD_BYTES."""
    import chardet  # not at the top, as every --help imports this module

    # UTF-7 is spelled in ASCII, so ordinary text with a "+" can pass for it.
    # Windows' superset of Latin-1 has the curly quotes, € and œ, which would else come out as control characters.
    found = chardet.detect(
        head, max_bytes=HEAD_BYTES, compat_names=False, prefer_superset=True, exclude_encodings=["utf-7"]
    )
    guess, given = found["encoding"], _GIVEN.get()
    if guess is None:
        if given and given.startswith(("utf-16", "utf-32")):
            return given
        raise InputError(f"{name} is a binary file ({found['mime_type']}), not text; save it as plain text or CSV.")
    if guess.startswith("utf"):
        return guess
    sound, broken = utf8_characters(head)
    if sound >= max(broken, 1):
        return "utf-8"  # with some damage, which the reader will meet
    if given:
        return given
    if guess == "cp1252" and head[:HEAD_BYTES].isascii():
        return "utf-8"  # the first accent may come after the head
    if found["confidence"] < LEAST_CONFIDENCE and guess not in _WESTERN:
        raise InputError(f"{name} is not UTF-8, and its encoding is unclear; name it, as in --encoding cp1252.")
    return guess


def utf8_characters(content: bytes) -> tuple[int, int]:
    """How many characters beyond ASCII are sound UTF-8, and how many are not."""
    sound = content.decode("utf-8", "ignore")
    return len(sound) - len(sound.encode("ascii", "ignore")), len(content.decode("utf-8", "replace")) - len(sound)
