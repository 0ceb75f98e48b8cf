"""What the steps of a transfer are given, and what they leave for its training."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from torch import Tensor

from lmgraft.jobs.grafting.backbone import Backbone
from lmgraft.jobs.grafting.graft import Embeddings, WhitenedHead
from lmgraft.jobs.grafting.losses.prediction import Loss
from lmgraft.jobs.grafting.material import Material
from lmgraft.jobs.grafting.options import TransferOptions
from lmgraft.jobs.grafting.recipe import Recipe
from lmgraft.jobs.grafting.stored import Storable
from lmgraft.jobs.grafting.vocabulary import Vocabulary
from lmgraft.models.pretrained import Pretrained
from lmgraft.training.run import Run


@dataclass(frozen=True, kw_only=True)
class Setup:
    base: Pretrained
    backbone: Backbone
    material: Material
    options: TransferOptions
    recipe: Recipe
    run: Run
    folder: Path  # for what may not fit in memory


@dataclass(frozen=True, kw_only=True)
class Prepared(Storable):
    """One process stores it. Every process, and a resumed run, trains from what was stored."""

    vocabulary: Vocabulary
    inputs: Embeddings
    head: Embeddings | WhitenedHead  # `inputs` itself, if the two are tied
    losses: list[Loss]  # in the order of the recipe's mixture
    frequencies: Tensor  # (vocabulary,): of the tokens in the mixture; positive, and summing to 1
    validation: Tensor
    validation_bytes: int
    base_bits_per_byte: float  # on that text
    base_context_gain: float | None = None
    words: dict[str, Any] | None = None  # the fields of WordFacts
    choosing: list[list[str]] = field(default_factory=list)  # held-out sentence pairs
