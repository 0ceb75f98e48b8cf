"""Checks of the folders and texts that the `encoder` commands are given."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from lmgraft.errors import InputError
from lmgraft.files.lines import format_suffix
from lmgraft.files.manifest import read_manifest
from lmgraft.options import (
    PathName,
)
from lmgraft.text.corpus import read_corpus
from lmgraft.text.tagged import LONGEST_SENTENCE, MOST_WORDS, Tagged, read_tagged

ENCODER, TAGGER = "encoder", "encoder-tagger"  # the kinds of folder; the second holds an encoder too
COLUMN_FILES = (".conll", ".conllu", ".iob", ".iob2", ".bio")


def folder_kind(model: PathName) -> str:
    kind = (read_manifest(Path(model)) or {}).get("kind")
    if kind not in (ENCODER, TAGGER):
        raise InputError(f"{model} is not a folder that `lmgraft encoder train` wrote; give the --out of that command.")
    return kind


def uncut_warnings(lines: Iterable[str]) -> list[str]:
    """For an encoder that parts text at its spaces only."""
    words = list(islice((word for line in lines for word in line.split()), 2000))
    joined = [word for word in words if re.search(r"[^\W\d_]{4}[.,;:?!]$", word)]  # shorter ones may be abbreviations
    if len(joined) <= 0.01 * len(words):
        return []
    return [f"this encoder was trained with --tokenized, so {joined[0]!r} is one word; set punctuation off by spaces."]


def read_untagged(path: Path, tokenized: bool, with_pos: bool) -> list[Tagged]:
    if with_pos or format_suffix(path) in COLUMN_FILES:
        return read_tagged(path, tags_needed=False)

    from lmgraft.jobs.encoder.pretraining import splitter

    sentences, total = [], 0
    for words in map(splitter(tokenized), read_corpus(path).lines()):
        if (total := total + len(words)) > MOST_WORDS or len(words) > LONGEST_SENTENCE:
            raise InputError(f"{path} has over {MOST_WORDS:,} words, or {LONGEST_SENTENCE:,} in a line; divide it.")
        sentences.append(Tagged(words, [], []))
    return sentences
