"""Whether a text already gives a fact that is needed: a model quotes an answer, and another checks it."""

import regex

from lmgraft.jobs.reply.judging import about
from lmgraft.jobs.reply.passages import Index, text_of
from lmgraft.jobs.reply.wording import is_clause, is_question, stems

MOST_PASSAGES = 4  # for each fact
# Asking twice costs a little, and not asking costs more. An answer of the right shape needs less of a lead.
FOLLOWS, SURELY_FOLLOWS, FOLLOWS_DESPITE_DOUBT = 0.95, 0.985, 0.995  # probabilities
CLEAR_LEAD, LEAST_LEAD = 0.5, -10.0  # nats, over giving no answer

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_COUNT = (
    r"\d|\b(?:no|none|zero|one|two|three|four|five|six|seven|eight|nine|ten|\w+teen|\w+ty|hundred|thousand|million)\b"
)
_DAY = r"\b(?:today|yesterday|tomorrow|\w{3,6}day)\b"
# By the words of an ask: what an answer must look like, and what leaves little doubt.
_SHAPES = [
    (r"e-?mail", r"@", r"@"),
    (r"phone|fax|mobile", r"\d{3}", r"^[\d\s().+-]{7,}$"),
    (
        r"\bdate\b|birthday",
        rf"(?i)\d|\b{_MONTH}|{_DAY}",
        rf"(?i)\d.{{0,6}}{_MONTH}|{_MONTH}\w*\.? \d|\d+[-/.]\d+[-/.]\d",
    ),
    (r"address", r"\d|,", r"\d.* \p{Lu}"),
    (r"number of|how many|years", f"(?i){_COUNT}", rf"(?i)^(\d+|{_COUNT})$"),
    (r"number\b|\bvin\b", r"\d", r"(\d.*){6}"),
    (r"\b(amount|cost|price|value|rent|revenue|payroll|limit|premium)\b", f"(?i){_COUNT}", r"\p{Sc} ?\d|\d ?\p{Sc}"),
    (r"\bname\b", r"\w", r"^\p{Lu}\S+( \p{Lu}\S+)+$"),
]
_WITHHELD = regex.compile(
    r"(?i)\b(not sure|unknown|unsure|(do|does|did|could|ca)(n.t| not) (know|say|tell)|to follow|tbd|tba|tbc)\b"
)


def find_fact(ask: str, index: Index, insured: str) -> str | None:
    """The sentence that gives it, the latest first."""
    places = index.nearest(ask, MOST_PASSAGES)[::-1]
    if not places:
        return None
    if clause := regex.fullmatch(r"(?i)(?:whether|if)(?: or not)? (.+)", ask):
        return _settled(clause[1], places, index, insured)
    shapes = ((shape, sure) for words, shape, sure in _SHAPES if regex.search(words, ask.lower()))
    shape, sure = next(shapes, (r"\w", r"^$"))
    answers = index.readers.answerer.answer([(_question(ask), text_of(index.passages[at])) for at in places])
    for place, (answer, lead) in zip(places, answers, strict=True):
        clear = lead >= CLEAR_LEAD
        if regex.search(shape, answer) and (clear or (lead >= LEAST_LEAD and regex.search(sure, answer))):
            passage = index.passages[place]
            at = next((at for at in range(len(passage)) if answer in text_of(passage[: at + 1])), 0)
            pair = about(insured) + text_of(passage[max(0, at - 1) : at + 1]), f"{ask[0].upper()}{ask[1:]} is {answer}."
            ((follows, _),) = index.readers.entailment.judge([pair])
            doubted = _WITHHELD.search(text_of(passage[at : at + 2]))
            least = FOLLOWS_DESPITE_DOUBT if doubted else FOLLOWS if clear else SURELY_FOLLOWS
            if follows >= least and not _WITHHELD.search(answer):
                return passage[at]
    return None


def _settled(clause: str, places: list[int], index: Index, insured: str) -> str | None:
    """The sentence that says yes or no."""
    near = (index.sentences_near(clause, place, 1)[0] for place in places)
    plain = [each for each in near if stems(each) & stems(clause) and not (is_question(each) or _WITHHELD.search(each))]
    scores = index.readers.entailment.judge([(about(insured) + each, f"{clause.capitalize()}.") for each in plain])
    return next((each for each, both in zip(plain, scores, strict=True) if max(both) >= SURELY_FOLLOWS), None)


def _question(ask: str) -> str:
    if is_clause(ask):
        return f"{ask[0].upper()}{ask[1:]}?"
    counted = regex.fullmatch(r"(?i)the number of (.+)", ask)
    return f"How many {counted[1]} are there?" if counted else f"What is {ask}?"
