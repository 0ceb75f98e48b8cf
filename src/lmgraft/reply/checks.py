"""What a sentence that the model wrote must not add."""

from collections.abc import Collection
from itertools import groupby

import regex

from lmgraft.reply.wording import FUNCTION_WORDS, sentences
from lmgraft.text.words import terms

# With the ask's own words and the function words, these are all that a sentence may use.
REQUEST_WORDS = frozenset(
    terms(
        "please kindly send provide confirm tell let know advise forward share supply give attach include specify "
        "indicate state need needs needed require required like appreciate appreciated grateful helpful help able "
        "receive get obtain request ask review file files records information details addition additionally finally "
        "lastly next still well along over possible"
    )
)

# And these are all that may follow the ask.
CLOSING_WORDS = frozenset(terms("please as well too for our file files records review to with us if possible"))

_CLOSES = regex.compile(r"( (please|as well|too|for (our )?(files?|records|review)|(to|with) us|if possible))*")
_CANNOT_LEAD = frozenset(terms("the a an any your their our its whether if what when who how why that and or"))
_NAME_OR_NUMBER = regex.compile(r"(?<=[\w,;(] ?|\()\b\p{Lu}[\p{L}\p{M}]+|\S*\d\S*")
_MEANINGFUL = regex.compile(
    r"(?i)\b(cover\w*|bind\w*|bound|approv\w*|accept\w*|guarant\w*|insur\w*|premium\w*|refund\w*|pay|paid|claim\w*"
    r"|not|no|never|\w+n['’]t|today|tomorrow|\w{3,6}day|weeks?|months?|one|two|three|four|five|ten)\b"
)
_REQUEST = regex.compile(
    r"(?i)\b(please|kindly|(we|i)\b.{0,20}\b(need|require|appreciate|like|grateful|ask|request)|needed|required)\b|\?$"
)
_OUR_DEED = regex.compile(
    r"(?i)\b(we|i)\b(?!.{0,20}\byou\b).{0,20}\b(send|provide|confirm|tell|forward|share|supply|give|attach|include)\b"
    r"|\b(you|do we|do i) (need|require|like)\b|\b(send|give|tell|provide) you\b"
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


def fault(sentence: str, ask: str, house_words: Collection[str] = ()) -> str | None:
    """Why the sentence cannot stand for the ask, if it cannot."""
    allowed = {*terms(ask), *FUNCTION_WORDS, *REQUEST_WORDS, *house_words}
    if added := invented(sentence, ask) or [term for term in terms(sentence) if term not in allowed]:
        return f'it adds "{added[0]}"'
    if not (frame := around(ask, sentence)):
        return "it changes what is asked"
    before, after = frame
    housed = set(after) & set(house_words) - FUNCTION_WORDS - REQUEST_WORDS
    if _CANNOT_LEAD.intersection(before[-1:]) or not (housed or _CLOSES.fullmatch(" ".join(["", *after]))):
        return "it adds to what is asked"
    if any(terms(sentence).count(term) > terms(ask).count(term) for term in set(terms(ask)) - FUNCTION_WORDS):
        return "it repeats itself"
    if not is_request(sentence) or _OUR_DEED.search(sentence):
        return "it is no request"
    if not (sentence[0].isupper() and sentence[-1] in ".?" and len(sentences(sentence)) <= len(sentences(ask))):
        return "it is not one whole sentence"
    return None
