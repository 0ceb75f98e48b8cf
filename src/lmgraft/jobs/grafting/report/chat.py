"""A chat model's replies, in English and in the new language, written in one batch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from lmgraft.decoding.chat import question
from lmgraft.evaluation.replies import LONGEST_REPLY, Exchange, Prompts, Replies
from lmgraft.evaluation.task import Done, Task, some
from lmgraft.files.samples import sample_path
from lmgraft.jobs.grafting.report.budget import Pace
from lmgraft.jobs.grafting.report.held_out import sentences
from lmgraft.models.pretrained import Pretrained
from lmgraft.text.corpus import Corpus, read_corpus
from lmgraft.text.languages import ENGLISH, ranked

HELD_OUT_PROMPTS, LONGEST_PROMPT = 24, 150  # characters
PROMPT_TOKENS = 30  # by which prompts differ in length, about
# The most tokens of a reply, and the fewest prompts of a group at which that is chosen.
LENGTHS = [(LONGEST_REPLY, 16), (128, 12), (64, 4)]


@dataclass(frozen=True)
class Group:
    language: str  # english or target
    what: str  # the prompts are
    prompts: Prompts


def prompt_groups(held_out: Corpus | None, tasks: Sequence[Task]) -> list[Group]:
    """English questions that ship with the package; and the user's prompts or else held-out sentences."""
    english = list(map(question, read_corpus(sample_path("questions.test.txt")).lines()))
    groups = [Group("english", "English questions", Prompts(english, [ENGLISH] * len(english)))]
    given = {task.file: task.prompts for task in tasks if isinstance(task, Replies)}
    groups += [Group("target", Path(file).name, prompts) for file, prompts in given.items()]
    if held_out and not given:
        texts = sentences(held_out)
        texts = [text for text in texts if 20 <= len(text) <= LONGEST_PROMPT] or texts
        asked = [question(text[:LONGEST_PROMPT]) for text in some(texts, HELD_OUT_PROMPTS)]
        groups.append(Group("target", "held-out sentences", Prompts(asked, [ranked(held_out.text())[0]] * len(asked))))
    return groups


def writing_cost(groups: Sequence[Group], pace: Pace) -> float:
    rows = sum(len(group.prompts.conversations) for group in groups)
    return pace.writing(rows, groups[0].prompts.longest + PROMPT_TOKENS) if groups else 0


def affordable_groups(groups: Sequence[Group], pace: Pace, seconds: float) -> list[Group]:
    """Fewer prompts, and then shorter replies."""
    for longest, fewest in LENGTHS:
        size = int((seconds / (longest + PROMPT_TOKENS) - pace.step) / pace.token / len(groups))
        if size >= fewest:
            return [replace(group, prompts=replace(group.prompts.sample(size), longest=longest)) for group in groups]
    return []


def exchanges(groups: Sequence[Group], model: Pretrained, done: Done) -> list[list[Exchange]]:
    if not groups:
        return []
    together = Prompts(
        [each for group in groups for each in group.prompts.conversations],
        [each for group in groups for each in group.prompts.languages],
        groups[0].prompts.longest,
    )
    found = iter(together.exchanges(model, done))
    return [list(islice(found, len(group.prompts.conversations))) for group in groups]
