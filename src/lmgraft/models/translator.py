"""translator.json: what `translate` needs beside a network that was trained on sentence pairs."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal, Self

from lmgraft.errors import InputError
from lmgraft.models.phrase_table import PhraseTable

TRANSLATOR, FORMAT_VERSION = "translator.json", 1

# The phrase table's draft; the network, given that draft; and the network alone, asked as in any other runtime.
Way = Literal["draft", "edited", "plain"]


@dataclass(frozen=True, kw_only=True)
class Direction:
    source: str  # a language's tag
    target: str
    source_name: str  # as the prompts have it
    target_name: str
    table: PhraseTable
    way: Way = "edited"


@dataclass(frozen=True)
class Translator:
    into_new: Direction
    into_known: Direction

    @property
    def directions(self) -> tuple[Direction, Direction]:
        return self.into_new, self.into_known

    def direction_for(self, texts: Iterable[str]) -> Direction:
        """Out of the language that the texts are in."""
        text = " ".join(texts)[:20_000]
        return max(self.directions, key=lambda each: each.table.knows(text))

    def as_json(self) -> str:
        def table(each: PhraseTable) -> dict[str, object]:
            return {name: getattr(each, name) for name in PhraseTable.__dataclass_fields__}

        directions = [vars(each) | {"table": table(each.table)} for each in self.directions]
        return json.dumps({"format_version": FORMAT_VERSION, "directions": directions}, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        if (saved := json.loads(text))["format_version"] > FORMAT_VERSION:
            raise ValueError("a later format")
        return cls(*(Direction(**each | {"table": PhraseTable(**each["table"])}) for each in saved["directions"]))


def read_translator(model: str) -> Translator | None:
    """Of a folder, or of a model on the hub. None if it was not taught to translate."""
    if Path(model).is_dir():
        found = Path(model, TRANSLATOR)
    elif "/" not in model:
        return None
    else:
        from transformers.utils import cached_file

        try:
            found = Path(cached_file(model, TRANSLATOR) or "")
        except (OSError, ValueError):  # the name of a model in memory may be anything
            return None
    return _read(found, found.stat().st_mtime_ns) if found.is_file() else None


@lru_cache(1)
def _read(path: Path, changed: int) -> Translator:
    try:
        return Translator.from_json(path.read_bytes())
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged, or from a later lmgraft; copy it again, or upgrade.") from error
