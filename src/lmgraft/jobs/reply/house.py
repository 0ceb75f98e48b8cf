"""What `reply learn` keeps of a team's replies: the order of its asks, and its words in each language."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import regex

from lmgraft.errors import InputError
from lmgraft.files.manifest import read_manifest

KIND, HOUSE, PLANNER = "reply learn", "house.json", "planner.safetensors"

_PERSON = regex.compile(r"(?:\p{Lu}[\w'’-]+, (?P<first>\p{Lu}[\w-]+)|(?P<first>\p{Lu}\p{Ll}[\w-]+) \p{Lu}[\w'’-]+)")
_FIRM = regex.compile(
    r"(?i)\b(insurance|brokers?|brokerage|agenc\w+|services?|team|groupe?|office|desk|inc|ltd|mrs?|ms"
    r"|assurances?|courtiers?|courtage|cabinet|équipe|mme)\b"
)


@dataclass(frozen=True, kw_only=True)
class Style:
    greeting: str = ""  # it may hold {name}
    opening: str = ""
    closing: str = ""
    sentences: Mapping[str, str] = field(default_factory=dict)  # by the rules' wording of the ask


@dataclass(frozen=True, kw_only=True)
class House:
    before: Mapping[str, Mapping[str, int]] = field(default_factory=dict)  # how often one id was asked before another
    styles: Mapping[str, Style] = field(default_factory=dict)  # by language

    def order(self, ids: Sequence[str]) -> list[str]:
        """Next is the first that the team does not mostly put after another, so without counts the order stays."""
        left, ordered = list(ids), []
        while left:
            ordered.append(min(left, key=lambda one: sum(self._count(x, one) > self._count(one, x) for x in left)))
            left.remove(ordered[-1])
        return ordered

    def _count(self, first: str, second: str) -> int:
        return self.before.get(first, {}).get(second, 0)

    def save(self, folder: Path) -> None:
        (folder / HOUSE).write_text(json.dumps(asdict(self), ensure_ascii=False, indent=2) + "\n", "utf-8")


def read_house(folder: Path) -> House:
    if (read_manifest(folder) or {}).get("kind") != KIND:
        raise InputError(f"--learned {folder} is no folder of `reply learn`; check the path.")
    try:
        saved = json.loads((folder / HOUSE).read_bytes())
        before = {one: {other: int(n) for other, n in counts.items()} for one, counts in saved["before"].items()}
        styles = {language: Style(**style) for language, style in saved["styles"].items()}
        for style in styles.values():
            "".join([style.greeting, style.opening, style.closing, *style.sentences.values()])  # all must be text
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{folder} has no sound {HOUSE}; run `reply learn` again, with --overwrite.") from error
    return House(before=before, styles=styles)


def first_name(sender: str) -> str:
    """Empty for a firm."""
    person = None if _FIRM.search(sender) else _PERSON.fullmatch(sender)
    return person["first"] if person else ""
