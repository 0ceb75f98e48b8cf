"""What a transfer's preparation is given, and what it leaves for training."""

from dataclasses import dataclass
from pathlib import Path

from torch import Tensor

from lmgraft.jobs.grafting.choice import Choice
from lmgraft.jobs.grafting.core import Core
from lmgraft.jobs.grafting.footprint import Layout
from lmgraft.jobs.grafting.graft import Embeddings, WhitenedHead
from lmgraft.jobs.grafting.losses.prediction import Loss
from lmgraft.jobs.grafting.material import Material
from lmgraft.jobs.grafting.options import TransferOptions
from lmgraft.jobs.grafting.stored import Storable
from lmgraft.jobs.grafting.vocabulary import Vocabulary
from lmgraft.models.pretrained import Pretrained


@dataclass(frozen=True, kw_only=True)
class Setup:
    source: Pretrained
    core: Core
    material: Material
    options: TransferOptions
    layout: Layout
    folder: Path  # for what may not fit in memory


@dataclass(frozen=True, kw_only=True)
class Prepared(Storable):
    """One process stores it. Every process, and a resumed run, trains from what was stored."""

    choice: Choice
    vocabulary: Vocabulary
    inputs: Embeddings
    head: Embeddings | WhitenedHead
    losses: list[Loss]  # the corpus's first
    frequencies: Tensor  # (vocabulary,): of the tokens in the mixture; positive, and summing to 1
    validation: Tensor
    validation_bytes: int
    untouched_bits_per_byte: float
    kept_share: float
    chat_share: float
    words: dict | None  # the fields of WordFacts
