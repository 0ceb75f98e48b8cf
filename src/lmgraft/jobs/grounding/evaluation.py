"""Scoring a model or a table of word vectors on analogies."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lmgraft.jobs.grounding.hypothesis import judge
from lmgraft.jobs.grounding.options import EvaluateAnalogiesResult, Wording
from lmgraft.jobs.grounding.questions import WORDS, Questions
from lmgraft.jobs.grounding.scoring import Outcomes, outcomes
from lmgraft.text.words import known_words
from lmgraft.training.run import Run
from lmgraft.vectors.table import WordVectors

Encode = Callable[[Sequence[str]], Tensor]  # a row for each text; zeros where it has no vector
WORDS_OFFERED = 100_000  # the most frequent of a table are candidates for word analogies
TEXTS_AT_ONCE = 2_000


def mean_of_words(table: WordVectors) -> Encode:
    """Equation 3.9."""

    def vector(text: str) -> Tensor:
        words = [text] if table.knows(text) else known_words(text, table.knows)
        return table.matrix[[row for word in words if (row := table.find(word)) is not None]].sum(0)

    return lambda texts: torch.stack([vector(text) for text in texts])


def with_vocabulary(questions: Questions, table: WordVectors) -> Questions:
    words = {word.casefold(): word for word in questions.labels[WORDS]}
    for word in table.words[:WORDS_OFFERED]:
        words.setdefault(word.casefold(), word)
    return replace(questions, labels={WORDS: list(words.values())}, texts={WORDS: list(words.values())})


def evaluate(
    questions: Questions, encoders: dict[str, Encode], wording: Wording, run: Run, warnings: list[str]
) -> EvaluateAnalogiesResult:
    """The first of `encoders` is scored, and the last gives the distances."""
    started, names = time.monotonic(), list(encoders)
    asked = sorted({at for analogy in questions.analogies for at in analogy[2:]})
    everything = [text for texts in questions.texts.values() for text in texts]
    vectors = distances = _encoded(encoders[names[0]], everything, "Encoding entities", run)
    if len(names) > 1:
        pairs = [texts[at] for texts in questions.texts.values() for at in asked]
        distances = _encoded(encoders[names[-1]], pairs, "Encoding pairs before grounding", run)
    encoded, found = time.monotonic(), {}
    for done, (language, texts) in enumerate(questions.texts.items()):
        run.progress("Ranking", done / len(questions.texts), "")
        own = distances([texts[at] for at in asked])
        ungrounded = own.new_zeros(len(texts), own.shape[1]).index_copy_(0, torch.tensor(asked), own)
        found[language] = outcomes(questions, language, vectors(texts), ungrounded)
    whole = Outcomes.joined(list(found.values()))
    properties = enumerate(dict.fromkeys(questions.properties))
    scores = whole.scores()
    if scores.coverage < 1:
        warnings = [*warnings, f"{1 - scores.coverage:.1%} of the analogies lack a vector, and count as wrong."]
    return EvaluateAnalogiesResult(
        **asdict(scores),
        model=names[0],
        entities=wording,
        candidates=len(everything) // len(found),
        languages={language: own.scores() for language, own in found.items()},
        properties={name: whole.where(whole.property == number).scores() for number, name in properties},
        distances=whole.by_band(),
        distance_model=names[-1],
        hypothesis=judge({language: own.by_band() for language, own in found.items()}),
        encoding_seconds=encoded - started,
        scoring_seconds=time.monotonic() - encoded,
        warnings=warnings,
    )


def _encoded(encode: Encode, texts: Sequence[str], stage: str, run: Run) -> Encode:
    """Each distinct text is encoded once, as most labels are the same in several languages."""
    distinct, blocks = sorted(dict.fromkeys(texts), key=len), []
    for first in range(0, len(distinct), TEXTS_AT_ONCE):
        run.progress(stage, first / len(distinct), "")
        with run.autocast():
            blocks.append(normalize(encode(distinct[first : first + TEXTS_AT_ONCE]).float()))
    table, rows = torch.cat(blocks), {text: row for row, text in enumerate(distinct)}
    return lambda wanted: table[[rows[text] for text in wanted]]
