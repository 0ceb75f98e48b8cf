"""The several buildings, vehicles or animals of a thread that one rule holds for, by their names."""

from collections.abc import Sequence

import regex

from lmgraft.jobs.reply.judging import about
from lmgraft.jobs.reply.passages import Passage, text_of
from lmgraft.jobs.reply.readers import Readers

MOST_SUBJECTS, HOLDS_FOR_IT = 8, 0.8

_NAME = r"\p{Lu}[\p{L}'’-]+"
_KINDS = [
    regex.compile(kind)
    for kind in (
        rf"\b\d{{1,5}} (?:{_NAME} ){{1,3}}(?:Street|St|Road|Rd|Avenue|Ave|Lane|Drive|Court|Crescent|Way|Place|Row|Close"
        rf"|Boulevard|Blvd|Terrace|Square)\b"
        rf"|\b\d{{1,5}},? (?i:rue|chemin|avenue|boulevard|rang|route|place) (?:de la |de l['’]|des? |du )?{_NAME}",
        r"\b(?i:building|unit|location|barn|bâtiment|immeuble|unité) (?:[A-Z]|\d{1,3})\b",
        rf"(?<=\b(?i:a|an|the|his|her|their) )(?:19|20)\d\d {_NAME}(?: [\p{{Lu}}\d][\w-]*)?"
        rf"|(?<=\b(?i:une?|la|le|sa|son) ){_NAME}(?: [\p{{Lu}}\d][\w-]*)? (?:19|20)\d\d\b",
    )
]
_COUNTED = regex.compile(  # "two dogs, Rex and Bella"
    rf"\b(?i:two|three|four|deux|trois|quatre) (?:\p{{Ll}}+ )?\p{{Ll}}+(?:[,:]| named| called| nommée?s) "
    rf"(?:(?P<name>{_NAME}(?: {_NAME})?), )*(?P<name>{_NAME}(?: {_NAME})?),? (?:and|et) (?P<name>{_NAME}(?: {_NAME})?)"
)
_EVERY = regex.compile(r"(?i)\b(both|each|all|les deux|chacune?|chaque|tou(?:te)?s)\b")


def subjects_of(statement: str, passage: Passage, readers: Readers) -> list[str]:
    """None unless there are several."""
    text = text_of(passage)
    kinds = [kind.findall(text) for kind in _KINDS]
    counted = _COUNTED.search(text)
    # Two tenants, Ann and Bo, are not two rentals: the statement must speak of what is counted.
    if counted and any(word[:-1] in statement.lower() for word in regex.findall(r"\b\p{Ll}{3,}s\b", counted[0])[-1:]):
        return counted.captures("name")[:MOST_SUBJECTS]
    names = list(dict.fromkeys(max(kinds, key=lambda found: len(set(found)))))[:MOST_SUBJECTS]
    if len(names) < 2:
        return []
    scores = readers.entailment.judge([(about("") + text, f"{statement.rstrip('.')}: {name}.") for name in names])
    holding = [name for name, (follows, _) in zip(names, scores, strict=True) if follows >= HOLDS_FOR_IT]
    return holding if len(holding) > 1 else []


def only_about(name: str, names: Sequence[str], passage: Passage) -> Passage:
    """The sentences on that one alone, or on all. One that names none goes on about the one before it."""
    kept, current = [], list[str]()
    for sentence in passage:
        named = [each for each in names if each.lower() in sentence.lower()]
        current = named or current
        if current == [name] or (_EVERY.search(sentence) and (not named or name in named)):
            kept.append(sentence)
    return kept
