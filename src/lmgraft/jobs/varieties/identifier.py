"""Naming the variety of a line, or saying that it is like none; and the identifier on disk."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import softmax

from lmgraft.errors import InputError
from lmgraft.jobs.varieties.adapting import adapt
from lmgraft.jobs.varieties.characters import Alphabet
from lmgraft.jobs.varieties.features import LONGEST, Counted, Features, batches
from lmgraft.jobs.varieties.spelling import SPELLING_ORDER, Numbers, Spellers, common_words, without_shouting
from lmgraft.jobs.varieties.strangeness import measures, strangeness, unknown
from lmgraft.models.smoothed import Floats, Level, Smoothed

DESCRIPTION, ARRAYS = "identifier.json", "identifier.safetensors"
FORMAT_VERSION = 2
SPARSE_PARTS = ("data", "indices", "indptr")


@dataclass(frozen=True, kw_only=True)
class Identifier:
    names: list[str]
    features: list[Features]  # of characters and of words
    weights: list[Floats]  # for each, (features, varieties)
    biases: Floats
    counted: list[Counted]  # likewise for each; format 1 has none, and so cannot adapt
    spellers: Spellers
    spelling_weight: float
    usual: Floats  # (measures, varieties, 3): of held-out lines, the usual value, its spread, and the usual length
    limit: float  # of strangeness, past which a line is unknown

    def identify(self, lines: list[str], *, adapting: bool) -> tuple[Numbers, Floats, NDArray[np.bool_]]:
        """For each line, the nearest variety, its probability, and whether the line is too strange for it."""
        lines, adapting = list(map(without_shouting, lines)), adapting and bool(self.counted)
        texts = list(map(common_words, lines))
        scores, surprises = map(np.concatenate, zip(*map(self._scores, batches(lines)), strict=True))
        if adapting:
            scores = adapt(lines, scores, self.counted)
        nearest, lengths = scores.argmax(1), np.array(list(map(len, texts)))
        strange = self._strangeness(texts, nearest, surprises)
        refused = unknown(texts, nearest, strange, self.limit) if adapting else strange.mean(0) > self.limit
        return nearest, softmax(scores, axis=1).max(1), refused | (lengths == 1)

    def _scores(self, lines: list[str]) -> tuple[Floats, Floats]:
        linear = sum(each.of(lines) @ weights for each, weights in zip(self.features, self.weights, strict=True))
        fits, surprises = self.spellers.compare(list(map(common_words, lines)), linear + self.biases)
        return linear + self.biases + self.spelling_weight * fits, surprises

    def _strangeness(self, texts: list[str], nearest: Numbers, surprises: Floats) -> Floats:
        words, parts, start = self.counted[-1] if self.counted else None, [], 0
        for part in batches(texts):
            span = slice(start, start := start + len(part))
            parts.append(measures(part, nearest[span], surprises[span], self.spellers, words))
        return strangeness(np.concatenate(parts, axis=1), np.array(list(map(len, texts))), self.usual[:, nearest])


def save_identifier(identifier: Identifier, folder: Path) -> None:
    description = {"format_version": FORMAT_VERSION, "varieties": identifier.names, "limit": identifier.limit}
    description["spelling_weight"] = identifier.spelling_weight
    (folder / DESCRIPTION).write_text(json.dumps(description, indent=2) + "\n", encoding="utf-8")
    arrays = {"biases": identifier.biases, "usual": identifier.usual, "points": identifier.spellers.alphabet.points}
    for each, weights in zip(identifier.features, identifier.weights, strict=True):
        arrays |= {f"{each.unit}.keys": each.keys, f"{each.unit}.idf": each.idf, f"{each.unit}.weights": weights}
    for counted in identifier.counted:
        arrays |= {f"{counted.features.unit}.{part}": getattr(counted.counts, part) for part in SPARSE_PARTS}
    for number, speller in enumerate(identifier.spellers.models):
        for order, level in enumerate(speller.levels):
            arrays |= {f"{number}.{order}.{name}": array for name, array in vars(level).items()}
    safetensors.numpy.save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, folder / ARRAYS)


def load_identifier(folder: Path) -> Identifier:
    if not (folder / DESCRIPTION).is_file():
        raise InputError(f"{folder} is no folder that `varieties train` wrote; run that first, or check the path.")
    try:
        description = json.loads((folder / DESCRIPTION).read_bytes())
        if description["format_version"] > FORMAT_VERSION:
            raise InputError(f"{folder} was written by a newer lmgraft; upgrade lmgraft.")
        arrays, names = safetensors.numpy.load_file(folder / ARRAYS), description["varieties"]

        def speller(number: int) -> Smoothed:
            parts = (
                [arrays[f"{number}.{order}.{name}"] for name in ("keys", "weights", "backoffs")]
                for order in range(SPELLING_ORDER)
            )
            return Smoothed([Level(*level) for level in parts], len(arrays["points"]) + 1)

        def counted(each: Features) -> Counted:
            parts = tuple(arrays[f"{each.unit}.{part}"] for part in SPARSE_PARTS)
            return Counted(each, csr_array(parts, shape=(len(each.keys), len(names))))

        features = [Features(unit, arrays[f"{unit}.keys"], arrays[f"{unit}.idf"]) for unit in LONGEST]
        return Identifier(
            names=names,
            features=features,
            weights=[arrays[f"{unit}.weights"].reshape(-1, len(names)) for unit in LONGEST],
            biases=arrays["biases"],
            counted=list(map(counted, features)) if description["format_version"] > 1 else [],
            spellers=Spellers(Alphabet(arrays["points"]), list(map(speller, range(len(names))))),
            spelling_weight=float(description.get("spelling_weight", 0)),
            usual=arrays["usual"].reshape(-1, len(names), 3),
            limit=float(description["limit"]),
        )
    except (OSError, ValueError, KeyError, TypeError, RecursionError, safetensors.SafetensorError) as error:
        raise InputError(f"{folder} is damaged or incomplete; copy it again, or run `varieties train` anew.") from error
