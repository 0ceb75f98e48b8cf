"""Counting and smoothing an n-gram model."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from lmgraft.jobs.classic.material import Material
from lmgraft.models.arpa import write_arpa
from lmgraft.models.blueprint import Blueprint
from lmgraft.models.counts import Counts, count, merge
from lmgraft.models.ngram import NGram
from lmgraft.models.saved import load_counts, load_tokenizer, smooth
from lmgraft.models.smoothing import fit_weights
from lmgraft.text.units import plain_names

ARPA, UNITS = "model.arpa", "units.txt"


@dataclass(frozen=True)
class Counted:
    blueprint: Blueprint
    counts: Counts
    model: NGram


def fit_counts(blueprint: Blueprint, material: Material) -> Counted:
    """Each line is a sentence of its own, as the ARPA format has it. An earlier model's counts are added."""
    assert blueprint.order
    tokenizer, line_end = material.tokenizer, material.tokenizer.line_end
    stream = np.insert(material.train[material.train != tokenizer.start], 0, line_end)
    counts = count(stream, tokenizer.size, blueprint.order, line_end)
    if material.earlier:
        counts = merge(load_counts(material.earlier, load_tokenizer(material.earlier)), counts)
    if blueprint.smoothing == "interpolation":
        validation = np.insert(material.validation[1:].numpy(), 0, line_end)
        blueprint = replace(blueprint, weights=fit_weights(counts, validation))
    return Counted(blueprint, counts, smooth(blueprint, tokenizer, counts))


def save_arpa(counted: Counted, folder: Path) -> None:
    """And beside it the name of each id, as the ARPA file spells it."""
    tokenizer = counted.model.tokenizer
    names = plain_names(counted.blueprint.unit, tokenizer)
    names[tokenizer.start], names[tokenizer.line_end] = "<unk>", "</s>"
    (folder / UNITS).write_text("\n".join([*names, ""]), encoding="utf-8")
    write_arpa(counted.counts, counted.model.smoothed, names, folder / ARPA)
