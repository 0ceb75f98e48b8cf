"""Wikidata's JSON dump: one array, with an entity on each line."""

import json
import re
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lmgraft.errors import InputError
from lmgraft.files.lines import read_lines
from lmgraft.jobs.grounding.facts import Entity, Fact
from lmgraft.text.formats import tidy

INSTANCE_OF = "P31"
# The relations of T-REx, as the LAMA probe chose them.
DEFAULT_PROPERTIES = tuple(
    f"P{number}"
    for numbers in (
        (17, 19, 20, 27, 30, 31, 36, 37, 39, 47, 101, 103, 106, 108, 127, 131, 136, 138, 140, 159, 176, 178, 190),
        (264, 276, 279, 361, 364, 407, 413, 449, 463, 495, 527, 530, 740, 937, 1001, 1303, 1376, 1412),
    )
    for number in numbers
)
_OWN_ID = re.compile(r'\{\s*(?:"\w+":\s*(?:"[^"]*"|\d+),\s*)*?"id":\s*"(\w+)"')


def dump_facts(path: Path, properties: Container[str], languages: Sequence[str], seen: set[str]) -> Iterator[Fact]:
    """Those whose subject has a label in each language. The languages of all labels are added to `seen`."""
    for number, line in _lines(path):
        with _entity_on(path, number):
            item = json.loads(line)
            seen.update(item.get("labels") or ())
            if item["id"].startswith("Q") and len(_labels(item, languages)) == len(languages):
                for name in item.get("claims") or ():
                    if name in properties:
                        yield from (Fact(name, item["id"], value) for value in _values(item, name))


def dump_entities(path: Path, wanted: Container[str], languages: Sequence[str]) -> Iterator[tuple[str, Entity]]:
    for number, line in _lines(path):
        if (found := _OWN_ID.match(line)) and found[1] not in wanted:
            continue  # parsing takes most of the time
        with _entity_on(path, number):
            item = json.loads(line)
            if item["id"] in wanted:
                aliases, descriptions = item.get("aliases") or {}, item.get("descriptions") or {}
                entity = Entity(
                    _labels(item, languages if item["id"].startswith("Q") else ["en"]),
                    {each: [tidy(alias["value"]) for alias in aliases[each]] for each in languages if each in aliases},
                    {each: tidy(descriptions[each]["value"]) for each in languages if each in descriptions},
                    _values(item, INSTANCE_OF),
                )
                yield item["id"], entity


def _labels(item: dict[str, Any], languages: Sequence[str]) -> dict[str, str]:
    labels = item.get("labels") or {}  # an empty one is written as []
    return {each: tidy(found["value"]) for each in languages if (found := labels.get(each) or labels.get("mul"))}


def _values(item: dict[str, Any], name: str) -> list[str]:
    statements = (item.get("claims") or {}).get(name, ())
    given = (each["mainsnak"].get("datavalue") for each in statements if each.get("rank") != "deprecated")
    values = (each["value"] for each in given if each and each["type"] == "wikibase-entityid")
    items = (each for each in values if each.get("entity-type", "item") == "item")
    return list(dict.fromkeys(each.get("id") or f"Q{each['numeric-id']}" for each in items))


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """Without the array's brackets and commas. Filtered dumps come with neither."""
    number, is_open = 0, False
    try:
        for number, raw in enumerate(read_lines(path), 1):
            if (line := raw.strip()) in ("[", "]"):
                is_open = line == "["
            elif line:
                yield number, line.removesuffix(",")
    except InputError as error:
        raise InputError(f"line {number + 1} of {error}") from error
    if is_open:
        raise InputError(f"{path} is cut off after line {number}, as no ] closes it; download it again.")


@contextmanager
def _entity_on(path: Path, number: int) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{path}, line {number}: cut off, or not a whole Wikidata entity on one line; "
            "download the dump again, and do not reformat it."
        ) from error
