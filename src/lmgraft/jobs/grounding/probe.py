"""`lmgraft probe`: what models' frozen states are good for."""

import re
import time
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Annotated

from lmgraft.console.commands import Commands
from lmgraft.console.printing import print_table
from lmgraft.errors import InputError
from lmgraft.files.folders import find_files
from lmgraft.files.model_folder import require_model_folder
from lmgraft.options import (
    Argument,
    Device,
    Option,
    PathName,
    Seed,
)
from lmgraft.text.corpus import Paths, each_path
from lmgraft.text.entries import read_entries, without_spacing
from lmgraft.text.tagged import Tagged, marks_spans, read_tagged, read_training_tags, unshared_tags
from lmgraft.training.options import TrainingOptions

app = Commands()

Tests = Annotated[Paths, Option("A file or folder to score it on; repeatable.")]

MOST_SENTENCES = 50_000  # of a language, for retrieval
MOST_WORDS = 1_000_000  # of a tagged file, as all their states are held
_SIDE = re.compile(r"(.*?(\w+)-(\w+)\.)(\2|\3)(\.txt)?(\.gz|\.bz2|\.xz)?", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class TaskScores:
    mean: float
    tests: dict[str, float]  # by language or file


@dataclass(frozen=True, kw_only=True)
class ModelProbes:
    model: str
    tatoeba: TaskScores | None = None  # the share of translations found
    ner: TaskScores | None = None  # span F1
    pos: TaskScores | None = None  # the share of right tags


@dataclass(frozen=True, kw_only=True)
class ProbeResult:
    models: list[ModelProbes]
    warnings: list[str]


def probe(
    models: Annotated[Paths, Argument("MODEL", "Hub names or folders, masked or causal.")],
    *,
    tatoeba: Annotated[
        PathName | None, Option("A folder of line-aligned files such as tatoeba.dan-eng.dan and .eng.")
    ] = None,
    ner_train: Annotated[PathName | None, Option("IOB2 or CoNLL columns to train a tagger of names on.")] = None,
    ner_test: Tests = (),
    pos_train: Annotated[PathName | None, Option("CoNLL-U to train a tagger of parts of speech on.")] = None,
    pos_test: Tests = (),
    layer: Annotated[int | None, Option("Whose states are probed; 0 is the embeddings. Default: the last.")] = None,
    seed: Seed = 0,
    device: Device = "auto",
    progress: bool = False,
) -> ProbeResult:
    """Score masked or causal models by retrieval of translations, and by linear taggers on their frozen states."""
    options, names = TrainingOptions(seed=seed, device=device, steps=0), each_path(models)
    for name in names:
        require_model_folder(name)
    pairs = {} if tatoeba is None else _parallel(Path(tatoeba))
    given = {"ner": (ner_train, each_path(ner_test)), "pos": (pos_train, each_path(pos_test))}
    tasks = {task: _tagged(task, train, tests) for task, (train, tests) in given.items() if train or tests}
    if not (names and (pairs or tasks)):
        raise InputError("give a MODEL and --tatoeba, --ner-train with --ner-test, or --pos-train with --pos-test.")
    warnings = []
    for train, tests in tasks.values():
        known = [tag for sentence in train for tag in sentence.tags]
        warnings += [warning for name, test in tests.items() for warning in unshared_tags(name, test, known)]

    from lmgraft.evaluation.probes import retrieval, tagging
    from lmgraft.models.loading import read_config
    from lmgraft.models.states import load_states
    from lmgraft.training.progress import running

    for name in names:
        read_config(name, or_masked=True)
    found = []
    with running(options, time.monotonic(), progress) as untimed:
        run = replace(untimed, steps=None)
        for name in names:
            model, scores = load_states(name, run.device, layer=layer), {}
            if pairs:
                run.announce(f"{name}: tatoeba")
                scores["tatoeba"] = {language: retrieval(model, *pair, run) for language, pair in pairs.items()}
            for task, (train, tests) in tasks.items():
                run.announce(f"{name}: {task}")
                scores[task] = dict(zip(tests, tagging(model, train, list(tests.values()), run), strict=True))
            means = {task: TaskScores(mean=fmean(own.values()), tests=own) for task, own in scores.items()}
            found.append(ModelProbes(model=name, **means))
    return ProbeResult(models=found, warnings=warnings)


def _parallel(folder: Path) -> dict[str, tuple[list[str], list[str]]]:
    """Files are named as LASER's are: tatoeba.dan-eng.dan beside tatoeba.dan-eng.eng."""
    files = find_files(folder)
    if folder.is_file() and (named := _SIDE.fullmatch(folder.name)):
        files = [path for path in sorted(folder.parent.iterdir()) if path.name.startswith(named[1])]
    groups: dict[Path, list[tuple[Path, re.Match[str]]]] = {}
    for path in files:
        if named := _SIDE.fullmatch(path.name):
            groups.setdefault(path.with_name(named[1].lower()), []).append((path, named))
    if not groups:
        raise InputError(f"{folder} has no two files named like tatoeba.dan-eng.dan and tatoeba.dan-eng.eng.")
    found = {}
    for group in groups.values():
        (path, named), *others = sorted(group, key=lambda side: side[1][4].lower() != side[1][2].lower())
        if len(others) != 1 or others[0][1][4].lower() == named[4].lower():
            raise InputError(f"{path} needs one file of translations beside it, named alike but for the language.")
        if (languages := f"{named[2]}-{named[3]}".lower()) in found:
            raise InputError(f"{path} is the second set of {languages} in {folder}; keep one, or name one file.")
        found[languages] = _translations(path, others[0][0])
    return found


def _translations(path: Path, other: Path) -> tuple[list[str], list[str]]:
    sides = [_without_last_blanks(read_entries(each)) for each in (path, other)]
    sides = without_spacing([path, other], sides) or sides
    if len(sides[0]) != len(sides[1]):
        raise InputError(f"{path} has {len(sides[0])} lines and {other} {len(sides[1])}; they must match.")
    if len(sides[0]) > MOST_SENTENCES:
        raise InputError(f"{path} has over {MOST_SENTENCES:,} lines; use a part of it.")
    both = [pair for pair in zip(*sides, strict=True) if all(pair)]  # the last line at least
    return [a for a, _ in both], [b for _, b in both]


def _without_last_blanks(lines: list[str]) -> list[str]:
    return lines[: max(at for at, line in enumerate(lines, 1) if line)]


def _tagged(task: str, train: PathName | None, tests: list[str]) -> tuple[list[Tagged], dict[str, list[Tagged]]]:
    if train is None or not tests:
        raise InputError(f"--{task}-train and --{task}-test go together; give both.")
    paths = [path for name in tests for path in find_files(Path(name))]
    unique = len({path.name for path in paths}) == len(paths)
    training = read_training_tags(Path(train), most_words=MOST_WORDS)
    testing = {path.name if unique else str(path): read_tagged(path, most_words=MOST_WORDS) for path in paths}
    for name, sentences in [(train, training), *testing.items()]:
        if marks_spans({tag for sentence in sentences for tag in sentence.tags}) != (task == "ner"):
            wanted = "names such as B-PER and O" if task == "ner" else "parts of speech"
            raise InputError(f"{name} has tags such as {sentences[0].tags[0]!r}, and --{task}-* takes {wanted}.")
    return training, testing


@app.printer_of(probe)
def _print_scores(result: ProbeResult) -> None:
    """Compare frozen models by finding translations, and by linear taggers of names and parts of speech.

    \b
    Example:
      lmgraft probe distilbert/distilgpt2 google-bert/bert-base-multilingual-cased --tatoeba translations \\
        --ner-train en.train.iob2 --ner-test da.test.iob2
    """
    rows = []
    for task, title in {"tatoeba": "Translations found", "ner": "Names, F1", "pos": "Parts of speech"}.items():
        if all(scores := [getattr(model, task) for model in result.models]):
            rows.append([title, *(f"{each.mean:.4f}" for each in scores)])
            rows += [[f"  {name}", *(f"{each.tests[name]:.4f}" for each in scores)] for name in scores[0].tests]
    print_table(["", *(each.model for each in result.models)], rows)
