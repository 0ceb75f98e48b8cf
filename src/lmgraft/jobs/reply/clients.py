"""Joining a thread to a client, by one field of the profiles."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from lmgraft.errors import InputError
from lmgraft.jobs.reply.mail.cleaning import clean
from lmgraft.jobs.reply.mail.message import Message
from lmgraft.jobs.reply.profiles import Profile, read_profiles
from lmgraft.jobs.reply.wording import field_key
from lmgraft.text.words import terms

MOST_TERMS = 8  # of a value as a message writes it
SHORTEST_SURE = 5  # letters and digits; a shorter value turns up by chance


@dataclass(frozen=True)
class Match:
    profile: Profile
    value: str | None = None
    doubt: str | None = None


class Clients:
    def __init__(self, path: Path, field: str) -> None:
        self.field, self._by_key = field, defaultdict[str, list[Profile]](list)
        for profile in read_profiles(path, field):
            if (key := field_key(profile.get(field))) and profile not in self._by_key[key]:
                self._by_key[key].append(profile)
        if not self._by_key:
            columns = ", ".join([name for row in islice(read_profiles(path, field), 1) for name in row.fields][:20])
            raise InputError(f"{path} has no column {field!r} with values in it; for --match, it has: {columns}.")

    def match(self, messages: Sequence[Message]) -> Match:
        """Case, spaces and punctuation do not count. Quotes and signatures are searched last."""
        own = [text for each in messages for text in (each.subject, each.sender, clean(each.body).text)]
        sure = self._named_in(own)
        keys = sure or self._named_in(each.body for each in messages)
        if not (found := [profile for key in keys for profile in self._by_key[key]]):
            return Match(Profile({}), doubt=f"The thread names no client's {self.field}, so no profile was used.")
        value = found[0].get(self.field)
        if len(found) > 1:
            some = ", ".join(profile.get(self.field) for profile in found[:5])
            return Match(Profile({}), doubt=f"{len(found)} clients match ({some}), so no profile was used.")
        if not sure or len(keys[0]) < SHORTEST_SURE:
            cause = "is so short that it may be chance" if sure else "is only in a quote or signature"
            return Match(found[0], value, f"The client's {self.field}, {value}, {cause}.")
        return Match(found[0], value)

    def _named_in(self, texts: Iterable[str]) -> list[str]:
        runs = (
            "".join(words[at : at + size])
            for words in map(terms, texts)
            for at in range(len(words))
            for size in range(1, MOST_TERMS + 1)
        )
        keys = list(dict.fromkeys(run for run in runs if run in self._by_key))
        return [
            key for key in keys if not any(key != other and key in other and len(key) < SHORTEST_SURE for other in keys)
        ]
