"""From a file on disk to lines of text: compression, encoding and line ends."""

import bz2
import codecs
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from lmgraft.errors import InputError
from lmgraft.files.encodings import HEAD_BYTES, encoding_of, utf8_characters

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_LINE_CHARACTERS = 128_000_000  # text8, a well-known corpus of one line, has 100 million

_OPENERS: dict[str, Callable] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zst": zstd.open}
_ARCHIVES = {".7z", ".rar", ".tar", ".tgz", ".zip"}
_UTF8_RUN = 10  # characters; so many in a row of a code page are not sound UTF-8 by chance
_REPLACING = ContextVar("replacing", default=False)

# A decoder works ahead of the lines. It marks a fault with half a surrogate pair, which no sound text decodes to.
_FAULT, _CUT = "\udc00", "\udc01"


def _mark(error: Any) -> tuple[str, int]:
    is_cut = error.reason in ("unexpected end of data", "truncated data", "incomplete multibyte sequence")
    return _FAULT + _CUT * is_cut, error.end


codecs.register_error("lmgraft.mark", _mark)


def format_suffix(path: Path) -> str:
    """The suffix that names the format, in lower case: ".csv" for "News.CSV.gz"."""
    return (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).suffix.lower()


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """The decompressed content. A failure to open or to read it becomes an InputError."""
    if format_suffix(path) in _ARCHIVES:
        raise InputError(f"{path} is an archive; unpack it first (single .gz, .bz2, .xz and .zst files are read).")
    with decompressed(path) as stream:
        yield stream


@contextmanager
def decompressed(path: Path) -> Iterator[BinaryIO]:
    """Likewise, and also of an archive."""
    try:
        with path.open("rb") as file:
            refuse_pointer(path, file.peek())
            with _OPENERS.get(path.suffix.lower(), nullcontext)(file) as stream:
                yield stream
    except EOFError as error:
        raise InputError(f"{path} is cut off before its end; download or copy it again.") from error
    except (OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{path} cannot be read ({error.strerror}); check its path and permissions.") from error
        raise InputError(f"{path} is damaged or not a {path.suffix} file; download or copy it again.") from error


def refuse_pointer(path: Path, head: bytes) -> None:
    if head.startswith(b"version https://git-lfs.github.com/spec/"):
        raise InputError(f"{path} is only a Git LFS pointer; fetch the file itself with `git lfs pull`.")


def peek(path: Path) -> str:
    """A file's start with its ASCII right, whatever the encoding: enough to tell its format, at little cost."""
    with open_bytes(path) as stream:
        return stream.read(20_000).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff").decode("ascii", "replace")


@contextmanager
def replacing_bad_bytes() -> Iterator[None]:
    """Within this block, `read_lines` gives U+FFFD for bytes that are no text, where it would refuse the file."""
    token = _REPLACING.set(True)
    try:
        yield
    finally:
        _REPLACING.reset(token)


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a text file in any encoding. LF, CRLF and CR end a line, and all come back as LF."""
    with open_bytes(path) as stream:
        encoding = encoding_of(str(path), stream.read(HEAD_BYTES + 1))
        stream.seek(0)
        strict = not _REPLACING.get()
        is_code_page, run = strict and not encoding.startswith("utf"), 0
        with io.TextIOWrapper(stream, encoding, errors="lmgraft.mark" if strict else "replace") as text:
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE_CHARACTERS + 1), ""), 1):
                if len(line) > MAX_LINE_CHARACTERS:
                    raise InputError(
                        f"{path} has a line of more than {MAX_LINE_CHARACTERS:,} characters; break it into lines."
                    )
                if _CUT in line:
                    raise InputError(f"{path} is cut off inside a character; download or copy it again.")
                if _FAULT in line:
                    before = line[: line.index(_FAULT)][-20:]
                    raise InputError(
                        f"{path}, line {number}: the bytes {f'after {before!r}' if before else 'at its start'} are not "
                        f"{encoding} text; fix the line, or save it all as UTF-8. `lmgraft prepare` drops such lines."
                    )
                if is_code_page and not line.isascii():
                    sound, broken = utf8_characters(line.encode(encoding, "replace"))
                    if (run := 0 if broken else run + sound) >= _UTF8_RUN:
                        raise InputError(
                            f"{path}, line {number}: UTF-8 text in a file that starts as {encoding}; "
                            "give the parts as files of their own, or save it all as UTF-8."
                        )
                yield line


def more_than(most: int, lines: Iterable[str]) -> bool:
    """Counting lines before they are parsed refuses a file that is too long within seconds, and in little memory."""
    return next(islice(lines, most, None), None) is not None
