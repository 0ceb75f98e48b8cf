"""What a sentence that the model wrote must not add."""

from collections.abc import Collection
from itertools import groupby, takewhile

import regex

from lmgraft.jobs.reply.wording import FUNCTION_WORDS, sentences, stems
from lmgraft.text.words import terms

_VERB = (
    r"(send|provide|confirm|tell|advise|forward|share|supply|give|attach|include|specify|indicate|state)"
    r"( us| me)?( with| over)?|let (us|me) (know|have)"
)
# What may stand before the ask, unless the team has other words.
_LEADS = regex.compile(
    r"((also|additionally|finally|lastly|next|in addition) )?"
    rf"((could|can|would|will) you (please |kindly |also )*(be able to )?({_VERB})|(please|kindly) (also )?({_VERB})"
    rf"|(we|i) (also |still |will |would |d )*(need|require|like)( you to ({_VERB})| to (know|receive|have|confirm))?"
    r"|(may|could|can) (we|i) (please |also )*(have|get))"
)
REQUEST_WORDS = frozenset(terms(_LEADS.pattern))
# And what may follow it.
_CLOSES = regex.compile(r"( (please|as well|too|for (our )?(file|files|records|review)|(to|with) us|if possible))*")
CLOSING_WORDS = frozenset(terms(_CLOSES.pattern))

_THING = regex.compile(r"(?i)an? |.*\b(photo|picture|copie)s\b")
_NAME_OR_NUMBER = regex.compile(r"(?<=[\w,;(] ?|\()\b\p{Lu}[\p{L}\p{M}]+|\S*\d\S*")
_MEANINGFUL = regex.compile(
    r"(?i)\b(cover\w*|bind\w*|bound|approv\w*|accept\w*|guarant\w*|insur\w*|premium\w*|refund\w*|pay|paid|claim\w*"
    r"|not|no|never|\w+n['’]t|today|tomorrow|\w{3,6}day|weeks?|months?|one|two|three|four|five|ten)\b"
)
_REQUEST = regex.compile(
    r"(?i)\b(please|kindly|(we|i)\b.{0,20}\b(need|require|appreciate|like|grateful|ask|request)|needed|required)\b|\?$"
)


def key_phrases(ask: str) -> list[str]:
    """The runs of words that carry its meaning."""
    words, filling = ask.split(), FUNCTION_WORDS - {"whether", "who", "how", "when", "why"}
    runs = groupby(enumerate(words, 1), lambda pair: pair[1].lower() in filling and pair[0] < len(words))
    return [" ".join(word for _, word in run) for fills, run in runs if not fills]


def around(ask: str, text: str) -> tuple[list[str], list[str]] | None:
    """The words before and after the ask, if the text has it word for word."""
    before, found, after = f" {' '.join(terms(text))} ".partition(f" {' '.join(terms(ask))} ")
    return (before.split(), after.split()) if found else None


def invented(text: str, inputs: str) -> list[str]:
    """The names, numbers and dates of `text` that are nowhere in `inputs`."""
    known = set(terms(inputs))
    found = (each for sentence in sentences(text) for each in _NAME_OR_NUMBER.findall(sentence))
    return [each for each in found if not known.issuperset(terms(each))]


def is_harmless(word: str) -> bool:
    """Whether it can neither promise, deny nor set a date."""
    return word.isalpha() and not _MEANINGFUL.fullmatch(word)


def is_request(sentence: str) -> bool:
    return bool(_REQUEST.search(sentence))


def lead_of(sentence: str, ask: str) -> str:
    """The words of a request before it comes to the ask."""
    words = list(takewhile(lambda term: not stems(term) & stems(ask), terms(sentence)))
    while words and words[-1] in {"the", "a", "an", *terms(ask)}:
        words.pop()
    return " ".join(words)


def fault(sentence: str, ask: str, house_leads: Collection[str] = ()) -> str | None:
    """Why the sentence cannot stand for the ask, if it cannot."""
    if added := invented(sentence, ask):
        return f'it adds "{added[0]}"'
    if not (frame := around(ask, sentence)):
        return "it changes what is asked"
    before, after = frame
    if not (_LEADS.fullmatch(" ".join(before)) or " ".join(before) in house_leads):
        return "it is no plain request"
    if {"know", "tell"} & set(before) and _THING.match(ask):
        return "it asks to be told a thing that must be sent"
    if not _CLOSES.fullmatch(" ".join(["", *after])):
        return "it adds to what is asked"
    if any([*before, *after].count(word) > 1 for word in ("please", "kindly", "also", "us")):
        return "it repeats itself"
    if not (sentence[0].isupper() and sentence[-1] in ".?" and len(sentences(sentence)) <= len(sentences(ask))):
        return "it is not one whole sentence"
    return None
