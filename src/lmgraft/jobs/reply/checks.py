"""What a reply must not add to its inputs."""

import regex

from lmgraft.jobs.reply.wording import sentences
from lmgraft.text.words import terms

_NAME_OR_NUMBER = regex.compile(r"(?<=[\w,;(] ?|\()\b\p{Lu}[\p{L}\p{M}]+|\S*\d\S*")
_MEANINGFUL = regex.compile(
    r"cover\w*|bind\w*|bound|approv\w*|accept\w*|guarant\w*|premium\w*|refund\w*|pay|paid|claim\w*"
    r"|not|no|never|today|tomorrow|\w{3,6}day|weeks?|months?|one|two|three|four|five|ten"
    r"|couv[er]\w*|approuv\w*|garanti\w*|primes?|rembours\w*|pas|jamais|demain|semaines?|mois|deux|trois"
)


def stands_in(ask: str, text: str) -> bool:
    """Whether the text has the ask word for word."""
    return f" {' '.join(terms(ask))} " in f" {' '.join(terms(text))} "


def invented(text: str, inputs: str) -> list[str]:
    """The names, numbers and dates of `text` that are nowhere in `inputs`."""
    known = set(terms(inputs))
    found = (each for sentence in sentences(text) for each in _NAME_OR_NUMBER.findall(sentence))
    return [each for each in found if not known.issuperset(terms(each))]


def adds_nothing(sentence: str, ask: str) -> bool:
    """Whether its words beyond the ask's can neither name, promise, deny nor set a date."""
    return not invented(sentence, ask) and not any(map(_MEANINGFUL.fullmatch, set(terms(sentence)) - set(terms(ask))))
