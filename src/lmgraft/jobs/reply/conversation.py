"""A thread as drafting sees it: who said what, and what came with it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import regex

from lmgraft.errors import InputError
from lmgraft.jobs.reply.answers import Answer, answers_in, without_answers
from lmgraft.jobs.reply.mail.cleaning import clean
from lmgraft.jobs.reply.mail.headers import without_reply_prefix
from lmgraft.jobs.reply.mail.message import Attachment, Message
from lmgraft.jobs.reply.wording import is_courtesy, is_request, language_of, sentences

LONGEST_HISTORY = 50_000  # characters

_FORWARD = regex.compile(r"(?i)\s*(?:\[[^]]*\] ?)?(fwd?|tr) ?:")
_FORWARDED = regex.compile(r"(?im)^\W*(begin )?forwarded message|^\W*(début du )?message (transféré|réexpédié)")
_FIRST_NAME = regex.compile(r"[-– ]*\p{Lu}(\p{Ll}*|\.)")
_NAME = regex.compile(r"\p{Lu}[\p{L}'’.-]*( (&|\p{Lu}[\p{L}'’.-]*)){1,4}( ?\|.*|, \p{Lu}\S*)?")


@dataclass(frozen=True)
class Turn:
    ours: bool
    sentences: list[str]
    answers: Sequence[Answer] = ()  # to our questions; they are not among the sentences
    attached: bool = False


@dataclass(frozen=True, kw_only=True)
class Conversation:
    turns: list[Turn]
    answered: Message  # the one to reply to
    copied: list[str]  # its other recipients, but for us
    quoted: list[str]  # its quoted or forwarded sentences that are in no turn
    attachments: list[Attachment]  # that we were sent, oldest first, each once

    @property
    def _latest(self) -> list[Turn]:
        return self.turns[max((at for at, turn in enumerate(self.turns) if turn.ours), default=-1) + 1 :]

    @property
    def unanswered(self) -> list[str]:
        """The sentences since our last message."""
        return [sentence for turn in self._latest for sentence in turn.sentences]

    @property
    def news(self) -> list[str]:
        """All that a reply must account for: those and the short answers, less courtesies and the name below them."""
        subject, sender = without_reply_prefix(self.answered.subject), self.answered.sender_name
        found = [subject] * (is_request(subject) and not any(turn.ours for turn in self.turns))
        for turn in self._latest:
            name = turn.sentences[-1] if turn.sentences[1:] else ""
            signed = _FIRST_NAME.fullmatch(name) and (not sender or name.strip("-–. ") in sender)
            found += [sentence for each in turn.answers for sentence in sentences(each.given)]
            found += [each for each in turn.sentences[: -1 if signed else None] if not is_courtesy(each)]
        return found

    @property
    def needs_no_reply(self) -> bool:
        """The broker only thanks us, for a message that ended in no question."""
        ours = [turn for turn in self.turns if turn.ours]
        asked = not ours or any(each.endswith("?") for each in ours[-1].sentences)
        return bool(self.unanswered) and not (asked or self.news or any(turn.attached for turn in self._latest))

    @property
    def language(self) -> str:
        """That of the broker's latest words which show one."""
        texts = (" ".join(turn.sentences) for turn in reversed(self.turns) if not turn.ours)
        return next(filter(None, (language_of(text, "") for text in texts)), "en")


def is_ours(message: Message, me: Collection[str]) -> bool:
    """`me` holds addresses in lower case, or domains as @example.com."""
    return _among(message.sender, me)


def _among(address: str, me: Collection[str]) -> bool:
    return address in me or "@" + address.rpartition("@")[2] in me


def exchanged(messages: Sequence[Message]) -> list[Message]:
    """Those that a person wrote and sent."""
    return [message for message in messages if not (message.automatic or message.draft)]


def conversation_of(messages: Sequence[Message], me: Collection[str], more: Sequence[Attachment] = ()) -> Conversation:
    """Of messages in order. Without `me`, we are whoever the last one was sent to."""
    messages = exchanged(messages) or messages
    me = me or set(messages[-1].to) - {messages[-1].sender}
    if not (theirs := [message for message in messages if not is_ours(message, me)]):
        raise InputError(f"{messages[-1].source}: every message is from {', '.join(me)}; check --me.")
    turns, last = list(_turns(messages, me)), theirs[-1]
    turns[-1] = replace(turns[-1], attached=turns[-1].attached or bool(more))
    said = {sentence for turn in turns for sentence in turn.sentences}
    attachments = [*(each for message in theirs for each in message.attachments), *more]
    return Conversation(
        turns=turns,
        answered=last,
        copied=[each for each in dict.fromkeys([*last.to, *last.cc]) if not _among(each, [*me, last.sender])],
        quoted=[each for each in sentences(clean(last.body).quoted) if each not in said],
        attachments=list({each.content or each.name: each for each in attachments}.values()),
    )


def _turns(messages: Sequence[Message], me: Collection[str]) -> Iterator[Turn]:
    ours = earlier = ""
    for message in messages:
        cleaned = clean(message.body)
        text = _unsigned(cleaned.text)
        if is_ours(message, me):
            ours = clean(message.body, keep_signature=True).text
            yield Turn(True, sentences(text))
        else:
            answers = answers_in(message.body, text, cleaned.quoted, ours, earlier)
            passed_on = sentences(_unsigned(clean(cleaned.quoted).text)) if _is_forward(message, me) else []
            said = [*passed_on, *without_answers(sentences(text), answers)]
            yield Turn(False, said, answers, any(not each.inline for each in message.attachments))
        earlier = f"{earlier[-LONGEST_HISTORY:]}\n{message.body[:LONGEST_HISTORY]}"


def _is_forward(message: Message, me: Collection[str]) -> bool:
    """Of someone else's words, which then count as the broker's. One that names our address may hold ours."""
    fresh = without_reply_prefix(message.subject) == message.subject.strip()
    forward = _FORWARD.match(message.subject) or (fresh and _FORWARDED.search(message.body))
    return bool(forward) and not any(each in message.body.lower() for each in me)


def _unsigned(text: str) -> str:
    """Cleaning keeps a last block that may be a signature. The broker's own name and number must not pass for the
    client's, so here it goes, unless it was announced or holds a sentence.
    """
    before, _, last = text.rstrip().rpartition("\n\n")
    lines = [line.strip() for line in last.splitlines()]
    lines = lines[1:] if lines[1:] and lines[0].endswith(",") and len(lines[0].split()) < 4 else lines
    prose = any(len(regex.findall(r"\b\p{Ll}{2,} ", line)) > 2 or line.endswith("?") for line in lines)
    signs = len(before.split()) > 3 and not before.rstrip().endswith(":") and _NAME.fullmatch(lines[0]) and not prose
    return before if signs else text
