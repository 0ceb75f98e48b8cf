"""A team's sent replies, and the order and words that recur in them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

import regex

from lmgraft.jobs.reply.answers import points
from lmgraft.jobs.reply.checks import adds_nothing
from lmgraft.jobs.reply.conversation import exchanged, is_ours
from lmgraft.jobs.reply.house import House, Style, first_name
from lmgraft.jobs.reply.mail.cleaning import clean
from lmgraft.jobs.reply.mail.message import Message
from lmgraft.jobs.reply.rules import Need, Rules
from lmgraft.jobs.reply.wording import field_key, is_request, language_of, sentences, stems

RAISES = 0.66  # the share of an ask's words that a sentence has if it raises it
FEWEST_USES, FOLDS, LONGEST_SENTENCE = 2, 5, 200  # the first in threads, the last in characters

_GREETING = regex.compile(r"(?i)(hello|hi|dear|good \w+|greetings|bonjour|bonsoir|salut|ch[eè]re?)\b.{0,30}")
_THANKS = regex.compile(r"(?i)\b(thanks?|merci|remerci\w+)\b")


@dataclass(frozen=True, kw_only=True)
class Sent:
    thread: int
    language: str
    prompted_by: list[str]  # the broker's sentences before it
    requests: list[tuple[str, list[Need]]]  # each with the needs that it raises
    greeting: str
    opening: str
    closing: str

    @property
    def order(self) -> list[str]:
        return list(dict.fromkeys(need.id for _, needs in self.requests for need in needs))


def sent_replies(threads: Iterable[Sequence[Message]], rules: Rules, me: Collection[str]) -> Iterator[Sent]:
    needs = rules.every_need()
    for number, thread in enumerate(threads):
        name, said = "", list[str]()
        for message in exchanged(thread):
            text = clean(message.body).text
            if not is_ours(message, me):
                name, said = first_name(message.sender_name), said + sentences(text)
                continue
            lines = [line.strip() for line in clean(message.body, keep_signature=True).text.splitlines()] or [""]
            greeted = bool(_GREETING.fullmatch(lines[0]))
            own = sentences(text.partition("\n")[2] if greeted else text)
            listed = {each for _, point in points(text) for each in sentences(point)}
            asking = [each for each in own if (is_request(each) or each in listed) and not each.endswith(":")]
            yield Sent(
                thread=number,
                language=language_of(text),
                prompted_by=said,
                requests=[(each, raised_by(each, needs, rules)) for each in asking],
                greeting=(lines[0].replace(f" {name}", " {name}") if name else lines[0]) * greeted,
                opening=next((each for each in own[:1] if _THANKS.search(each) and each not in asking), ""),
                closing=next((each for each in lines[:0:-1] if each.endswith(",") and len(each.split()) < 5), ""),
            )


def raised_by(sentence: str, needs: Sequence[Need], rules: Rules) -> list[Need]:
    """The needs that a request of ours is for, in its order."""
    words, own, found = [stems(word) for word in sentence.split()], stems(sentence), {}
    for need in needs:
        for wanted in (stems(wording) - stems("insured assuré") for wording in _wordings(need, rules)):
            if wanted and len(wanted & own) >= RAISES * len(wanted):
                found[need] = wanted & own
    distinct = [need for need, each in found.items() if not any(each < other for other in found.values())]
    return sorted(distinct, key=lambda need: max(next(at for at, w in enumerate(words) if s in w) for s in found[need]))


def _wordings(need: Need, rules: Rules) -> list[str]:
    return [need.ask, rules.translations.get(field_key(need.ask), "")]


def precedence(replies: Iterable[Sent]) -> dict[str, dict[str, int]]:
    before = defaultdict[str, Counter[str]](Counter)
    for first, second in (pair for reply in replies for pair in combinations(reply.order, 2)):
        before[first][second] += 1
    return {first: dict(counts) for first, counts in before.items()}


def order_accuracies(replies: Sequence[Sent], rules: Rules) -> tuple[int, float | None, float | None]:
    """How many choices of the next ask there were, and the share foreseen from other threads and by the rules."""
    ids, learnt, ruled = [need.id for need in rules.every_need()], [], []
    for fold in range(FOLDS):
        house = House(before=precedence(each for each in replies if each.thread % FOLDS != fold))
        for order in (each.order for each in replies if each.thread % FOLDS == fold):
            for at in range(len(order) - 1):
                left = sorted(order[at:], key=ids.index)
                learnt.append(house.order(left)[0] == order[at])
                ruled.append(left[0] == order[at])
    return (len(learnt), fmean(learnt), fmean(ruled)) if learnt else (0, None, None)


def style_of(replies: Sequence[Sent], rules: Rules) -> Style:
    """Only words that recur and hold no name, number or promise, so that nothing of one client reaches another."""
    worded = defaultdict[str, list[tuple[int, str]]](list)
    for reply in replies:
        for sentence, needs in reply.requests:
            whole = len(needs) == 1 and is_request(sentence) and len(sentence) <= LONGEST_SENTENCE
            if whole and adds_nothing(sentence, " ".join(_wordings(needs[0], rules))):
                worded[needs[0].ask].append((reply.thread, sentence))
    frame = {
        part: _usual((each.thread, text) for each in replies if adds_nothing(text := getattr(each, part), ""))
        for part in ("greeting", "opening", "closing")
    }
    return Style(**frame, sentences={ask: usual for ask, uses in worded.items() if (usual := _usual(uses))})


def _usual(uses: Iterable[tuple[int, str]]) -> str:
    counts = Counter(text for _, text in dict.fromkeys(uses) if text)
    return next((text for text, count in counts.most_common(1) if count >= FEWEST_USES), "")
