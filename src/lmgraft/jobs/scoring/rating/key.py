"""The key to a rating sheet: which system wrote each text. Raters never see it."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from lmgraft.errors import InputError
from lmgraft.files.lines import read_lines

KIND = "lmgraft rating key"
FORMAT_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Origin:
    system: str
    number: int  # of the text in its file, from 1


@dataclass(frozen=True, kw_only=True)
class Key:
    criteria: list[str]
    scale: int
    texts: dict[str, Origin]  # by id
    sheet_sha256: str  # before anyone filled it in


def key_path(sheet: Path) -> Path:
    return sheet.with_name(f"{sheet.stem}.key.json")


def write_key(key: Key, path: Path) -> None:
    fields = {"kind": KIND, "format_version": FORMAT_VERSION, **asdict(key)}
    path.write_text(json.dumps(fields, indent=2) + "\n", encoding="utf-8")


def read_key(path: Path) -> Key:
    try:
        fields = json.loads("".join(read_lines(path)))
        if fields["kind"] == KIND and fields["format_version"] > FORMAT_VERSION:
            raise InputError(f"{path} was written by a newer lmgraft; upgrade lmgraft.")
        return Key(
            criteria=[name.strip() for name in fields["criteria"]],
            scale=int(fields["scale"]),
            texts={label: Origin(**origin) for label, origin in fields["texts"].items()},
            sheet_sha256=fields["sheet_sha256"],
        )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is not a rating key; give the .key.json file that `rate sheet` wrote.") from error
