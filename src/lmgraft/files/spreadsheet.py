"""CSV that a spreadsheet opens rightly, with every cell as text."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

_FORMULA_SIGNS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def write_spreadsheet(path: Path, rows: Iterable[Sequence[str]]) -> None:
    """Excel needs the byte-order mark to read UTF-8. The quotes keep a cell whole under any other separator."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(map(_inert, row) for row in rows)


def _inert(cell: str) -> str:
    return "'" + cell if cell.lstrip().startswith(_FORMULA_SIGNS) else cell
