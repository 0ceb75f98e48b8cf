"""A crawl: the pages and documents of a WARC file, or the texts of a WET file."""

from collections import Counter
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
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": Markup.DOCX,
    "text/plain": None,
}
_WITH_CONTENT = WarcRecordType.response | WarcRecordType.resource | WarcRecordType.conversion


def records(path: Path, origin: Origin) -> Iterator[Raw | Unread]:
    others = Counter[str]()
    with open_bytes(path) as stream:
        try:
            for record in ArchiveIterator(stream, _WITH_CONTENT, parse_http=False):
                page = replace(origin, source=(record.headers.get("WARC-Target-URI") or origin.source).strip("<>"))
                kind, charset = record.headers.get("Content-Type"), None
                try:
                    if record.is_http:
                        record.parse_http(auto_decode="all", quirks_mode=True)
                        status, charset = record.http_headers.status_code, record.http_charset
                        kind = record.http_content_type if status == 200 else f"status {status}"
                    if (kind := (kind or "").partition(";")[0].strip().lower()) in _TYPES:
                        content = record.reader.read(LARGEST_DOCUMENT)
                        if not record.is_http and len(content) < min(record.content_length, LARGEST_DOCUMENT):
                            raise EOFError
                        yield Raw(page, content, _TYPES[kind], charset)
                    else:
                        others[kind or "of no type"] += 1
                except (OSError, ValueError):
                    yield Unread(page.source, f"{page.source} is damaged in {origin.source}; fetch it again.")
        except (OSError, ValueError) as error:
            raise InputError(f"{path} is cut off or not WARC; download or copy it again.") from error
    if others:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in others.most_common(8))
        yield Unread(origin.source, f"{origin.source} also holds records that are no pages ({kinds}).", on_purpose=True)
