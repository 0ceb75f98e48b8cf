"""From a conversation to a draft: judge the rules, plan what is open, write it and lay it out."""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

import regex

from lmgraft.jobs.reply.agenda import Agenda, Case, Item
from lmgraft.jobs.reply.conversation import Conversation
from lmgraft.jobs.reply.learned import Learned
from lmgraft.jobs.reply.options import Detail, DraftOptions, DraftResult
from lmgraft.jobs.reply.planner import Situation, raised_by
from lmgraft.jobs.reply.profiles import Profile
from lmgraft.jobs.reply.readers import Readers
from lmgraft.jobs.reply.rules import Rules
from lmgraft.jobs.reply.wording import plain_request
from lmgraft.jobs.reply.writing import Sentence, Writer
from lmgraft.models.loading import load_pretrained

THANKS, CLOSING = "Thank you for your message.", "Kind regards,"

_PERSON = regex.compile(r"(?:\p{Lu}[\w'’-]+, (?P<first>\p{Lu}[\w-]+)|(?P<first>\p{Lu}\p{Ll}[\w-]+) \p{Lu}[\w'’-]+)")
_FIRM = regex.compile(
    r"(?i)\b(insurance|brokers?|brokerage|agenc\w+|services?|team|group|office|desk|inc|ltd|mrs?|ms)\b"
)


class Drafter:
    """It keeps its models from one draft to the next."""

    def __init__(self, options: DraftOptions, learned: Learned | None = None, trust_remote_code: bool = False) -> None:
        self.options, self.learned, self.trusted, self.readers = options, learned, trust_remote_code, Readers(options)
        self.planner = learned.planner() if learned else None

    def draft(self, conversation: Conversation, profile: Profile, rules: Rules) -> DraftResult:
        agenda = Case(conversation, profile, rules, self.readers).agenda()
        items = self._planned(agenda.items, conversation, rules)
        if self.options.template or not items:
            written = [Sentence(plain_request(item.ask)) for item in items]
        else:
            written = self.writer.sentences([item.ask for item in items], self.options.seed)
        details = [
            Detail(
                id=item.id,
                ask=item.ask,
                reason=item.reason,
                evidence=item.evidence,
                sentence=sentence.text,
                written_by="model" if sentence.by_model else "rule",
                rejected=sentence.rejected,
            )
            for item, sentence in zip(items, written, strict=True)
        ]
        parts = [_greeting(conversation.answered.sender_name), THANKS, *_paragraphs(agenda, items, written)]
        return DraftResult(
            asks=[item.id for item in items],
            text="\n\n".join([*parts, rules.signature or CLOSING]),
            details=details,
            rules=[rule.id for rule in agenda.rules],
            supplied=agenda.supplied,
            context=agenda.context,
            questions=agenda.questions,
            check=agenda.check + ["The last message is ours, so this may be answered."] * conversation.turns[-1].ours,
        )

    @cached_property
    def writer(self) -> Writer:
        return self.readers.load(self._load_writer)

    def _load_writer(self) -> Writer:
        device, dtype = self.readers.device, self.readers.dtype
        model = load_pretrained(self.options.model, device=device, dtype=dtype, trust_remote_code=self.trusted)
        if self.learned is None or self.learned.house_leads is None:
            return Writer(model)
        self.learned.dress(model)
        return Writer(model, self.learned.house_leads)

    def _planned(self, items: list[Item], conversation: Conversation, rules: Rules) -> list[Item]:
        if self.planner is None or len(items) < 2:
            return items
        ours = (sentence for turn in conversation.turns if turn.ours for sentence in turn.sentences)
        situation = Situation(
            conversation=" ".join(conversation.unanswered),
            raised=tuple(need.ask for sentence in ours for need in raised_by(sentence, rules.every_need())),
            open=tuple(item.ask for item in items),
        )
        ranked = [items[at] for at in self.planner.order(situation, self.readers.encoder)]
        # A rule's asks stay together, as what it says refers to them.
        order = list(dict.fromkeys(item.rule for item in ranked))
        return sorted(ranked, key=lambda item: order.index(item.rule))


def _greeting(name: str) -> str:
    person = None if _FIRM.search(name) else _PERSON.fullmatch(name)
    return f"Hello {person['first']}," if person else "Hello,"


def _paragraphs(agenda: Agenda, items: Sequence[Item], written: Sequence[Sentence]) -> list[str]:
    """One for each rule. What a rule says follows its last ask, or comes first if it asks nothing."""
    last = {item.rule: item for item in items}
    says = {rule.id: rule.say for rule in agenda.rules if rule.say}
    paragraphs, forms = [say for rule, say in says.items() if rule not in last], set[str]()
    for rule, pairs in groupby(zip(items, written, strict=True), lambda pair: pair[0].rule):
        parts = []
        for item, sentence in pairs:
            if item.form and item.form not in forms:
                forms.add(item.form)
                parts.append(f"The {item.form} is not complete.")
            parts += [sentence.text, says.get(rule or "", "") * (last[rule] is item)]
        paragraphs.append(" ".join(filter(None, parts)))
    return list(dict.fromkeys(paragraphs))
