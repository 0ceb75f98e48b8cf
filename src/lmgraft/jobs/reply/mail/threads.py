"""Which messages belong together, and in what order."""

import heapq
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path

from lmgraft.errors import InputError
from lmgraft.files.lines import format_suffix
from lmgraft.jobs.reply.mail.headers import without_reply_prefix
from lmgraft.jobs.reply.mail.message import Message
from lmgraft.jobs.reply.mail.reading import Skip, read_place, read_places
from lmgraft.jobs.reply.mail.storage import Place

_MAX_CORRESPONDENTS = 20


def in_order(messages: Iterable[Message]) -> list[Message]:
    """Oldest first, and each once. An answer follows what it answers, whatever the two clocks say."""
    unique: dict[Hashable, Message] = {}
    for message in messages:
        unique.setdefault(_identity(message), message)
    thread = list(unique.values())
    ranks, time = [], -math.inf
    for at, message in enumerate(thread):
        time = message.date.timestamp() if message.date else time  # undated, it stays behind the one given before it
        ranks.append((time, at))

    positions = {message.id: at for at, message in reversed(list(enumerate(thread))) if message.id}
    answers, waiting = defaultdict(list), [0] * len(thread)
    for at, message in enumerate(thread):
        for earlier in {positions[each] for each in message.references if each in positions} - {at}:
            answers[earlier].append(at)
            waiting[at] += 1
    ready, oldest = sorted(rank for rank in ranks if not waiting[rank[1]]), iter(sorted(ranks))
    placed: dict[int, Message] = {}
    while len(placed) < len(thread):
        _, at = heapq.heappop(ready) if ready else next(oldest)  # references can run in a circle
        if at not in placed:
            placed[at] = thread[at]
            for answer in answers[at]:
                waiting[answer] -= 1
                if not waiting[answer]:
                    heapq.heappush(ready, ranks[answer])
    return list(placed.values())


def read_threads(paths: Sequence[Path], skip: Skip) -> Iterator[list[Message]]:
    """Reads the mail twice, so as to hold only its ids and one thread. The messages of a pasted file are one thread."""
    for thread in _index(paths, skip):
        if messages := in_order(message for place in thread for message in read_place(place, skip)):
            yield messages


def _identity(message: Message) -> Hashable:
    if message.id:  # a scanner or a web form may give all its mail the same id
        return message.id, message.sender, message.date, message.draft
    # A pasted "Yes." may be said twice.
    return message.sender, message.subject, message.date or message.source, message.body, message.attachments


class _Groups:
    """Union and find, over the numbers of places."""

    def __init__(self) -> None:
        self._parents: dict[int, int] = {}

    def find(self, member: int) -> int:
        while (parent := self._parents.get(member, member)) != member:
            self._parents[member] = self._parents.get(parent, parent)
            member = self._parents[member]
        return member

    def join(self, one: int, other: int) -> None:
        first, second = sorted((self.find(one), self.find(other)))
        self._parents[second] = first


def _index(paths: Sequence[Path], skip: Skip) -> Iterable[list[Place]]:
    places: list[Place] = []
    groups = _Groups()
    first_mention: dict[str, int] = {}  # an id joins its answers even if its own message is not here
    exchanges: list[tuple[float, bool, int, tuple[int, ...]]] = []
    time = -math.inf
    for path in paths:
        for place, messages in read_places(path, skip):
            if place.format == "mbox" and format_suffix(place.path) != place.path.suffix.lower():
                raise InputError(f"{place.path} is compressed, so its threads cannot be picked out; unpack it first.")
            at = len(places)
            places.append(place)
            for message in messages:
                for each in filter(None, (message.id, *message.references)):
                    groups.join(at, first_mention.setdefault(each, at))
                time = message.date.timestamp() if message.date else time
                topic = without_reply_prefix(message.subject)
                orphan = topic != message.subject and not message.references
                if topic and message.sender:
                    pairs = (frozenset((message.sender, to)) for to in message.to[:_MAX_CORRESPONDENTS])
                    exchanges.append((time, orphan, at, tuple(hash((topic.casefold(), pair)) for pair in pairs)))

    latest: dict[int, tuple[float, int]] = {}
    for time, orphan, at, keys in sorted(exchanges):
        # One broker sends "New quote" for many clients, so an answer joins only the latest of them.
        if orphan and (earlier := [latest[key] for key in keys if key in latest]):
            groups.join(at, max(earlier)[1])
        latest.update(dict.fromkeys(keys, (time, at)))
    threads = defaultdict(list)
    for at, place in enumerate(places):
        threads[groups.find(at)].append(place)
    return threads.values()
