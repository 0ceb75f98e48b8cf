"""Analogies as rows of four numbers, made from facts or read from a file in Google's format."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from unicodedata import normalize

from lmgraft.errors import InputError
from lmgraft.files.lines import more_than, read_lines
from lmgraft.files.tables import column_key, split_line
from lmgraft.jobs.grounding.facts import Fact, Facts
from lmgraft.jobs.grounding.options import Wording

MOST_ANALOGIES = 2_000_000  # in one language
WORDS = "words"  # stands for the language of a file of word analogies
TOO_FEW = "which takes two pairs of one property that share no entity"  # why a part can have no analogy
_TITLE_ROWS = 20
_HEADINGS = {name: at for at, letter in enumerate("abcd") for name in (letter, f"word{at + 1}")} | {"target": 3}


@dataclass(frozen=True)
class Questions:
    """An analogy is the subject and object of an example, and then those of the pair that is asked for."""

    analogies: list[tuple[int, int, int, int]]  # places among the candidates
    properties: list[str]  # one an analogy
    labels: dict[str, list[str]]  # of the candidates, by language
    texts: dict[str, list[str]]  # likewise, as they are encoded
    english: list[str] | None
    known: list[tuple[str, int, int]]  # every fact, for the filtered figures
    common: dict[str, list[int]]  # each property's objects, the most common first
    seen: frozenset[int] = frozenset()  # the candidates that are in a training fact


def pair_up(facts: Iterable[Fact], examples: int, seed: int) -> list[tuple[Fact, Fact]]:
    """Examples for each fact. An answer is never one of the three inputs, so the four entities must differ."""
    return list(_pairings(facts, examples, seed))


def has_analogy(facts: Iterable[Fact]) -> bool:
    return any(_pairings(facts, 1, 0))


def _pairings(facts: Iterable[Fact], examples: int, seed: int) -> Iterator[tuple[Fact, Fact]]:
    groups, generator = defaultdict(list), random.Random(seed)
    for fact in facts:
        groups[fact.property].append(fact)
    for group in groups.values():
        for fact in group:
            others = generator.sample(group, min(len(group), 50 * examples))
            fitting = (other for other in others if len({*other[1:], *fact[1:]}) == 4)
            yield from ((other, fact) for other in islice(fitting, examples))


def questions_of(
    facts: Facts, pairs: Sequence[tuple[Fact, Fact]], names: Sequence[str], languages: Sequence[str], wording: Wording
) -> Questions:
    """`names` are the candidates."""
    place, entities = {name: at for at, name in enumerate(names)}, [facts.entities[name] for name in names]

    def numbered(found: Iterable[Fact]) -> list[tuple[str, int, int]]:
        return [(name, place[a], place[b]) for name, a, b in found if a in place and b in place]

    shown = {name: name if label == name else f"{name} {label}" for name, label in facts.properties.items()}
    known = numbered(fact for part in facts.parts.values() for fact in part)
    return Questions(
        analogies=[(place[a.subject], place[a.object], place[b.subject], place[b.object]) for a, b in pairs],
        properties=[shown[fact.property] for fact, _ in pairs],
        labels={language: [entity.labels[language] for entity in entities] for language in languages},
        texts={language: [entity.text(language, wording) for entity in entities] for language in languages},
        english=[entity.labels["en"] for entity in entities] if "en" in facts.languages else None,
        known=[(shown[name], a, b) for name, a, b in known],
        common=_common((shown[name], a, b) for name, a, b in numbered(facts.parts["train"])),
        seen=frozenset(place[name] for name in facts.named_in("train") if name in place),
    )


def read_word_analogies(path: Path) -> Questions:
    """`: section` lines, and four words a line. Letter case does not tell two words apart."""
    if more_than(MOST_ANALOGIES, (line for line in read_lines(path) if line.strip() and line[0] not in ":#")):
        raise InputError(f"{path} holds over {MOST_ANALOGIES:,} analogies; use a part of it.")
    section, properties = "analogies", []
    words: list[str] = []
    place: dict[str, int] = {}
    analogies: list[tuple[int, int, int, int]] = []
    for number, cells in _rows(path):
        line = " ".join(cells)
        if line.startswith(":"):
            section = " ".join(line.lstrip(": ").split()) or section
        elif len(cells) == 4:
            for cell in cells:
                if cell.casefold() not in place:
                    place[cell.casefold()] = len(words)
                    words.append(cell)
            a, b, c, d = (place[cell.casefold()] for cell in cells)
            analogies.append((a, b, c, d))
            properties.append(section)
        else:
            raise InputError(
                f"{path}, line {number}: neither four words nor a ': section' line. "
                "For a file of facts, run `lmgraft analogies extract` first."
            )
    if not analogies:
        raise InputError(f"{path} holds no analogies; write four words a line, such as: Paris France Rome Italy")
    rows = zip(properties, analogies, strict=True)
    known = list(dict.fromkeys((name, row[at], row[at + 1]) for name, row in rows for at in (0, 2)))
    return Questions(analogies, properties, {WORDS: words}, {WORDS: words}, None, known, _common(known))


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The cells that are not empty. Under a header, only those of its four columns, and in their order."""

    def cells_of(line: str) -> list[str]:
        return split_line(normalize("NFC", line), next((each for each in "\t;," if each in line.strip()), None))

    start, columns = 0, []
    for number, line in enumerate(takewhile(lambda line: line[0] != ":", islice(read_lines(path), _TITLE_ROWS)), 1):
        named = {_HEADINGS.get(column_key(cell).replace(" ", "")): at for at, cell in enumerate(cells_of(line))}
        if named.keys() >= {0, 1, 2, 3}:
            start, columns = number, [named[at] for at in range(4)]
            break
    for number, line in islice(enumerate(read_lines(path), 1), start, None):
        cells = cells_of(line)
        if columns and cells and not cells[0].startswith(":"):
            cells = [cells[at] for at in columns if at < len(cells)]
        if any(cells) and not line.startswith("# "):
            yield number, list(filter(None, cells))


def _common(known: Iterable[tuple[str, int, int]]) -> dict[str, list[int]]:
    counts: dict[str, Counter[int]] = defaultdict(Counter)
    for name, _, answer in known:
        counts[name][answer] += 1
    return {name: [answer for answer, _ in found.most_common(4)] for name, found in counts.items()}
