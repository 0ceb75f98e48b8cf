"""The broker's answers that mean nothing alone, such as "2. Two", each joined to the question of ours that it meets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from lmgraft.jobs.reply.wording import is_question, is_request, sentences
from lmgraft.text.words import terms

MOST_POINTS, LONGEST_SEARCHED, LONGEST_ANSWER = 40, 20_000, 400  # the last two in characters

_MARK = r"(?:[-*•–]|\(?(?P<number>\d{1,2}|[a-h])[.)]|[#Q](?P<number>\d{1,2})[.:)]?|(?P<number>\d{1,2}) ?[-:](?= ))"
_POINT = regex.compile(rf"(?m)^[ \t]*{_MARK}[ \t]+(?P<text>\S.*(?:\n(?![ \t]*{_MARK}\s)[ \t]*\p{{Ll}}.*)*)")
_YES, _NO = "yes|yeah|yep|correct|that's right|oui|exact", "no|nope|non"
_YES_OR_NO = regex.compile(rf"(?i)(?:{_YES}|{_NO})\s*(?:[,.;:!–-]|$)|(?:yes|oui)\b|(?:it is|they are|not any)\b")
_FIGURE = regex.compile(r"(?:\S+ )?\p{Sc}?\d\S*(?: \S+){0,3}")  # "Maybe 15-20 tops."
_TO_ALL = regex.compile(
    rf"(?i)\b(?:(?:(?P<yes>{_YES})|{_NO}),? (?:to|on|for|aux?|à|pour)"
    r"(?: les| vos)? (?:both|all|each|deux|trois|tout\w*)"
    rf"|(?:both|all)(?: are)?,? (?:(?P<yes>yes)|no)(?=[.,!]|$))\b|^(?:neither|ni l.un ni l.autre)(?=[.,!]|$)"
)
_ANNOUNCED = regex.compile(
    r"(?i)\b(?:answers?|responses?|comments|replies|réponses?)\b.{0,30}"
    r"\b(?:below|inline|in (?:red|blue|bold|caps)|ci-dessous|plus bas|en (?:rouge|bleu|gras))\b"
)
_TYPED = regex.compile(
    rf"(?m)^[ \t]*(?:{_MARK}[ \t]+(?P<asked>[^?\n]+?)(?:(?P<ends>\?)|:| [-–])|(?P<asked>[^?\n]+)(?P<ends>\?))"
    r"[ \t]+(?P<given>[^?\n]+)$"
)


@dataclass(frozen=True)
class Answer:
    asked: str
    given: str

    def __str__(self) -> str:
        return f"{self.asked} {self.given}" if self.asked.endswith("?") else f"{self.asked.rstrip('.:')}: {self.given}"


def answers_in(body: str, own: str, quoted: str, ours: str, earlier: str) -> list[Answer]:
    """`own` and `quoted` are the parts of the broker's `body`.

    `ours` is our last message and `earlier` the whole thread before this one; both are empty if it came alone.
    """
    body, own, quoted, ours = (text[:LONGEST_SEARCHED] for text in (body, own, quoted, ours))
    found = [*_numbered(own, ours or quoted), *_yes_or_no(own, ours or quoted)]
    if ours:
        found += _typed(body, ours, earlier)
    elif _ANNOUNCED.search(own):  # with nothing to compare it to, only the layout tells whose words are whose
        found += [
            Answer(each["asked"].strip() + (each["ends"] or ""), each["given"].strip(" -–"))
            for each in _TYPED.finditer(quoted)
        ]
    return list({each.asked: each for each in found}.values())[:MOST_POINTS]


def points(text: str) -> list[tuple[str, str]]:
    """Those of a list: the number, if it has one, and the words."""
    return [
        ((each.captures("number") or [""])[0] * (each.start("number") < each.start("text")), _line(each["text"]))
        for each in _POINT.finditer(text)
    ]


def _line(text: str) -> str:
    return " ".join(text.split())


def _numbered(own: str, ours: str) -> Iterator[Answer]:
    asked = dict(reversed(points(ours)))  # quoted history has the latest list first
    for number, given in points(own):
        if number and number in asked and not is_question(given):
            yield Answer(asked[number], given[:LONGEST_ANSWER])


def _yes_or_no(own: str, ours: str) -> Iterator[Answer]:
    asked = [each for each in sentences(ours) if each.endswith("?")]
    for sentence in sentences(_POINT.sub("", own))[:3]:
        if both := _TO_ALL.search(sentence):
            yield from (Answer(each, "Yes." if both["yes"] else "No.") for each in asked)
        elif (
            asked
            and (_YES_OR_NO.match(sentence) or (not asked[1:] and _FIGURE.fullmatch(sentence)))
            and not is_question(sentence)
        ):
            yield Answer(asked[-1], sentence)
        else:
            continue
        return


def _typed(body: str, ours: str, earlier: str) -> Iterator[Answer]:
    """Whatever follows a question of ours in the broker's copy of it, and is not ours."""
    listed = [text for _, text in points(ours) if terms(text)]
    asked = [*listed, *filter(is_request, sentences(_POINT.sub("", ours)))][:MOST_POINTS]
    body = regex.sub(r"(?m)^[ \t>]+", "", body)
    copies = ((each, regex.search(_pattern(each), body)) for each in asked)
    places = sorted((copy.start(), copy.end(), each) for each, copy in copies if copy)
    known, lines = f" {_words(earlier)} ", set(map(_words, ours.splitlines()))
    for (_, end, question), (until, _, _) in zip(places, [*places[1:], (len(body), 0, "")], strict=False):
        added = []
        for line in body[end:until].lstrip(" \t\xa0\n?.:–-").partition("\n\n")[0].splitlines():
            words = _words(line)
            goes_on = f" {_words(question)} {words} " in known
            if goes_on or words in lines or (words.count(" ") > 2 and f" {words} " in known):
                break
            added.append(line)
        if terms(given := _line(" ".join(added))) and not is_question(given):
            yield Answer(question, given[:LONGEST_ANSWER])


def _pattern(question: str) -> str:
    """It starts a line or a sentence, and may be wrapped anew."""
    words = r"\W{1,8}".join(regex.findall(r"\w+", question))
    return rf"(?im)(?:^(?:{_MARK}\s+)?|(?<=[.?!:] )|\b(?={words} ?\?)){words}\b\)?"


def _words(text: str) -> str:
    return " ".join(terms(text))


def without_answers(said: Sequence[str], answers: Sequence[Answer]) -> list[str]:
    """The sentences that are not part of an answer."""
    given = {sentence for each in answers for sentence in sentences(each.given)}
    return [each for each in said if each not in given]
