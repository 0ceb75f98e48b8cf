"""From a conversation to a draft: judge the rules, answer the broker, order what is open and lay it out."""

from collections.abc import Sequence

from lmgraft.jobs.reply.agenda import Case, Item
from lmgraft.jobs.reply.answering import Answering
from lmgraft.jobs.reply.conversation import Conversation
from lmgraft.jobs.reply.house import House, Style
from lmgraft.jobs.reply.knowledge import Entry
from lmgraft.jobs.reply.letter import Letter
from lmgraft.jobs.reply.migration import Planner
from lmgraft.jobs.reply.options import DraftOptions, DraftResult
from lmgraft.jobs.reply.profiles import Profile
from lmgraft.jobs.reply.readers import Readers
from lmgraft.jobs.reply.rules import Rules


class Drafter:
    """It keeps its models from one draft to the next."""

    def __init__(self, options: DraftOptions, house: House | Planner, knowledge: Sequence[Entry]) -> None:
        self.options, self.house, self.readers = options, house, Readers(options)
        self.answering = Answering(knowledge, self.readers)

    def draft(
        self, conversation: Conversation, profile: Profile, rules: Rules, answering: Answering | None = None
    ) -> DraftResult:
        agenda, language = Case(conversation, profile, rules, self.readers).agenda(), conversation.language
        answers = (answering or self.answering).answers(conversation.unanswered, agenda, profile, language)
        house = self.house
        if isinstance(house, Planner):
            house = house.house(agenda.items, conversation, rules, self.readers.encoder)
        agenda.items = _ordered(agenda.items, house)
        letter = Letter(rules, language, Style() if self.options.template else house.styles.get(language, Style()))
        details = letter.details(agenda.items)
        text = letter.text(conversation.answered.sender_name, agenda, details, answers)
        check = [*agenda.check, *(f'"{each.question}": {each.doubt}.' for each in answers if each.doubt)]
        check += [f'Not in {letter.phrases.name}; translate it: "{each}"' for each in dict.fromkeys(letter.foreign)]
        return DraftResult(
            asks=[item.id for item in agenda.items],
            text=text,
            language=language,
            details=details,
            answers=[each for each in answers if each.answer],
            rules=[rule.id for rule in agenda.rules],
            supplied=agenda.supplied,
            context=agenda.context,
            questions=[each.question for each in answers if not each.answer],
            check=check + ["The last message is ours, so this may be answered."] * conversation.turns[-1].ours,
        )


def _ordered(items: list[Item], house: House) -> list[Item]:
    ids = house.order([item.id for item in items])
    ranked = sorted(items, key=lambda item: ids.index(item.id))
    # A rule's asks stay together, as what it says refers to them.
    order = list(dict.fromkeys(item.rule for item in ranked))
    return sorted(ranked, key=lambda item: order.index(item.rule))
