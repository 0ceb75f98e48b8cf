"""Word and Excel files as text. A table is read row by row, each value with its label."""

import io
import warnings
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from itertools import groupby, islice
from typing import Any
from zipfile import ZipFile

from lmgraft.errors import InputError

LARGEST_UNPACKED, MOST_ROWS, MOST_COLUMNS = 50_000_000, 5_000, 100  # bytes; and of each table


def office_text(name: str, content: bytes, longest: int) -> str | None:
    """None for a file of another kind. Reading stops soon after `longest` characters."""
    if not content.startswith(b"PK\3\4"):
        return None
    try:
        package = ZipFile(io.BytesIO(content))
        if not (read := next((_READERS[part] for part in package.namelist() if part in _READERS), None)):
            return None
        if sum(entry.file_size for entry in package.infolist()) > LARGEST_UNPACKED:
            raise InputError(f"{name} unpacks to over {LARGEST_UNPACKED // 10**6} MB; open it yourself.")
        text = ""
        with warnings.catch_warnings(action="ignore"):
            for block in read(io.BytesIO(content)):
                if len(text := f"{text}{block}\n\n") > longest + 2:
                    break
        return text
    except InputError:
        raise
    except Exception as error:  # a damaged document fails in any way at all
        raise InputError(f"{name} is a damaged or locked Office file; open it yourself.") from error


def _document(file: io.BytesIO) -> Iterator[str]:
    """Headings are marked as in Markdown. Tracked changes are accepted."""
    import docx

    def blocks(parent: Any) -> Iterator[str]:
        for each in parent.iterchildren("{*}p", "{*}tbl", "{*}sdt", "{*}sdtContent"):
            if each.tag.endswith("}tbl"):
                rows = ([" ".join(blocks(cell)) for cell in row.iter("{*}tc")] for row in each.iterchildren("{*}tr"))
                yield from _table(rows)
            elif not each.tag.endswith("}p"):
                yield from blocks(each)
            elif text := "".join(run.text for run in each.xpath(_RUNS)).strip():
                yield "# " * (each.style or "").startswith(("Heading", "Titre")) + text

    return blocks(docx.Document(file).element.body)


def _workbook(file: io.BytesIO) -> Iterator[str]:
    import openpyxl

    for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
        if sheet.sheet_state == "visible":
            rows = sheet.iter_rows(max_row=MOST_ROWS, max_col=MOST_COLUMNS, values_only=True)
            yield from _table([_shown(value) for value in row] for row in rows)


def _shown(value: Any) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)


def _table(rows: Iterable[list[str]]) -> Iterator[str]:
    """Two columns are labels and values. With more, the first row that has three is the header."""
    cells = ([" ".join(cell.split()) for cell in row] for row in islice(rows, MOST_ROWS))
    for _, group in groupby(cells, any):
        table = list(group)
        used = sorted({at for row in table for at, cell in enumerate(row) if cell})
        header: list[str] = []
        for row in ([row[at] if at < len(row) else "" for at in used] for row in table if used):
            if header:
                yield "; ".join(
                    f"{label}: {cell}".lstrip(": ") for label, cell in zip(header, row, strict=True) if cell
                )
            elif sum(map(bool, row)) > 2 and len(table) > 1 and not any(cell.endswith((":", "?")) for cell in row):
                header = row
            elif len(row) % 2 == 0:
                pairs = zip(row[::2], row[1::2], strict=True)
                yield from (
                    f"{label.rstrip(': ')}{':' * (label[-1:] != '?')} {cell}".strip(" ")
                    for label, cell in pairs
                    if label or cell
                )
            else:
                yield " ".join(filter(None, row))


_RUNS = ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::*[local-name() = 'Fallback'])]"
_READERS = {"word/document.xml": _document, "xl/workbook.xml": _workbook}
