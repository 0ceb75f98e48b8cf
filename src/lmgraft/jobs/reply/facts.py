"""Whether a text already gives a fact that is needed: an answer is quoted from it, and entailment checks that."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import regex

from lmgraft.jobs.reply.answers import Answer
from lmgraft.jobs.reply.extraction import extract
from lmgraft.jobs.reply.judging import SENTENCES_TRIED, about
from lmgraft.jobs.reply.passages import Index, Passage, text_of
from lmgraft.jobs.reply.readers import Readers
from lmgraft.jobs.reply.wording import is_clause, is_question, language_of, stems
from lmgraft.text.words import terms

MOST_PASSAGES, MOST_QUOTES = 3, 2  # for each fact, and of each passage
# Asking twice costs a little, and not asking costs more. An answer of the right shape needs less of a lead.
FOLLOWS, SURELY_FOLLOWS, FOLLOWS_ON_A_TOPIC, FOLLOWS_DESPITE_DOUBT = 0.95, 0.98, 0.985, 0.995  # probabilities
CLEAR_LEAD, LEAST_LEAD = 0.5, -8.0  # nats, over giving no answer
PLAIN_LEAD, PROBABLY_FOLLOWS = 5.0, 0.8  # for an answer that also looks like one
SAME_ASK = 0.6  # the cosine between an ask and our wording of it

_MONTH = (
    r"(?i:jan(?:uary|vier)?|feb(?:ruary)?|février|mar(?:ch|s)?|apr(?:il)?|avril|may|mai|june?|juin|july?|juillet"
    r"|aug(?:ust)?|août|(?:sept?|nov|d[eé]c)(?:ember|embre)?|oct(?:ober|obre)?)\b"
)
_SPELT = (
    r"\b(?i:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif)ty|deux|trois"
    r"|quatre|cinq|sept|huit|neuf|dix|onze|douze|treize|quatorze|quinze|seize|vingt|trente|quarante)\b"
)
_COUNT = rf"\d|{_SPELT}|(?i:\b(?:no|none|zero|hundred|thousand|million|une?|aucune?|mille)\b)"
_DAY = (
    r"(?i:\b(?:right now|last night|tonight|this morning|today|yesterday|tomorrow|\w{3,6}day"
    r"|hier|aujourd.hui|demain|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche)\b)"
)
_DATE = (
    rf"\b\d\d?(?:st|nd|rd|th|er)? (?:of )?{_MONTH}(?:,? \d{{4}})?"
    rf"|\b{_MONTH}\.? \d\d?(?:st|nd|rd|th|\d\d)?\b(?:, \d{{4}})?"
    r"|\b(?:\d{4}-\d\d-\d\d|\d\d?[-/.]\d\d?[-/.]\d{2,4})\b"
)
_MONEY, _ANY = (
    r"\p{Sc} ?\d(?:[\d,.]*\d)?(?: million|[kKM]\b)?|\b\d{1,3}(?:[ ,.]?\d{3})*(?:,\d\d)? ?(?:\p{Sc}|[kK]\b)",
    r"\w",
)
_OF_ANOTHER = regex.compile(r"(?i)^(?!.*\b(insured|assuré|business|contact|owner|company)).*\b(name|nom|who|qui)\b")
# By the words of an ask: what an answer must have, and what looks so much like one that it is tried in any case.
_SHAPES = [
    (r"e-?mail|courriel", r"@", r"[\w.+-]{1,64}@[\w.-]+\w"),
    (r"phone|fax|mobile", r"\d{3}", r"(?<![\w-])(?:\(?\d{3}\)?[ .-])?\d{3}[ .-]\d{4}\b"),
    (r"\bdate\b|birthday", rf"{_DATE}|\b(?:19|20)\d\d\b|\b{_MONTH}|{_DAY}|\d(?:st|nd|rd|th)\b|\d/\d", _DATE),
    (
        r"add?resse?",
        r"\b\d+\w?,? \p{L}|(?i:box) \d|, \p{Lu}",
        r"\b(?!(?:19|20)\d\d|\d\d? \w+ \d{4})\d{1,5},? "
        r"(?:(?:rue|chemin|avenue|boulevard|rang|de|du|des|la) )*\p{Lu}\w+(?: \w+)?",
    ),
    (
        r"number of|how many|years|nombre d|combien|années",
        _COUNT,
        rf"{_SPELT}|(?<![\d\p{{Sc}},.-])\b\d\d?\+?(?= \p{{Ll}})",
    ),
    (r"number\b|\bvin\b|numéro|\bniv\b", r"\d", r"\b(?=(?:[A-Z-]*\d){5})[A-Z\d][A-Z\d-]{5,}"),
    (
        r"\b(amount|cost|price|value|rent|revenue|payroll|limit|premium|fee|receipts|income|turnover|budget|wages|salary"
        r"|deductible|montant|coût|prix|valeur|loyer|prime|frais|revenus?)s?\b",
        _COUNT,
        _MONEY,
    ),
    (
        r"\b(age|speed|length|height|weight|size|capacity|(horse)?power|distance|radius|mileage|attendance|percentage"
        r"|âge|vitesse|longueur|poids|puissance)\b",
        _COUNT,
        r"(?<![\w\p{Sc}/,.-])\d(?:[\d,.]*\d)?(?: ?\p{Ll}+|['%])",
    ),
    (r"\bfull name\b|\bnom complet\b", r"\p{Lu}\S+ \p{Lu}", r"(?!)"),
    (r"\b(name|nom|prénom)\b", r"\p{Lu}", r"(?!)"),
]
_WITHHELD = regex.compile(
    r"(?i)\b(not sure|unknown|unsure|no idea|(do|does|did|could|ca)(n.t| not) (know|say|tell|have)|to (follow|come)"
    r"|tbd|tba|tbc|pending|not yet|(will|ll) (find|check|ask|confirm|send|get|look|follow|advise|let|forward)"
    r"|chasing|waiting|checking|(sais|sait|savons|savent) pas|pas encore|à (venir|suivre|confirmer|vérifier)|suivra"
    r"|inconnue?|en attente|j.attends|je (vais |vous |le |la )*(vérifi|demand|revien|enverr|confirm)\w*|ignore)\b"
)


class Fact(NamedTuple):
    quote: str
    sentence: str


class Topic(NamedTuple):
    """Of the rule that needs a fact: "DOB 30/11/79" is a driver's where it follows the news that one is added."""

    statement: str
    evidence: str


def find_answer(ask: str, rivals: Sequence[str], answers: Sequence[Answer], readers: Readers) -> Answer | None:
    """The latest to a question of ours that is nearer to this ask than to any of the `rivals`."""
    if not answers:
        return None
    nearness = readers.encoder.vectors([each.asked for each in answers]) @ readers.encoder.vectors([ask, *rivals]).T
    matched = (each for each, row in zip(answers, nearness, strict=True) if row[0] >= max(SAME_ASK, row.max() - 0.02))
    return next(reversed(list(matched)), None)


def is_withheld(text: str) -> bool:
    return bool(_WITHHELD.search(text))


def gives(answer: Answer, ask: str) -> bool:
    bare_yes = regex.fullmatch(r"(?i)(yes|oui|ok|sure)\W*", answer.given) and not _whether(ask)
    return bool(regex.search(_shapes(ask)[0], answer.given)) and not is_withheld(answer.given) and not bare_yes


def find_fact(
    ask: str, index: Index, insured: str, topic: Topic | None = None, *, by_name: bool = False
) -> Fact | None:
    """The latest place that gives it. With `by_name`, that must share a word with the ask or plainly answer it."""
    places = index.nearest(ask, MOST_PASSAGES)[::-1]
    if index.readers.options.reads("facts"):
        found = extract("facts", [ask], [each for at in places[::-1] for each in index.passages[at]], index.readers)
        given = (each for each in found if each.sentences and gives(Answer(ask, each.quote), ask))
        return next((Fact(each.quote, " ".join(each.sentences)) for each in given), None)
    if clause := _whether(ask):
        return _settled(clause, places, index, insured)
    wanted = stems(ask) - stems("insured date name number assuré nom numéro")
    for passage in (index.passages[place] for place in places):
        for quote, least in islice(_quotes(ask, passage, index.readers), MOST_QUOTES):
            whole = regex.compile(rf"(?<!\w|\d[/.,-]){regex.escape(quote)}(?![/.,-]?\d)")  # 4 is not in 03/14/2008
            at = next((at for at in range(len(passage)) if whole.search(text_of(passage[: at + 1]))), 0)
            near = text_of(passage[max(0, at - 1) : at + 1])
            # Entailment takes it for granted that a contractor is meant, and finds any name to be the contractor's.
            mistaken = bool(set(terms(insured)) & set(terms(quote))) and _OF_ANOTHER.search(ask)
            if mistaken or (by_name and least > PROBABLY_FOLLOWS and not wanted & stems(near)):
                continue
            claim = f"{ask[0].upper()}{ask[1:]} {'est' if language_of(ask) == 'fr' else 'is'} {quote}."
            if any(_withholds(each, quote, ask) for each in passage[at : at + 3]):
                least = FOLLOWS_DESPITE_DOUBT
            premises = {about(insured) + near: least}
            if topic and not any(each in topic.evidence for each in passage[at + 1 :]):
                whole_story = f"{topic.statement} The broker writes about that: {text_of(passage[: at + 1])}"
                premises[whole_story] = max(least, FOLLOWS_ON_A_TOPIC)
            if any(index.readers.entailment.judge([(each, claim)])[0][0] >= bar for each, bar in premises.items()):
                return Fact(quote, passage[at])
    return None


def _withholds(sentence: str, quote: str, ask: str) -> bool:
    """Whether it puts off this fact. "Paperwork to follow" casts no doubt on a price."""
    related = stems(ask) | (stems("day date jour") if "date" in ask else set())
    clauses = filter(is_withheld, regex.split(r"[,;] ", sentence))
    return any(quote in each or stems(each) & related or ("date" in ask and "when" in each) for each in clauses)


def _shapes(ask: str) -> tuple[str, str]:
    return next(((has, like) for words, has, like in _SHAPES if regex.search(words, ask.lower())), (_ANY, r"(?!)"))


def _quotes(ask: str, passage: Passage, readers: Readers) -> Iterator[tuple[str, float]]:
    """What may be the answer, and how surely it must follow."""
    (has, like), text = _shapes(ask), text_of(passage)
    if not regex.search(has, text):
        return
    ((span, lead),) = readers.answerer.answer([(_question(ask), text)])
    if has == _ANY and regex.fullmatch(rf"{_MONEY}|{_DATE}", span):  # it is drawn to figures, whatever the question
        ((span, lead),) = readers.answerer.answer([(_question(ask), text_of(x for x in passage if span not in x))])
    span = span.partition(" ")[0] if regex.search("first name|prénom", ask) else span.rstrip(",.")
    alike = list(dict.fromkeys(regex.findall(like, text)))
    if lead >= (CLEAR_LEAD if alike else LEAST_LEAD) and regex.search(has, span) and not is_withheld(span):
        plain = span in alike and (lead >= PLAIN_LEAD or len(alike) == 1)
        yield span, PROBABLY_FOLLOWS if plain else FOLLOWS if lead >= CLEAR_LEAD or has != _ANY else SURELY_FOLLOWS
        alike = [each for each in alike if each != span]
    yield from ((each, SURELY_FOLLOWS) for each in sorted(alike, key=lambda each: each not in span))


def _whether(ask: str) -> str:
    found = regex.fullmatch(r"(?i)(?:(?:whether|if|si)(?: or not)? |s['’](?=il))(.+)", ask)
    return found[1] if found else ""


def _settled(clause: str, places: list[int], index: Index, insured: str) -> Fact | None:
    """The sentence that says yes or no."""
    claim, judge = regex.sub(r"\bany(?=one|body|thing)", "some", clause), index.readers.entailment.judge
    near = (each for place in places for each in index.sentences_near(clause, place, SENTENCES_TRIED))
    for each in (each for each in near if not (is_question(each) or is_withheld(each))):
        ((yes, no),) = judge([(premise := about(insured) + text_of([each]), f"{claim.capitalize()}.")])
        # The model also finds contradictions in text that is on another matter.
        if no >= SURELY_FOLLOWS and not stems(each) & stems(clause):
            no *= judge([(premise, f"It is not true that {claim}.")])[0][0] >= PROBABLY_FOLLOWS
        if max(yes, no) >= SURELY_FOLLOWS:
            return Fact(each, each)
    return None


def _question(ask: str) -> str:
    if is_clause(ask):
        return f"{ask[0].upper()}{ask[1:]}?"
    counted = regex.fullmatch(r"(?i)the number of (.+)", ask)
    return f"How many {counted[1]} are there?" if counted else f"What is {ask}?"
