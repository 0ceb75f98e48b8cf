"""Entities and the facts between them, split in three parts, and their folder."""

import json
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, get_args

from lmgraft.errors import InputError
from lmgraft.files.manifest import read_manifest
from lmgraft.files.records import read_json
from lmgraft.jobs.grounding.options import Part, Wording

KIND = "analogies"
HELD_OUT = 0.1  # of a property's pairs, for each of validation and test


class Fact(NamedTuple):
    property: str
    subject: str
    object: str


@dataclass(frozen=True)
class Entity:
    labels: dict[str, str]  # by language, as are the next two
    aliases: dict[str, list[str]] = field(default_factory=dict)
    descriptions: dict[str, str] = field(default_factory=dict)
    types: list[str] = field(default_factory=list)

    def text(self, language: str, wording: Wording) -> str:
        """The label and, where there is one, the longest alias or the description."""
        more = {
            "bare": "",
            "alias": max(self.aliases.get(language, ()), key=len, default=""),
            "description": self.descriptions.get(language, ""),
        }[wording]
        return f"{self.labels[language]}, {more}" if more else self.labels[language]


@dataclass(frozen=True)
class Facts:
    languages: list[str]
    entities: dict[str, Entity]  # by id; each has a label in every language
    properties: dict[str, str]  # the names, by id
    parts: dict[str, list[Fact]]

    def chosen(self, languages: Sequence[str]) -> list[str]:
        if missing := [language for language in languages if language not in self.languages]:
            raise InputError(f"--languages names {missing[0]}, and the data has {', '.join(self.languages)}.")
        return list(dict.fromkeys(languages)) or self.languages

    def named_in(self, part: str) -> set[str]:
        return {name for fact in self.parts[part] for name in fact[1:]}

    def wording_warnings(self, languages: Sequence[str], wording: Wording) -> list[str]:
        entities = self.entities.values()
        bare = [each for each in languages if all(e.text(each, wording) == e.labels[each] for e in entities)]
        if wording == "bare" or not bare:
            return []
        return [f"no entity has any {wording} in {', '.join(bare)}, so bare labels are used there."]


def split_facts(facts: Sequence[Fact], entities: Mapping[str, Entity], seed: int) -> dict[str, list[Fact]]:
    """No subject of validation or testing is named in another part, nor is one that is spelt like it in any language.

    So facts stay together if they have one subject, or join the same two labels either way. They are held out only
    if no other fact has their subject as its object.
    """
    leader = list(range(len(facts)))

    def find(at: int) -> int:
        while leader[at] != at:
            leader[at] = leader[leader[at]]
            at = leader[at]
        return at

    labels = {name: [label.casefold() for _, label in sorted(each.labels.items())] for name, each in entities.items()}
    first: dict[frozenset[str], int] = {}
    for at, fact in enumerate(facts):
        for subject, answer in zip(labels[fact.subject], labels[fact.object], strict=True):
            for key in (frozenset([subject]), frozenset([subject, answer])):
                leader[find(at)] = find(first.setdefault(key, at))
    groups, answering = defaultdict(list), defaultdict(set)
    for at, fact in enumerate(facts):
        groups[find(at)].append(fact)
        for label in labels[fact.object]:
            answering[label].add(find(at))
    named = {
        find(at)
        for at, fact in enumerate(facts)
        for label in labels[fact.subject]
        if not answering[label] <= {find(at)}
    }
    sizes, held = defaultdict[str, int](int), defaultdict[tuple[str, str], int](int)
    for fact in facts:
        sizes[fact.property] += 1
    parts: dict[str, list[Fact]] = {part: [] for part in get_args(Part)}
    for root, group in random.Random(seed).sample(list(groups.items()), len(groups)):
        own = group[0].property
        # An analogy takes two pairs.
        wanted = max(round(HELD_OUT * sizes[own]), 2) if sizes[own] >= 6 and root not in named else 0
        part = next((part for part in ("test", "validation") if held[own, part] < wanted), "train")
        parts[part] += group
        for fact in group:
            held[fact.property, part] += 1
    return {part: sorted(found) for part, found in parts.items()}


def save_facts(facts: Facts, folder: Path) -> None:
    _write(folder / "entities.jsonl", ({"id": name, **asdict(entity)} for name, entity in facts.entities.items()))
    _write(folder / "properties.jsonl", ({"id": name, "label": label} for name, label in facts.properties.items()))
    for part, found in facts.parts.items():
        _write(folder / f"{part}.jsonl", (fact._asdict() for fact in found))


def _write(path: Path, records: Iterable[dict[str, Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def load_facts(folder: Path) -> Facts:
    manifest = read_manifest(folder) or {}
    if manifest.get("kind") != KIND:
        raise InputError(f"{folder} is not a folder that `lmgraft analogies extract` wrote; give the --out of that.")

    def records(name: str) -> Iterable[dict[str, Any]]:
        return (record for _, record in read_json(folder / f"{name}.jsonl"))

    try:
        entities = {}
        for record in records("entities"):
            name = record.pop("id")
            entities[name] = Entity(**record)
        properties = {record["id"]: record["label"] for record in records("properties")}
        parts = {part: [Fact(**record) for record in records(part)] for part in get_args(Part)}
        languages = list(manifest["options"]["languages"])
        for fact in (fact for found in parts.values() for fact in found):
            if not (fact.subject in entities and fact.object in entities and fact.property in properties):
                raise KeyError(fact)
        if any(entity.labels.keys() != set(languages) for entity in entities.values()):
            raise KeyError(languages)
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{folder} is damaged or incomplete; run `analogies extract` again.") from error
    return Facts(languages, entities, properties, parts)
