"""Stand-in text for a language that has none: the model's own samples, with the new language's words in their place."""

import random
import re
from itertools import accumulate, cycle

import numpy as np

from lmgraft.jobs.grafting.zero_shot.spelling import APOSTROPHES, capitalise, is_elided
from lmgraft.jobs.grafting.zero_shot.wording import Wording
from lmgraft.text.stream import Stream

_WORD = re.compile(rf"[^\W\d_]+(?:[{APOSTROPHES}][^\W\d_]+)?")
_GLUE = "\ufffd"


def stand_in(wording: Wording, tokens: int, seed: int) -> Stream:
    """Words are drawn by their frequency. The head needs only the places of words, pieces and marks."""
    words, language, chance = wording.bridge.words, wording.bridge.language, random.Random(seed)
    listed, totals = list(words.spellings), list(accumulate(words.spellings.values()))

    def drawn(match: re.Match[str]) -> str:
        unlisted = wording.unlisted and chance.random() < words.unknown
        word = chance.choice(wording.unlisted) if unlisted else chance.choices(listed, cum_weights=totals)[0]
        return (capitalise(word) if match[0].istitle() else word) + _GLUE * is_elided(word)

    ids, samples = list[int](), cycle(language.samples)
    while len(ids) <= tokens:
        text = re.sub(f"{_GLUE} ?", "", _WORD.sub(drawn, next(samples)))  # broken characters go too
        ids += wording.tokenizer.encode(re.sub(r"\n\s*", "\n", text.strip() + ".\n"))
    return np.array(ids, np.int32)
