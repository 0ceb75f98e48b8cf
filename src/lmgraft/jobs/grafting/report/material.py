"""What the user gave to test a transfer on, read and checked before training."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from lmgraft.files.folders import find_files
from lmgraft.options import TextField
from lmgraft.text.corpus import Corpus, Paths, each_path, read_scored

if TYPE_CHECKING:  # it imports PyTorch
    from lmgraft.evaluation.task import Task


@dataclass(frozen=True, kw_only=True)
class Tests:
    texts: Sequence[Corpus] = ()
    tasks: Sequence["Task"] = ()
    paths: Sequence[Path] = ()  # of both

    def items(self) -> list[str]:
        """Every line, pair, question and conversation that a model is scored on."""
        lines = [line for text in self.texts for line in text.lines()]
        if not self.tasks:
            return lines

        from lmgraft.evaluation.suite import items_of

        return list(dict.fromkeys([*lines, *(item for task in self.tasks for item in items_of(task))]))


def read_tests(texts: Paths, text_field: TextField, **files: Paths | None) -> Tests:
    """`files` are those of `read_tasks`."""
    corpora = [read_scored(path, text_field) for path in each_path(texts)]
    paths = [path for corpus in corpora for path in corpus.paths]
    given = [Path(name) for names in files.values() for name in each_path(names or ())]
    if not given:
        return Tests(texts=corpora, paths=paths)
    paths += [file for path in given for file in find_files(path)]

    from lmgraft.evaluation.suite import read_tasks

    return Tests(texts=corpora, tasks=read_tasks(**files, text_field=text_field), paths=paths)  # type: ignore[arg-type]
