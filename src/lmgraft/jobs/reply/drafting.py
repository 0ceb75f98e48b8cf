"""From a conversation to a draft: judge the rules, answer the broker, order what is open and lay it out."""

from collections.abc import Sequence

from lmgraft.jobs.reply.agenda import Agenda, Case, Item
from lmgraft.jobs.reply.answering import WHAT_IS_NEEDED, Answering, questions_in
from lmgraft.jobs.reply.checks import stands_in
from lmgraft.jobs.reply.conversation import Conversation
from lmgraft.jobs.reply.house import House, Style
from lmgraft.jobs.reply.judging import urgency
from lmgraft.jobs.reply.knowledge import Entry
from lmgraft.jobs.reply.letter import Letter, Unsettled
from lmgraft.jobs.reply.migration import Planner
from lmgraft.jobs.reply.options import Answered, DraftOptions, DraftResult
from lmgraft.jobs.reply.phrases import PHRASES
from lmgraft.jobs.reply.profiles import Profile
from lmgraft.jobs.reply.readers import Readers
from lmgraft.jobs.reply.rules import Rules
from lmgraft.jobs.reply.wording import is_courtesy, stems
from lmgraft.jobs.reply.writer import Writer

_ENCLOSING = "please find see here attached enclosed as requested voici veuillez trouver ci-joint ci-jointe"


class Drafter:
    """It keeps its models from one draft to the next."""

    def __init__(self, options: DraftOptions, house: House | Planner, knowledge: Sequence[Entry]) -> None:
        self.options, self.house, self.readers = options, house, Readers(options)
        self.answering = Answering(knowledge, self.readers)

    def draft(
        self,
        conversation: Conversation,
        profile: Profile,
        rules: Rules,
        answering: Answering | None = None,
        doubts: Sequence[str] = (),
    ) -> DraftResult:
        """`doubts` are the caller's, such as whose thread this is."""
        language, news, thanked = conversation.language, conversation.news, conversation.needs_no_reply
        agenda = Agenda() if thanked else Case(conversation, profile, rules, self.readers).agenda()
        answers = [] if thanked else (answering or self.answering).answers(news, agenda, profile, language)
        house = self.house
        if isinstance(house, Planner):
            house = House() if thanked else house.house(agenda.items, conversation, rules, self.readers.encoder)
        agenda.items = _ordered(agenda.items, house)
        style = Style() if self.options.template else house.styles.get(language, Style())
        writer = Writer(self.readers, language) if self.options.model and not self.options.template else None
        letter = Letter(rules, language, style, writer)
        details, answers = letter.details(agenda.items), list(map(letter.worded, answers))
        unsure = {f'"{each.question}": {each.doubt}.': each.answer for each in answers if each.doubt}
        urgent = urgency(news, self.readers) if news else ""
        left = Unsettled(
            doubts=[*doubts, *agenda.check, *(note for note, answer in unsure.items() if answer)],
            said=[each for each in _unaccounted(conversation, agenda, answers) if each != urgent],
            urgent=urgent,
        )
        text = letter.text(conversation.answered.sender_name, agenda, details, answers, left)
        check = [*doubts, *agenda.check, *unsure]
        check += [f'Not in {letter.phrases.name}; translate it: "{each}"' for each in dict.fromkeys(letter.foreign)]
        check += [f'Translated by the model; read it: "{each}"' for each in (writer.translated if writer else ())]
        return DraftResult(
            outcome="no_reply" if thanked else "urgent" if urgent else "reply",
            asks=[item.id for item in agenda.items],
            text=PHRASES[language].no_reply if thanked else text,
            language=language,
            details=details,
            answers=[each for each in answers if each.answer],
            rules=[rule.id for rule in agenda.rules],
            supplied=agenda.supplied,
            context=agenda.context,
            questions=[each.question for each in answers if not each.answer],
            unaccounted=list(left.said),
            check=check + ["The last message is ours, so this may be answered."] * conversation.turns[-1].ours,
        )


def _unaccounted(conversation: Conversation, agenda: Agenda, answers: Sequence[Answered]) -> list[str]:
    """The sentences that fired no rule, met no need, are no question or request, and name no file that counted."""
    # A quote that comes without its thread has not been dealt with before.
    alone = len(conversation.turns) == 1 and not conversation.turns[0].answers
    said = [*conversation.news, *(each for each in conversation.quoted if alone and not is_courtesy(each))]
    if not (said or agenda.supplied or conversation.needs_no_reply):  # the point of it lies elsewhere
        return [" ".join(conversation.unanswered) or conversation.answered.subject or "…"]
    used = [*agenda.evidence.values(), *(each.evidence for each in agenda.supplied)]
    met = {each.id for each in agenda.supplied}
    files = " ".join(need.ask for rule in agenda.rules for need in rule.needs if need.id in met)
    enclosing = stems(f"{_ENCLOSING} {files}") if conversation.attachments and files else set()
    evidence, asked = " ".join(used), {each.question for each in answers}
    return [
        sentence
        for sentence in dict.fromkeys(said)
        if not (
            stands_in(sentence, evidence)
            or asked.issuperset(questions_in(sentence))
            or WHAT_IS_NEEDED.fullmatch(sentence)
            or (enclosing and stems(sentence) <= enclosing)
        )
    ]


def _ordered(items: list[Item], house: House) -> list[Item]:
    ids = house.order([item.id for item in items])
    ranked = sorted(items, key=lambda item: ids.index(item.id))
    # A rule's asks stay together, as what it says refers to them.
    order = list(dict.fromkeys(item.rule for item in ranked))
    return sorted(ranked, key=lambda item: order.index(item.rule))
