"""Whether a chat model's replies stop, are in the language that it was asked in, and neither loop nor echo."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property
from typing import Self, TypeGuard
from weakref import WeakKeyDictionary

from lmgraft.decoding.chat import Reply, reply_to
from lmgraft.decoding.drafts import Draft
from lmgraft.decoding.options import GenerateOptions
from lmgraft.evaluation.task import Done, Scorable, Share, some, unwatched
from lmgraft.models.pretrained import Pretrained
from lmgraft.text.conversations import Conversation
from lmgraft.text.languages import is_in, languages_of
from lmgraft.text.loops import loops

LONGEST_REPLY = 256  # tokens
LONGEST_ECHO = 2000  # characters; no reply holds more


@dataclass(frozen=True)
class Exchange:
    prompt: str
    language: str  # of the prompt
    reply: Reply

    @property
    def stops(self) -> bool:
        return self.reply.stopped and bool(self.reply.text)

    @cached_property
    def in_language(self) -> bool:
        return is_in(self.reply.text, self.language)

    @property
    def loops(self) -> bool:
        return loops(self.reply.text)

    @property
    def echoes(self) -> bool:
        """Nearly all of the reply is from the prompt, and it is more than an answer picked out of it."""
        prompt, reply = self.prompt.casefold()[-LONGEST_ECHO:], self.reply.text.casefold()
        blocks = SequenceMatcher(None, prompt, reply, autojunk=False).get_matching_blocks()
        copied = sum(block.size for block in blocks if block.size >= 4)
        return copied > 0.8 * len(reply) and copied > 0.5 * len(prompt)

    @property
    def usable(self) -> bool:
        return self.stops and self.in_language and not self.loops and not self.echoes


@dataclass(frozen=True, eq=False)
class Prompts:
    """Each model replies to them once, greedily, for all the tasks that judge its replies."""

    conversations: Sequence[Conversation]  # each ends with the user's turn
    languages: Sequence[str]
    longest: int = LONGEST_REPLY
    _written: WeakKeyDictionary[object, list[Exchange]] = field(default_factory=WeakKeyDictionary, init=False)
    _samples: dict[int, "Prompts"] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, conversations: Sequence[Conversation]) -> Self:
        return cls(conversations, languages_of([each[-1]["content"] for each in conversations]))

    def sample(self, size: int) -> "Prompts":
        fewer = replace(self, conversations=some(self.conversations, size), languages=some(self.languages, size))
        return self._samples.setdefault(size, fewer)

    def exchanges(self, model: Pretrained, done: Done = unwatched) -> list[Exchange]:
        if model.network not in self._written:
            begun: dict[int, None] = {}  # the batches so far

            def watch(number: int, draft: Draft) -> None:
                begun[number] = None
                rows = min(len(self.conversations), model.rows_at_once(self.longest))
                done(min(0.99, (len(begun) - 1 + len(draft.ids) / self.longest) * rows / len(self.conversations)))

            replies = reply_to(
                model, self.conversations, GenerateOptions(temperature=0, max_tokens=self.longest), watch
            )
            asked = [each[-1]["content"] for each in self.conversations]
            self._written[model.network] = list(map(Exchange, asked, self.languages, replies))
        return self._written[model.network]


_CHECKS: dict[str, Callable[[Exchange], bool]] = {
    "replies_stop": lambda exchange: exchange.stops,
    "replies_in_language": lambda exchange: exchange.in_language,
    "replies_loop": lambda exchange: exchange.loops,
    "replies_usable": lambda exchange: exchange.usable,
}


@dataclass(frozen=True)
class Replies:
    name: str
    file: str
    prompts: Prompts

    @classmethod
    def all_of(cls, file: str, prompts: Prompts) -> list[Self]:
        return [cls(name, file, prompts) for name in _CHECKS]

    @property
    def size(self) -> int:
        return len(self.prompts.conversations)

    def sample(self, size: int) -> Self:
        return replace(self, prompts=self.prompts.sample(size))

    def score(self, model: Scorable, done: Done = unwatched) -> Share | None:
        return judge(self.name, self.prompts.exchanges(model, done)) if chats(model) else None


def judge(task: str, exchanges: Sequence[Exchange]) -> Share:
    return Share.of(list(map(_CHECKS[task], exchanges)), lower_is_better=task == "replies_loop")


def chats(model: Scorable) -> TypeGuard[Pretrained]:
    return isinstance(model, Pretrained) and model.chats
