"""Word and Excel files as the text that they show. A table is read row by row, each value with its label."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction
from itertools import groupby, islice
from typing import Any
from zipfile import ZipFile

from lmgraft.errors import InputError

LARGEST_UNPACKED, ROWS_AT_ONCE = 50_000_000, 5_000  # the first in bytes

_RUNS = ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::*[local-name() = 'Fallback'])]"
# In a number format: text to print, padding or a colour, and the digits' pattern.
_FORMAT = re.compile(
    r'"(?P<text>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^]-]*)[^]]*]|[_*].|\[[^]]*]'
    r"|(?P<digits>[#0?][#0?,]*(?:\.[#0?]*,*)?(?P<fraction> \?+/[?\d]+)?|General)"
)


def office_text(name: str, content: bytes, longest: int) -> str | None:
    """None for a file of another kind. Reading stops well past `longest` characters, so that a cut is noticed."""
    if not content.startswith(b"PK\3\4"):
        return None
    try:
        package = ZipFile(io.BytesIO(content))
        if not (read := next((_READERS[part] for part in package.namelist() if part in _READERS), None)):
            return None
        if sum(entry.file_size for entry in package.infolist()) > LARGEST_UNPACKED:
            raise InputError(f"{name} unpacks to over {LARGEST_UNPACKED // 10**6} MB; open it yourself.")
        blocks, size = [], 0
        with warnings.catch_warnings(action="ignore"):
            for block in read(io.BytesIO(content)):
                blocks.append(block)
                if (size := size + len(block) + 2) > 2 * longest:
                    break
        return "\n\n".join(blocks)
    except InputError:
        raise
    except Exception as error:  # a damaged document fails in any way at all
        raise InputError(f"{name} is a damaged or locked Office file; open it yourself.") from error


def _document(file: io.BytesIO) -> Iterator[str]:
    """Headings are marked as in Markdown. Tracked changes are accepted."""
    import docx

    document = docx.Document(file)
    styles = {style.styleId: style for style in document.styles.element.style_lst}

    def is_set(effect: str, run: Any, paragraph: Any) -> bool:
        """By the run itself, or else by the nearest of its styles that says."""
        owners = [run]
        for style in map(styles.get, (run.style, paragraph.style)):
            while style is not None and style not in owners:
                owners.append(style)
                style = styles.get(style.basedOn_val)
        settings = (getattr(owner.rPr, effect, None) for owner in owners)
        return next((each.val for each in settings if each is not None), False)

    def blocks(parent: Any) -> Iterator[str]:
        for each in parent.iterchildren("{*}p", "{*}tbl", "{*}sdt", "{*}sdtContent"):
            if each.tag.endswith("}tbl"):
                rows = (enumerate(row.iter("{*}tc")) for row in each.iterchildren("{*}tr"))
                yield from _table({at: " ".join(blocks(cell)) for at, cell in row} for row in rows)
            elif not each.tag.endswith("}p"):
                yield from blocks(each)
            else:
                gone = ("vanish", "strike", "dstrike")
                runs = (run for run in each.xpath(_RUNS) if not any(is_set(effect, run, each) for effect in gone))
                if text := "".join(run.text for run in runs).strip():
                    yield "# " * (each.style or "").startswith(("Heading", "Titre")) + text

    return blocks(document.element.body)


def _workbook(file: io.BytesIO) -> Iterator[str]:
    import openpyxl

    for sheet in openpyxl.load_workbook(file, read_only=True, rich_text=True).worksheets:
        if sheet.sheet_state == "visible":
            yield from _table(_visible_rows(sheet))


def _visible_rows(sheet: Any) -> Iterator[dict[int, str]]:
    """openpyxl's streaming sheet keeps to itself what is hidden, so its parser is called here as it is there."""
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._reader import WorkSheetParser

    def is_hidden(line: dict[str, str]) -> bool:
        return line.get("hidden") in ("1", "true") or float(line.get("width") or line.get("ht") or 1) == 0

    book, last, hidden = sheet.parent, 0, set[int]()
    with sheet._get_source() as source:
        dates = {"epoch": book.epoch, "date_formats": book._date_formats, "timedelta_formats": book._timedelta_formats}
        parser = WorkSheetParser(source, sheet._shared_strings, data_only=True, rich_text=True, **dates)
        for number, cells in parser.parse():
            while parser.column_dimensions:
                if is_hidden(columns := parser.column_dimensions.popitem()[1]):
                    hidden.update(range(int(columns["min"]), min(int(columns["max"]), 2**14) + 1))
            if number > last + 1:
                yield {}
            if not is_hidden(parser.row_dimensions.pop(str(last := number), {})):
                shown = (each for each in cells if each["column"] not in hidden and each["value"] is not None)
                yield {each["column"]: _shown(ReadOnlyCell(sheet, **each)) for each in shown}


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, list):  # runs of text, of which those without a font have the cell's
        return "".join(str(run) for run in value if not getattr(run, "font", cell.font).strike)
    if cell.font.strike or not cell.number_format.strip(";"):
        return ""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return _formatted(Decimal(f"{value:.15g}"), cell.number_format) if type(value) in (int, float) else str(value)


def _formatted(number: Decimal, code: str) -> str:
    """As Excel shows it, but bare under a format with conditions or several groups of digits."""
    sections = code.split(";")
    section = sections[1] if number < 0 and sections[1:] else sections[2] if number == 0 and sections[2:] else None
    if section is not None:
        number = abs(number)
    section = sections[0] if section is None else section
    if "@" in section or re.search(r"\[[<>=]", code) or sum(bool(x["digits"]) for x in _FORMAT.finditer(section)) > 1:
        return f"{number:f}"
    size = abs(number) * 100 ** _FORMAT.sub("", section).count("%")

    def written(part: re.Match[str]) -> str:
        if not (digits := part["digits"]):
            return part["text"] or part["escaped"] or part["currency"] or ""
        if part["fraction"]:
            whole, rest = divmod(Fraction(size).limit_denominator(999), 1)
            return f"{whole or ''} {rest or ''}".strip() or "0"
        if digits == "General":
            return f"{size:f}"
        integer, _, decimals = (pattern := digits.rstrip(",")).partition(".")
        with localcontext(rounding=ROUND_HALF_UP):
            scaled = size / 1000 ** (len(digits) - len(pattern))
            return f"{scaled:{',' * (',' in integer)}.{len(decimals)}f}".zfill(integer.count("0"))

    return "-" * (number < 0) + _FORMAT.sub(written, section)


def _table(rows: Iterable[dict[int, str]]) -> Iterator[str]:
    """Of cells by column. Two columns are labels and values. With more, the first row that has three is the header."""
    cells = ({at: " ".join(cell.split()) for at, cell in row.items() if cell.strip()} for row in rows)
    for _, group in groupby(cells, bool):
        header, filled = dict[int, str](), filter(None, group)
        while table := list(islice(filled, ROWS_AT_ONCE)):
            used = sorted({at for row in table for at in row})
            for row in table:
                if header:
                    yield "; ".join(f"{header.get(at, '')}: {cell}".lstrip(": ") for at, cell in row.items())
                elif len(row) > 2 and len(table) > 1 and not any(cell.endswith((":", "?")) for cell in row.values()):
                    header = row
                elif len(used) % 2 == 0:
                    texts = [row.get(at, "") for at in used]
                    yield from (
                        f"{label.rstrip(': ')}{':' * (label[-1:] != '?')} {cell}".strip(" ")
                        for label, cell in zip(texts[::2], texts[1::2], strict=True)
                        if label or cell
                    )
                else:
                    yield " ".join(row.values())


_READERS = {"word/document.xml": _document, "xl/workbook.xml": _workbook}
