"""The files of `lmgraft probe`: line-aligned translations, and tagged sentences."""

import re
from pathlib import Path

from lmgraft.errors import InputError
from lmgraft.files.folders import find_files
from lmgraft.options import PathName
from lmgraft.text.entries import read_entries, without_spacing
from lmgraft.text.tagged import Tagged, marks_spans, read_tagged, read_training_tags

MOST_SENTENCES = 50_000  # of a language, for retrieval
MOST_WORDS = 1_000_000  # of a tagged file, as all their states are held
_SIDE = re.compile(r"(.*?(\w+)-(\w+)\.)(\2|\3)(\.txt)?(\.gz|\.bz2|\.xz)?", re.IGNORECASE)


def read_tatoeba(folder: Path) -> dict[str, tuple[list[str], list[str]]]:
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


def read_tagging(task: str, train: PathName | None, tests: list[str]) -> tuple[list[Tagged], dict[str, list[Tagged]]]:
    if train is None or not tests:
        raise InputError(f"--{task}-train and --{task}-test go together; give both.")
    training = read_training_tags(Path(train), most_words=MOST_WORDS)
    testing = {name: read_tagged(path, most_words=MOST_WORDS) for name, path in named_files(tests).items()}
    for name, sentences in [(train, training), *testing.items()]:
        if marks_spans({tag for sentence in sentences for tag in sentence.tags}) != (task == "ner"):
            wanted = "names such as B-PER and O" if task == "ner" else "parts of speech"
            raise InputError(f"{name} has tags such as {sentences[0].tags[0]!r}, and --{task}-* takes {wanted}.")
    return training, testing


def named_files(given: list[str]) -> dict[str, Path]:
    """By their names, or by their paths if two names are the same."""
    paths = [path for name in given for path in find_files(Path(name))]
    unique = len({path.name for path in paths}) == len(paths)
    return {path.name if unique else str(path): path for path in paths}
