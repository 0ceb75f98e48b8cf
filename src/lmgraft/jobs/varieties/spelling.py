"""How a line's common words fare under each variety's character model."""

from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray

from lmgraft.jobs.varieties.characters import Alphabet, sums
from lmgraft.models.smoothed import Floats, Smoothed

SPELLING_ORDER = 5
CANDIDATES = 4  # the varieties that a line's spelling is tried on
WORD_NATS = (2, 4)  # a character: below, a word is familiar, and above it is foreign, however far

Numbers = NDArray[np.int64]

_WORD = regex.compile(r"[\p{L}\p{M}]+")


def without_shouting(line: str) -> str:
    return line.capitalize() if line.isupper() else line


def common_words(line: str) -> str:
    """Names and numbers are strange in any language, so they are left out, unless little else is there."""
    words = _WORD.findall(line.replace("\N{SOFT HYPHEN}", ""))
    plain = [word for at, word in enumerate(words) if not at or not word[0].isupper()]
    return " ".join(plain if 2 * len(plain) >= len(words) else words).lower() + " "


@dataclass(frozen=True)
class Spellers:
    alphabet: Alphabet
    models: list[Smoothed]  # of each variety

    def compare(self, texts: list[str], scores: Floats) -> tuple[Floats, Floats]:
        """Each text's score and surprise, (texts, varieties), under the varieties that `scores` puts first.

        The others have the worst of those scores, and a surprise of NaN.
        """
        fits, surprises = np.full((2, *scores.shape), np.nan)
        tried = np.argsort(-scores, axis=1)[:, :CANDIDATES]
        for variety in np.unique(tried):
            own = np.flatnonzero((tried == variety).any(1))
            fits[own, variety], surprises[own, variety] = self.read([texts[at] for at in own], variety)
        return np.nan_to_num(fits - np.nanmin(fits, axis=1, keepdims=True)), surprises

    def read(self, texts: list[str], variety: int) -> tuple[Floats, Floats]:
        """Each text's log probability over the root of its length, and the mean of its words' nats a character."""
        words = [text.split(" ")[:-1] for text in texts]
        counts, sizes = list(map(len, words)), [len(word) + 1 for line in words for word in line]
        nats = sums(self.alphabet.nats(self.models[variety], texts, " "), sizes)
        fits = -sums(nats, counts) / np.sqrt(sums(np.array(sizes, float), counts))
        return fits, sums((nats / sizes).clip(*WORD_NATS), counts) / counts
