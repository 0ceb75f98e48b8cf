"""The options of training and aligning word vectors."""

from dataclasses import dataclass
from typing import Literal

from lmgraft.options import Options, option
from lmgraft.training.options import Precision, TrainingOptions, minutes_option

Kind = Literal["skipgram", "cbow", "fasttext", "glove"]
Method = Literal["procrustes", "least-squares"]
Retrieval = Literal["csls", "nearest"]


@dataclass(frozen=True, kw_only=True)
class TrainVectorsOptions(TrainingOptions):
    """Here a step is one pass over the corpus. With neither limit, the corpus's size decides."""

    minutes: float | None = minutes_option("no limit")
    steps: int | None = option(
        None, "Passes over the corpus; such a run repeats exactly. Default: 5 to 30, by size.", least=1, group="Budget"
    )
    device: str = option("auto", "For glove; the others use the CPU.", group="Hardware")
    precision: Precision = option("auto", "No effect: word vectors are trained in fp32.", group="Hardware")
    kind: Kind = option("fasttext", "The method.")
    dimensions: int = option(100, "Numbers in a vector.", least=2, most=4096)
    window: int = option(5, "Neighbours to each side of a word.", least=1, most=100)
    min_count: int = option(3, "Rarer words get no vector.", least=1)


@dataclass(frozen=True, kw_only=True)
class AlignOptions(Options):
    method: Method = option("procrustes", "The kind of map.")
    refine: bool = option(True, "Also learn from the pairs that the map finds.")
    top: int = option(200_000, "Words to read from the head of each file.", least=1)
