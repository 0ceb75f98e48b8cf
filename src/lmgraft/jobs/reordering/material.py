"""The sentences and pairs of a training run, with some of each set aside."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from lmgraft.errors import InputError
from lmgraft.jobs.reordering.examples import Example, Words, folded, read_sentences
from lmgraft.jobs.reordering.pairs import Pair
from lmgraft.text.corpus import Corpus

FEWEST = 20  # distinct sentences or pairs
LONGEST_TRAINED = 40  # tokens of a shuffled sentence; more cost much and teach little
MOST_HELD_OUT = 400  # pairs
HELD_OUT_BLOCKS = 4


@dataclass(frozen=True)
class Part:
    train: list[Example]
    validation: list[Example]


@dataclass(frozen=True)
class Material:
    spelled: list[Words]  # every training sentence, once
    plain: tuple[list[Words], list[Words]] | None  # folded, for training and for validation
    aligned: Part | None


def gather(corpus: Corpus | None, pairs: Sequence[Pair], *, pairs_name: str, seed: int) -> Material:
    """No validation sentence is among those for training, whichever source it came from."""
    distinct = list({pair.example.ordered: pair for pair in pairs}.values())
    if pairs and len(distinct) < FEWEST:
        raise InputError(f"{pairs_name} holds {len(distinct)} different pairs; training needs at least {FEWEST}.")
    held_pairs = _blocks(distinct, seed)
    held = {pair.example.ordered for pair in held_pairs}
    spelled: dict[Words, Words] = {}
    plain = None
    if corpus:
        # Where the pairs write "l' eau", the corpus is cut likewise.
        elisions = {word for pair in distinct for word in pair.example.words if word.endswith("'")}
        split = corpus.split(seed=seed)
        validation = list(dict.fromkeys(map(folded, read_sentences(split.validation.lines(), elisions))))
        held.update(validation)
        sentences = read_sentences(split.train.lines(), elisions, LONGEST_TRAINED)
        spelled = {words: sentence for sentence in sentences if (words := folded(sentence)) not in held}
        if len(spelled) < FEWEST or not validation:
            raise InputError(
                f"{corpus.name} leaves {len(spelled)} different sentences to train on, and at least {FEWEST} are "
                "needed; add text, with spaces between its words."
            )
        plain = list(spelled), validation
    kept = [pair for pair in distinct if pair.example.ordered not in held]
    if pairs and not kept:
        raise InputError(f"all of {pairs_name} is in the text that is set aside for validation; add pairs.")
    spelled.update((pair.example.ordered, pair.target) for pair in kept)
    aligned = Part([pair.example for pair in kept], [pair.example for pair in held_pairs]) if pairs else None
    return Material(list(spelled.values()), plain, aligned)


def _blocks(pairs: list[Pair], seed: int) -> list[Pair]:
    """About an eighth, in runs, as neighbouring sentences share their words."""
    size = max(min(len(pairs) // 8, MOST_HELD_OUT) // HELD_OUT_BLOCKS, 1)
    starts = range(0, len(pairs) - size + 1, size)
    chosen = random.Random(seed).sample(starts, min(HELD_OUT_BLOCKS, len(starts)))
    return [pair for start in chosen for pair in pairs[start : start + size]]
