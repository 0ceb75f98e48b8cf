"""The company's rules: when each holds, what it says and what it needs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import regex

from lmgraft.jobs.reply.wording import FUNCTION_WORDS, field_key, field_words

MOST_ALTERNATIVES = 12

_LIST = regex.compile(r"(?P<head>.+?)(?:, (?P<item>(?:\S+ ){0,2}?[^\s,]+))*,? (?:or|and/or|ou) (?P<item>.+?)\.?")
# "Not A or B" is not "not A, or not B", and "5 or more" is one thing.
_NO_CHOICE = regex.compile(
    r"(?i)\b(not?|never|without|pas|sans|aucune?|or (more|less|fewer|over|older)|ou (plus|moins))\b"
)
_MODAL = r"will|would|may|can|must|va"
_OPENERS = [  # an alternative that starts with one of a kind goes in place of the last of that kind
    rf"{_MODAL}|is|are|was|were|has|have|had|est|sont|ont",
    r"to|in|on|at|for|from|with|by|à|aux?|en|dans|sur|pour",
    r"an?|the|une?|des|du|les?|la",
]


@dataclass(frozen=True)
class FieldTest:
    field: str
    test: Literal["is", "above", "below"]
    values: tuple[str, ...]  # any one will do


@dataclass(frozen=True)
class Joined:
    word: Literal["all", "any"]
    parts: tuple["Condition", ...]


Condition = str | FieldTest | Joined  # a string is a statement about the case


@dataclass(frozen=True, kw_only=True)
class Need:
    id: str
    ask: str
    form: str | None = None
    photos: int = 0


@dataclass(frozen=True, kw_only=True)
class Rule:
    id: str
    when: Condition
    say: str = ""
    needs: Sequence[Need] = ()
    examples: Sequence[tuple[str, bool]] = ()  # a sentence, and whether the rule should fire on it


@dataclass(frozen=True, kw_only=True)
class Form:
    names: Mapping[str, str] = field(default_factory=dict)  # readable ones, by the PDF's field
    mandatory: Sequence[str] | None = None


@dataclass(frozen=True, kw_only=True)
class Rules:
    rules: Sequence[Rule] = ()
    required: Sequence[str] = ()
    names: Mapping[str, str] = field(default_factory=dict)  # readable ones, by the key of a profile's field
    forms: Mapping[str, Form] = field(default_factory=dict)  # by the key of the title
    signature: str = ""
    translations: Mapping[str, str] = field(default_factory=dict)  # both ways, by the key of a text

    def field_need(self, name: str) -> Need:
        return Need(id=name, ask=self.names.get(field_key(name)) or f"the insured's {field_words(name)}")

    def every_need(self) -> list[Need]:
        needs = [*map(self.field_need, self.required), *(need for rule in self.rules for need in rule.needs)]
        return list({need.id: need for need in needs}.values())


def spelt_out(condition: Condition) -> Condition:
    """Entailment models do not find that "A or B" follows from A, so each alternative becomes a statement too."""
    if isinstance(condition, Joined):
        return Joined(condition.word, tuple(map(spelt_out, condition.parts)))
    if not isinstance(condition, str) or _NO_CHOICE.search(condition):
        return condition
    found = [condition]
    for statement in found:
        found += [each for each in _alternatives(statement) if each not in found][: MOST_ALTERNATIVES - len(found)]
    return Joined("any", tuple(found)) if found[1:] else condition


def _alternatives(statement: str) -> list[str]:
    """Cut without a parser, so some are poor grammar. The model reads through that."""
    if not (listed := _LIST.fullmatch(regex.sub(r"\beither ", "", statement))):
        return []
    head, (*items, last) = listed["head"], listed.captures("item")
    word, _, rest = last.partition(" ")
    # What follows is shared in "all or part of the house", "breeds or sells dogs" and "will buy or sell cattle".
    verbs = regex.search(rf"(s|ed|ing) \S+\1$|\b(?:{_MODAL}) \S+ \S+$", f"{head} {word}")
    shared = rest and word not in FUNCTION_WORDS and (verbs or rest.split()[0] in FUNCTION_WORDS)
    tail, last = (f" {rest}", word) if shared else ("", last)
    clause = regex.search(rf" (?:{_OPENERS[0]}) .*", last)
    if clause and len(head.split()) < 4 and not regex.search(rf" (?:{_OPENERS[0]}) ", head):  # "The car or the van is"
        tail, last = clause[0], last[: clause.start()]

    def stem(item: str) -> str:
        opener = item.split()[0].lower()
        kind = next((kind for kind in _OPENERS if regex.fullmatch(kind, opener)), r"(?!)")
        cut = rf"(?<= (?:{_MODAL}) )" if opener in ("be", "have") else rf"(?<= {'|^' * bool(clause)})(?=(?i:{kind}) )"
        found = regex.search(cut, head, regex.REVERSE) or regex.search(rf"(?<= )(?:(?:{_OPENERS[2]}) )?\S+$", head)
        return head[: found.start()] if found else ""

    return [f"{each}{tail}." for each in (head, *(stem(item) + item for item in [*items, last]))]


def leaves(condition: Condition) -> Iterator[str | FieldTest]:
    if isinstance(condition, Joined):
        for part in condition.parts:
            yield from leaves(part)
    else:
        yield condition
