"""Naming the variety of a line, or saying that it is like none; and the identifier on disk."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import regex
import safetensors.numpy
from numpy.typing import NDArray
from scipy.special import softmax

from lmgraft.errors import InputError
from lmgraft.jobs.varieties.characters import Alphabet, sums
from lmgraft.jobs.varieties.features import LONGEST, Features, batches
from lmgraft.models.smoothed import Floats, Level, Smoothed

DESCRIPTION, ARRAYS = "identifier.json", "identifier.safetensors"
FORMAT_VERSION = 1
SPELLING_ORDER = 5
WORD_NATS = (2, 4)  # a character: below, a word is familiar, and above it is foreign, however far

_WORD = regex.compile(r"[\p{L}\p{M}]+")


@dataclass(frozen=True, kw_only=True)
class Identifier:
    names: list[str]
    features: list[Features]  # of characters and of words
    weights: list[Floats]  # for each, (features, varieties)
    biases: Floats
    alphabet: Alphabet
    spellers: list[Smoothed]  # a character model of each variety's common words
    usual: Floats  # (varieties, 3): of held-out lines, the usual surprise, its spread, and the usual length
    limit: float  # spreads above the mean, past which a line is unknown

    def identify(self, lines: list[str]) -> tuple[NDArray[np.int64], Floats, NDArray[np.bool_]]:
        """For each line, the nearest variety, its probability, and whether the line is too strange for it."""
        parts = []
        for part in batches(lines):
            scores = (each.of(part) @ weights for each, weights in zip(self.features, self.weights, strict=True))
            probabilities = softmax(sum(scores) + self.biases, axis=1)
            nearest = probabilities.argmax(1)
            nats, lengths = surprise(self.alphabet, self.spellers, part, nearest)
            strange = (strangeness(nats, lengths, self.usual[nearest]) > self.limit) | (lengths == 1)
            parts.append((nearest, probabilities.max(1), strange))
        nearest, confidences, unknown = map(np.concatenate, zip(*parts, strict=True))
        return nearest, confidences, unknown


def common_words(line: str) -> str:
    """Names and numbers are strange in any language, so they are left out, unless little else is there."""
    words = _WORD.findall(line.replace("\N{SOFT HYPHEN}", ""))
    plain = [word for at, word in enumerate(words) if not at or not word[0].isupper()]
    return " ".join(plain if 2 * len(plain) >= len(words) else words).lower() + " "


def surprise(
    alphabet: Alphabet, spellers: list[Smoothed], lines: list[str], varieties: NDArray[np.int64]
) -> tuple[Floats, NDArray[np.int64]]:
    """The mean of each line's words' nats a character, under its variety's speller, and the line's characters."""
    texts, nats = list(map(common_words, lines)), np.zeros(len(lines))
    for variety in np.unique(varieties):
        own = np.flatnonzero(varieties == variety)
        words = [texts[at].split(" ")[:-1] for at in own]
        counts, sizes = list(map(len, words)), [len(word) + 1 for line in words for word in line]
        each = sums(alphabet.nats(spellers[variety], [texts[at] for at in own], " "), sizes) / sizes
        nats[own] = sums(each.clip(*WORD_NATS), counts) / counts
    return nats, np.array(list(map(len, texts)))


def strangeness(nats: Floats, lengths: NDArray[np.int64], usual: Floats) -> Floats:
    """In spreads above the mean. A line shorter than usual varies more."""
    mean, spread, length = usual.T
    return (nats - mean) / spread * np.sqrt(np.minimum(lengths / length, 1))


def save_identifier(identifier: Identifier, folder: Path) -> None:
    description = {"format_version": FORMAT_VERSION, "varieties": identifier.names, "limit": identifier.limit}
    (folder / DESCRIPTION).write_text(json.dumps(description, indent=2) + "\n", encoding="utf-8")
    arrays = {"biases": identifier.biases, "usual": identifier.usual, "points": identifier.alphabet.points}
    for each, weights in zip(identifier.features, identifier.weights, strict=True):
        arrays |= {f"{each.unit}.keys": each.keys, f"{each.unit}.idf": each.idf, f"{each.unit}.weights": weights}
    for number, speller in enumerate(identifier.spellers):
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

        return Identifier(
            names=names,
            features=[Features(unit, arrays[f"{unit}.keys"], arrays[f"{unit}.idf"]) for unit in LONGEST],
            weights=[arrays[f"{unit}.weights"].reshape(-1, len(names)) for unit in LONGEST],
            biases=arrays["biases"],
            alphabet=Alphabet(arrays["points"]),
            spellers=list(map(speller, range(len(names)))),
            usual=arrays["usual"],
            limit=float(description["limit"]),
        )
    except (OSError, ValueError, KeyError, TypeError, RecursionError, safetensors.SafetensorError) as error:
        raise InputError(f"{folder} is damaged or incomplete; copy it again, or run `varieties train` anew.") from error
