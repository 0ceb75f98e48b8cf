"""From a dump or a file of facts to a data set, in memory that depends on --pairs and not on the source."""

import heapq
import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import Any

from lmgraft.errors import InputError
from lmgraft.files.lines import read_lines
from lmgraft.files.records import read_json
from lmgraft.files.tables import by_column_key
from lmgraft.jobs.grounding.dump import DEFAULT_PROPERTIES, dump_entities, dump_facts
from lmgraft.jobs.grounding.facts import Entity, Fact, Facts, split_facts
from lmgraft.jobs.grounding.options import LANGUAGES, ExtractAnalogiesOptions
from lmgraft.text.formats import tidy

SPARE = 3  # times as many facts are drawn from a dump, as an object's labels are known only on the second reading
_ENDS = ("subject", "object")
_DUMP_KEY = re.compile(r'"(labels|claims)"\s*:')


def extract(source: Path, options: ExtractAnalogiesOptions, announce: Callable[[str], None]) -> Facts:
    languages, seen = list(options.languages), set[str]()
    announce("Reading facts")
    if is_dump(source):
        found = dump_facts(source, set(options.properties or DEFAULT_PROPERTIES), languages, seen)
        drawn = _draw(found, SPARE * options.pairs, options.seed)
        announce("Reading their entities")
        wanted = {name for group in drawn for fact in group for name in fact}
        entities = dict(dump_entities(source, wanted, languages)) if wanted else {}
        names = {name: each.labels.get("en", name) for name, each in entities.items()}
    else:
        listed = (fact for fact, _ in _listed(source, languages, seen))
        chosen = (fact for fact in listed if not options.properties or fact.property in options.properties)
        drawn = _draw(chosen, options.pairs, options.seed)
        entities = _listed_entities(source, {name for group in drawn for fact in group for name in fact}, languages)
        names = {name: tidy(str(each.get("label") or "")) for _, name, each in _beside(source, "properties")}

    labelled = {name for name, entity in entities.items() if entity.labels.keys() == set(languages)}
    kept = [list(islice((each for each in group if labelled >= set(each[1:])), options.pairs)) for group in drawn]
    facts = sorted(fact for group in kept if len(group) > 1 for fact in group)
    if not facts and (absent := [each for each in languages if each not in seen]):
        offered = sorted(seen, key=lambda each: (each not in LANGUAGES, each))[: len(LANGUAGES)]
        raise InputError(
            f"{source} has no label in {', '.join(absent)}; give --languages that it has, such as {','.join(offered)}."
        )
    if not facts:
        raise InputError(
            f"{source} has no two facts of one property whose entities it labels in all of {','.join(languages)}; "
            "choose fewer --languages or other --properties."
        )
    used = {name: entities[name] for name in sorted({name for fact in facts for name in fact[1:]})}
    properties = {fact.property: names.get(fact.property) or fact.property for fact in facts}
    return Facts(languages, used, properties, split_facts(facts, used, options.seed))


def is_dump(source: Path) -> bool:
    head = "".join(islice(filter(str.strip, read_lines(source)), 8))
    if not head:
        raise InputError(f"{source} is empty; give a Wikidata JSON dump or a file of facts.")
    return bool(_DUMP_KEY.search(head))


def files_beside(source: Path, name: str) -> list[Path]:
    return [path for suffix in (".jsonl", ".jsonl.gz") if (path := source.with_name(name + suffix)).is_file()][:1]


def _draw(facts: Iterable[Fact], most: int, seed: int) -> list[list[Fact]]:
    """For each property, the facts with the highest hashes: a sample that the source's order has no say in."""
    heaps: dict[str, list[tuple[bytes, Fact]]] = defaultdict(list)
    held: set[Fact] = set()
    for fact in facts:
        if fact.subject != fact.object and fact not in held:
            held.add(fact)
            heapq.heappush(heaps[fact.property], (blake2b(repr((seed, *fact)).encode(), digest_size=8).digest(), fact))
            if len(heaps[fact.property]) > most:
                held.remove(heapq.heappop(heaps[fact.property])[1])
    return [[fact for _, fact in sorted(heap, reverse=True)] for heap in heaps.values()]


def _listed(path: Path, languages: Sequence[str], seen: set[str]) -> Iterator[tuple[Fact, list[dict[str, str]]]]:
    """The facts that are labelled in every language, with both ends' labels. `seen` gains the languages that occur."""
    for number, raw in read_json(path):
        record = by_column_key(raw)
        try:
            fact = Fact(*(tidy(record[key]).upper() for key in Fact._fields))
            given = [by_column_key(record[f"{end}_labels"]) for end in _ENDS]
            labels = [_labels(each, languages) for each in given]
        except (KeyError, AttributeError, TypeError) as error:
            raise InputError(
                f"{path}, line {number}: a fact needs the ids property, subject and object, and subject_labels and "
                'object_labels such as {"en": "Paris"}.'
            ) from error
        if not all(fact):
            raise InputError(f"{path}, line {number}: the id of the property, subject or object is empty; fill it in.")
        seen.update(*given)
        if all(len(each) == len(languages) for each in labels):
            yield fact, labels


def _labels(given: dict[str, str], languages: Sequence[str]) -> dict[str, str]:
    labels = {language: tidy(label or "") for language, label in given.items()}
    return {each: label for each in languages if (label := labels.get(each) or labels.get("mul"))}


def _listed_entities(source: Path, wanted: Container[str], languages: Sequence[str]) -> dict[str, Entity]:
    entities: dict[str, Entity] = {}
    for fact, labels in _listed(source, languages, set()):
        entities |= {name: Entity(own) for name, own in zip(fact[1:], labels, strict=True) if name in wanted}
    for where, name, record in _beside(source, "entities"):
        if name in entities:
            try:
                aliases = by_column_key(record.get("aliases") or {})
                entities[name] = replace(
                    entities[name],
                    aliases={each: _names(aliases[each]) for each in languages if each in aliases},
                    descriptions=_labels(by_column_key(record.get("descriptions") or {}), languages),
                    types=[each.upper() for each in _names(record.get("types"))],
                )
            except (AttributeError, TypeError) as error:
                raise InputError(
                    f"{where}: an entity needs a list of types, and its aliases and descriptions by language."
                ) from error
    return entities


def _beside(source: Path, name: str) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each record with its place, and its id as a fact spells it."""
    for path in files_beside(source, name):
        for number, raw in read_json(path):
            where, record = f"{path}, line {number}", by_column_key(raw)
            if not isinstance(record.get("id"), str):
                raise InputError(f'{where}: there is no "id" such as "Q90"; add it, or move the file from the facts.')
            yield where, tidy(record["id"]).upper(), record


def _names(given: str | list[str] | None) -> list[str]:
    """A single one may stand without its list."""
    return list(filter(None, map(tidy, [given] if isinstance(given, str) else given or ())))
