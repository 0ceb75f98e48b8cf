"""A client's profile: reading it, and the meaning of its values."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

from lmgraft.errors import InputError
from lmgraft.files.lines import format_suffix
from lmgraft.files.structured import read_structured
from lmgraft.files.tables import read_table
from lmgraft.jobs.reply.wording import field_key, field_words

TABLES = (".csv", ".tsv", ".tab")

_PLACEHOLDERS = {"", "unknown", "tbd", "tba", "tbc", "null", "nan", "empty", "inconnu", "àvenir"}
_SAME = {"true": "yes", "y": "yes", "false": "no", "n": "no", "oui": "yes", "non": "no"}
_NUMBER = re.compile(
    r"[^\d-]{0,4}(-?\d[\d.,]{0,30})(k|million|(?:years?|yrs?)(?:old)?|[a-z]{3}|[^\w\s])?", re.IGNORECASE
)
_SCALES = {"k": 1e3, "million": 1e6}
_MONTHS = [
    "jan",
    "f[eé][bv]",
    "mar",
    "a[pv]r",
    "ma[iy]",
    "jun|juin",
    "jul|juil",
    "aug|aoû",
    "sep",
    "oct",
    "nov",
    "d[eé]c",
]


@dataclass(frozen=True)
class Profile:
    fields: Mapping[str, str]  # by the names that the file gives them

    def get(self, name: str) -> str:
        """Empty where it is missing or a mere placeholder. A nested field is found by its last part too."""
        for spell in (str, field_words):
            for own, value in self.fields.items():
                if field_key(spell(own)) == field_key(name):
                    return "" if is_blank(value) or field_key(value) == "na" else value
        return ""


def insured_name(profile: Profile) -> str:
    whole = map(profile.get, ("business_name", "insured_name", "client_name", "full_name", "name"))
    return next(filter(None, whole), f"{profile.get('first_name')} {profile.get('last_name')}".strip())[:100]


def is_blank(value: str) -> bool:
    return field_key(value) in _PLACEHOLDERS


def same_value(one: str, other: str) -> bool:
    keys = {_SAME.get(key, key) for key in map(field_key, (one, other))}
    return readings(one) == readings(other) if readings(one) and readings(other) else len(keys) == 1


def readings(text: str) -> set[float]:
    """The numbers that it may stand for: two for 1,250, whose comma may be a decimal one."""
    found, match = set(), _NUMBER.fullmatch(re.sub(r"[\s'’]", "", text))
    for group, point in (",.", ".,"):
        pattern = rf"-?(\d+|[1-9]\d{{0,2}}(\{group}\d{{3}})+)(\{point}\d+)?"
        if match and re.fullmatch(pattern, match[1]):
            found.add(float(match[1].replace(group, "").replace(point, ".")) * _SCALES.get((match[2] or "").lower(), 1))
    return found


def dates(text: str) -> set[float]:
    """The days that it may stand for, as ordinals: two for 03/04/2025. The year must be written out."""
    figures, found = re.findall(r"\d{1,9}", text), set[float]()
    months = [at for at, month in enumerate(_MONTHS, 1) if re.search(rf"(?i)\b(?:{month})", text)]
    years, rest = ([int(each) for each in figures if (len(each) == 4) == is_year] for is_year in (True, False))
    if len(years) == 1 and len(months + rest) == 2:
        for month, day in [months + rest] if months or len(figures[0]) == 4 else [rest, rest[::-1]]:
            with suppress(ValueError):
                found.add(date(years[0], month, day).toordinal())
    return found


def context_token(name: str, value: str) -> str:
    """As Garneau writes a field: First_Name:Nicolas."""
    words = field_words(re.sub("['’]", "", name)).title().replace(" ", "_")
    return f"{words}:{'Empty' if is_blank(value) else value}"


def read_profile(path: Path, expected: str) -> Profile:
    """`expected` is a field that helps to find a table's header."""
    if format_suffix(path) in TABLES:
        found: Any = [row.fields for row in islice(read_profiles(path, expected), 2)]
    else:
        found = read_structured(path)
    found = found[0] if isinstance(found, list) and len(found) == 1 else found
    if not isinstance(found, dict):
        raise InputError(
            f"{path} is not one client's profile; give `field: value` lines, a JSON object, or a header and one row."
        )
    return Profile(dict(_flattened(found, "")))


def read_profiles(path: Path, expected: str) -> Iterator[Profile]:
    for _, row in read_table(path, expected=expected, key=field_key):
        yield Profile({name: " ".join(normalize("NFC", value).split()) for name, value in row.items()})


def _flattened(fields: Mapping[str, Any], above: str) -> Iterator[tuple[str, str]]:
    for name, value in fields.items():
        yield above + name, _text(value)
        if isinstance(value, dict):
            yield from _flattened(value, f"{above}{name}.")


def _text(value: Any) -> str:
    parts = value.values() if isinstance(value, dict) else value
    return " ".join(value.split()) if isinstance(value, str) else ", ".join(filter(None, map(_text, parts)))
