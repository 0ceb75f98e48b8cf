"""A corpus in the units of the model that is to learn it."""

from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from lmgraft.errors import require
from lmgraft.jobs.classic.options import TrainOptions
from lmgraft.models.blueprint import Blueprint
from lmgraft.models.saved import load_tokenizer
from lmgraft.text.corpus import Corpus
from lmgraft.text.stream import Stream, token_stream
from lmgraft.text.tokenizer import Subwords
from lmgraft.text.units import grow_units, learn_units, new_spellings
from lmgraft.training.run import Run

SUBWORD_SAMPLE = 1_000  # bytes for each unit that is to be learned from them
WORD_SAMPLE = 200_000_000  # bytes


@dataclass(frozen=True, kw_only=True)
class Material:
    tokenizer: Subwords
    train: Stream
    validation: Tensor  # after a start token
    validation_bytes: int
    earlier: Path | None  # the folder of the model to go on from
    spellings: list[list[int]]  # of each unit that was added to that model's, in its units


def tokenise(
    train: Corpus,
    validation: Corpus,
    blueprint: Blueprint,
    earlier: Path | None,
    options: TrainOptions,
    run: Run,
    *,
    stanzas: bool = False,
) -> Material:
    """With `stanzas`, an end token follows every document, however short."""
    run.announce("Fitting the vocabulary")
    size, unit, spellings = options.vocabulary_size, blueprint.unit, []
    enough = WORD_SAMPLE if unit == "word" else SUBWORD_SAMPLE * max(size or 0, 8_000)
    lines = list(train.sample(enough, seed=run.seed).lines())
    if earlier:
        old = load_tokenizer(earlier)
        require(not size or size >= old.size, "--vocabulary-size", size, f"at least the {old.size:,} of --from")
        tokenizer = grow_units(unit, old, lines, size, blueprint.language)
        spellings = new_spellings(old, tokenizer)
    else:
        tokenizer = learn_units(unit, lines, size, blueprint.language)
    del lines
    run.announce("Tokenising the corpus")
    held_out = torch.tensor([tokenizer.start, *tokenizer.encode(validation.text())])
    return Material(
        tokenizer=tokenizer,
        train=token_stream(train, tokenizer, every_document=stanzas),
        validation=torch.tensor(token_stream(validation, tokenizer, every_document=True)).long()
        if stanzas
        else held_out,
        validation_bytes=validation.size,
        earlier=earlier,
        spellings=spellings,
    )
