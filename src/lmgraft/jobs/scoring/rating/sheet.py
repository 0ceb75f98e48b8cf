"""The sheet that raters fill in: writing it blind, and reading their marks back."""

import hashlib
import random
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from unicodedata import normalize

from lmgraft.errors import InputError
from lmgraft.files.manifest import sha256
from lmgraft.files.spreadsheet import write_spreadsheet
from lmgraft.files.tables import column_key, read_table
from lmgraft.jobs.scoring.rating.key import Key, Origin
from lmgraft.jobs.scoring.rating.options import RatingSheetOptions

LONGEST_CELL = 32_000  # characters; Excel holds 32,767
MOST_ROWS = 100_000

Marks = dict[tuple[str, str], float]  # by a text's id and the criterion

_CODE_LETTERS = "bcdfghjkmnpqrtvw"  # no spreadsheet takes them for a month or a number
_MARK = re.compile(r"\d+([.,]\d+)?")


def write_sheet(systems: Mapping[str, Sequence[str]], options: RatingSheetOptions, path: Path) -> Key:
    chance, rows = random.Random(options.seed), []
    places = list(range(max(map(len, systems.values()))))
    chance.shuffle(places)  # one order for all, so that systems which answered the same prompts are rated on the same
    for system, texts in systems.items():
        chosen = [at for at in places if at < len(texts) and texts[at]][: options.texts]
        rows += [(Origin(system=system, number=at + 1), texts[at]) for at in chosen]
    if len(rows) > MOST_ROWS:
        raise InputError(f"the sheet would have {len(rows):,} rows, and takes {MOST_ROWS:,} at most; add --texts.")
    for origin, text in rows:
        if len(text) > LONGEST_CELL:
            raise InputError(f"text {origin.number} of {origin.system} is too long for a spreadsheet's cell; cut it.")
    chance.shuffle(rows)
    # The ids name this very sheet, so that the key of another cannot pass for its own.
    code = "".join(_CODE_LETTERS[byte % 16] for byte in hashlib.sha256(repr(rows).encode()).digest()[:5])
    labelled = {f"{code}-{number:0{len(str(len(rows)))}}": row for number, row in enumerate(rows, 1)}
    header = ["id", "text", *(f"{name} (1-{options.scale})" for name in options.names)]
    write_spreadsheet(
        path, [header, *([label, text, *[""] * (len(header) - 2)] for label, (_, text) in labelled.items())]
    )
    origins = {label: origin for label, (origin, _) in labelled.items()}
    return Key(criteria=options.names, scale=options.scale, texts=origins, sheet_sha256=sha256(path))


def read_marks(path: Path, key: Key) -> Marks:
    """Rows and columns may have been moved, and others added."""
    marks: Marks = {}
    columns: dict[str, str] = {}
    lines: dict[str, int] = {}
    for line, cells in read_table(path, expected="id"):
        columns = columns or _find_columns(path, list(cells), key)
        label, given = column_key(cells[columns["id"]]), {name: cells[columns[name]].strip() for name in key.criteria}
        if label not in key.texts:
            if not any(given.values()):
                continue  # a note of the rater's
            cause = f"the id {label[:40]!r} is not in the key" if label else "there are marks but no id"
            raise InputError(f"{path}, line {line}: {cause}; use this sheet's own key, and remove rows of totals.")
        if lines.setdefault(label, line) != line:
            raise InputError(f"{path}, lines {lines[label]} and {line}: {label} comes twice; keep one rater a file.")
        for name, cell in given.items():
            if cell:
                marks[label, name] = _mark(cell, key.scale, f"{path}, line {line}: {name}")
    if not marks:
        raise InputError(f"{path} holds no marks; give a sheet that was filled in and saved as CSV.")
    return marks


def _find_columns(path: Path, header: list[str], key: Key) -> dict[str, str]:
    found = {_bare(cell): cell for cell in reversed(header)}
    for name in ("id", *key.criteria):
        if _bare(name) not in found:
            raise InputError(f"{path} has no column {name!r}; restore the header, or use this sheet's own key.")
    return {name: found[_bare(name)] for name in ("id", *key.criteria)}


def _bare(heading: str) -> str:
    return re.sub(r"\s*\(1\s*[-–]\s*\d+\)$", "", " ".join(column_key(normalize("NFKC", heading)).split())).removeprefix(
        "'"
    )


def _mark(cell: str, scale: int, where: str) -> float:
    cell = normalize("NFKC", cell)  # East Asian keyboards type full-width digits
    if _MARK.fullmatch(cell) and 1 <= (mark := float(cell.replace(",", "."))) <= scale:
        return mark
    raise InputError(f"{where} is {cell[:40]!r}; write a number from 1 to {scale}, or leave it empty.")
