"""Reading the rules file, and saying where it is wrong."""

from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from lmgraft.errors import InputError
from lmgraft.files.structured import read_structured
from lmgraft.jobs.reply.profiles import dates, readings
from lmgraft.jobs.reply.rules import Condition, FieldTest, Form, Joined, Need, Rule, Rules
from lmgraft.jobs.reply.wording import field_key

MOST_RULES, LONGEST_ASK, LONGEST_TEXT = 500, 300, 5_000  # the last two in characters


@dataclass(frozen=True)
class _Place:
    name: str

    def __truediv__(self, inner: str) -> "_Place":
        return _Place(f"{self.name}, {inner}")

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.name}: {cause}")

    def named(self, value: Any) -> dict[str, Any]:
        if value and not isinstance(value, dict):
            raise self.error("this must be made of `key: value` lines.")
        return value or {}

    def keyed(self, value: Any, *keys: str, needed: int = 0) -> dict[str, Any]:
        """With every key, in lower case. The first `needed` must have a value."""
        found = {key.lower(): inner for key, inner in self.named(value).items()}
        if len(found) < len(self.named(value)):
            raise self.error("a key comes twice, in different case; keep one.")
        for key in sorted(found.keys() - keys):
            close = get_close_matches(key, keys, n=1)
            way = f'Did you mean "{close[0]}"?' if close else f"Use {', '.join(keys)}, and quote text with a comma."
            raise self.error(f'unknown key "{key[:40]}". {way}')
        for key in keys[:needed]:
            if not found.get(key):
                raise self.error(f'"{key}" is missing or empty; add it.')
        return dict.fromkeys(keys, "") | found

    def text(self, value: Any, longest: int = LONGEST_ASK) -> str:
        if not isinstance(value, str) or len(value) > longest:
            raise self.error(f"this must be text of up to {longest:,} characters; quote text that holds a colon.")
        return value

    def line(self, value: Any) -> str:
        if not field_key(text := " ".join(self.text(value).split())):
            raise self.error("this holds no word; fill it in or remove it.")
        return text

    def names(self, value: Any) -> list[str]:
        listed = value.split(",") if value and isinstance(value, str) else _each(value)
        return list({field_key(name): name for name in map(self.line, listed)}.values())


def read_rules(path: Path) -> Rules:
    file = _Place(str(path))
    top = file.keyed(read_structured(path), "required", "rules", "fields", "forms", "signature", "translations")
    if not (top["rules"] or top["required"]) or len(_each(top["rules"])) > MOST_RULES:
        raise file.error(f'there must be "required" fields, or 1 to {MOST_RULES} "rules"; see `reply draft --help`.')
    fields = file / "fields"
    rules = Rules(
        rules=[_rule(file, number, each) for number, each in enumerate(_each(top["rules"]), 1)],
        required=(file / "required").names(top["required"]),
        names={field_key(key): fields.line(name) for key, name in fields.named(top["fields"]).items()},
        forms={
            field_key(title): _form(file / f'form "{title}"', each)
            for title, each in (file / "forms").named(top["forms"]).items()
        },
        signature=(file / "signature").text(top["signature"], LONGEST_TEXT),
        translations=_translations(file / "translations", top["translations"]),
    )
    ids, needs = set[str](), dict[str, Need]()
    for rule in rules.rules:
        if rule.id in ids:
            raise file.error(f'two rules have the id "{rule.id}"; rename one.')
        ids.add(rule.id)
        for need in rule.needs:
            if needs.setdefault(need.id, need) != need:
                raise file.error(f'two needs that differ have the id "{need.id}"; rename one.')
    for title in (file / "forms").named(top["forms"]):
        if field_key(title) not in {field_key(need.form or "") for need in needs.values()}:
            raise file.error(f'no need has "form: {title}"; spell the title alike in both places.')
    return rules


def _translations(place: _Place, value: Any) -> dict[str, str]:
    pairs = [(one, place.text(other, LONGEST_TEXT)) for one, other in place.named(value).items()]
    if empty := [one for one, other in pairs if not field_key(other)]:
        raise place.error(f'"{empty[0][:40]}" has no translation; fill it in or remove it.')
    return {field_key(one): other for pair in pairs for one, other in (pair, pair[::-1])}


def _each(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] * bool(value)


def _rule(file: _Place, number: int, value: Any) -> Rule:
    label = next((name for key, name in (file / f"rule {number}").named(value).items() if key.lower() == "id"), "")
    place = file / (f'rule "{str(label)[:40]}"' if label else f"rule {number}")
    found = place.keyed(value, "id", "when", "say", "need", "examples", needed=2)
    if not (found["say"] or found["need"]):
        raise place.error('it has no effect; add "say" or "need".')
    examples = (place / "examples").keyed(found["examples"], "fires", "not")
    return Rule(
        id=(place / "id").line(found["id"]),
        when=_condition(place / "when", found["when"]),
        say=(place / "say").text(found["say"], LONGEST_TEXT),
        needs=[_need(place / f"need {at}", each) for at, each in enumerate(_each(found["need"]), 1)],
        examples=[
            ((place / "examples").text(each, LONGEST_TEXT), key == "fires")
            for key, listed in examples.items()
            for each in _each(listed)
        ],
    )


def _condition(place: _Place, value: Any) -> Condition:
    if isinstance(value, str):
        return place.line(value)
    if isinstance(value, list):
        raise place.error('a list could mean either; put it under "all" or "any".')
    found = {k: v for k, v in place.keyed(value, "field", "is", "above", "below", "all", "any").items() if v}
    match sorted(found):
        case [("all" | "any") as word]:
            return Joined("all" if word == "all" else "any", tuple(_condition(place, x) for x in _each(found[word])))
        case ["field", "is"]:
            return FieldTest(place.line(found["field"]), "is", tuple(map(place.line, _each(found["is"]))))
        case [*bounds, "field"] if bounds and set(bounds) <= {"above", "below"}:
            for bound in bounds:
                if len(readings(place.text(found[bound])) or dates(found[bound])) != 1:
                    raise place.error(
                        f'"{bound}" must be a plain number, such as 1500 or 2.5, or a date such as 2025-03-31.'
                    )
            name = place.line(found["field"])
            tests = (FieldTest(name, "above" if each == "above" else "below", (found[each],)) for each in bounds)
            return Joined("all", tuple(tests))
    raise place.error('write a sentence; or "field" with "is", "above" or "below"; or a list under "all" or "any".')


def _need(place: _Place, value: Any) -> Need:
    found = place.keyed(value, "id", "ask", "form", "photos", needed=2)
    photos = (place / "photos").text(found["photos"], 3) or "0"
    if not photos.isdecimal() or (int(photos) and found["form"]):
        raise place.error('"photos" must be a whole number, in a need that has no "form".')
    return Need(
        id=(place / "id").line(found["id"]),
        ask=(place / "ask").line(found["ask"]).rstrip(".?"),
        form=(place / "form").line(found["form"]) if found["form"] else None,
        photos=int(photos),
    )


def _form(place: _Place, value: Any) -> Form:
    found, fields = place.keyed(value, "fields", "mandatory"), place / "fields"
    names = {name: fields.line(readable) for name, readable in fields.named(found["fields"]).items()}
    mandatory = None if found["mandatory"] == "" else (place / "mandatory").names(found["mandatory"])
    return Form(names=names, mandatory=mandatory)
