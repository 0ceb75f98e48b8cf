"""What a reply must ask and say: the needs of the rules that hold, less what has been supplied."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from lmgraft.jobs.reply.attachments import Received, open_attachment
from lmgraft.jobs.reply.conversation import Conversation
from lmgraft.jobs.reply.facts import find_fact
from lmgraft.jobs.reply.forms import filling, find_document, find_form, is_document, readable
from lmgraft.jobs.reply.judging import Verdict, judge_statements, told, verdict_on
from lmgraft.jobs.reply.mail.headers import without_reply_prefix
from lmgraft.jobs.reply.options import Supplied
from lmgraft.jobs.reply.passages import Index, passages
from lmgraft.jobs.reply.photos import Photo, allot
from lmgraft.jobs.reply.profiles import Profile, context_token, insured_name, is_blank
from lmgraft.jobs.reply.readers import Readers
from lmgraft.jobs.reply.rules import Form, Need, Rule, Rules, leaves
from lmgraft.jobs.reply.wording import field_key, is_question, sentences

FIELDS_NAMED = 12
ANSWERS = 0.6  # the cosine between a question and the words of a rule that answers it


@dataclass(frozen=True, kw_only=True)
class Item:
    id: str
    ask: str
    reason: str
    evidence: str
    rule: str | None = None
    form: str | None = None  # the title of the form that has this as an empty field


@dataclass
class Agenda:
    rules: list[Rule] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    supplied: list[Supplied] = field(default_factory=list)
    context: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    check: list[str] = field(default_factory=list)


class Case:
    def __init__(self, conversation: Conversation, profile: Profile, rules: Rules, readers: Readers) -> None:
        self.conversation, self.profile, self.rules, self.readers = conversation, profile, rules, readers
        self.said, self.received = told(conversation.turns), list(map(open_attachment, conversation.attachments))
        self.documents = [each for each in self.received if each.kind == "document"]
        self.photos = [Photo(each.name, readers.viewer.keywords(each.photo)) for each in self.received if each.photo]
        self._agenda, self._used = Agenda(), set[int]()

    def agenda(self) -> Agenda:
        agenda = self._agenda
        agenda.check += [each.text for each in self.received if each.kind == "unread"]
        holding = self._holding()
        agenda.rules = [rule for rule, _ in holding]
        wanted = {need: _reason(rule) for rule in agenda.rules for need in rule.needs if need.photos}
        photos, strays = allot(self.photos, wanted)
        agenda.check += [f"{each.name} was not counted; it seems to show: {each.words}." for each in strays if wanted]

        for name in self.rules.required:
            if not self.profile.get(name):
                self._ask_fact(self.rules.field_need(name), "The profile lacks it.", context_token(name, ""))
        for rule, verdict in holding:
            for need in rule.needs:
                if need.id not in {each.id for each in agenda.items} | {each.id for each in agenda.supplied}:
                    self._consider(need, rule, verdict.evidence, photos.get(need.id, []))

        agenda.check += [_not_counted(each) for each in self.documents if id(each) not in self._used]
        agenda.context = list(self._context())
        agenda.questions = self._unanswered(holding)
        return agenda

    def _holding(self) -> list[tuple[Rule, Verdict]]:
        claims = [each for rule in self.rules.rules for each in leaves(rule.when) if isinstance(each, str)]
        subject = without_reply_prefix(self.conversation.answered.subject)
        statements = judge_statements(claims, self.said, self.readers, subject, insured_name(self.profile))
        unsaid = [claim for claim, verdict in statements.items() if not verdict.evidence and self.conversation.quoted]
        for claim, verdict in judge_statements(unsaid, list(passages(self.conversation.quoted)), self.readers).items():
            if verdict.holds:
                statements[claim] = Verdict(False, doubt=f'"{verdict.evidence}" is only quoted; add that message')
        verdicts = [(rule, verdict_on(rule.when, statements, self.profile)) for rule in self.rules.rules]
        self._agenda.check += [f"Rule {rule.id} was not applied: {v.doubt}." for rule, v in verdicts if v.doubt]
        return [(rule, verdict) for rule, verdict in verdicts if verdict.holds]

    def _consider(self, need: Need, rule: Rule, evidence: str, photos: Sequence[Photo]) -> None:
        reason = _reason(rule)
        if need.photos and len(photos) >= need.photos:
            self._supply(need.id, ", ".join(photo.name for photo in photos))
        elif need.photos:
            self._ask(need, f"{reason} {len(photos)} of {need.photos} photos came.", evidence, rule)
        elif need.form:
            self._ask_form(need, need.form, rule, evidence)
        elif not is_document(need.ask):
            self._ask_fact(need, reason, evidence, rule)
        elif document := find_document(need.ask, self.documents):
            self._used.add(id(document))
            self._supply(need.id, document.name)
        else:
            self._ask(need, reason, evidence, rule)

    def _ask_form(self, need: Need, title: str, rule: Rule, evidence: str) -> None:
        form = self.rules.forms.get(field_key(title), Form())
        if (document := find_form(title, form, self.documents)) is None:
            self._ask(need, _reason(rule), evidence, rule)
            return
        self._used.add(id(document))
        if (filled := filling(document, form)).blank:
            self._ask(need, f"{_reason(rule)} {document.name} is blank.", evidence, rule)
            return
        if filled.unchecked:
            self._agenda.check.append(
                f"{document.name} counts as the {title}, but not all its fields could be checked."
            )
        if not filled.empty:
            self._supply(need.id, document.name)
        for name, words in filled.empty.items():
            reason = f"It is empty in {document.name}."
            self._ask_fact(Need(id=name, ask=words), reason, context_token(name, ""), rule, title)

    def _ask_fact(
        self, need: Need, reason: str, evidence: str, rule: Rule | None = None, form: str | None = None
    ) -> None:
        if rule and not form and (value := self.profile.get(need.id)):
            self._supply(need.id, context_token(need.id, value))
        elif found := find_fact(need.ask, self._facts, insured_name(self.profile)):
            self._supply(need.id, found)
        else:
            self._ask(need, reason, evidence, rule, form)

    def _ask(self, need: Need, reason: str, evidence: str, rule: Rule | None, form: str | None = None) -> None:
        name = rule.id if rule else None
        self._agenda.items.append(
            Item(id=need.id, ask=need.ask, reason=reason, evidence=evidence, rule=name, form=form)
        )

    def _supply(self, name: str, evidence: str) -> None:
        self._agenda.supplied.append(Supplied(id=name, evidence=evidence))

    @cached_property
    def _facts(self) -> Index:
        """A form's printed text only asks, so its answers stand for it."""
        texts = [
            [f"{name}: {value}" for name, value in self._answers(each) if not is_blank(value)]
            if each.fields
            else sentences(each.text)
            for each in self.documents
        ]
        return Index(self.readers, [*(passage for text in texts for passage in passages(text)), *self.said])

    def _answers(self, document: Received) -> list[tuple[str, str]]:
        forms = (form for title, form in self.rules.forms.items() if find_form(title, form, [document]))
        form = next(forms, Form())
        return [(readable(name, each, form), each.value) for name, each in document.fields.items()]

    def _context(self) -> Iterator[str]:
        names = {field_key(name): name for name in [*self.rules.required, *self.profile.fields]}
        yield from (context_token(name, self.profile.get(name)) for name in names.values())
        yield from (context_token(*answer) for each in self.documents for answer in self._answers(each))
        yield from (f"Photo:{photo.words}" for photo in self.photos)

    def _unanswered(self, holding: Sequence[tuple[Rule, Verdict]]) -> list[str]:
        questions = list(filter(is_question, self.conversation.unanswered))
        answers = [text for rule, _ in holding for text in (rule.say, *(need.ask for need in rule.needs)) if text]
        if not questions or not answers:
            return questions
        nearness = (self.readers.encoder.vectors(questions) @ self.readers.encoder.vectors(answers).T).amax(1)
        answered = {verdict.evidence for rule, verdict in holding if not rule.needs}
        return [each for each, near in zip(questions, nearness, strict=True) if near < ANSWERS and each not in answered]


def _not_counted(document: Received) -> str:
    empty = list(filling(document, Form()).empty.values()) if document.fields else []
    named = f" Empty in it: {', '.join(empty[:FIELDS_NAMED])}{', ...' * (len(empty) > FIELDS_NAMED)}." * bool(empty)
    return f"{document.name} was read, and not counted as any document that is needed.{named}"


def _reason(rule: Rule) -> str:
    tests = (
        each if isinstance(each, str) else f"{each.field} {each.test} {' or '.join(each.values)}"
        for each in leaves(rule.when)
    )
    return f"Rule {rule.id}: {'; '.join(test.rstrip('.') for test in tests)}."
