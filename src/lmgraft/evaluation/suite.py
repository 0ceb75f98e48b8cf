"""The tasks that a user's test files stand for. `evaluate` and a transfer's report run the same list."""

from pathlib import Path

from lmgraft.decoding.chat import question
from lmgraft.errors import InputError
from lmgraft.evaluation.chat_loss import ChatLoss
from lmgraft.evaluation.choices import Choices, read_choices
from lmgraft.evaluation.classifier import Classifier, read_classifiers
from lmgraft.evaluation.pairs import MinimalPairs, read_pairs
from lmgraft.evaluation.replies import Prompts, Replies
from lmgraft.evaluation.retrieval import Retrieval
from lmgraft.evaluation.task import Task
from lmgraft.evaluation.translation import FEWEST_PAIRS, Translation
from lmgraft.files.lines import format_suffix
from lmgraft.files.tables import column_key
from lmgraft.options import PathName, TextField
from lmgraft.text.conversations import COLUMNS, Conversation, learned_replies, read_conversations, spoken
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
    text_field: TextField = None,
) -> list[Task]:
    """Every file is read to its end, so that any fault in it shows now."""
    if labelled_train is not None and not each_path(labelled):
        raise InputError(f"{labelled_train} is to fit a classifier on; name the labelled texts to try it on, too.")
    train = None if labelled_train is None else Path(labelled_train)
    tasks: list[Task] = [read_pairs(path) for path in _each(pairs)]
    for file, bitext in parallel_texts(parallel).items():
        if (count := len(set(bitext.pairs))) < FEWEST_PAIRS:
            raise InputError(f"{file} holds {count} different sentence pairs; a test needs at least {FEWEST_PAIRS}.")
        tasks += [Retrieval(file, bitext.pairs), *Translation.both_ways(file, bitext.pairs, bitext.known)]
    tasks += read_classifiers(_each(labelled), train)
    tasks += [read_choices(path) for path in _each(choices)]
    for path in _each(chat):
        conversations = _conversations(path, text_field)
        if answered := list(filter(learned_replies, conversations)):
            tasks.append(ChatLoss(str(path), answered))
        tasks += Replies.all_of(str(path), Prompts.of(list(map(_up_to_the_last_question, conversations))))
    return tasks


def items_of(task: Task) -> list[str]:
    """The text of each item, which a model must not have been trained on."""
    match task:
        case MinimalPairs():
            return [pair.good for pair in task.pairs]
        case Retrieval() | Translation():
            return ["\n".join(pair) for pair in task.pairs]
        case Classifier():
            return [each.text for each in task.test]
        case Choices():
            return [f"{each.prompt} {each.answers[each.right]}" for each in task.questions]
        case ChatLoss():
            return list(map(spoken, task.conversations))
        case Replies():
            return list(map(spoken, task.prompts.conversations))
    return []


def _each(paths: Paths) -> list[Path]:
    return list(dict.fromkeys(map(Path, each_path(paths))))


def _conversations(path: Path, text_field: TextField) -> list[Conversation]:
    """Or prompts alone, one a line or a record. `text_field` is also for texts, so a file may lack it."""
    if format_suffix(path) in _RECORDS:
        named = [column_key(name).split(".")[0] for name in each_path(text_field or ())]
        columns = read_rows(path, [*named, *COLUMNS])[0].cells.keys()
        if columns.isdisjoint(named):
            text_field = None
            if not columns.isdisjoint(COLUMNS):
                return list(read_conversations(path, answered=False))
    return [question(text) for text in read_entries(path, text_field) if text]


def _up_to_the_last_question(conversation: Conversation) -> Conversation:
    return conversation[: max(at for at, turn in enumerate(conversation) if turn["role"] == "user") + 1]
