"""The company's rules: when each holds, what it says and what it needs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from lmgraft.jobs.reply.wording import field_key, field_words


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


def leaves(condition: Condition) -> Iterator[str | FieldTest]:
    if isinstance(condition, Joined):
        for part in condition.parts:
            yield from leaves(part)
    else:
        yield condition
