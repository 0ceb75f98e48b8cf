"""The options of training and aligning word vectors."""

from dataclasses import dataclass
from typing import Literal, get_args

from lmgraft.errors import require, require_choice
from lmgraft.training.options import TrainingOptions

Kind = Literal["skipgram", "cbow", "fasttext", "glove"]


@dataclass(frozen=True, kw_only=True)
class TrainVectorsOptions(TrainingOptions):
    """Here a step is one pass over the corpus. With neither limit, the corpus's size decides."""

    kind: Kind = "fasttext"
    dimensions: int = 100
    window: int = 5  # words to each side
    min_count: int = 3

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("--kind", self.kind, get_args(Kind))
        require(self.steps != 0, "--steps", self.steps, "at least 1")
        require(2 <= self.dimensions <= 4096, "--dimensions", self.dimensions, "from 2 to 4,096")
        require(1 <= self.window <= 100, "--window", self.window, "from 1 to 100")
        require(self.min_count >= 1, "--min-count", self.min_count, "at least 1")
