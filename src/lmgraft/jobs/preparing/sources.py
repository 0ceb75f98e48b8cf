"""Going through files, archives, dumps and crawls, and handing out one raw document at a time."""

import re
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import IO, Any

from lmgraft.errors import InputError
from lmgraft.files.folders import is_beside_the_data
from lmgraft.files.lines import decompressed, format_suffix, open_bytes, read_lines
from lmgraft.files.output import LITTER
from lmgraft.jobs.preparing.documents import LARGEST_DOCUMENT, Origin, Parts, Raw, Unread
from lmgraft.jobs.preparing.formats import warc, wiki
from lmgraft.jobs.preparing.selection import Selection
from lmgraft.options import TextField
from lmgraft.text.bitexts import translation_units
from lmgraft.text.corpus import Document
from lmgraft.text.formats import encodable, read_documents
from lmgraft.text.markup import Markup, is_archive, markup_kind, markup_of

DEEPEST_ARCHIVE, MOST_MEMBERS = 3, 1_000_000
MOST_GROWTH, ALWAYS_UNPACKED = 200, 100_000_000  # times an archive's size, and bytes

_DOC_TAG = re.compile(r'<doc id="|</doc>\s*$')


_CODE = re.compile(r"[!-~]*|[\W\d]*")  # an id, a label, an address or a date


@dataclass
class _Reading:
    """That of one file on disk, with what it may still unpack to, the archives inside it included."""

    within: str  # its path in the folder that was named
    text_field: TextField
    selection: Selection
    bytes: int
    members: int = MOST_MEMBERS


def raw_documents(path: Path, within: str, text_field: TextField, selection: Selection) -> Iterator[Raw | Unread]:
    reading = _Reading(within, text_field, selection, max(MOST_GROWTH * path.stat().st_size, ALWAYS_UNPACKED))
    name = encodable(str(path))
    return _guarded(path, Origin(file=name, source=name), reading, 0)


def from_document(origin: Origin, document: Document) -> Raw:
    """A record keeps the address or source that it names. A crawl's records may hold whole pages."""
    named = (document.fields.get(key) for key in ("url", "u", "source"))
    if source := next((each for each in named if each and isinstance(each, str)), None):
        origin = replace(origin, source=encodable(source))
    others = [each for each in _strings(document.fields) if each != source and not _CODE.fullmatch(each)]
    is_page = "<" in document.text and markup_kind("", document.text.split("\n", 50)[:50]) is Markup.HTML
    return Raw(
        origin,
        document.text,
        Markup.HTML if is_page else None,
        known=Parts(dropped={"aside": others}) if others else None,
    )


def _strings(record: Any) -> Iterator[str]:
    waiting = [record]
    while waiting:
        if isinstance(value := waiting.pop(), str):
            yield value
        elif isinstance(value, dict | list):
            waiting += reversed(value.values() if isinstance(value, dict) else value)


def _guarded(path: Path, origin: Origin, reading: _Reading, depth: int) -> Iterator[Raw | Unread]:
    """What comes before a fault is kept."""
    given = 0
    try:
        for each in _documents(path, origin, reading, depth):
            given += 1
            yield each
    except InputError as error:
        cause = str(error).replace(str(path), origin.source)
        yield Unread(origin.source, cause + " Only its first part was read." * bool(given))


def _documents(path: Path, origin: Origin, reading: _Reading, depth: int) -> Iterator[Raw | Unread]:
    match markup := markup_of(path):
        case None:
            yield from (from_document(origin, document) for document in read_documents(path, reading.text_field))
        case Markup.ARCHIVE:
            if depth == DEEPEST_ARCHIVE:
                raise InputError(f"{path} lies in {depth} other archives; unpack them first.")
            yield from _archived(path, origin, reading, depth)
        case Markup.WIKI:
            yield from wiki.pages(path, origin)
        case Markup.WARC:
            yield from warc.records(path, origin)
        case Markup.WIKI_EXTRACT:
            articles = groupby(read_lines(path), lambda line: bool(_DOC_TAG.match(line)))
            yield from (Raw(origin, "".join(lines)) for is_tag, lines in articles if not is_tag)
        case Markup.BITEXT:
            for unit in translation_units(path):
                known = Parts(units=[unit.sides])
                known.set_apart("aside", unit.asides)
                known.set_apart("markup", unit.codes)
                yield Raw(origin, "", known=known)
        case _:
            with open_bytes(path) as stream:
                content = stream.read(LARGEST_DOCUMENT + 1)
            if len(content) > LARGEST_DOCUMENT:
                raise InputError(f"{path} is one document of over {LARGEST_DOCUMENT // 10**6} MB; divide it.")
            yield Raw(origin, content, markup)


def _archived(path: Path, origin: Origin, reading: _Reading, depth: int) -> Iterator[Raw | Unread]:
    """One member at a time, in a file of our own: of its name, only the suffixes are used."""
    with tempfile.TemporaryDirectory(prefix="lmgraft-") as folder:
        for name, stream in _members(path, reading):
            source = f"{origin.source}/{encodable(name)}"
            suffixes = re.search(r"(\.[A-Za-z0-9]{1,10}){0,2}$", name)
            member = Path(folder, f"member{suffixes[0] if suffixes else ''}")
            within = reading.within + source.removeprefix(origin.file)
            if refusal := reading.selection.refusal(
                source, within, is_beside=is_beside_the_data(name), is_archive=is_archive(member)
            ):
                yield refusal
            elif stream is None:
                yield Unread(source, f"{source} is locked or damaged in its archive; unpack it yourself.")
            else:
                with member.open("wb") as file:
                    while block := _read(path, stream):
                        reading.bytes -= file.write(block)
                        if reading.bytes < 0:
                            raise InputError(f"{path} unpacks to over {MOST_GROWTH} times its size; unpack it first.")
                yield from _guarded(member, replace(origin, source=source), reading, depth + 1)
                member.unlink()


def _read(path: Path, stream: IO[bytes]) -> bytes:
    try:
        return stream.read(1 << 20)
    except Exception as error:  # each kind of compression has errors of its own
        raise InputError(f"{path} is cut off or damaged; download or copy it again.") from error


def _members(path: Path, reading: _Reading) -> Iterator[tuple[str, IO[bytes] | None]]:
    def is_wanted(name: str) -> bool:
        reading.members -= 1
        if reading.members < 0:
            raise InputError(f"{path} holds over {MOST_MEMBERS:,} files; unpack it first.")
        return PurePosixPath(name).name not in LITTER

    try:
        with decompressed(path) as stream:
            if format_suffix(path) == ".zip":
                archive = zipfile.ZipFile(stream)
                for entry in archive.infolist():
                    if is_wanted(entry.filename) and not entry.is_dir():
                        yield entry.filename, _opened(archive, entry)
            else:
                with tarfile.open(fileobj=stream, mode="r|*") as tar:
                    for each in tar:
                        if is_wanted(each.name) and each.isfile():
                            yield each.name.removeprefix("./"), tar.extractfile(each)
    except (zipfile.BadZipFile, tarfile.TarError) as error:
        raise InputError(f"{path} is cut off or damaged; download or copy it again.") from error


def _opened(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes] | None:
    try:
        return archive.open(entry)
    except (RuntimeError, zipfile.BadZipFile):
        return None
