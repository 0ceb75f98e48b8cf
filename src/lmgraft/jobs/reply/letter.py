"""Laying a reply out in the broker's language. Its every word is a fixed phrase, the house's, or a quotation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import regex

from lmgraft.jobs.reply.agenda import Agenda, Item
from lmgraft.jobs.reply.house import Style, first_name
from lmgraft.jobs.reply.options import Answered, Detail
from lmgraft.jobs.reply.phrases import PHRASES, field_in_french
from lmgraft.jobs.reply.rules import Rules
from lmgraft.jobs.reply.wording import field_key, is_clause, language_of
from lmgraft.jobs.reply.writer import Writer

LONGEST_GAP = 600  # characters of what a mark quotes


@dataclass(frozen=True, kw_only=True)
class Unsettled:
    """What keeps a draft from saying that nothing further is needed."""

    doubts: Sequence[str]
    said: Sequence[str]  # sentences that nothing accounts for
    urgent: str  # the sentence that makes it so


def _marked(text: str) -> str:
    """Words that go inside a mark cannot close it."""
    return regex.sub(r"[][]", "", text)[:LONGEST_GAP] + "…" * (len(text) > LONGEST_GAP)


class Letter:
    def __init__(self, rules: Rules, language: str, style: Style, writer: Writer | None) -> None:
        self.rules, self.language, self.style, self.phrases = rules, language, style, PHRASES[language]
        self.writer = writer
        self.foreign: list[str] = []  # what had to stay in the other language

    def details(self, items: Sequence[Item]) -> list[Detail]:
        """Several asks are the bare points of a list, unless the house or a model has sentences for them."""
        found = []
        for item in items:
            known, ask = len(self.foreign), self._ask(item)
            if item.subjects:
                names = self.phrases.conjunction.join(filter(None, [", ".join(item.subjects[:-1]), item.subjects[-1]]))
                ask = self.phrases.subjects.format(ask=ask, subjects=names)
            house = None if item.subjects else self.style.sentences.get(item.ask)
            if written := self.writer.request(ask) if self.writer and not house else None:
                del self.foreign[known:]
            request = (self.phrases.tell if is_clause(ask) else self.phrases.provide).format(ask=ask)
            found.append(
                Detail(
                    id=item.id,
                    ask=ask,
                    reason=item.reason,
                    evidence=item.evidence,
                    subjects=list(item.subjects),
                    sentence=house or written or (ask if self._is_list(items) else request),
                    written_by="house" if house else "model" if written else "rule",
                )
            )
        return found

    def worded(self, found: Answered) -> Answered:
        """What a rule says stays word for word, as does the team's own translation."""
        if not found.answer:
            return found
        known, text = len(self.foreign), self._translated(found.answer)
        free = text == found.answer and not found.source.startswith(("rule ", "the profile's "))
        if free and found.sentence:
            text = found.sentence
        if self.writer and free and (written := self.writer.answer(found.question, found.answer, text)):
            del self.foreign[known:]
            return replace(found, sentence=written, written_by="model")
        return replace(found, sentence=text)

    def text(
        self, to: str, agenda: Agenda, details: Sequence[Detail], answers: Sequence[Answered], left: Unsettled
    ) -> str:
        """`details` are those of the agenda's items."""
        style, phrases, name = self.style, self.phrases, first_name(to)
        greeting = (style.greeting or phrases.greeting).replace(" {name}", f" {name}".rstrip())
        says = {rule.id: self._translated(rule.say) for rule in agenda.rules if rule.say}
        asking, said = {item.rule for item in agenda.items}, {rule.say for rule in agenda.rules}
        doubts = [*left.doubts, *[phrases.unread.format(said=" ".join(left.said))] * bool(left.said and not details)]
        settled = not (doubts or left.urgent) and all(each.answer for each in answers)
        paragraphs = [
            *[phrases.urgent.format(said=_marked(left.urgent))] * bool(left.urgent),
            "Hello," if greeting == "Dear," else greeting,
            style.opening or phrases.opening,
            *(self._reply_to(each) for each in answers if each.answer not in said or not each.answer),
            *(say for rule, say in says.items() if rule not in asking),
            *(self._asks(agenda.items, details, says) if details else [phrases.complete] * settled),
            *(phrases.doubt.format(doubt=_marked(each)) for each in doubts),
            self._translated(self.rules.signature) or style.closing or phrases.closing,
        ]
        return "\n\n".join(dict.fromkeys(paragraphs))

    def _reply_to(self, question: Answered) -> str:
        return question.sentence or self.phrases.gap.format(question=_marked(question.question))

    def _asks(self, items: Sequence[Item], details: Sequence[Detail], says: dict[str, str]) -> list[str]:
        """Numbered throughout, so that the broker can answer by number. What a rule says follows its asks."""
        forms = [self.phrases.incomplete_form.format(form=item.form) for item in items if item.form]
        lines = [*dict.fromkeys(forms), *[self.phrases.lead] * self._is_list(items)]
        paragraphs = [" ".join(lines)]
        numbered = [f"{at}. " * (len(items) > 1) + each.sentence for at, each in enumerate(details, 1)]
        for rule, pairs in groupby(zip(items, numbered, strict=True), lambda pair: pair[0].rule):
            paragraphs[-1] += "".join(f"\n{line}" for _, line in pairs)
            paragraphs += [says[rule], ""] if rule in says else []
        return [each.strip() for each in paragraphs if each]

    def _is_list(self, items: Sequence[Item]) -> bool:
        worded = self.writer or any(item.ask in self.style.sentences and not item.subjects for item in items)
        return len(items) > 1 and not worded

    def _ask(self, item: Item) -> str:
        unworded = item.rule is None and field_key(item.id) not in self.rules.names
        usual = field_in_french(item.id) if unworded and self.language == "fr" else None
        return self._translated(item.ask, usual and f"{usual} de l'assuré")

    def _translated(self, text: str, usual: str | None = None) -> str:
        if language_of(text, self.language) == self.language:
            return text
        if found := self.rules.translations.get(field_key(text), usual):
            return found if text.endswith((".", "?")) else found.rstrip(".?")
        self.foreign.append(text)
        return text
