"""Each variety's text in passages without repeats, dealt into folds so that versions of one text stay together."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from textwrap import wrap

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from lmgraft.errors import InputError
from lmgraft.jobs.varieties.characters import rolling_hashes, word_codes
from lmgraft.jobs.varieties.inputs import Varieties
from lmgraft.text.document import Document
from lmgraft.text.words import spaced, terms

FOLDS = 5
LONGEST_PASSAGE, LONGEST_LINE = 1_000, 1_000  # characters
FEWEST_WORKS = 20  # a document that holds more than this part of its variety is divided
RUN = 4  # words
FEWEST_RUNS, SHARED_RUNS = 3, 0.25  # that two versions have in common; the share is of the shorter's
LEAST_TEXT = 500  # characters


@dataclass(frozen=True)
class Passage:
    text: str  # whole lines
    fields: Mapping[str, str]
    work: int  # a document and its versions
    fold: int = 0


def deal(varieties: Varieties, seed: int, *, in_order: bool = False) -> tuple[list[list[Passage]], list[int]]:
    """Each variety's passages in a random order, and how many of its lines were repeats.

    With `in_order` a fold is a stretch of each variety's text, so that it has topics of its own, and so that the
    translations of a line in a parallel corpus are in its fold.
    """
    chance = random.Random(seed)
    parts = [(number, *part) for number, documents in enumerate(varieties.documents) for part in _parts(documents)]
    keys = [[" ".join(terms(line)) or line for line in lines] for _, lines, _ in parts]
    works = _versions(keys)
    sizes = np.zeros((works.max() + 1, len(varieties.names)))
    np.add.at(
        sizes, (works, np.array([number for number, *_ in parts])), [sum(map(len, lines)) for _, lines, _ in parts]
    )
    folds = _stretches(sizes) if in_order else _balance(sizes, chance)

    passages: list[list[Passage]] = [[] for _ in varieties.names]
    repeats, fold_of_line, seen = [0] * len(passages), dict[str, int](), set[tuple[int, str]]()
    for (number, lines, fields), own_keys, work in zip(parts, keys, works.tolist(), strict=True):
        fresh = []
        for line, key in zip(lines, own_keys, strict=True):
            # Varieties may share a line, as long as it is tested in one fold alone.
            if fold_of_line.setdefault(key, folds[work]) == folds[work] and (number, key) not in seen:
                seen.add((number, key))
                fresh.append(line)
        repeats[number] += len(lines) - len(fresh)
        passages[number] += [
            Passage("".join(f"{line}\n" for line in run), fields, work, folds[work])
            for run in _runs(fresh, LONGEST_PASSAGE)
        ]
    for name, own in zip(varieties.names, passages, strict=True):
        chance.shuffle(own)
        if size(own) < LEAST_TEXT or len({passage.fold for passage in own}) < FOLDS:
            raise InputError(
                f"the variety {name!r} has too little text of its own ({size(own):,} characters without repeats); "
                f"give it at least {LEAST_TEXT}, in {FOLDS} unlike lines or more, or {varieties.leaving_out(name)}."
            )
    return passages, repeats


def size(passages: Sequence[Passage]) -> int:
    return sum(len(passage.text) for passage in passages)


def first(passages: Sequence[Passage], characters: int) -> list[Passage]:
    """Exactly so many characters, or all."""
    taken = []
    for passage in passages:
        if characters <= 0:
            break
        taken.append(passage if len(passage.text) <= characters else replace(passage, text=passage.text[:characters]))
        characters -= len(passage.text)
    return taken


def _parts(documents: Sequence[Document]) -> Iterator[tuple[list[str], Mapping[str, str]]]:
    largest = sum(len(document.text) for document in documents) // FEWEST_WORKS
    for document in documents:
        lines = [
            part
            for line in document.lines()
            for part in (wrap(line, LONGEST_LINE) if len(line) > LONGEST_LINE else [line])
        ]
        for run in _runs(lines, min(largest // 3, 5 * LONGEST_PASSAGE)) if len(document.text) > largest else [lines]:
            yield run, document.fields


def _runs(lines: list[str], most: int) -> Iterator[list[str]]:
    run: list[str] = []
    held = 0
    for line in lines:
        if run and held + len(line) > most:
            yield run
            run, held = [], 0
        run.append(line)
        held += len(line) + 1
    if run:
        yield run


def _versions(texts: list[list[str]]) -> np.ndarray:
    """A number for each text, which those share that have many runs of words in common."""
    runs = [np.unique(rolling_hashes(word_codes(spaced(" ".join(lines)).split()), RUN)) for lines in texts]
    counts = np.array(list(map(len, runs)))
    hashes, owners = np.concatenate(runs), np.repeat(np.arange(len(texts)), counts)
    order = hashes.argsort(kind="stable")
    hashes, owners = hashes[order], owners[order]
    again = hashes[1:] == hashes[:-1]
    shared = coo_array((np.ones(again.sum()), (owners[:-1][again], owners[1:][again])), shape=(len(texts),) * 2)
    shared.sum_duplicates()
    shared.data *= shared.data >= np.maximum(
        FEWEST_RUNS, SHARED_RUNS * np.minimum(counts[shared.row], counts[shared.col])
    )
    shared.eliminate_zeros()
    return connected_components(shared, directed=False)[1]


def _stretches(sizes: np.ndarray) -> list[int]:
    """By where each work stands among those of its main variety: (works, varieties) -> (works,)."""
    main = sizes.argmax(1)
    own = main[:, None] == np.arange(sizes.shape[1])
    return (FOLDS * (own.cumsum(0)[own] - 1) // own.sum(0)[main]).tolist()


def _balance(sizes: np.ndarray, chance: random.Random) -> list[int]:
    """Each work goes to the fold that has least of its main variety so far: (works, varieties) -> (works,)."""
    order, folds, held = list(range(len(sizes))), [0] * len(sizes), np.zeros((FOLDS, sizes.shape[1]))
    chance.shuffle(order)
    for work in order:
        folds[work] = int(held[:, sizes[work].argmax()].argmin())
        held[folds[work]] += sizes[work]
    return folds
