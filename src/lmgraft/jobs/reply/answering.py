"""The broker's questions, each answered by quotation from a rule, the profile or the knowledge, or else left open."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import regex
from torch import Tensor

from lmgraft.jobs.reply.agenda import Agenda
from lmgraft.jobs.reply.judging import is_about_asking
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

_COURTESY = regex.compile(
    r"(?i)how (are|have) (you|things)|how (was|is) your|(comment )?(allez-vous|ça va|vas-tu)"
    r"|any questions|des questions"
)
_WHAT_IS_NEEDED = regex.compile(
    r"(?i)\b(what|anything)( else| more| documents| information)? ((do|would|will) )?you (need|require)"
    r"|do you need anything|de quoi avez-vous besoin|(que )?vous faut-il"
)
_ON_FILE = regex.compile(
    r"(?i)\b(on (the |your )?(file|record)|your (file|records|system)|current(ly)?|do you (have|show) for"
    r"|au dossier|actuel\w*)\b"
)
_CHANGE = regex.compile(
    r"(?i)\b(new|if|would|will|chang\w+|\w+crease|raise|lower|update|nouv\w+|si|sera\w*|modifi\w+)\b"
)
_REFERS_BACK = regex.compile(r"(?i)\b(that|this|it|cela|ça|ce)\b")


class Answering:
    """It keeps the knowledge's vectors from one draft to the next."""

    def __init__(self, entries: Sequence[Entry], readers: Readers) -> None:
        self.entries, self.readers = entries, readers

    def answers(self, said: Sequence[str], agenda: Agenda, profile: Profile, language: str) -> list[Answered]:
        found = []
        for at, (question, whole) in enumerate(dict(_questions(said)).items()):
            if not _WHAT_IS_NEEDED.search(question):  # the asks answer that, or the lack of any
                known = at < MOST_QUESTIONS and (
                    self._by_rule(question, agenda)
                    or _by_profile(question, profile, language)
                    or self.by_knowledge(question, whole)
                )
                found.append(known or Answered(question=question))
        return found

    def _by_rule(self, question: str, agenda: Agenda) -> Answered | None:
        if not (saying := [rule for rule in agenda.rules if rule.say]):
            return None
        vectors = self.readers.encoder.vectors([question, *(rule.say for rule in saying)])
        for rule, nearness in zip(saying, vectors[1:] @ vectors[0], strict=True):
            asking = any(isinstance(each, str) and is_about_asking(each) for each in leaves(rule.when))
            if (asking and question in agenda.evidence[rule.id]) or nearness >= SAYS_IT:
                return Answered(question=question, answer=rule.say, source=f"rule {rule.id}")
        return None

    def by_knowledge(self, question: str, whole: str) -> Answered | None:
        if not self.entries:
            return None
        nearness = self._vectors @ self.readers.encoder.vectors([whole])[0]
        near = nearness.argsort(descending=True)[:ENTRIES_TRIED].tolist()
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

    @cached_property
    def _vectors(self) -> Tensor:
        return self.readers.encoder.vectors([each.in_context for each in self.entries])


def _questions(said: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each alone, and with the sentence before it where it leans on that, as "Is that covered?" does."""
    for before, sentence in zip(["", *said], said, strict=False):
        if is_question(sentence) and not _COURTESY.search(sentence):
            leans = len(stems(sentence)) < 3 and _REFERS_BACK.search(regex.sub(r"(?i)est-ce", "", sentence))
            yield sentence, f"{before} {sentence}".strip() if leans else sentence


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
