"""Meaning: chrF (Popović 2015) of translations that a model writes after a few examples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np

from lmgraft.decoding.drafts import Draft, Page
from lmgraft.decoding.options import GenerateOptions
from lmgraft.decoding.sampling import sample
from lmgraft.decoding.writing import prompt_ids
from lmgraft.evaluation.task import Done, Scorable, Score, some, unwatched
from lmgraft.models.masked import Masked
from lmgraft.text.parallel import Pair

SHOTS, SENTENCES = 5, 100
FEWEST_PAIRS = 2 * SHOTS
LONGEST_TRANSLATION = 256  # tokens


@dataclass(frozen=True)
class Translation:
    name: str
    file: str
    shots: Sequence[Pair]  # what is given, and its translation
    pairs: Sequence[Pair]

    @classmethod
    def both_ways(cls, file: str, pairs: Sequence[Pair], known: str = "english") -> list[Self]:
        """The examples are of less than middling length, and share no sentence with those that are translated."""
        pool = sorted(some(list(dict.fromkeys(pairs)), 4 * SENTENCES), key=lambda pair: len(pair[0] + pair[1]))
        shots = some(pool[len(pool) // 4 :][: max(SHOTS, len(pool) // 4)], SHOTS)
        _metric()  # so that a missing package shows before any work
        shown = {text for pair in shots for text in pair}
        if not (tested := some([pair for pair in pool if shown.isdisjoint(pair)], SENTENCES)):
            return []
        return [
            cls(f"chrf_to_{known}", file, [(b, a) for a, b in shots], [(b, a) for a, b in tested]),
            cls(f"chrf_from_{known}", file, shots, tested),
        ]

    @property
    def size(self) -> int:
        return len(self.pairs)

    def sample(self, size: int) -> Self:
        return replace(self, pairs=some(self.pairs, size))

    def score(self, model: Scorable, done: Done = unwatched) -> Score | None:
        if isinstance(model, Masked):
            return None
        given, wanted = zip(*self.pairs, strict=True)
        tokenizer, examples = model.tokenizer, "".join(f"{a} = {b}\n" for a, b in self.shots)
        pages = [Page(tokenizer, prompt_ids(tokenizer, f"{examples}{text} ="), ["\n"]) for text in given]
        room = min(LONGEST_TRANSLATION, 8 + max(map(len, tokenizer.encode_all(wanted))) * 5 // 4)
        written = {}
        for at, draft in sample(model, pages, [Draft()] * len(pages), GenerateOptions(temperature=0, max_tokens=room)):
            written[at] = pages[at].text(draft).strip()
            done(len(written) / len(pages))
        counts = chrf_counts([written[at] for at in range(len(pages))], wanted)
        return Score(counts=counts, size=self.size, statistic=chrf, chance=chrf(chrf_counts(given, wanted).sum(0)))


def chrf_counts(outputs: Sequence[str], references: Sequence[str]) -> np.ndarray:
    """Of each sentence. sacrebleu's own bootstrap goes through these two methods too."""
    return np.array(_metric()._extract_corpus_statistics(outputs, [references]), dtype=float)


def chrf(sums: np.ndarray) -> float:
    return _metric()._compute_score_from_stats(sums.tolist()).score / 100


@cache
def _metric() -> Any:
    from sacrebleu.metrics import CHRF  # not at the top, as a transfer's report imports this module

    return CHRF()
