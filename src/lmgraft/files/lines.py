"""From a file on disk to lines of text: compression, encoding and line ends."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import chardet

from lmgraft.errors import InputError

MAX_LINE_CHARACTERS = 128_000_000  # text8, a well-known corpus of one line, has 100 million

_OPENERS: dict[str, Callable] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_ARCHIVES = {".7z", ".rar", ".tar", ".tgz", ".zip", ".zst"}


def format_suffix(path: Path) -> str:
    """The suffix that names the format, in lower case: ".csv" for "News.CSV.gz"."""
    return (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).suffix.lower()


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """The decompressed content. A failure to open or to read it becomes an InputError."""
    if format_suffix(path) in _ARCHIVES:
        raise InputError(f"{path} is an archive; unpack it first (single .gz, .bz2 and .xz files are read directly).")
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as stream:
            yield stream
    except EOFError as error:
        raise InputError(f"{path} is cut off before its end; download or copy it again.") from error
    except (OSError, zlib.error, lzma.LZMAError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{path} cannot be read ({error.strerror}); check its path and permissions.") from error
        raise InputError(f"{path} is damaged or not a {path.suffix} file; download or copy it again.") from error


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a text file in any encoding. LF, CRLF and CR end a line, and all come back as LF."""
    with open_bytes(path) as stream:
        encoding = _encoding(path, stream.read(chardet.DEFAULT_MAX_BYTES + 1))
        stream.seek(0)
        with io.TextIOWrapper(stream, encoding) as text:
            try:
                while line := text.readline(MAX_LINE_CHARACTERS + 1):
                    if len(line) > MAX_LINE_CHARACTERS:
                        raise InputError(
                            f"{path} has a line of more than {MAX_LINE_CHARACTERS:,} characters; break it into lines."
                        )
                    yield line
            except UnicodeDecodeError as error:
                if error.reason in ("unexpected end of data", "truncated data"):
                    raise InputError(f"{path} is cut off inside a character; download or copy it again.") from error
                raise InputError(
                    f"{path} starts as {encoding} text, but later holds bytes that are not; save it all as UTF-8."
                ) from error


def more_than(most: int, lines: Iterable[str]) -> bool:
    """Counting lines before they are parsed refuses a file that is too long within seconds, and in little memory."""
    return next(islice(lines, most, None), None) is not None


def _encoding(path: Path, head: bytes) -> str:
    # UTF-7 is spelled in ASCII, so ordinary text with a "+" can pass for it.
    # Windows' superset of Latin-1 has the curly quotes, € and œ, which would else come out as control characters.
    found = chardet.detect(head, compat_names=False, prefer_superset=True, exclude_encodings=["utf-7"])
    if found["encoding"] is None:
        raise InputError(f"{path} is a binary file ({found['mime_type']}), not text; save it as plain text or CSV.")
    is_ascii = found["encoding"] == "cp1252" and head[: chardet.DEFAULT_MAX_BYTES].isascii()
    return "utf-8" if is_ascii else found["encoding"]  # the first accent may come after the head
