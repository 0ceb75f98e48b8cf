"""Two languages' words in one space: making it, saving it, and looking translations up in it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn.functional import normalize

from lmgraft.errors import InputError
from lmgraft.training.run import Run
from lmgraft.vectors.alignment import csls, hubness, least_squares, nearest, procrustes, refine, standardise
from lmgraft.vectors.dictionary import FEWEST_PAIRS, Pair, usable_pairs
from lmgraft.vectors.options import AlignOptions, Retrieval
from lmgraft.vectors.table import WordVectors

WORDS, TENSORS = "words.json", "alignment.safetensors"
FITS = {"procrustes": procrustes, "least-squares": least_squares}


@dataclass(frozen=True, kw_only=True, eq=False)
class Lexicon:
    source: WordVectors  # unit rows, in the same space as the target's
    target: WordVectors
    hubs: Tensor  # of each target word among all source words, for CSLS
    given: Tensor  # (pairs, 2): the rows of the pairs that the alignment started from

    def translations(self, rows: Sequence[int], count: int, retrieval: Retrieval) -> tuple[Tensor, Tensor]:
        """The scores and target rows, each (rows, count), of these source words."""
        queries = self.source.matrix[list(rows)]
        if retrieval == "csls":
            return csls(queries, self.target.matrix, count, hubs=self.hubs)
        return nearest(queries, self.target.matrix, count)


def dictionary_rows(source: WordVectors, target: WordVectors, pairs: Sequence[Pair], *, name: str) -> Tensor:
    """The (pairs, 2) rows of the usable pairs."""
    usable = usable_pairs(pairs, source.knows, target.knows, name=name)
    return torch.tensor([(source.find(left), target.find(right)) for left, right in usable])


def identical_rows(source: WordVectors, target: WordVectors, *, name: str) -> Tensor:
    """The (pairs, 2) rows of what both languages spell alike: names, numbers, loan words and punctuation."""
    rows = [(row, target.index[word]) for word, row in source.index.items() if word in target.index]
    if len(rows) < FEWEST_PAIRS:
        raise InputError(
            f"{name} have {len(rows)} words in common, and an alignment needs at least {FEWEST_PAIRS}; "
            "give a --dictionary."
        )
    return torch.tensor(rows)


def align(
    source: WordVectors, target: WordVectors, given: Tensor, options: AlignOptions, run: Run
) -> tuple[Lexicon, int]:
    """The shared space, and the number of pairs that its map was fitted on."""
    left, right, fit = standardise(source.matrix), standardise(target.matrix), FITS[options.method]
    run.announce("Fitting the map")
    pairs = refine(left, right, given, fit=fit) if options.refine else given.unique(dim=0)
    left = normalize(left @ fit(left[pairs[:, 0]], right[pairs[:, 1]]))
    run.announce(f"Comparing {len(left):,} with {len(right):,} words")
    lexicon = Lexicon(
        source=WordVectors(source.words, left),
        target=WordVectors(target.words, right),
        hubs=hubness(right, left),
        given=given,
    )
    return lexicon, len(pairs)


def known_translations(lexicon: Lexicon, pairs: Sequence[Pair], *, name: str) -> dict[Pair, tuple[int, int]]:
    """The rows of the pairs that a precision is measured on.

    Published figures match words exactly. Only a list that is written in another case throughout is matched without.
    """
    source, target = lexicon.source, lexicon.target
    usable = usable_pairs(pairs, source.knows, target.knows, name=name, fewest=1)
    exact = [(left, right) for left, right in usable if left in source.index and right in target.index]
    recased = all(left[:1] == left[:1].upper() for left, _ in pairs) and len(exact) < len(usable)
    if recased or not exact:
        return {pair: (_row(source, pair[0].lower()), _row(target, pair[1].lower())) for pair in usable}
    return {(left, right): (source.index[left], target.index[right]) for left, right in exact}


def _row(vectors: WordVectors, word: str) -> int:
    row = vectors.find(word)
    assert row is not None
    return row


def save_lexicon(lexicon: Lexicon, folder: Path) -> None:
    words = {"source": lexicon.source.words, "target": lexicon.target.words}
    (folder / WORDS).write_text(json.dumps(words, ensure_ascii=False), encoding="utf-8")
    tensors = {"source": lexicon.source.matrix, "target": lexicon.target.matrix, "hubness": lexicon.hubs}
    save_file({**tensors, "pairs": lexicon.given}, folder / TENSORS)


def load_lexicon(folder: Path) -> Lexicon:
    try:
        words, tensors = json.loads((folder / WORDS).read_bytes()), load_file(folder / TENSORS)
        source, target = (WordVectors(words[side], tensors[side]) for side in ("source", "target"))
        if any(len(side.words) != len(side.matrix) for side in (source, target)):
            raise ValueError("the words and the vectors differ in number")
        return Lexicon(source=source, target=target, hubs=tensors["hubness"], given=tensors["pairs"])
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise InputError(f"{folder} is damaged or incomplete; copy it again, or align the vectors anew.") from error
