"""Finding a form among the documents, and the fields of it that are empty."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lmgraft.jobs.reply.attachments import Field, Received
from lmgraft.jobs.reply.profiles import is_blank
from lmgraft.jobs.reply.readers import Readers
from lmgraft.jobs.reply.rules import Form
from lmgraft.jobs.reply.wording import field_key, field_words, stems

HEAD = 300  # characters in which a document says what it is
LONGEST_LABEL = 80
IS_THAT_DOCUMENT = 0.9  # a probability

_LABELLED = re.compile(rf"^[ \t]*([^:?\n]{{2,{LONGEST_LABEL}}})[:?](.*)$", re.MULTILINE)
_OF_ANY_DOCUMENT = stems(
    "copy completed signed current recent latest valid full scan original copie rempli signé récent"
)
_DOCUMENT = re.compile(
    r"(?i)\b(plan|(cop(y|ie)|report|letter|certificate|receipt|invoice|proof|statement|appraisal|agreement|contract"
    r"|deed|lease|permit|form|questionnaire|application|bill|photo|picture)s?)$"
    r"|^(?:une? |l[ea] |l['’]|[ld]es )?(?:copie|rapport|lettre|certificat|attestation|reçu|facture|preuve"
    r"|relevé|contrat|bail"
    r"|formulaire|questionnaire|évaluation|acte|photo|plan)s?\b"
)
_AFTER_THE_HEAD = re.compile(r"(?i)\b(?:of|on|for|in|to|from|by|showing|that|which|whether|who|how|when|why)\b|\(")


@dataclass(frozen=True)
class Filling:
    empty: dict[str, str]  # the mandatory fields that are, with their readable names
    blank: bool  # nothing at all is filled in
    unchecked: bool  # it is flat, and its text does not show each mandatory field


def is_document(ask: str) -> bool:
    """Whether only an attachment can supply it."""
    head = _AFTER_THE_HEAD.split(ask)[0].strip()
    return bool(_DOCUMENT.search(head)) and not re.search(r"(?i)\b(annual|yearly|gross|total) .*receipts", head)


def find_document(ask: str, documents: Sequence[Received], readers: Readers) -> Received | None:
    """The latest whose name or first lines have every telling word of the ask, or some of them and entail the rest."""
    kind = re.split(r" (?:from|by|showing|that|which|par|indiquant|qui) ", ask)[0]
    wanted = stems(re.sub(r"\w+['’]s (?=(invoice|receipt|estimate)s?$)", "", kind)) - _OF_ANY_DOCUMENT
    heads = [(each, f"{each.name.replace('_', ' ')} {each.text[:HEAD]}") for each in reversed(documents)]
    if named := [each for each, head in heads if wanted and wanted <= stems(head)]:
        return named[0]
    near = [(each, head) for each, head in heads if wanted & stems(head)]
    claim = f"The document is {ask.removeprefix('a copy of ')}."
    scores = (readers.entailment.judge([(f"The document reads: {head}", claim)])[0][0] for _, head in near)
    return next((each for (each, _), follows in zip(near, scores, strict=True) if follows >= IS_THAT_DOCUMENT), None)


def find_form(title: str, form: Form, documents: Sequence[Received]) -> Received | None:
    """The latest with that title, or with all the fields that the rules name."""
    for each in reversed(documents):
        if field_key(title) in field_key(each.name + each.text[:HEAD]):
            return each
        if len(form.names) > 1 and all(_named(each.fields, name, form) for name in form.names):
            return each
    return None


def readable(name: str, field: Field, form: Form) -> str:
    given = (text for own, text in form.names.items() if _named({name: field}, own, Form()))
    return next(given, None) or (field.label if 0 < len(field.label) <= LONGEST_LABEL else field_words(name))


def filling(document: Received, form: Form) -> Filling:
    """Mandatory are the fields that the rules say, or else those that the PDF marks, or else all but tick boxes."""
    fields = document.fields or {
        label.strip(): Field(value=value.strip(" _.")) for label, value in _LABELLED.findall(document.text)
    }
    if form.mandatory is None:
        marked = [name for name, field in fields.items() if field.required]
        found = {name: name for name in marked or fields if marked or not fields[name].optional}
    else:
        found = {name: own for name in form.mandatory if (own := _named(fields, name, form))}
    return Filling(
        empty={name: readable(own, fields[own], form) for name, own in found.items() if is_blank(fields[own].value)},
        blank=bool(fields) and all(is_blank(field.value) for field in fields.values()),
        unchecked=len(found) < len(form.mandatory or ()) or (not document.fields and form.mandatory is None),
    )


def _named(fields: dict[str, Field], name: str, form: Form) -> str | None:
    """The field of that name, that last part of a name, or that readable name."""
    pairs = [{field_key(own), field_key(text)} for own, text in form.names.items()]
    keys = next((pair for pair in pairs if field_key(name) in pair), {field_key(name)})
    return next((own for spell in (str, field_words) for own in fields if field_key(spell(own)) in keys), None)
