"""Meaning: chrF (Popović 2015) of a model's translations. One that was not taught to translate gets a few examples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np

from lmgraft.decoding.drafts import Draft, Page
from lmgraft.decoding.options import GenerateOptions
from lmgraft.decoding.sampling import sample
from lmgraft.decoding.translating import translate_lines
from lmgraft.decoding.writing import prompt_ids
from lmgraft.evaluation.task import Done, Scorable, Score, some, unwatched
from lmgraft.models.interface import LanguageModel
from lmgraft.models.masked import Masked
from lmgraft.models.pretrained import Pretrained
from lmgraft.models.translator import read_translator
from lmgraft.text.parallel import Pair

SHOTS, SENTENCES, EXAMPLES = 5, 100, 4
FEWEST_PAIRS = 2 * SHOTS
LONGEST_TRANSLATION = 256  # tokens


@dataclass(frozen=True, kw_only=True)
class Example:
    text: str
    translation: str
    reference: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Translations(Score):
    examples: list[Example]  # unpicked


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

    def score(self, model: Scorable, done: Done = unwatched) -> Translations | None:
        """A model that was taught to translate does it as in `translate`, beside what its phrase table does alone."""
        if isinstance(model, Masked):
            return None
        (given, wanted), kinds = zip(*self.pairs, strict=True), {}
        if isinstance(model, Pretrained) and (translator := read_translator(model.name)):
            direction = translator.direction_for(given)
            written = [each.text for each in translate_lines(model, direction, given, done)]
            drafts = [each.text for each in translate_lines(model, replace(direction, way="draft"), given)]
            kinds = {"gloss": list(map(direction.table.gloss, given)), "draft": drafts}
        else:
            written = self._after_examples(model, done)
        return Translations(
            counts=chrf_counts(written, wanted),
            size=self.size,
            statistic=chrf,
            chance=chrf(chrf_counts(given, wanted).sum(0)),
            kinds={
                kind: Score(counts=chrf_counts(texts, wanted), size=self.size, statistic=chrf)
                for kind, texts in kinds.items()
            },
            examples=[
                Example(text=given[at], translation=written[at], reference=wanted[at])
                for at in some(range(self.size), EXAMPLES)
            ],
        )

    def _after_examples(self, model: LanguageModel, done: Done) -> list[str]:
        given, wanted = zip(*self.pairs, strict=True)
        tokenizer, examples = model.tokenizer, "".join(f"{a} = {b}\n" for a, b in self.shots)
        pages = [Page(tokenizer, prompt_ids(tokenizer, f"{examples}{text} ="), ["\n"]) for text in given]
        room = min(LONGEST_TRANSLATION, 8 + max(map(len, tokenizer.encode_all(wanted))) * 5 // 4)
        written = {}
        for at, draft in sample(model, pages, [Draft()] * len(pages), GenerateOptions(temperature=0, max_tokens=room)):
            written[at] = pages[at].text(draft).strip()
            done(len(written) / len(pages))
        return [written[at] for at in range(len(pages))]


def chrf_counts(outputs: Sequence[str], references: Sequence[str]) -> np.ndarray:
    """Of each sentence. sacrebleu's own bootstrap goes through these two methods too."""
    return np.array(_metric()._extract_corpus_statistics(outputs, [references]), dtype=float)


def chrf(sums: np.ndarray) -> float:
    return _metric()._compute_score_from_stats(sums.tolist()).score / 100


@cache
def _metric() -> Any:
    from sacrebleu.metrics import CHRF  # not at the top, as a transfer's report imports this module

    return CHRF()
