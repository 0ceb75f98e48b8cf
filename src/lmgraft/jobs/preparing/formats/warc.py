"""A crawl: the pages and PDFs of a WARC file, or the texts of a WET file."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from fastwarc.warc import ArchiveIterator, WarcRecordType

from lmgraft.errors import InputError
from lmgraft.files.lines import open_bytes
from lmgraft.jobs.preparing.documents import LARGEST_DOCUMENT, Origin, Raw, Unread
from lmgraft.text.markup import Markup

_TYPES = {
    "text/html": Markup.HTML,
    "application/xhtml+xml": Markup.HTML,
    "application/pdf": Markup.PDF,
    "text/plain": None,
}
_WITH_CONTENT = WarcRecordType.response | WarcRecordType.resource | WarcRecordType.conversion


def records(path: Path, origin: Origin) -> Iterator[Raw | Unread]:
    with open_bytes(path) as stream:
        try:
            for record in ArchiveIterator(stream, _WITH_CONTENT, parse_http=False):
                page = replace(origin, source=(record.headers.get("WARC-Target-URI") or origin.source).strip("<>"))
                kind, charset = record.headers.get("Content-Type"), None
                try:
                    if record.is_http:
                        record.parse_http(auto_decode="all", quirks_mode=True)
                        is_page = record.http_headers.status_code == 200
                        kind, charset = record.http_content_type if is_page else None, record.http_charset
                    if (kind := (kind or "").partition(";")[0].strip().lower()) in _TYPES:
                        content = record.reader.read(LARGEST_DOCUMENT)
                        if not record.is_http and len(content) < min(record.content_length, LARGEST_DOCUMENT):
                            raise EOFError
                        yield Raw(page, content, _TYPES[kind], charset)
                except (OSError, ValueError):
                    yield Unread(page, f"{page.source} is damaged in {origin.source}; fetch it again.")
        except (OSError, ValueError) as error:
            raise InputError(f"{path} is cut off or not WARC; download or copy it again.") from error
