"""The tasks that a user's test files stand for. `evaluate` and a transfer's report run the same list."""

from pathlib import Path

from lmgraft.decoding.chat import question
from lmgraft.errors import InputError
from lmgraft.evaluation.chat_loss import ChatLoss
from lmgraft.evaluation.choices import read_choices
from lmgraft.evaluation.classifier import read_classifiers
from lmgraft.evaluation.pairs import read_pairs
from lmgraft.evaluation.replies import Prompts, Replies
from lmgraft.evaluation.retrieval import Retrieval
from lmgraft.evaluation.task import Task
from lmgraft.evaluation.translation import FEWEST_PAIRS, Translation
from lmgraft.files.lines import format_suffix
from lmgraft.options import PathName
from lmgraft.text.conversations import ANSWERED, Conversation, read_conversations
from lmgraft.text.corpus import Paths, each_path
from lmgraft.text.entries import read_entries
from lmgraft.text.parallel import parallel_texts
from lmgraft.text.rows import read_rows

_RECORDS = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".parquet")


def read_tasks(
    *,
    pairs: Paths = (),
    parallel: Paths = (),
    labelled: Paths = (),
    labelled_train: PathName | None = None,
    choices: Paths = (),
    chat: Paths = (),
) -> list[Task]:
    """Every file is read to its end, so that any fault in it shows now."""
    if labelled_train is not None and not each_path(labelled):
        raise InputError(f"{labelled_train} is to fit a classifier on; name the labelled texts to try it on, too.")
    train = None if labelled_train is None else Path(labelled_train)
    tasks: list[Task] = [read_pairs(path) for path in _each(pairs)]
    for file, sentences in parallel_texts(parallel).items():
        if (count := len(set(sentences))) < FEWEST_PAIRS:
            raise InputError(f"{file} holds {count} different sentence pairs; a test needs at least {FEWEST_PAIRS}.")
        tasks += [Retrieval(file, sentences), *Translation.both_ways(file, sentences)]
    tasks += read_classifiers(_each(labelled), train)
    tasks += [read_choices(path) for path in _each(choices)]
    for path in _each(chat):
        conversations = _conversations(path)
        if answered := [each for each in conversations if any(turn["role"] == "assistant" for turn in each[1:])]:
            tasks.append(ChatLoss(str(path), answered))
        tasks += Replies.all_of(str(path), Prompts.of([_up_to_the_last_question(each, path) for each in conversations]))
    return tasks


def _each(paths: Paths) -> list[Path]:
    return list(dict.fromkeys(map(Path, each_path(paths))))


def _conversations(path: Path) -> list[Conversation]:
    """Or prompts alone, one a line or a record."""
    if format_suffix(path) in _RECORDS and ANSWERED & read_rows(path, ["prompt", "instruction"])[0].cells.keys():
        return list(read_conversations(path, answered=False))
    return [question(text) for text in read_entries(path) if text]


def _up_to_the_last_question(conversation: Conversation, path: Path) -> Conversation:
    asked = [at for at, turn in enumerate(conversation) if turn["role"] == "user"]
    if not asked:
        raise InputError(f"{path} has a conversation in which the user says nothing; add that, or remove it.")
    return conversation[: asked[-1] + 1]
