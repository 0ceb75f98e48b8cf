"""What a reply must ask and say: the needs of the rules that hold, less what has been supplied."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from lmgraft.jobs.reply.attachments import Received, open_attachment
from lmgraft.jobs.reply.conversation import Conversation
from lmgraft.jobs.reply.facts import Topic, find_answer, find_fact, gives
from lmgraft.jobs.reply.forms import filling, find_document, find_form, is_document, readable
from lmgraft.jobs.reply.judging import (
    Verdict,
    as_judged,
    is_about_asking,
    judge_requests,
    judge_statements,
    told,
    verdict_on,
)
from lmgraft.jobs.reply.mail.headers import without_reply_prefix
from lmgraft.jobs.reply.options import Supplied
from lmgraft.jobs.reply.passages import Index, passages
from lmgraft.jobs.reply.photos import Photo, allot
from lmgraft.jobs.reply.profiles import Profile, context_token, insured_name, is_blank
from lmgraft.jobs.reply.readers import Readers
from lmgraft.jobs.reply.rules import FieldTest, Form, Need, Rule, Rules, leaves
from lmgraft.jobs.reply.subjects import only_about, subjects_of
from lmgraft.jobs.reply.wording import field_key, field_words, sentences

FIELDS_NAMED = 12


@dataclass(frozen=True, kw_only=True)
class Item:
    id: str
    ask: str
    reason: str
    evidence: str
    rule: str | None = None
    form: str | None = None  # the title of the form that has this as an empty field
    subjects: Sequence[str] = ()  # those that it is missing for, where the rule holds for several


@dataclass
class Agenda:
    rules: list[Rule] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    supplied: list[Supplied] = field(default_factory=list)
    context: list[str] = field(default_factory=list)
    evidence: dict[str, str] = field(default_factory=dict)  # by the id of a rule that holds
    check: list[str] = field(default_factory=list)


class Case:
    def __init__(self, conversation: Conversation, profile: Profile, rules: Rules, readers: Readers) -> None:
        self.conversation, self.profile, self.rules, self.readers = conversation, profile, rules, readers
        self.said, self.received = told(conversation.turns), list(map(open_attachment, conversation.attachments))
        self.documents = [each for each in self.received if each.kind == "document"]
        self.photos = [Photo(each.name, readers.viewer.keywords(each.photo)) for each in self.received if each.photo]
        self.answers = [answer for turn in conversation.turns for answer in turn.answers]
        self._agenda, self._used, self._subjects = Agenda(), set[int](), dict[str, list[str]]()

    def agenda(self) -> Agenda:
        agenda = self._agenda
        agenda.check += [each.text for each in self.received if each.kind == "unread"]
        agenda.check += [
            f"Only the start of {each.name} was read; open it yourself." for each in self.received if each.cut
        ]
        holding = self._holding()
        agenda.rules = [rule for rule, _ in holding]
        self._subjects = {rule.id: self._subjects_of(rule, verdict) for rule, verdict in holding if rule.needs}
        wanted = {
            replace(need, photos=self._photos_wanted(need, rule)): _reason(rule)
            for rule in agenda.rules
            for need in rule.needs
            if need.photos
        }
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
        agenda.evidence = {rule.id: verdict.evidence for rule, verdict in holding}
        return agenda

    def _holding(self) -> list[tuple[Rule, Verdict]]:
        whens = [(rule, as_judged(rule.when, self.readers)) for rule in self.rules.rules]
        claims = [each for _, when in whens for each in leaves(when) if isinstance(each, str)]
        subject = without_reply_prefix(self.conversation.answered.subject)
        requests = judge_requests(filter(is_about_asking, claims), self.conversation.unanswered, self.readers)
        claims = [each for each in claims if each not in requests]
        statements = judge_statements(claims, self.said, self.readers, subject, insured_name(self.profile))
        unsaid = [claim for claim, verdict in statements.items() if not verdict.evidence and self.conversation.quoted]
        for claim, verdict in judge_statements(unsaid, list(passages(self.conversation.quoted)), self.readers).items():
            if verdict.holds:
                statements[claim] = Verdict(False, doubt=f'"{verdict.evidence}" is only quoted; add that message')
        profile = self._with_figures()
        verdicts = [(rule, verdict_on(when, statements | requests, profile)) for rule, when in whens]
        self._agenda.check += [f"Rule {rule.id} was not applied: {v.doubt}." for rule, v in verdicts if v.doubt]
        return [(rule, verdict) for rule, verdict in verdicts if verdict.holds]

    def _with_figures(self) -> Profile:
        """The profile, and from the thread any number or date that it lacks and that a rule compares."""
        tests = (each for rule in self.rules.rules for each in leaves(rule.when) if isinstance(each, FieldTest))
        lacking = dict.fromkeys(each.field for each in tests if each.test != "is" and not self.profile.get(each.field))
        asks = {name: self.rules.names.get(field_key(name)) or f"the {field_words(name)}" for name in lacking}
        facts = {name: find_fact(ask, self._told, insured_name(self.profile)) for name, ask in asks.items()}
        kept = {name: value for name, value in self.profile.fields.items() if self.profile.get(name)}
        return Profile(kept | {name: fact.quote for name, fact in facts.items() if fact})

    def _subjects_of(self, rule: Rule, verdict: Verdict) -> list[str]:
        stated = _stated(rule)
        shown = [passage for passage in self.said if any(each in verdict.evidence for each in passage)]
        return subjects_of(stated[0], shown[-1], self.readers) if stated and shown else []

    def _photos_wanted(self, need: Need, rule: Rule) -> int:
        return need.photos * max(1, len(self._subjects[rule.id]))

    def _consider(self, need: Need, rule: Rule, evidence: str, photos: Sequence[Photo]) -> None:
        reason, wanted, subjects = _reason(rule), self._photos_wanted(need, rule), self._subjects[rule.id]
        if wanted and len(photos) >= wanted:
            self._supply(need.id, ", ".join(photo.name for photo in photos))
        elif wanted:
            self._ask(need, f"{reason} {len(photos)} of {wanted} photos came.", evidence, rule, subjects=subjects)
        elif subjects:
            found = {name: self._found_for(name, need, subjects) for name in subjects}
            if missing := [name for name in subjects if not found[name]]:
                self._ask(need, reason, evidence, rule, subjects=missing)
            else:
                self._supply(need.id, " ".join(dict.fromkeys(filter(None, found.values()))))
        elif need.form:
            self._ask_form(need, need.form, rule, evidence)
        elif not is_document(need.ask):
            self._ask_fact(need, reason, evidence, rule)
        elif document := find_document(need.ask, self.documents, self.readers):
            self._used.add(id(document))
            self._supply(need.id, document.name)
        else:
            self._ask(need, reason, evidence, rule)

    def _found_for(self, name: str, need: Need, subjects: Sequence[str]) -> str | None:
        """What meets the need for one of several subjects. A document must name it, and a form be complete."""
        if not need.form and not is_document(need.ask):
            own = [
                kept
                for passage in [*self._attached.passages, *self.said]
                if (kept := only_about(name, subjects, passage))
            ]
            fact = find_fact(need.ask, Index(self.readers, own), insured_name(self.profile))
            return fact.sentence if fact else None
        naming = [each for each in self.documents if field_key(name) in field_key(f"{each.name}{self._texts(each)}")]
        form = self.rules.forms.get(field_key(need.form or ""), Form())
        document = find_form(need.form, form, naming) if need.form else find_document(need.ask, naming, self.readers)
        if document is None or (need.form and ((filled := filling(document, form)).empty or filled.blank)):
            return None
        self._used.add(id(document))
        return document.name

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
        insured, topic = (
            insured_name(self.profile),
            next((Topic(x, evidence) for x in _stated(rule)), None) if rule else None,
        )
        if rule and not form and (value := self.profile.get(need.id)):
            self._supply(need.id, context_token(need.id, value))
        elif (answer := find_answer(need.ask, self._asks, self.answers, self.readers)) and gives(answer, need.ask):
            self._supply(need.id, str(answer))
        elif found := (
            find_fact(need.ask, self._told, insured, topic, by_name=bool(form))
            or find_fact(need.ask, self._attached, insured, topic, by_name=True)
        ):
            self._supply(need.id, found.sentence)
        else:
            self._ask(need, reason, evidence, rule, form)

    def _ask(
        self,
        need: Need,
        reason: str,
        evidence: str,
        rule: Rule | None,
        form: str | None = None,
        subjects: Sequence[str] = (),
    ) -> None:
        name = rule.id if rule else None
        self._agenda.items.append(
            Item(id=need.id, ask=need.ask, reason=reason, evidence=evidence, rule=name, form=form, subjects=subjects)
        )

    def _supply(self, name: str, evidence: str) -> None:
        self._agenda.supplied.append(Supplied(id=name, evidence=evidence))

    @cached_property
    def _asks(self) -> list[str]:
        """All that a question of ours may have been about."""
        needs = [*map(self.rules.field_need, self.rules.required), *(n for r in self._agenda.rules for n in r.needs)]
        return [
            *(need.ask for need in needs),
            *(ask for form in self.rules.forms.values() for ask in form.names.values()),
        ]

    @cached_property
    def _told(self) -> Index:
        return Index(self.readers, self.said)

    @cached_property
    def _attached(self) -> Index:
        return Index(self.readers, [passage for each in self.documents for passage in passages(self._texts(each))])

    def _texts(self, document: Received) -> list[str]:
        """A form's printed text only asks, so its answers stand for it."""
        if not document.fields:
            return sentences(document.text)
        return [f"{name}: {value}" for name, value in self._answers(document) if not is_blank(value)]

    def _answers(self, document: Received) -> list[tuple[str, str]]:
        forms = (form for title, form in self.rules.forms.items() if find_form(title, form, [document]))
        form = next(forms, Form())
        return [(readable(name, each, form), each.value) for name, each in document.fields.items()]

    def _context(self) -> Iterator[str]:
        names = {field_key(name): name for name in [*self.rules.required, *self.profile.fields]}
        yield from (context_token(name, self.profile.get(name)) for name in names.values())
        yield from (context_token(*answer) for each in self.documents for answer in self._answers(each))
        yield from (f"Photo:{photo.words}" for photo in self.photos)


def _not_counted(document: Received) -> str:
    empty = list(filling(document, Form()).empty.values()) if document.fields else []
    named = f" Empty in it: {', '.join(empty[:FIELDS_NAMED])}{', ...' * (len(empty) > FIELDS_NAMED)}." * bool(empty)
    return f"{document.name} was read, and not counted as any document that is needed.{named}"


def _stated(rule: Rule) -> list[str]:
    return [each for each in leaves(rule.when) if isinstance(each, str) and not is_about_asking(each)]


def _reason(rule: Rule) -> str:
    tests = (
        each if isinstance(each, str) else f"{each.field} {each.test} {' or '.join(each.values)}"
        for each in leaves(rule.when)
    )
    return f"Rule {rule.id}: {'; '.join(test.rstrip('.') for test in tests)}."
