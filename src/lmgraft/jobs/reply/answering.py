"""The broker's questions and requests, each answered from a rule, the profile or the knowledge, or left open."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import regex
from torch import Tensor

from lmgraft.jobs.reply.agenda import Agenda
from lmgraft.jobs.reply.extraction import extract
from lmgraft.jobs.reply.judging import is_about_asking, requests_among
from lmgraft.jobs.reply.knowledge import Entry
from lmgraft.jobs.reply.options import Answered
from lmgraft.jobs.reply.phrases import PHRASES, field_in_french
from lmgraft.jobs.reply.profiles import Profile
from lmgraft.jobs.reply.readers import Readers
from lmgraft.jobs.reply.rules import leaves
from lmgraft.jobs.reply.wording import field_words, is_question, stems

MOST_QUESTIONS, ENTRIES_TRIED = 20, 6
SAYS_IT = 0.6  # the cosine between a question and the words of a rule that answers it
# An entry scores the reranker's log odds plus its cosine times a weight: each finds answers that the other misses.
COSINE_WEIGHT, MAY_ANSWER = 25.0, 0.0
# Any question on insurance scores well with any guideline. One that is answered has an entry far ahead of the third
# best (the second may say the same), or one that the reranker alone is sure of.
LEAD, CLEAR_LEAD, SURE_ODDS = 7.0, 10.0, 1.0

# The asks answer this, or the lack of any.
WHAT_IS_NEEDED = regex.compile(
    r"(?i)(?:(?:see (?:below|attached)|so|please|pls|just|let|tell|me|us|know|advise|if|is|there|do|que),? )*"
    r"(?:(?:what|anything)(?: else| more| documents| information)? (?:(?:do|would|will) )?you (?:need|require)"
    r"|you (?:need|require) anything|de quoi avez-vous besoin|vous faut-il)"
    r"(?: (?:else|more|further|from|for|on|me|us|them|him|her|this|that|now|d.autre|autre chose))*\W*"
)
_POINTER = regex.compile(r"(?i)\b(please (find|see|note|disregard|ignore)|veuillez (trouver|noter|ignorer))\b")
_DO = (
    r"add|put|remove|delete|drop|take|send|e?mail|issue|bind|cancel|increase|raise|lower|reduce|change|update|amend"
    r"|endorse|renew|reinstate|quote|call|ajouter|retirer|envoyer|émettre|annuler|résilier|augmenter|modifier|appeler"
)
_ACTION = regex.compile(
    rf"(?i)(?:(?:can|could|would|will) you|please|(?:pouvez|pourriez)-vous) (?:\S+[ '’])??(?:{_DO})\b"
)
_ASKING = regex.compile(r"(?i)(?:what|how|when|who|can|could|does|do|is|are|will|would) (?:\S+ ){2}.*\?$")
_NEXT_QUESTION = regex.compile(
    r"(?:,? and|;)(?: also)? (?=(?:what|how|when|who|can|could|does|do|is|are|will|would)\b)"
)
_ON_FILE = regex.compile(
    r"(?i)\b(on (the |your )?(file|record)|your (file|records|system)|current(ly)?|do you (have|show) for"
    r"|au dossier|actuel\w*)\b"
)
_CHANGE = regex.compile(
    r"(?i)\b(new|if|would|will|chang\w+|\w+crease|raise|lower|update|nouv\w+|si|sera\w*|modifi\w+)\b"
)
_ROW = regex.compile(r"(?:(?P<label>[^:;]{1,40}): (?P<value>[^;]+)(?:; |$)){2,}")
_REFERS_BACK = regex.compile(r"(?i)\b(that|this|it|cela|ça|ce)\b")


class Answering:
    """It keeps the knowledge's vectors from one draft to the next."""

    def __init__(self, entries: Sequence[Entry], readers: Readers) -> None:
        self.entries, self.readers = entries, readers

    def answers(self, said: Sequence[str], agenda: Agenda, profile: Profile, language: str) -> list[Answered]:
        """No quotation does what a request asks, so it stays open unless it is the one thing that a rule answers."""
        stated = {each: _POINTER.sub("", each).strip() for each in said if not is_question(each)}
        requests, found = requests_among(list(stated.values()), self.readers), list[Answered]()
        for question, whole in dict(_parts(said)).items():
            known = None
            if WHAT_IS_NEEDED.fullmatch(question) or (question in stated and stated[question] not in requests):
                continue
            if question in stated or _ACTION.search(question):
                known = None if regex.search(r",|\b(and|et)\b", question) else self._by_rule(question, agenda)
            elif len(found) < MOST_QUESTIONS:
                known = (
                    self._by_rule(question, agenda)
                    or self._by_saying(question, agenda)
                    or _by_profile(question, profile, language)
                    or self._in_prose(self.by_knowledge(question, whole), language)
                )
            found.append(known or Answered(question=question))
        return found

    def _by_rule(self, question: str, agenda: Agenda) -> Answered | None:
        for rule in agenda.rules:
            asking = any(isinstance(each, str) and is_about_asking(each) for each in leaves(rule.when))
            if rule.say and asking and question in agenda.evidence[rule.id]:
                return Answered(question=question, answer=rule.say, source=f"rule {rule.id}")
        return None

    def _by_saying(self, question: str, agenda: Agenda) -> Answered | None:
        for rule in agenda.rules:
            if rule.say and self.readers.encoder.vectors([question, rule.say]).prod(0).sum() >= SAYS_IT:
                return Answered(question=question, answer=rule.say, source=f"rule {rule.id}")
        return None

    def by_knowledge(self, question: str, whole: str) -> Answered | None:
        if not self.entries:
            return None
        nearness = self._vectors @ self.readers.encoder.vectors([whole])[0]
        near = nearness.argsort(descending=True)[:ENTRIES_TRIED].tolist()
        if self.readers.options.reads("answers"):
            tried = {self.entries[at].in_context: self.entries[at] for at in near}
            quoted = (
                tried[x] for each in extract("answers", [whole], list(tried), self.readers) for x in each.sentences
            )
            return next((Answered(question=question, answer=x.quotation, source=x.source) for x in quoted), None)
        odds = self.readers.reranker.relevance([(whole, self.entries[at].in_context) for at in near])
        scores = [each + COSINE_WEIGHT * nearness[at].item() for each, at in zip(odds, near, strict=True)]
        best = scores.index(max(scores))
        if scores[best] < MAY_ANSWER:
            return None
        entry, third = self.entries[near[best]], sorted(scores)[-3] if len(scores) > 2 else MAY_ANSWER
        if (lead := scores[best] - third) < LEAD and odds[best] < SURE_ODDS:
            return Answered(question=question, doubt=f'{entry.source} may bear on it: "{entry.quotation}"')
        doubt = None if lead >= CLEAR_LEAD else "the passage may not answer it"
        return Answered(question=question, answer=entry.quotation, source=entry.source, doubt=doubt)

    def _in_prose(self, found: Answered | None, language: str) -> Answered | None:
        """A table's row as a sentence. It is known by another entry with the same labels."""
        if not found or not (row := _ROW.fullmatch(found.answer)):
            return found
        labels, rows = row.captures("label"), filter(None, (_ROW.fullmatch(each.text) for each in self.entries))
        if sum(each.captures("label") == labels for each in rows) < 2:
            return found
        first, *others = (
            {"label": label.lower() if label[1:].islower() else label, "value": value.rstrip(".")}
            for label, value in zip(labels, row.captures("value"), strict=True)
        )
        cells = PHRASES[language].conjunction.join(PHRASES[language].cell.format(**each) for each in others)
        return replace(found, sentence=PHRASES[language].row.format(**first, cells=cells))

    @cached_property
    def _vectors(self) -> Tensor:
        return self.readers.encoder.vectors([each.in_context for each in self.entries])


def questions_in(sentence: str) -> list[str]:
    """Two questions in one sentence are taken apart, so that an answer to one does not pass for both."""
    return _NEXT_QUESTION.split(sentence) if _ASKING.match(sentence) else [sentence]


def _parts(said: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each alone, and with the one before it where it leans on that, as "Is that covered?" does."""
    parts = [part for each in said for part in questions_in(each)]
    for before, part in zip(["", *parts], parts, strict=False):
        leans = len(stems(part)) < 3 and _REFERS_BACK.search(regex.sub(r"(?i)est-ce", "", part))
        yield part, f"{before} {part}".strip() if leans else part


def _by_profile(question: str, profile: Profile, language: str) -> Answered | None:
    """Only what is on file now: today's premium is no answer to what it will be."""
    if _CHANGE.search(question):
        return None
    asked = stems(question)
    for name in sorted(profile.fields, key=len, reverse=True):
        words = (field_in_french(name) if language == "fr" else None) or field_words(name)
        if (value := profile.get(name)) and (own := stems(words)) and own <= asked:
            plain = asked == own and regex.match(r"(?i)what(['’]s| is)|quel(le)? est", question)
            if plain or _ON_FILE.search(question):
                answer = PHRASES[language].on_file.format(field=words, value=value)
                return Answered(question=question, answer=answer, source=f"the profile's {name}")
    return None
