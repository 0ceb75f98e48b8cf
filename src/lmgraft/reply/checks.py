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
    runs = groupby(ask.split(), lambda word: word.lower() in FUNCTION_WORDS - {"whether", "who", "how", "when", "why"})
    return [" ".join(words) for is_function, words in runs if not is_function] or [ask]


def holds_in_order(text: str, ask: str) -> bool:
    words = iter(terms(text))
    return all(term in words for phrase in key_phrases(ask) for term in terms(phrase))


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
    if not holds_in_order(sentence, ask):
        return "it changes what is asked"
    if any(terms(sentence).count(term) > terms(ask).count(term) for term in set(terms(ask)) - FUNCTION_WORDS):
        return "it repeats itself"
    if not is_request(sentence) or _OUR_DEED.search(sentence):
        return "it is no request"
    if not (sentence[0].isupper() and sentence[-1] in ".?" and len(sentences(sentence)) <= len(sentences(ask))):
        return "it is not one whole sentence"
    return None
