"""The options of training and aligning word vectors."""

from dataclasses import dataclass
from typing import Literal, get_args

from lmgraft.errors import require, require_choice
from lmgraft.training.options import TrainingOptions

Kind = Literal["skipgram", "cbow", "fasttext", "glove"]
Method = Literal["procrustes", "least-squares"]
Retrieval = Literal["csls", "nearest"]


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


@dataclass(frozen=True, kw_only=True)
class AlignOptions:
    method: Method = "procrustes"
    refine: bool = True  # add the pairs that the map itself finds, and fit it again
    top: int = 200_000  # words read from each file

    def __post_init__(self) -> None:
        require_choice("--method", self.method, get_args(Method))
        require(self.top >= 1, "--top", self.top, "at least 1")
