"""What the planner and the house style are learnt from: a team's sent replies, or labelled dialogues."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lmgraft.errors import InputError
from lmgraft.files.lines import format_suffix
from lmgraft.files.records import read_json
from lmgraft.jobs.reply.checks import invented
from lmgraft.jobs.reply.conversation import exchanged, is_ours
from lmgraft.jobs.reply.mail.cleaning import clean
from lmgraft.jobs.reply.mail.message import Message
from lmgraft.jobs.reply.planner import Situation, raised_by
from lmgraft.jobs.reply.rules import Need
from lmgraft.jobs.reply.wording import sentences

SCHEMA = "schema.json"
MOST_CHOICES, MOST_SENTENCES, LONGEST_SENTENCE = 20_000, 5_000, 200  # the last in characters


@dataclass(frozen=True)
class Choice:
    situation: Situation
    right: tuple[int, ...]  # places among the open items
    group: int  # the thread or dialogue, which stays on one side of a split


@dataclass
class Examples:
    choices: list[Choice] = field(default_factory=list)
    sentences: list[tuple[str, str]] = field(default_factory=list)  # an ask, and how the team worded it


def from_threads(threads: Iterable[Sequence[Message]], needs: Sequence[Need], me: Collection[str]) -> Examples:
    """The items that a reply goes on to raise are taken as those that were open."""
    examples = Examples()
    for group, thread in enumerate(threads):
        said, raised = "", list[str]()
        for message in exchanged(thread):
            own = sentences(clean(message.body).text)
            if not is_ours(message, me):
                said = " ".join(own)
                continue
            found = [(sentence, raised_by(sentence, needs)) for sentence in own]
            order = list(dict.fromkeys(need for _, some in found for need in some))
            for at, need in enumerate(order):
                if len(left := [each.ask for each in needs if each in order[at:]]) > 1:
                    situation = Situation(conversation=said, raised=tuple(raised), open=tuple(left))
                    examples.choices.append(Choice(situation, (left.index(need.ask),), group))
                raised.append(need.ask)
            # A sentence with a client's name or number must not end up in the adapter.
            single = ((some[0].ask, each) for each, some in found if len(some) == 1 and len(each) <= LONGEST_SENTENCE)
            examples.sentences += [(ask, each) for ask, each in single if not invented(each, ask)]
        del examples.sentences[MOST_SENTENCES:]
        if len(examples.choices) >= MOST_CHOICES:
            break
    return examples


def from_dialogues(folders: Sequence[Path], *, only_required: bool = False) -> Examples:
    """Folders in the format of Schema-Guided Dialogue. Open are the service's slots that have no value yet."""
    choices, group = list[Choice](), 0
    for folder in folders:
        path = folder / SCHEMA
        try:
            services = {service["service_name"]: service for _, service in read_json(path)}
            for path in sorted(folder.glob("dialogues*")):
                for _, dialogue in read_json(path) if format_suffix(path).startswith(".json") else ():
                    choices += _requests(dialogue["turns"], services, group := group + 1, only_required)
                    if len(choices) >= MOST_CHOICES:
                        return Examples(choices)
        except (KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{path} is not in the format of Schema-Guided Dialogue (see {error}).") from error
    return Examples(choices)


def _requests(
    turns: list[dict[str, Any]], services: dict[str, Any], group: int, only_required: bool
) -> Iterator[Choice]:
    said, raised, states = "", list[str](), dict[str, Any]()
    for turn in turns:
        if turn["speaker"] == "USER":
            said, states = turn["utterance"], states | {frame["service"]: frame["state"] for frame in turn["frames"]}
            continue
        for frame in turn["frames"]:
            asked = [action["slot"] for action in frame["actions"] if action["act"] == "REQUEST"]
            service, state = services[frame["service"]], states.get(frame["service"], {})
            words = {slot["name"]: slot["description"] for slot in service["slots"]}
            intents = (each for each in service["intents"] if each["name"] == state.get("active_intent"))
            slots = [slot for each in intents for slot in each["required_slots"]] if only_required else words
            left = [slot for slot in slots if slot not in state.get("slot_values", ())]
            if len(left) > 1 and (right := tuple(at for at, slot in enumerate(left) if slot in asked)):
                situation = Situation(conversation=said, raised=tuple(raised), open=tuple(words[each] for each in left))
                yield Choice(situation, right, group)
            raised += [words[slot] for slot in asked]
